package seat

import "github.com/umpire/umpire/internal/wire"

// PullEarly is Pull before its tick has come. It may run many times, and the tick's own Pull must follow.
func (s *Seat) PullEarly(tick uint64) {
	s.read(tick)
	s.Timeline.early = true
}

// Acting reports whether a write, call or destroy is the next thing to play, with no move before it.
func (t *Timeline) Acting() bool {
	next := t.queue.at(t.due)
	return next != nil && !next.moves() && t.cursor >= t.stepEnd
}

// Answering reports whether a reply waits for a sync, which the client would get.
func (s *Seat) Answering() bool {
	return s.replies.unsent > 0 && s.InStep() && !s.Ended() && s.delay == nil
}

// NextEarly is Next for an early sync, which follows the one at a tick. A client gets it if
// it is in step, or has yet to get any. All else about its flow is decided at regular syncs.
func (s *Seat) NextEarly(after uint64, count uint16) Delivery {
	if s.delay != nil {
		return s.making(wire.MarkOf(after, count))
	}
	return s.nextEarly(after, count)
}

func (s *Seat) nextEarly(after uint64, count uint16) Delivery {
	s.mark = wire.MarkOf(after, count)
	switch {
	case !s.flowing():
	case s.flow.begun:
		s.flow.whole, s.flow.early = false, true
		return Changes
	case s.budget.wait() == 0:
		s.flow.restart(after)
		s.flow.full, s.flow.early = after+1, true
		return Full
	}
	s.mail.endFrame()
	return Nothing
}

// HasNews reports whether Send would add anything that should not wait.
func (s *Seat) HasNews() bool {
	if s.delay != nil {
		return len(s.delay.tape.next) > 0
	}
	return s.Written != s.writtenSent || len(s.records)+len(s.mail.fresh)+s.mail.kept.unsent+s.replies.unsent > 0 || s.mail.lost
}
