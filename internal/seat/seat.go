// Package seat is one player's place in a room: the link, the timeline of what
// the client did, the records that wait to go out, and acknowledgements.
package seat

import (
	"cmp"
	"fmt"
	"time"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

// Config is what all of a room's seats share.
type Config struct {
	TickRate      int
	FramesPerSync int
	Delta         time.Duration // of one tick
	Pace          float64       // the fastest that a backlog clears, in client seconds a second
	Grace         time.Duration // 0 plays updates as they arrive
	// MaxRewind is how old the moment that a call was aimed at may be when it arrives.
	MaxRewind time.Duration
	Sets      bool // the room's type has sets
	// Extrapolates says that clients may draw past their newest sync.
	Extrapolates bool
	// Level says that a client may have to download one before it acknowledges its first sync.
	Level bool
}

// Time returns the server time of a tick.
func (c *Config) Time(tick uint64) time.Duration {
	rate := uint64(c.TickRate)
	return time.Duration(tick/rate)*time.Second + time.Duration(tick%rate)*time.Second/time.Duration(rate)
}

// A Seat outlives its connections: a dropped client may resume it.
type Seat struct {
	Timeline Timeline
	// Written counts the connection's property writes that have been decided.
	Written uint64

	config    *Config
	conn      host.Conn        // nil while dropped
	ending    *host.CloseError // why the seat is finished, or nil
	dismissed bool             // it is finished, and waits for its last sync
	leaving   bool             // the client has left, and its timeline is still playing
	held      bool             // what the client sends is left unread
	flow      flow
	stall     stall
	heard     bool      // something has arrived in this tick
	mark      wire.Mark // of the sync that Next has decided on
	replies   replies
	running   uint64 // the id of the call that is being dispatched
	mail      mail
	synced    bool // some connection has been sent a sync
	budget    budget
	unpaid    func(bytes int) // may be nil
	delay     *delay          // nil unless the client is shown the past

	ops          wire.OpReader
	arriving     arrival
	stamps       stamps
	view         view
	guesses      guesses
	drawing      time.Duration // the server time that the last ack claimed to draw
	drawingFresh bool
	drawn        drawn

	// These mean nothing to a new connection.
	records     []byte
	firstSync   time.Duration // server time; 0 before it
	writtenSent uint64
	pong        uint64
	pongDue     bool
}

// New returns a seat with no connection yet. Its calls wait while replyBytes of replies are unacknowledged.
func New(config *Config, replyBytes int, pace host.Pace) *Seat {
	return &Seat{
		config: config, replies: replies{window: replyBytes}, Timeline: newTimeline(config),
		budget: budget{held: pace.Wait}, unpaid: pace.Unpaid,
	}
}

// Belong names the seat's room and player, whose events it keeps longest.
func (s *Seat) Belong(room, player ecs.Entity) { s.mail.room, s.mail.player = room, player }

// Rewind takes a resuming client's word for what it has, so that its next sync brings the rest. It reports
// whether the client is a new one, such as a refreshed page, which no answer to an earlier call may reach.
func (s *Seat) Rewind(has wire.Progress) (anew bool) {
	s.mail.rewind(has.Mark())
	s.replies.rewind(has.Mark())
	if has.NextCall == 0 {
		s.budget.owed += len(s.replies.data) // the price of a fresh window
		s.replies = replies{window: s.replies.window, delayed: s.replies.delayed}
	}
	if s.delay != nil {
		s.delay.rewind(has)
	}
	s.replies.ranBefore, s.replies.madeBefore = s.replies.lastRun, has.NextCall
	return has.NextCall == 0
}

// Running notes that the call with an id is being dispatched, and so must not run again.
// With 0 it notes that none is.
func (s *Seat) Running(call uint64) {
	s.running, s.replies.lastRun = call, max(s.replies.lastRun, call)
}

// MadeBefore reports whether the client says that it made the call with an id before this connection began.
func (s *Seat) MadeBefore(call uint64) bool { return call != 0 && call < s.replies.madeBefore }

// Connect gives the seat a link, in place of any that it had, and welcomes the client.
func (s *Seat) Connect(conn host.Conn, welcome []byte, now time.Duration) {
	if s.conn != nil {
		s.conn.Close(wire.CloseReplaced, "this player resumed on another connection")
	}
	s.Timeline.restart(now)
	*s = Seat{
		config: s.config, conn: conn, Timeline: s.Timeline, mail: s.mail, synced: s.synced, view: s.view, guesses: s.guesses,
		replies: s.replies, budget: s.budget, unpaid: s.unpaid, stall: stall{stalled: s.stall.stalled || s.synced},
		ops: wire.NewOpReader(s.config.TickRate), delay: s.delay,
	}
	if s.delay != nil {
		s.delay.reconnect()
	}
	s.view.restart()
	conn.Send(welcome)
}

// Connected reports whether the seat has a live link.
func (s *Seat) Connected() bool { return s.conn != nil }

// Stalled reports whether the link is silent or lost. After a resume, it is until the client speaks.
func (s *Seat) Stalled() bool { return s.conn == nil || s.stall.stalled }

// Ended reports whether the seat is finished, and cannot be resumed.
func (s *Seat) Ended() bool { return s.ending != nil }

// Ending returns why the seat is finished, or nil.
func (s *Seat) Ending() *host.CloseError { return s.ending }

// Check notices a link that has closed. A lost link leaves the seat waiting;
// any other close ends it, once the timeline has played what came before.
func (s *Seat) Check() {
	if s.conn == nil {
		return
	}
	code, closed := s.conn.Closed()
	switch {
	case !closed:
	case wire.Resumable(code) || s.Ended():
		s.conn = nil
	case code != wire.CloseLeft || s.Timeline.queue.size == s.Timeline.due && len(s.arriving.unread) == 0:
		s.conn, s.ending = nil, &host.CloseError{Code: code}
	default:
		s.leaving = true
	}
}

// End closes the link at once and finishes the seat. An earlier ending's reason stands.
func (s *Seat) End(code int, reason string) {
	s.Dismiss(code, reason)
	s.hangUp()
}

// Dismiss finishes the seat, and takes nothing more from the client. Its link closes
// after the next sync, whose state the caller must fix now. One that has yet to see the room is shown none
// of it, and nor is one that is delayed.
func (s *Seat) Dismiss(code int, reason string) {
	if !s.Ended() {
		s.ending, s.dismissed = &host.CloseError{Code: code, Reason: reason}, true
	}
	if !s.synced || s.leaving || s.delay != nil {
		s.hangUp()
	}
}

func (s *Seat) hangUp() {
	s.dismissed = false
	if s.conn != nil {
		s.ending.Close(s.conn)
		s.conn = nil
	}
}

// Free lets go of what waits in either direction, once the player has been removed.
// A timer or slow work may refer to them for much longer, and no limit counts them then.
func (s *Seat) Free() {
	if s.budget.large && s.unpaid != nil {
		s.unpaid(s.budget.owed)
	}
	s.unpaid, s.delay = nil, nil
	s.Timeline.queue, s.Timeline.due = queue{}, 0
	s.ops, s.arriving, s.records = wire.OpReader{}, arrival{}, nil
	s.mail, s.replies.backlog, s.stamps = mail{}, backlog{}, stamps{}
}

// Skip notes real time that the room lost and the client's clock did not. Playback makes it up.
func (s *Seat) Skip(d time.Duration) {
	t := &s.Timeline
	t.credit.skip(d)
	if t.early {
		t.link.replayed(t.credit.earnMore(s.config.Delta))
	}
}

// Late notes that the room is behind real time, so that what the client sends comes early.
func (s *Seat) Late(d time.Duration) {
	s.Timeline.credit.late = d
	s.stall.hurried = max(s.stall.hurried, d)
}

// RoundTrip returns the smoothed time from a sync to its acknowledgement.
func (s *Seat) RoundTrip() time.Duration { return s.flow.roundTrip }

// Acked returns the tick of the newest sync that the client has acknowledged.
func (s *Seat) Acked() uint64 { return s.flow.acked }

// Streaming reports whether the client is getting syncs, or if it is delayed whether they are being kept for it.
func (s *Seat) Streaming() bool {
	if s.delay != nil {
		return !s.Ended() && !s.delay.tape.full
	}
	return s.flowing()
}

func (s *Seat) flowing() bool { return s.conn != nil && !s.flow.paused }

// Notify sends a message outside the stream of syncs.
func (s *Seat) Notify(msg []byte) {
	if s.conn != nil {
		s.conn.Send(msg)
	}
}

// Post adds an event to the next sync that the client gets, or if it is fleeting to the next that is made.
func (s *Seat) Post(event *wire.Private, fleeting bool) {
	if s.delay != nil {
		s.delay.post(event, fleeting)
	} else {
		s.mail.add(event, fleeting)
	}
}

// NoteLoss has the client told, with its next sync, that it may have missed events.
func (s *Seat) NoteLoss() {
	if s.delay != nil {
		s.delay.tape.gap = true
	} else {
		s.mail.lost = true
	}
}

// Queue adds a record to the next sync that the client gets. Only an answer to a call waits for another connection.
func (s *Seat) Queue(record *wire.Private) {
	isReply := record.Tag == wire.TagReply || record.Tag == wire.TagFailure
	switch {
	case s.delay != nil:
		s.queueDelayed(record, isReply)
	case s.leaving || s.conn == nil && !isReply: // nobody is left to read it
	case s.Ended() && (!s.dismissed || !isReply || record.Number != s.running): // only the call that ended the seat is still answered
	case !isReply:
		s.records = record.Append(s.records)
	case s.replies.overflowing():
		s.End(wire.CloseTooSlow, tooManyReplies)
	default:
		s.replies.add(record)
	}
}

// Release plays a tick of the timeline. Calls that ask for an answer wait there
// while the client has too much of its earlier answers left to read.
func (s *Seat) Release(window Window) {
	requests := s.replies.requestsPerTick()
	switch {
	case s.conn == nil || s.leaving:
	case s.replies.full() && s.Timeline.queue.full(): // so its acknowledgements can never be read
		s.End(wire.CloseTooSlow, tooManyReplies)
	case s.replies.full() || s.conn.Unsent() >= s.replies.window: // a client can acknowledge what it has not read
		requests = 0
	}
	s.Timeline.release(requests, window)
}

// Next decides what the client gets at this sync frame, and reports whether
// that answers a checksum which did not match. Unless it is Nothing, Send must follow.
func (s *Seat) Next(tick uint64) (d Delivery, desynced bool) {
	if s.delay != nil {
		desynced = s.Play(tick)
		return s.making(wire.MarkOf(tick, 0)), desynced
	}
	return s.nextRegular(tick)
}

func (s *Seat) nextRegular(tick uint64) (d Delivery, desynced bool) {
	s.mark = wire.MarkOf(tick, 0)
	if s.conn != nil {
		d, desynced = s.next(tick)
	}
	if d == Nothing {
		s.mail.endFrame()
	}
	return d, desynced
}

func (s *Seat) next(tick uint64) (d Delivery, desynced bool) {
	wait := s.budget.wait()
	d, desynced = s.flow.next(tick, s.config, wait == 0)
	switch {
	case d != Nothing:
	case s.Ended() && wait == 0: // there is no time to catch up, so the last sync queues behind the others
		s.flow.restart(tick)
		d = Full
	case s.flow.acked < s.flow.sent:
		if s.flow.stuck(s.config.Time(tick), s.config) { // as in a page that the browser has frozen, which may yet come back
			s.conn.Close(wire.CloseTryAgain, fmt.Sprintf("no sync was acknowledged for %.0f s", s.flow.longestPause(s.config).Seconds()))
			s.conn = nil
		} else if s.flow.reassure(s.config.Time(tick), s.config) {
			s.announce(reassureFor)
		}
	case !s.flow.told: // only the budget keeps a full sync back
		s.flow.told = true
		s.announce(wait)
	}
	return d, desynced
}

// announce tells the client how much longer than usual its next sync may take.
func (s *Seat) announce(wait time.Duration) {
	s.Notify(wire.JSON(wire.KindWait, wire.Wait{Ms: wait.Milliseconds()}))
}

// Send adds the client's own records to a sync and sends it. It returns the
// buffer, for reuse.
func (s *Seat) Send(sync []byte) []byte {
	if s.delay != nil {
		s.record(sync)
		return sync
	}
	if s.Written != s.writtenSent {
		s.writtenSent = s.Written
		sync = (&wire.Private{Tag: wire.TagWritten, Number: s.Written}).Append(sync)
	}
	return s.send(sync)
}

func (s *Seat) send(sync []byte) []byte {
	if s.pongDue {
		s.pongDue = false
		sync = (&wire.Private{Tag: wire.TagPong, Number: s.pong}).Append(sync)
	}
	// Replies follow events, so that a caller who awaits one has seen the call's effects.
	state := len(sync) // a client can make the rest large in any room
	sync, gap := s.mail.send(append(sync, s.records...), s.mark)
	sync = append(sync, s.replies.send(s.mark)...)
	s.records, s.synced = emptied(s.records), true
	s.firstSync = cmp.Or(s.firstSync, s.Timeline.now)
	if gap {
		s.Notify(gapNotice)
	}
	if s.flow.whole {
		s.budget.owed += len(sync)
		s.budget.large = s.budget.large || state >= largeState
	}
	s.flow.measure(len(sync), s.transmit(sync))
	return sync
}

// transmit sends a sync, and returns how many parts went before its last message.
func (s *Seat) transmit(sync []byte) (parts int) {
	if s.conn == nil {
		return 0
	}
	for msg := range wire.Split(sync) {
		if msg[0] != wire.KindPart {
			s.conn.Send(msg)
			break
		}
		s.conn.SendPart(msg)
		parts++
	}
	return parts
}
