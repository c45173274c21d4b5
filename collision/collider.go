package collision

import (
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"
)

// Collider is a shape with a place. One that has a number that is not finite, a negative size, or a size or
// coordinate beyond a million kilometres touches nothing.
type Collider struct {
	Shape    Shape
	Position r3.Vec      // of the centre
	Rotation quat.Number // zero means none; it need not have length 1
}

// Hit is where a ray or sweep first meets a collider.
type Hit struct {
	ID       ID      // what was struck; zero from a Collider's own methods
	Fraction float64 // of the way travelled, from 0 to 1
	Point    r3.Vec  // on what was struck
	Normal   r3.Vec  // out of what was struck, with length 1
}

// Ray reports where the line between two points first meets c. A ray that starts inside c hits it at once; one
// that starts on its surface hits only if it points inwards. A ray with an end that is not finite hits nothing.
func (c Collider) Ray(from, to r3.Vec) (Hit, bool) {
	ray, target := newRay(from, to), newBody(c)
	return ray.against(&target)
}

// Sweep moves c in a straight line to the given position, without turning it, and reports where it first meets
// other. If the two start out touching or overlapping, c may move out or along the surface but no further in.
// A sweep to a position that is not finite hits nothing.
func (c Collider) Sweep(to r3.Vec, other Collider) (Hit, bool) {
	sweep, target := newCast(newBody(c), to), newBody(other)
	return sweep.against(&target)
}

// Overlaps reports whether the two are more than a micrometre into each other. Touching is not overlapping.
func (c Collider) Overlaps(other Collider) bool {
	gap, _ := c.Gap(other)
	return gap < -touching
}

// Gap returns the distance between the two surfaces, and the direction in which moving c widens it fastest. Where
// they overlap it is negative: the length of the shortest move that parts them. It is +Inf if either touches nothing.
func (c Collider) Gap(other Collider) (gap float64, normal r3.Vec) {
	a, b := newBody(c), newBody(other)
	if !a.valid || !b.valid {
		return math.Inf(1), r3.Vec{}
	}
	s := separate(&a, &b, r3.Sub(a.centre, b.centre))
	return s.gap, s.normal
}
