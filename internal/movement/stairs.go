package movement

import (
	"math"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/geom"
)

// A stepLoan lets a step up or down be taken at once, however low the limit on vertical speed. The moves
// that follow pay it back from what they leave unused, so over any time a body gains one step's height at most.
type stepLoan struct{ up, down float64 } // metres owed

// lend returns what a move that rises by some metres gets on top of what it has earned. Only one that takes a step gets any.
func (l *stepLoan) lend(earned reach, rise, stepHeight float64, takesStep func() bool) (lent reach) {
	up, down := rise-earned.up, -rise-earned.down
	if (up > 0 && earned.up > 0 || down > 0 && earned.down > 0) && takesStep() {
		lent.up, lent.down = max(min(up, stepHeight-l.up), 0), max(min(down, stepHeight-l.down), 0)
	}
	l.up = max(l.up+lent.up+max(min(up, 0), -earned.up), 0)
	l.down = max(l.down+lent.down+max(min(down, 0), -earned.down), 0)
	return lent
}

// borrowStep lends a body's move the speed for a step, if it goes from ground to ground. It may land first.
func (mv *move) borrowStep() {
	if !mv.terms.hasBody() || mv.frozen || mv.rule.gravity == 0 {
		return
	}
	s, earned, by := mv.terms.limit.shape, mv.earned(), r3.Sub(mv.claim.Position, mv.ledger.target())
	rise := by.Y
	if behind := mv.claim.Position.Y - mv.ledger.Head.Y; math.Abs(behind) > math.Abs(rise)+slack { // the head then has nothing to spare
		rise = behind
	}
	mv.lent = mv.loan.lend(earned, rise, s.StepHeight, func() bool {
		if geom.Horizontal(by) > earned.horizontal+claimSpare || !mv.flight.grounded && math.IsInf(mv.fall().footing, -1) {
			return false
		}
		_, lands := s.ground(mv.view.level, mv.claim.Position, groundReach)
		return lands
	})
	mv.sync.lend(mv.lent)
}

// fall returns the arc of a move that starts in the air and makes no jump. It has footing if it lands before its stride.
func (mv *move) fall() arc {
	flight := mv.flight // a copy, since the move's own arc is yet to come
	return flight.arc(mv.view.level, mv.terms.limit.shape, mv.rule, mv.ledger.Head, mv.delta, mv.room.Seat.Delta)
}

// steps reports whether a move that leaves its arc does so by a step: up or down from
// the ground to the ground, or at the end of a fall onto a tread that only a flat foot meets.
func (a *arc) steps(level *collision.Level, s shape, r rule, to r3.Vec, tick time.Duration) bool {
	if !(s.StepHeight > 0) || to.Y < a.floor && (a.sink > 0 || a.launched) {
		return false
	}
	// The controller may take a step in each half of its radius. A move of many ticks gets no more than one tick's.
	most := math.Ceil(2*r.horizontal*min(a.dt, tick.Seconds())/s.Radius) * s.StepHeight
	footed := !math.IsInf(a.footing, -1)
	if most == 0 || !footed && (to.Y > a.from.Y || a.dt > 1.5*tick.Seconds()) {
		return false
	}
	end, ok := s.ground(level, s.sweep(level, a.from, to), risingReach)
	switch {
	case !ok:
		return false
	case !footed:
		return end.flat && to.Y > a.ceiling
	case to.Y < a.floor:
		return a.floor-to.Y <= most+groundReach+r.horizontal*tick.Seconds()*s.MaxSlope
	}
	from := max(a.tread, a.footing)
	return end.height-from <= most+groundReach && s.treadsLead(level, a.from, to, from, end.height)
}

// treadsLead reports whether the ground under a move rises from one height to another by no more than a step at a time.
func (s shape) treadsLead(level *collision.Level, from, to r3.Vec, height, goal float64) bool {
	const maxLooks = 32
	way := r3.Vec{X: to.X - from.X, Z: to.Z - from.Z}
	looks := min(math.Ceil(8*geom.Length(way)/s.Radius), maxLooks) // closer together than the shortest treads
	for i := 1.0; i < looks && goal-height > s.StepHeight+groundReach; i++ {
		above := raised(r3.Add(from, r3.Scale(i/looks, way)), to.Y-from.Y)
		if found, ok := s.ground(level, above, to.Y-from.Y+groundReach); ok && found.height-height <= s.StepHeight+groundReach {
			height = max(height, found.height)
		}
	}
	return goal-height <= s.StepHeight+groundReach
}

// tread looks for a step that a flat foot would stand on, within some metres below it. It is never firm, since the
// controller's round foot may be falling past. For the same reason the body rides what is below the step, and not the step.
func (s shape) tread(level *collision.Level, feet r3.Vec, reach float64) (footing, bool) {
	top, below, ok := s.Tread(level, feet, reach)
	return footing{id: below.ID, gap: max(feet.Y-top, 0), height: top, flat: true}, ok
}
