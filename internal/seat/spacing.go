package seat

import (
	"maps"
	"time"

	"github.com/umpire/umpire/ecs"
)

// anyWindow is the longest gap that playback keeps between calls that have no cooldown.
const anyWindow = time.Second

// spacing keeps calls as far apart in playback as the client made them.
// Otherwise the network's bunching would have them refused, or land as a volley.
type spacing struct {
	last    map[callKey]lastCall // of those that have a cooldown
	any     lastCall
	anyAt   time.Duration // in server time
	sweepAt int
}

type callKey struct {
	entity ecs.Entity
	rpc    uint32
}

type lastCall struct {
	at     time.Duration // client time
	clock  time.Duration // when it was played
	window time.Duration // for how long it holds the next one back
	// The server time of its tick, and the clock at the first call of its kind in that.
	tick, first time.Duration
	stale       bool // at is an earlier connection's
}

// next returns the clock's reading at which a call at a client time keeps its distance from this one.
func (c lastCall) next(at time.Duration) time.Duration {
	if c.stale {
		return c.clock + c.window
	}
	return c.clock + min(at-c.at, c.window)
}

// turn returns the clock's reading at which a call keeps its distance from the last of its kind, as its cooldown needs.
func (s *spacing) turn(e *Entry) time.Duration { return s.last[callKey{e.Entity, e.Index}].next(e.At) }

// window returns for how long the last call of an entry's kind holds it back.
func (s *spacing) window(e *Entry) time.Duration { return s.last[callKey{e.Entity, e.Index}].window }

// doubles reports whether a call could be the second of its kind to take effect in a tick of some length.
// A window is a cooldown and the step by which a call may be early. One under two ticks needs two in a tick to catch up.
func (s *spacing) doubles(e *Entry, now, tick time.Duration) bool {
	last := s.last[callKey{e.Entity, e.Index}]
	return last.tick == now && last.window >= 3*tick && e.Clock-last.first >= last.window-2*(tick+time.Millisecond)
}

// pause is turn for the last call of any kind. It uses only time that passed before the call arrived, so it adds no lasting delay.
func (s *spacing) pause(e *Entry) time.Duration { return min(s.any.next(e.At), e.earned) }

// idled returns the reading that a call has on a timeline with no backlog, where the clock has run with the client's.
func (s *spacing) idled(e *Entry) time.Duration { return min(s.any.clock+e.At-s.any.at, e.earned) }

// reachable returns the latest reading that the clock could have by now, had it run at a pace since the last call.
func (s *spacing) reachable(now time.Duration, pace float64) time.Duration {
	return s.any.clock + scaled(now-s.anyAt, pace)
}

// played notes a call whose handler's rules remember it for a window of time.
func (s *spacing) played(e *Entry, now, window time.Duration) {
	s.anyAt = now
	s.any = lastCall{at: e.At, clock: e.Clock, window: anyWindow}
	key := callKey{e.Entity, e.Index}
	last, known := s.last[key]
	if window == 0 && !known {
		return
	}
	if len(s.last) >= s.sweepAt {
		maps.DeleteFunc(s.last, func(_ callKey, c lastCall) bool { return c.clock+c.window < e.Clock })
		s.sweepAt = 2*len(s.last) + 16
	}
	if s.last == nil {
		s.last = map[callKey]lastCall{}
	}
	// The handler may have been replaced by one with a shorter cooldown, while the old one still runs.
	next := lastCall{at: e.At, clock: e.Clock, window: max(window, last.clock+last.window-e.Clock), tick: now, first: e.Clock}
	if known && last.tick == now {
		next.first = last.first
	}
	s.last[key] = next
}

// restart forgets the client times, which a new connection counts afresh.
func (s *spacing) restart() {
	s.any.at, s.any.window = 0, 0
	for key, last := range s.last {
		last.stale = true
		s.last[key] = last
	}
}
