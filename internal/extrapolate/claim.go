package extrapolate

import (
	"math"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/wire"
)

// weightUnit is a weight of 1 on the wire.
const weightUnit = 4096

// Op returns the op that tells the server of a blend, which must have a term.
func (b *Blend) Op() wire.Op {
	first := b.Terms[0]
	op := wire.Op{Kind: wire.OpGuess, Number: first.Tick, Time: b.Time - first.Base}
	for _, t := range b.Terms {
		op.Data = wire.AppendUint(wire.AppendUint(op.Data, t.Tick-first.Tick), uint64(math.Round(t.Weight*weightUnit)))
	}
	return op
}

// Read decodes a guess op, given the server time of each tick. It reports false if that is malformed.
func Read(op *wire.Op, timeOf func(tick uint64) time.Duration) (b Blend, ok bool) {
	b.Time = timeOf(op.Number) + op.Time
	for r := wire.NewReader(op.Data); r.More(); {
		tick, weight := op.Number+uint64(r.Uint32()), r.Uint()
		if r.Err() != nil || weight > weightUnit || len(b.Terms) == MaxTerms {
			return Blend{}, false
		}
		b.Terms = append(b.Terms, Term{Tick: tick, Base: timeOf(tick), Weight: float64(weight) / weightUnit})
	}
	return b, len(b.Terms) > 0
}

// A Claim is the blend that a client says it drew as it made a call, as far as the server believes it.
type Claim struct {
	Blend
	// Held is the server time of the interpolated pose, which is before Time while syncs are late.
	Held time.Duration
	// Share is how much of the way from an entity's true pose at Time to the claimed one counts, from 0 to 1.
	Share float64
}

// Hindsight returns how much older than Time the syncs behind the pose are, by their weights.
// A pose is at most twice this, times its entity's top speed, from the true one at Time.
func (c *Claim) Hindsight() time.Duration {
	if c == nil {
		return 0
	}
	age := float64(c.Time - c.Held)
	for _, t := range slices.Backward(c.Terms) {
		age += t.Weight * (float64(max(c.Time-t.Base, c.Time-c.Held)) - age)
	}
	return time.Duration(age * c.Share)
}

// Limit lowers Share until the hindsight is at most some time.
func (c *Claim) Limit(most time.Duration) {
	if has := c.Hindsight(); has > most {
		c.Share *= float64(max(most, 0)) / float64(max(has, 1))
	}
}
