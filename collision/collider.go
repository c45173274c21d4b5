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
	OneWay   OneWay      `json:",omitempty" umpire:"-"`
	// Blocks says which of a [Level]'s queries meet it. Zero means all. A Collider's own methods ignore it.
	Blocks Layers `json:",omitempty" umpire:"-"`

	// Mesh takes the place of Shape, with its origin at Position. Two meshes never touch each other. A collider that
	// is sent or saved leaves its mesh behind: meshes reach clients as part of a level.
	Mesh *Mesh `json:"-" umpire:"-" snapshot:"-"`
}

// Hit is where a ray or sweep first meets a collider.
type Hit struct {
	ID       ID      // what was struck; zero from a Collider's own methods
	Fraction float64 // of the way travelled, from 0 to 1
	Point    r3.Vec  // on what was struck
	Normal   r3.Vec  // out of what was struck, with length 1

	// Triangle is, for a mesh, the place of what was struck in [Mesh.Triangles]. It is neither sent nor saved.
	Triangle int `json:"-" umpire:"-"`
}

// Ray reports where the line between two points first meets c. A ray that starts inside c hits it at once; one
// that starts on its surface hits only if it points inwards. A ray with an end that is not finite hits nothing.
// To a ray that starts on a mesh, outside is the side from which the triangle's corners run anticlockwise.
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
	a, b := newBody(c), newBody(other)
	return a.overlaps(&b)
}

func (b *body) overlaps(other *body) bool {
	switch {
	case !b.canTouch(other):
		return false
	case other.mesh != nil:
		return other.meshOverlaps(*b)
	case b.mesh != nil:
		return b.meshOverlaps(*other)
	}
	return separate(b, other, r3.Sub(b.centre, other.centre)).gap < -touching
}

func (b *body) canTouch(other *body) bool {
	return b.valid && other.valid && (b.mesh == nil || other.mesh == nil)
}

// Gap returns the distance between the two surfaces, and the direction in which moving c widens it fastest. Where
// they overlap it is negative: the length of the shortest move that parts them. It is +Inf if either touches nothing.
// Of a mesh's triangles, the nearest answers, or the one that is deepest in.
func (c Collider) Gap(other Collider) (gap float64, normal r3.Vec) {
	a, b := newBody(c), newBody(other)
	switch {
	case !a.canTouch(&b):
		return math.Inf(1), r3.Vec{}
	case b.mesh != nil:
		return b.meshGap(a)
	case a.mesh != nil:
		gap, normal = a.meshGap(b)
		return gap, scale(normal, -1)
	}
	s := separate(&a, &b, r3.Sub(a.centre, b.centre))
	return s.gap, s.normal
}

// Bounds returns the lowest and highest corners of an upright box around c. Around a mesh that is turned, the box may
// be larger than it need be. Both are zero if c touches nothing.
func (c Collider) Bounds() (low, high r3.Vec) {
	b := newBody(c)
	if b.mesh != nil && !b.turned {
		return r3.Add(b.centre, b.mesh.index.low), r3.Add(b.centre, b.mesh.index.high)
	}
	if b.valid && b.mesh == nil {
		b.radius = c.Shape.Radius // a sheet's thickness is no part of its size
	}
	all := b.bounds(0)
	return all.low, all.high
}
