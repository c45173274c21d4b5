package predictor

import (
	"slices"

	"github.com/umpire/umpire/internal/setwire"
	"github.com/umpire/umpire/step"
)

// shiftSeconds is how far a replay may move an effect in time, and it is still the same one.
const shiftSeconds = 0.2

// effects fires each effect once, whichever of the replays and the server comes to it first.
//
// The server's past and one replay after it make a history. Each effect in a history claims one that was
// fired and is like it, or else fires. So two bounces close together are two, however often both are replayed.
type effects struct {
	shift, stale uint64 // in ticks
	heard        []setwire.Effect
	fired        []fired // that the server has not confirmed
	due          []step.Effect
}

type fired struct {
	setwire.Effect
	claimed bool // by the present replay
}

func newEffects(tickRate int, horizon uint64) effects {
	return effects{shift: uint64(shiftSeconds*float64(tickRate)) + 1, stale: horizon}
}

// hear takes the server's effects up to a tick. Those that no frame was drawn for, as in a hidden tab, lapse.
func (f *effects) hear(told []setwire.Effect, tick uint64) {
	f.heard = append(slices.DeleteFunc(f.heard, func(e setwire.Effect) bool { return e.Tick+f.stale < tick }), told...)
}

// confirm starts a history from the server's state at base, and fires its effects up to a tick that no prediction had.
func (f *effects) confirm(upTo, base uint64) {
	for i := range f.fired {
		f.fired[i].claimed = false
	}
	n := 0
	for ; n < len(f.heard) && f.heard[n].Tick <= upTo; n++ {
		if i := f.match(f.heard[n]); i >= 0 {
			f.fired = slices.Delete(f.fired, i, i+1)
		} else {
			f.due = append(f.due, f.heard[n].Effect)
		}
	}
	f.heard = slices.Delete(f.heard, 0, n)
	f.fired = slices.DeleteFunc(f.fired, func(e fired) bool { return e.Tick+f.shift < min(upTo, base) })
}

// predict takes the effects of a tick that was replayed or is new.
func (f *effects) predict(emitted []step.Effect, tick uint64) {
	for _, effect := range emitted {
		e := setwire.Effect{Effect: effect, Tick: tick}
		if i := f.match(e); i >= 0 {
			f.fired[i] = fired{e, true}
		} else {
			f.fired, f.due = append(f.fired, fired{e, true}), append(f.due, effect)
		}
	}
}

// match returns the earliest unclaimed effect that e could be, or -1.
func (f *effects) match(e setwire.Effect) int {
	best := -1
	for i := range f.fired {
		old := &f.fired[i]
		alike := old.Name == e.Name && (old.A == e.A && old.B == e.B || old.A == e.B && old.B == e.A)
		if alike && !old.claimed && max(old.Tick, e.Tick)-min(old.Tick, e.Tick) <= f.shift && (best < 0 || old.Tick < f.fired[best].Tick) {
			best = i
		}
	}
	return best
}
