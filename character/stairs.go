package character

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// The capsule's round foot rolls over the edge of a step, where it rests on a contact that is too steep to be ground.
// Such a contact counts only if the character could stand both on top of the edge and below it, no more than StepHeight
// apart. So stairs lead nowhere that small jumps would not, and the answer needs no memory of how it got there.

const (
	climbSpeed = 8    // m/s at which a character is lifted over an edge, unless it runs faster
	maxTreads  = 8    // parts of one stride, each of which may climb a step
	toeMargin  = 0.9  // of the furthest from an edge that the foot could stand on it, which leaves room for a bevel
	clearance  = 0.01 // m between an edge and the capsule that looks for ground below it
)

// onStair reports whether a contact is with the edge of a step.
func (m *mover) onStair(hit collision.Hit) bool {
	if !(m.StepHeight > 0 && hit.Normal.Y > 0) {
		return false
	}
	out := normalize(horizontal(hit.Normal))
	below, ok := m.below(hit.Point, out)
	return ok && m.tops(hit.Point, out, m.toehold(), below)
}

// below returns the ground just outside an edge.
func (m *mover) below(edge, out r3.Vec) (collision.Hit, bool) {
	hit, ok := m.sweep(addScaled(edge, out, m.Radius+clearance), r3.Vec{Y: -m.StepHeight - m.Radius})
	return hit, ok && m.walkable(hit.Normal)
}

// toehold returns how far outside an edge the feet can be, and still be sure to stand on it.
func (m *mover) toehold() float64 {
	return float64(float64(toeMargin*m.Radius)*m.MaxSlope) / math.Sqrt(1+float64(m.MaxSlope*m.MaxSlope))
}

// tops reports whether feet that are some metres outside an edge could stand on it, within a step of the ground below.
func (m *mover) tops(edge, out r3.Vec, away float64, below collision.Hit) bool {
	feet, fits := m.escape(addScaled(edge, out, away))
	if !fits {
		return false
	}
	top, ok := m.sweep(feet, r3.Vec{Y: -m.Radius})
	return ok && m.walkable(top.Normal) && top.Point.Y > edge.Y-contactReach && m.within(below.Point.Y, top.Point.Y)
}

// within reports whether one height is at most a step above another.
func (m *mover) within(low, high float64) bool { return high-low < m.StepHeight+contactReach }

// climb takes a stride lifted off the ground, and reports whether it came down on something within a step.
func (m *mover) climb(stride r3.Vec) bool {
	start, deflected := m.feet, false
	parts := min(math.Ceil(2*length(stride)/m.Radius), maxTreads)
	for range int(parts) {
		floor := m.floor
		// The part of a step above the foot's curve is a wall, which has nowhere to rest on the way up.
		lift := min(floor+m.StepHeight-m.feet.Y, m.lift/parts+max(m.StepHeight-m.Radius, 0))
		m.slide(r3.Vec{Y: lift}, lifting)
		deflected = m.slide(scale(stride, 1/parts), walking) || deflected
		if !m.drop(lift+m.StepHeight) || !m.within(floor, m.floor) {
			return false
		}
	}
	m.record(start, stride, deflected)
	return true
}

// Tread looks for a step that a flat foot would stand on, where the capsule's round one hangs beside its edge. The
// step's top is above the feet, or up to reach metres below them. It returns that top's height, and the ground below the step.
// The controller has no use for it. It is for checking the moves of other physics.
func (c Config) Tread(level *collision.Level, feet r3.Vec, reach float64) (top float64, below collision.Hit, ok bool) {
	m := c.mover(level, feet)
	if !(m.StepHeight > 0) {
		return 0, below, false
	}
	var edge collision.Neighbour
	widest := m.Radius + chordMargin
	nearest, deepest := widest, m.Radius+reach
	level.Near(m.at(feet), math.Sqrt(float64(widest*widest)+float64(deepest*deepest))-m.Radius, func(n collision.Neighbour) {
		if away := length(horizontal(r3.Sub(n.Point, feet))); away < nearest && n.Normal.Y > 0 && n.Point.Y >= feet.Y-reach && m.fallsAway(n) {
			edge, nearest = n, away
		}
	})
	if nearest == widest {
		return 0, below, false
	}
	out := normalize(horizontal(edge.Normal))
	below, ok = m.below(edge.Point, out)
	// The foot must be nearer to a low edge, or the ground below would bear it first.
	rise := min(max(edge.Point.Y-below.Point.Y, 0), m.Radius)
	away := min(m.toehold(), float64(toeMargin*math.Sqrt(float64(rise*(m.Radius+m.Radius-rise)))))
	return edge.Point.Y, below, ok && m.tops(edge.Point, out, away, below)
}

// fallsAway tells an edge, which may be bevelled, from a point on a slope or a floor.
func (m *mover) fallsAway(n collision.Neighbour) bool {
	out := normalize(horizontal(n.Normal))
	for _, away := range [...]float64{0.02, 0.06} {
		from := addScaled(r3.Add(n.Point, r3.Vec{Y: contactReach}), out, away)
		if _, hit := m.level.Ray(from, r3.Sub(from, r3.Vec{Y: float64(away*m.MaxSlope) + 2*contactReach})); !hit {
			return true
		}
	}
	return false
}
