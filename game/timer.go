package game

import (
	"container/heap"
	"slices"
	"time"
)

// A Timer runs a function at a server time, before that tick's script updates.
type Timer struct {
	scoped
	due, period time.Duration
	serial      uint64 // orders timers that are due together
	name        string
	length      time.Duration // that was asked for
	source      func()        // the game's own function, while the timer runs
	stopped     bool
	charged     bool // to a call, through a scope of its own that ends with it
}

// Stop cancels the timer. A nil Timer may be stopped.
func (t *Timer) Stop() {
	if t == nil {
		return
	}
	t.stopped, t.f, t.source = true, nil, nil
	if t.charged {
		t.scope.end()
	}
}

func (t *Timer) dead() bool { return t.stopped || t.scope.detached }

// After runs f once, on the first later tick by which d has passed.
func (s *Scope) After(d time.Duration, f func()) *Timer {
	t := s.startTimer(d, 0, s.room.chargeLater(f))
	t.source = f
	return t
}

// Every runs f each period, without drift, and at most once a tick.
func (s *Scope) Every(period time.Duration, f func()) *Timer {
	if period <= 0 {
		panic("umpire: Every needs a positive period: to run on each tick, use OnUpdate")
	}
	return s.startTimer(period, period, f)
}

func (s *Scope) startTimer(d, period time.Duration, f func()) *Timer {
	t := &Timer{scoped: scoped{s, f}, period: period, length: d, source: f, charged: s.room.chargesStart()}
	if t.charged {
		t.scope = s.child()
		s.room.chargeStart(t.scope)
		t.scope.OnDetach(func() { t.f, t.source = nil, nil }) // it may stay in the heap long after, and f refers to the caller
	}
	s.room.schedule(t, s.room.Now()+min(d, forever))
	return t
}

const (
	forever = 100 * 365 * 24 * time.Hour // leaves room to add the time without overflow
	// timerSlack absorbs the rounding of tick times to nanoseconds.
	timerSlack = time.Microsecond
)

func (r *Room) schedule(t *Timer, due time.Duration) {
	if len(r.timers) >= r.timerSweepAt { // so that dead timers with a long time to run do not pile up
		r.timers = slices.DeleteFunc(r.timers, (*Timer).dead)
		heap.Init(&r.timers)
		r.timerSweepAt = 2*len(r.timers) + 64
	}
	r.timerSerial++
	t.due, t.serial = max(due, r.Now()+2*timerSlack), r.timerSerial
	heap.Push(&r.timers, t)
}

func (r *Room) runTimers() {
	for len(r.timers) > 0 && r.timers[0].due <= r.Now()+timerSlack {
		t := heap.Pop(&r.timers).(*Timer)
		if t.dead() {
			continue
		}
		if t.period > 0 {
			r.schedule(t, t.due+t.period)
		}
		t.run()
		if t.period == 0 {
			t.Stop()
		}
	}
}

type timerHeap []*Timer

func (h timerHeap) Len() int      { return len(h) }
func (h timerHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *timerHeap) Push(t any)   { *h = append(*h, t.(*Timer)) }

func (h timerHeap) Less(i, j int) bool {
	return h[i].due < h[j].due || h[i].due == h[j].due && h[i].serial < h[j].serial
}

func (h *timerHeap) Pop() any {
	last := len(*h) - 1
	t := (*h)[last]
	(*h)[last], *h = nil, (*h)[:last]
	return t
}
