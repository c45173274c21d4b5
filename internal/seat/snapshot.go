package seat

import (
	"maps"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

// Saved is what a seat keeps through a snapshot: all that outlasts a connection, but for what has yet to play.
type Saved struct {
	Ending *Ending
	Synced bool

	LastCall   uint64 // the highest id that has run
	EventsLost bool
	LostIn     wire.Mark
	// The records that it has not acknowledged, oldest first. A snapshot holds them by name.
	Events, Replies []Owed `snapshot:"-"`

	Accounts accounts
}

// An Ending is why a seat is finished.
type Ending struct {
	Code   int
	Reason string
}

// accounts are the budgets that a restart must not refill.
type accounts struct {
	credit       credit
	link         lateness
	spacing      spacing
	view         view
	guesses      guesses
	budget       budget
	paid, paidOn time.Duration
}

// An Owed is a record that a client may not have.
type Owed struct {
	wire.Private
	Mark wire.Mark // of the sync that carried it, or 0
}

// Hold stops reading the client's messages, or goes on with them. They wait in the transport.
func (s *Seat) Hold(held bool) { s.held = held }

// Playing reports whether the timeline has anything left to play.
func (t *Timeline) Playing() bool { return t.queue.size > t.due || t.cursor < t.stepEnd }

// Save returns the seat for a snapshot. That refers to the seat's memory until its next tick.
func (s *Seat) Save() Saved {
	t := &s.Timeline
	saved := Saved{
		Synced: s.synced, LastCall: s.replies.lastRun, EventsLost: s.mail.lost || s.Queued(), LostIn: s.mail.lostIn,
		Events: s.mail.kept.owed(), Replies: s.replies.owed(),
		Accounts: accounts{t.credit, t.link, t.spacing, s.view, s.guesses, s.budget, t.paid, t.paidOn},
	}
	if s.ending != nil {
		saved.Ending = &Ending{s.ending.Code, s.ending.Reason}
	} else if s.leaving {
		saved.Ending = &Ending{Code: wire.CloseLeft}
	}
	return saved
}

// Load gives a new seat what was saved, at a server time. Unless the schema is the same, the calls are numbered otherwise.
func (s *Seat) Load(saved Saved, now time.Duration, sameSchema bool) {
	t, a := &s.Timeline, saved.Accounts
	a.link.most, a.link.period, a.link.liveGap = t.link.most, t.link.period, t.link.liveGap
	a.spacing.last = maps.Clone(a.spacing.last)
	if !sameSchema {
		clear(a.spacing.last)
	}
	t.credit, t.link, t.spacing, t.paid, t.paidOn, t.now = a.credit, a.link, a.spacing, a.paid, a.paidOn, now
	s.view, s.guesses, s.budget = a.view, a.guesses, a.budget
	s.synced, s.replies.lastRun, s.mail.lost, s.mail.lostIn = saved.Synced, saved.LastCall, saved.EventsLost, saved.LostIn
	s.mail.kept.owe(saved.Events)
	s.replies.owe(saved.Replies)
	if saved.Ending != nil {
		s.ending = &host.CloseError{Code: saved.Ending.Code, Reason: saved.Ending.Reason}
	}
}

// DelayedAnswers returns the calls whose answers wait out the seat's delay. A snapshot holds nothing that does.
func (s *Seat) DelayedAnswers() (calls []uint64) {
	if s.delay == nil {
		return nil
	}
	tape := &s.delay.tape
	for _, f := range append(slices.Clip(tape.frames), frame{data: tape.next}) {
		for i := range f.items() {
			if i.kind == itemReply && i.epoch == s.delay.callers {
				calls = append(calls, i.decode().Number)
			}
		}
	}
	return calls
}

// HangUp closes the link, and leaves the seat as it is.
func (s *Seat) HangUp(why *host.CloseError) {
	if s.conn != nil {
		why.Close(s.conn)
		s.conn = nil
	}
}

func (b *backlog) owed() (records []Owed) {
	rest := b.data
	take := func(bytes int, mark wire.Mark) {
		for end := len(rest) - bytes; len(rest) > end; {
			record, r := Owed{Mark: mark}, wire.NewReader(rest[1:])
			record.Read(wire.Tag(rest[0]), &r)
			records, rest = append(records, record), r.Rest()
		}
	}
	for _, sent := range b.sent {
		take(sent.bytes, sent.mark)
	}
	take(b.unsent, 0)
	return records
}

func (b *backlog) owe(records []Owed) {
	for i, record := range records {
		b.add(&record.Private)
		if record.Mark != 0 && (i+1 == len(records) || records[i+1].Mark != record.Mark) {
			b.send(record.Mark)
		}
	}
}
