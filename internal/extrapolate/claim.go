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

// Settle gives a claim the moment that the server has granted, and drops the terms that no client draws then.
// One from a later sync would let a cheat choose a newer pose, and one out of order could hide behind another's weight.
func (c *Claim) Settle(moment time.Duration) {
	c.Time, c.Held = moment, min(c.Held, moment)
	kept := c.Terms[:0]
	for _, t := range c.Terms {
		if t.Base <= moment && (len(kept) == 0 || t.Base > kept[len(kept)-1].Base) {
			kept = append(kept, t)
		}
	}
	c.Terms = kept
}

// Hindsight returns how far from Time the syncs behind the pose are, by their weights. But for a guessed
// fall, a pose is at most twice this, times its entity's top speed, from the true one at Time.
func (c *Claim) Hindsight() time.Duration {
	if c == nil {
		return 0
	}
	return time.Duration(c.age(c.Time) * c.Share)
}

// age is the hindsight at a time from Time on, with all of the claim counted.
func (c *Claim) age(at time.Duration) float64 {
	held := (at - c.HeldAt(at)).Abs()
	age := float64(held)
	for _, t := range slices.Backward(c.Terms) {
		age += c.WeightAt(t, at) * (float64(max((at-t.Base).Abs(), held)) - age)
	}
	return age
}

// Limit lowers Share until the hindsight is at most some time.
func (c *Claim) Limit(most time.Duration) {
	if has := c.Hindsight(); has > most {
		c.Share *= float64(max(most, 0)) / float64(max(has, 1))
	}
}

// HeldAt is Held at a time from Time on, as in a projectile's flight. It catches up at twice the pace.
func (c *Claim) HeldAt(at time.Duration) time.Duration { return min(c.Held+2*(at-c.Time), at) }

// WeightAt is a term's weight at a time from Time on. It fades as it would on the client.
func (c *Claim) WeightAt(t Term, at time.Duration) float64 {
	return max(t.Weight-t.Fade(at, at-c.Time), 0)
}

// ShareAt is Share at a time from Time on. A young guess ages faster than it fades,
// so this falls as far as it must for the hindsight to stay within what was paid for.
func (c *Claim) ShareAt(at time.Duration) float64 {
	if paid, age := c.age(c.Time), c.age(at); age > paid {
		return c.Share * paid / age
	}
	return c.Share
}
