package collision

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

const (
	worldLimit = 1e9  // metres; beyond it, rounding is as coarse as touching
	touching   = 1e-6 // metres of overlap that still count as contact, and half the thinnest solid's thickness
	padding    = 1e-3 // metres by which bounds are grown, so that rounding never hides a contact
)

// body is a collider made ready for queries.
type body struct {
	centre r3.Vec
	axes   [3]r3.Vec
	half   r3.Vec
	radius float64
	mesh   *Mesh // in place of half and radius
	valid  bool
	turned bool // or else axes is unrotated
}

var unrotated = [3]r3.Vec{{X: 1}, {Y: 1}, {Z: 1}}

func newBody(c Collider) body {
	b := body{centre: c.Position, axes: unrotated, half: c.Shape.Half, radius: c.Shape.Radius}
	if c.Mesh != nil {
		b.half, b.radius, b.mesh = r3.Vec{}, 0, c.Mesh
	}
	v, w := r3.Vec{X: c.Rotation.Imag, Y: c.Rotation.Jmag, Z: c.Rotation.Kmag}, c.Rotation.Real
	// Comparisons refuse a NaN too. In WebAssembly, min and max are calls.
	b.valid = b.half.X >= 0 && b.half.Y >= 0 && b.half.Z >= 0 && b.radius >= 0 &&
		inWorld(b.centre) && inWorld(b.half) && inWorld(v) && inWorld(r3.Vec{X: b.radius, Y: w})
	if !b.valid || b.mesh != nil && len(b.mesh.index.faces) == 0 {
		return body{}
	}
	if b.half.X+b.radius < touching || b.half.Y+b.radius < touching || b.half.Z+b.radius < touching {
		b.radius = touching // a sheet needs an inside, or nothing could tell its two faces apart
	}
	if turn := dot(v, v); turn > 1e-100 {
		b.turned = true
		k := 2 / (turn + float64(w*w))
		for i, axis := range unrotated {
			b.axes[i] = addScaled(axis, cross(v, addScaled(cross(v, axis), axis, w)), k)
		}
	}
	return b
}

func inWorld(v r3.Vec) bool {
	return math.Abs(v.X) <= worldLimit && math.Abs(v.Y) <= worldLimit && math.Abs(v.Z) <= worldLimit
}

func (b *body) toLocal(v r3.Vec) r3.Vec {
	return r3.Vec{X: dot(v, b.axes[0]), Y: dot(v, b.axes[1]), Z: dot(v, b.axes[2])}
}

func (b *body) toWorld(v r3.Vec) r3.Vec {
	return addScaled(addScaled(scale(b.axes[0], v.X), b.axes[1], v.Y), b.axes[2], v.Z)
}

// takeIn puts another body into b's frame.
func (b *body) takeIn(other *body) {
	other.centre = r3.Sub(other.centre, b.centre)
	if b.turned {
		other.centre, other.turned = b.toLocal(other.centre), true
		other.axes = [3]r3.Vec{b.toLocal(other.axes[0]), b.toLocal(other.axes[1]), b.toLocal(other.axes[2])}
	}
}

// corner is a corner of the core that is furthest along a direction, from the centre.
func (b *body) corner(direction r3.Vec) r3.Vec {
	d := b.toLocal(direction)
	return b.toWorld(r3.Vec{X: math.Copysign(b.half.X, d.X), Y: math.Copysign(b.half.Y, d.Y), Z: math.Copysign(b.half.Z, d.Z)})
}

// reach is how far the core extends from the centre along a direction of length 1.
func (b *body) reach(direction r3.Vec) float64 { return dot(abs(b.toLocal(direction)), b.half) }

// isLine reports whether the core is a point or a line along the body's Y axis.
func (b *body) isLine() bool { return b.half.X == 0 && b.half.Z == 0 }

// bounds returns an upright box around the body, grown by a margin.
func (b *body) bounds(margin float64) bounds {
	centre, extent := b.centre, b.half
	if b.mesh != nil {
		x := &b.mesh.index
		centre, extent = r3.Add(centre, b.toWorld(scale(r3.Add(x.low, x.high), 0.5))), scale(r3.Sub(x.high, x.low), 0.5)
	} else {
		margin += b.radius
	}
	if b.turned {
		extent = addScaled(addScaled(scale(abs(b.axes[0]), extent.X), abs(b.axes[1]), extent.Y), abs(b.axes[2]), extent.Z)
	}
	extent = r3.Add(extent, r3.Vec{X: margin, Y: margin, Z: margin})
	return bounds{r3.Sub(centre, extent), r3.Add(centre, extent)}
}
