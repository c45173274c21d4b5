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
	fired        []fired          // that the server has not confirmed
	recent       []setwire.Effect // that were fired, confirmed or not, at the ticks that they had then
	played       uint64           // the newest tick that has been predicted
	due          []step.Effect
}

type fired struct {
	setwire.Effect
	first   uint64 // the tick that it had when it fired
	claimed bool   // by the present replay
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
			f.fire(f.heard[n])
		}
	}
	f.heard = slices.Delete(f.heard, 0, n)
	f.fired = slices.DeleteFunc(f.fired, func(e fired) bool { return max(e.Tick, e.first)+f.shift < min(upTo, base) })
	f.recent = slices.DeleteFunc(f.recent, func(e setwire.Effect) bool { return e.Tick+f.shift < min(upTo, base) })
}

func (f *effects) fire(e setwire.Effect) {
	f.recent, f.due = append(f.recent, e), append(f.due, e.Effect)
}

// predict takes an effect of a tick that was replayed or is new. One that is not likely waits for a later replay, or for the server.
// So does one that a replay adds beside its like, since the player has heard that contact, and only the server knows if it had two.
func (f *effects) predict(effect step.Effect, tick uint64, likely bool) {
	e := setwire.Effect{Effect: effect, Tick: tick}
	if i := f.match(e); i >= 0 {
		f.fired[i] = fired{e, f.fired[i].first, true}
		return
	}
	echo := tick <= f.played && slices.ContainsFunc(f.recent, func(old setwire.Effect) bool { return alike(old, e) && f.near(old.Tick, tick) })
	if likely && !echo {
		f.fired = append(f.fired, fired{e, tick, true})
		f.fire(e)
	}
}

func alike(a, b setwire.Effect) bool {
	return a.Name == b.Name && (a.A == b.A && a.B == b.B || a.A == b.B && a.B == b.A)
}

func (f *effects) near(a, b uint64) bool { return max(a, b)-min(a, b) <= f.shift }

// match returns the earliest unclaimed effect that e could be, or -1.
func (f *effects) match(e setwire.Effect) int {
	best := -1
	for i := range f.fired {
		old := &f.fired[i]
		near := f.near(old.Tick, e.Tick) || f.near(old.first, e.Tick)
		if alike(old.Effect, e) && !old.claimed && near && (best < 0 || old.Tick < f.fired[best].Tick) {
			best = i
		}
	}
	return best
}

// Fired is the effects that a predictor has fired ahead of the server.
type Fired struct{ effects effects }

// Fired returns those for the predictor of a resumed connection, which replays some of the same ticks.
func (p *Predictor[I, S]) Fired() Fired { return Fired{p.effects} }

// Inherit takes over what an earlier predictor fired, so that it does not fire again.
func (p *Predictor[I, S]) Inherit(f Fired) {
	p.effects.fired, p.effects.recent, p.effects.played = f.effects.fired, f.effects.recent, f.effects.played
}

// sound fires those of the last step's effects that are likely to happen.
//
// None is likely in a stall that has outlasted the server's hold of the player's input. Otherwise the player's own are.
// So are the rest, unless they hang on what another player does after their last input has ceased to be trusted.
func (p *Predictor[I, S]) sound() {
	ahead := float64(p.tick - p.base)
	live := ahead <= p.clock.lead+float64(p.framesPerSync+p.hold)
	for _, effect := range p.scratch.Effects {
		own, doubtful := false, false
		for _, m := range p.members {
			if m.Entity == effect.A || m.Entity == effect.B {
				own, doubtful = own || m.Mine, doubtful || m.doubtful && ahead > trustFor*p.rate
			}
		}
		for _, m := range p.members {
			m.doubtful = m.doubtful || doubtful && !m.Mine && (m.Entity == effect.A || m.Entity == effect.B)
		}
		p.effects.predict(effect, p.tick, live && (own || !doubtful))
	}
	p.effects.played = max(p.effects.played, p.tick)
}
