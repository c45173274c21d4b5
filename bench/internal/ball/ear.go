package ball

import (
	"math"
	"slices"

	"github.com/umpire/umpire/cmd/umpire/templates/kart/rules"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/setwire"
	"github.com/umpire/umpire/step"
)

// sameBounce is how many ticks apart a client's effect and the server's may be, and still be the same one.
const sameBounce = tickRate/5 + 1

// stampedStep is the kart's step, with each effect's tick in place of its strength. That takes about as many bits.
func stampedStep(t *step.Tick[rules.Input, rules.State]) {
	rules.Step(t)
	for i := range t.Effects {
		t.Effects[i].Strength = float64(t.Number) / setwire.StateUnits
	}
}

// An ear keeps the effects that it is given, by the two entities that they name.
type ear map[[2]ecs.Entity][]sound

type sound struct {
	tick int
	late float64 // by how many ticks the frame that fired it was past that
}

func (e ear) hear(effect step.Effect, drawnTick float64) {
	pair, tick := [2]ecs.Entity{effect.A, effect.B}, math.Round(effect.Strength*setwire.StateUnits)
	e[pair] = append(e[pair], sound{int(tick), max(math.Ceil(drawnTick)-tick, 0)})
}

// A tally compares what players heard with the server's effects.
type tally struct {
	server, fired, missed int
	// Those that are left once each of the server's has its match: for a tick that had fired already, and the rest.
	repeated, mispredicted int
	ownLate, otherLate     []float64 // of the matches, in ticks
}

// add takes one player's effects. Only those between two ticks count, though they may match any.
func (t *tally) add(server, player ear, own ecs.Entity, from, to int) {
	counts := func(s sound) int {
		if s.tick < from || s.tick >= to {
			return 0
		}
		return 1
	}
	for _, sounds := range server {
		for _, s := range sounds {
			t.server, t.missed = t.server+counts(s), t.missed+counts(s)
		}
	}
	for pair, sounds := range player {
		slices.SortStableFunc(sounds, func(a, b sound) int { return a.tick - b.tick })
		truth, late := server[pair], &t.otherLate
		if slices.Contains(pair[:], own) {
			late = &t.ownLate
		}
		for i, s := range sounds {
			for len(truth) > 0 && truth[0].tick < s.tick-sameBounce {
				truth = truth[1:]
			}
			t.fired += counts(s)
			switch {
			case len(truth) > 0 && truth[0].tick <= s.tick+sameBounce:
				t.missed -= counts(truth[0])
				truth, *late = truth[1:], append(*late, s.late)
			case i > 0 && sounds[i-1].tick == s.tick:
				t.repeated += counts(s)
			default:
				t.mispredicted += counts(s)
			}
		}
	}
}
