package physics

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// A mover is a body during a step. It moves in a straight line from one impact to the next.
type mover struct {
	body *Body
	item int

	radius, half     float64 // its surface is within radius of an upright line that reaches half each way
	yield            float64 // 1 / mass; zero once it is halted
	bounce, friction float64
	gravity          float64

	since              float64 // seconds into the step at which it was at position
	position, velocity r3.Vec
	grounded           bool

	strikeAt float64               // when it will meet the level, or +Inf
	strikes  piece                 // and what of it
	sunk     float64               // how deep it lies in the level
	near     []collision.Neighbour // the solids within reach of position, nearest first
	reach    float64
	impacts  int
	island   int    // the last that it was part of
	kept     r3.Vec // the velocity with which it was halted
	saved    r3.Vec // the solver's copy of velocity
}

// A piece is a convex part of the level: a solid, or one triangle of a mesh.
type piece struct {
	solid    collision.ID
	triangle int
}

func (m *mover) at(t float64) r3.Vec { return addScaled(m.position, m.velocity, t-m.since) }

func (m *mover) collider() collision.Collider {
	return collision.Collider{Shape: collision.Shape{Half: r3.Vec{Y: m.half}, Radius: m.radius}, Position: m.position}
}

// halt makes m stand still, like part of the level, for the rest of the step.
func (m *mover) halt() { m.kept, m.velocity, m.yield = m.velocity, r3.Vec{}, 0 }

func (m *mover) halted() bool { return m.yield == 0 }

// between returns the shortest vector from the line in b to the line in a, when a's centre is at offset from b's.
func between(a, b *mover, offset r3.Vec) r3.Vec {
	half := a.half + b.half
	switch {
	case offset.Y > half:
		offset.Y -= half
	case offset.Y < -half:
		offset.Y += half
	default:
		offset.Y = 0
	}
	return offset
}

// separation returns the gap between two bodies, and the direction from b to a.
func separation(a, b *mover, offset r3.Vec) (gap float64, normal r3.Vec) {
	v := between(a, b, offset)
	distance := length(v)
	if distance < 1e-9 {
		return -a.radius - b.radius, r3.Vec{X: 1} // any way out is as good as another
	}
	return distance - a.radius - b.radius, scale(v, 1/distance)
}

// within is a cheap test for whether the gap between two bodies is less than the given one.
func within(a, b *mover, offset r3.Vec, gap float64) bool {
	v, reach := between(a, b, offset), a.radius+b.radius+gap
	return dot(v, v) < reach*reach
}

// meeting returns when two bodies first close on each other at a gap of about nothing, or +Inf if that is not before
// the end. Their gap is a convex function of time, so its tangent always reaches zero first, and no advance along
// the tangent can take one through the other.
func meeting(a, b *mover, end float64) float64 {
	start, motion := max(a.since, b.since), r3.Sub(a.velocity, b.velocity)
	offset := r3.Sub(a.at(start), b.at(start))
	t, span := 0.0, end-start
	if !within(a, b, offset, float64((math.Abs(motion.X)+math.Abs(motion.Y)+math.Abs(motion.Z))*span)) {
		return math.Inf(1)
	}
	for range 64 { // a graze halves its distance with each, and anything else takes a handful
		gap, normal := separation(a, b, addScaled(offset, motion, t))
		closing := -dot(normal, motion)
		if float64(closing*(span-t)) <= max(gap, 0)+graze {
			return math.Inf(1)
		}
		if gap < graze {
			break
		}
		t += gap / closing
	}
	return start + t
}
