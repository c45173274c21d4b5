package seat

import (
	"errors"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/extrapolate"
	"github.com/umpire/umpire/internal/wire"
)

// maxClientTime keeps a timeline far from where its arithmetic overflows.
const maxClientTime = 10 * 365 * 24 * time.Hour

// repeatsWithin is how soon after a connection's first sync its client has repeated its unanswered calls.
const repeatsWithin = time.Second

// Pull puts what the client has sent on its timeline. It runs once a tick. A
// malformed message ends the seat.
func (s *Seat) Pull(tick uint64) {
	s.read(tick)
	if s.heard {
		s.stall.heard()
	} else if s.flow.acked < s.flow.sent {
		s.stall.unanswered(s.config.Delta, s.flow.loading(s.config.Time(tick-s.lag())))
	}
	s.Timeline.early, s.heard = false, false
}

func (s *Seat) read(tick uint64) {
	if s.Timeline.early {
		s.Timeline.forgetDue()
	} else {
		s.Timeline.beginTick(s.config.Time(tick))
		s.budget.advance(s.config.Delta)
	}
	s.heard = s.heard || s.full() // so what the client sends is not being read
	for !s.Ended() && !s.full() {
		if len(s.arriving.unread) == 0 && !s.receive() {
			break
		}
		s.heard = true
		if err := s.arriving.read(tick); errors.Is(err, wire.ErrLimit) {
			s.End(wire.CloseLimit, err.Error())
		} else if err != nil {
			s.End(wire.CloseProtocol, "malformed update: "+err.Error())
		}
	}
}

func (s *Seat) full() bool { return s.held || s.Timeline.queue.full() || s.stamps.full() }

func (s *Seat) receive() (ok bool) {
	if s.conn != nil {
		s.arriving = arrival{Seat: s}
		s.arriving.unread, ok = s.conn.Receive()
	}
	if ok {
		s.Timeline.beginUpdate()
		s.flow.heard = s.flow.paused
	}
	return ok
}

// An arrival is the reading of one update. It pauses while the timeline is full.
type arrival struct {
	*Seat
	unread   []byte
	copied   bool // unread is no longer the transport's
	tick     uint64
	now      time.Duration
	entry    Entry
	claim    *extrapolate.Claim // for the next call
	step     time.Duration      // of a step whose kind is not known yet
	stepping bool               // the last op was a move or input, so the next one shares its step
	measured bool               // the update's transit time is recorded
}

func (a *arrival) read(tick uint64) error {
	s, r := a.Seat, wire.NewReader(a.unread)
	a.tick, a.now, a.unread = tick, s.config.Time(tick), nil
	for r.More() {
		if s.full() {
			if a.unread = r.Rest(); !a.copied {
				a.unread, a.copied = slices.Clone(a.unread), true
			}
			return nil
		}
		s.ops.Read(&r, &a.entry.Op)
		if r.Err() != nil {
			break
		}
		switch op := &a.entry.Op; op.Kind {
		case wire.OpAck:
			if op.Number > s.flow.sent {
				r.Failf("it acknowledges sync %d, which was not sent", op.Number)
				break
			}
			s.flow.acknowledge(op.Number, s.config.Time(tick-s.lag()), s.config)
			s.Timeline.acknowledge(s.ackedFrom(tick))
			s.replies.acknowledge(wire.MarkOf(s.flow.acked, 0))
			s.mail.acknowledge(wire.MarkOf(s.flow.acked, 0))
			s.drawing, s.drawingFresh = s.config.Time(s.ackedFrom(tick))-op.Time, true
			s.drawn = drawn{true, s.drawing, a.now - s.drawing}
		case wire.OpPing:
			if op.Number == 0 {
				s.flow.progress(s.config.Time(tick - s.lag()))
				break
			}
			s.pong, s.pongDue = op.Number, true
		case wire.OpResync:
			s.flow.resync = true
		case wire.OpGuess:
			a.guess(&r, op)
		case wire.OpStep:
			a.endStep()
			a.step = op.Time
		case wire.OpMove, wire.OpInput:
			if op.Kind == wire.OpInput && op.Epoch == 0 && s.config.Sets {
				s.stamps.add(*op)
				break
			}
			a.move()
		default:
			a.act()
		}
		if s.Timeline.end > maxClientTime {
			r.Failf("its steps add up to more than ten years")
		}
	}
	a.endStep()
	a.entry.Data = nil
	return r.Err()
}

func (a *arrival) endStep() {
	a.Timeline.idle(a.step)
	a.step, a.stepping = 0, false
}

func (a *arrival) move() {
	t := &a.Timeline
	if !a.stepping {
		t.beginStep(a.step, a.tick, &a.entry)
		a.step, a.stepping = 0, true
		if !a.measured {
			a.measured = true
			t.buffer.arrived(t.realTime(), a.entry.At, a.config)
		}
		if a.drawingFresh {
			a.seen(false)
		}
	}
	a.push()
}

func (a *arrival) act() {
	a.endStep()
	e := &a.entry
	asks := e.Kind == wire.OpCall && e.Number != 0
	if asks && e.Number <= a.replies.ranBefore {
		return
	}
	e.Repeated = asks && e.Number < a.replies.madeBefore && a.config.Time(a.ackedFrom(a.tick)) <= a.firstSync+repeatsWithin
	a.Timeline.act(e)
	if e.Kind == wire.OpCall {
		e.notBefore = a.stamps.due(a.tick, a.config)
		a.aim(e)
	}
	a.push()
	e.Guess = nil
}

func (a *arrival) seen(guessing bool) time.Duration {
	a.drawingFresh = false
	c := claim{at: a.Timeline.end, drawing: a.drawing, acked: a.config.Time(a.ackedFrom(a.tick)), arrived: a.now, guessing: guessing}
	return a.view.follow(c, a.config.Delta)
}

func (a *arrival) push() {
	e := &a.entry
	e.Acked, e.Arrived, e.AfterOutage = a.flow.acked, a.now, a.Timeline.AfterOutage()
	a.Timeline.queue.push(e)
}
