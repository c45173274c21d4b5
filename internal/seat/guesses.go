package seat

import (
	"time"

	"github.com/umpire/umpire/internal/extrapolate"
	"github.com/umpire/umpire/internal/wire"
)

// The budget for the hindsight of guesses, and the share of server time at which it refills.
// It covers a stall of 600 ms in every ten seconds.
const (
	guessBudget = time.Second
	guessRefill = 0.08
)

// guesses bounds what a client gains by saying that it drew extrapolated entities. A guess rests on old
// syncs, so a cheat that claims one for each shot would be choosing among past moments. Each gap
// therefore pays for its hindsight once, and that lasts as long as an honest client takes to blend back.
type guesses struct {
	spent   time.Duration // of the budget
	spentAt time.Duration // server time
	paid    time.Duration // the hindsight of the present gap
	ends    time.Duration // the drawn time at which that lapses
}

// grant pays for a claim that arrives at a server time, and cuts it down to what could be paid.
func (g *guesses) grant(c *extrapolate.Claim, now time.Duration) {
	g.spent, g.spentAt = max(g.spent-scaled(now-g.spentAt, guessRefill), 0), now
	if c.Time > g.ends {
		g.paid = 0
	}
	if more := min(c.Hindsight()-g.paid, guessBudget-g.spent); more > 0 {
		// Only a gap's first payment buys the time that a guess travels for. Later ones add
		// twice their own length, so that no client keeps a gap open with what trickles in.
		if g.paid == 0 {
			g.ends = c.Time + extrapolate.Travel
		}
		g.ends = min(g.ends+2*more, c.Time+g.paid+more+extrapolate.Travel)
		g.paid, g.spent = g.paid+more, g.spent+more
	}
	c.Limit(g.paid)
}

// guess takes the op that says what the update's next call was aimed at.
func (a *arrival) guess(r *wire.Reader, op *wire.Op) {
	blend, ok := extrapolate.Read(op, a.config.Time)
	if !ok {
		r.Failf("a guess must have from 1 to %d terms, with weights of at most 1", extrapolate.MaxTerms)
		return
	}
	a.claim = nil
	if !a.config.Extrapolates || op.Number > a.flow.acked {
		return
	}
	for i, t := range blend.Terms {
		if t.Tick > a.flow.acked {
			return
		}
		// A tick between two syncs stands for the earlier, and is as old.
		blend.Terms[i].Base = a.config.Time(t.Tick - t.Tick%uint64(a.config.FramesPerSync))
	}
	a.claim = &extrapolate.Claim{Blend: blend, Held: min(a.drawing, a.config.Time(a.flow.acked)), Share: 1}
}

// aim settles what a call was aimed at.
func (a *arrival) aim(e *Entry) {
	claim := a.claim
	if claim != nil {
		a.drawing = claim.Time
	}
	e.Seen, e.TooOld = a.view.grant(a.seen(claim != nil), a.now-a.config.MaxRewind)
	a.claim = nil
	if claim != nil && !e.TooOld {
		claim.Settle(e.Seen)
		a.guesses.grant(claim, a.now)
		e.Guess = claim
	}
}
