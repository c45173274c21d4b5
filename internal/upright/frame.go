// Package upright stands a two-dimensional world upright in three dimensions, in metres with y up. The character
// controller, the movement checks and the oracle work there, so one set of rules serves every kind of room.
// The SDK's flat/frame.ts mirrors it, bit for bit.
package upright

import (
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// depth is how far, in metres, a collider reaches to either side of the plane. Nothing is ever pushed out that way.
const depth = 1e6

// A Frame converts between a world's own coordinates and upright ones. A world that is seen from above lies on
// x and z, and one that is seen from the side on x and y. Its metre is a power of two, so no conversion rounds.
// The zero Frame is that of a three-dimensional world, and changes nothing.
type Frame struct {
	metre float64 // in the world's units
	up    float64 // the sign of y, or 0 from above
}

// Of returns a world's frame.
func Of(flat collision.Flat) Frame {
	if !flat.On() {
		return Frame{}
	}
	f := Frame{metre: 1}
	for f.metre*1.5 < flat.Unit && f.metre < 1e9 {
		f.metre *= 2
	}
	for f.metre*0.75 >= flat.Unit && f.metre > 1e-9 {
		f.metre /= 2
	}
	if flat.Side {
		f.up = flat.Up()
	}
	return f
}

// Flat reports whether the world is two-dimensional.
func (f Frame) Flat() bool { return f.metre != 0 }

// Overhead reports whether the world is seen from above, where nothing falls.
func (f Frame) Overhead() bool { return f.Flat() && f.up == 0 }

// Side reports whether the world is seen from the side.
func (f Frame) Side() bool { return f.up != 0 }

// Metre returns the length of an upright metre in the world's units.
func (f Frame) Metre() float64 {
	if f.Flat() {
		return f.metre
	}
	return 1
}

// In returns a point or a velocity as it is upright. It drops a flat world's z.
func (f Frame) In(v r3.Vec) r3.Vec {
	switch {
	case !f.Flat():
		return v
	case f.Side():
		return r3.Vec{X: v.X / f.metre, Y: float64(v.Y*f.up) / f.metre}
	}
	return r3.Vec{X: v.X / f.metre, Z: v.Y / f.metre}
}

// Out undoes In.
func (f Frame) Out(v r3.Vec) r3.Vec {
	switch {
	case !f.Flat():
		return v
	case f.up < 0:
		return r3.Vec{X: float64(v.X * f.metre), Y: 0 - float64(v.Y*f.metre)} // a subtraction never gives -0
	case f.up > 0:
		return r3.Vec{X: float64(v.X * f.metre), Y: float64(v.Y * f.metre)}
	}
	return r3.Vec{X: float64(v.X * f.metre), Y: float64(v.Z * f.metre)}
}

// Point returns the part of a point or a velocity that the world has room for, in its own coordinates.
func (f Frame) Point(v r3.Vec) r3.Vec {
	if f.Flat() {
		v.Z = 0
	}
	return v
}

// Size returns the part of a transform's scale that the world has room for. The zero scale, which means 1, stays as it is.
func (f Frame) Size(scale r3.Vec) r3.Vec {
	if f.Flat() && scale != (r3.Vec{}) {
		scale.Z = 1
	}
	return scale
}

// Turn returns the part of a rotation that the world has room for, in its own coordinates: in a flat one, the turn about z.
func (f Frame) Turn(q quat.Number) quat.Number {
	if !f.Flat() || q.Imag == 0 && q.Jmag == 0 {
		return q
	}
	size := math.Sqrt(float64(q.Real*q.Real) + float64(q.Kmag*q.Kmag))
	if !(size > 1e-6) { // half a turn out of the plane faces no way in it
		return quat.Number{Real: 1}
	}
	return quat.Number{Real: q.Real / size, Kmag: q.Kmag / size}
}

// Collider returns a collider as it is upright. Only its outline on x and y counts.
func (f Frame) Collider(c collision.Collider) collision.Collider {
	if !f.Flat() {
		return c
	}
	x, y := c.Shape.Half.X/f.metre, c.Shape.Half.Y/f.metre
	out := collision.Collider{Shape: collision.Shape{Radius: c.Shape.Radius / f.metre}, Position: f.In(c.Position), OneWay: c.OneWay, Blocks: c.Blocks}
	if c.Shape.Radius <= 1e-6 { // the SDK has given a sheet that much, and cannot take it back
		out.Shape.Radius = 0
	}
	if f.Side() {
		out.Shape.Half, out.Rotation = r3.Vec{X: x, Y: y, Z: depth}, quat.Number{Real: c.Rotation.Real, Kmag: float64(c.Rotation.Kmag * f.up)}
	} else {
		out.Shape.Half, out.Rotation = r3.Vec{X: x, Y: depth, Z: y}, quat.Number{Real: c.Rotation.Real, Jmag: -c.Rotation.Kmag}
	}
	return out
}

// Area returns the part of the world that is within some metres of an upright point, in the world's own coordinates.
func (f Frame) Area(at r3.Vec, distance float64) collision.Collider {
	return collision.Collider{Shape: collision.Shape{Radius: min(float64(distance*f.Metre()), 1e9)}, Position: f.Out(at)}
}
