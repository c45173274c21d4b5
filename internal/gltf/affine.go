package gltf

import (
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"
)

// An affine map gives where the three axes and the origin go. It can mirror and shear.
//
// Each product is wrapped in float64(), as in package collision, so that every processor gives a level the same hash.
type affine struct{ x, y, z, origin r3.Vec }

var identity = affine{x: r3.Vec{X: 1}, y: r3.Vec{Y: 1}, z: r3.Vec{Z: 1}}

// byColumns reads a matrix of 16 numbers.
func byColumns(m []float64) affine {
	return affine{vector(m), vector(m[4:]), vector(m[8:]), vector(m[12:])}
}

func vector(v []float64) r3.Vec { return r3.Vec{X: v[0], Y: v[1], Z: v[2]} }

func (a *affine) direction(v r3.Vec) r3.Vec {
	return r3.Add(r3.Add(times(v.X, a.x), times(v.Y, a.y)), times(v.Z, a.z))
}

func (a *affine) point(v r3.Vec) r3.Vec { return r3.Add(a.direction(v), a.origin) }

// of returns the map that applies inner first.
func (a *affine) of(inner affine) affine {
	return affine{a.direction(inner.x), a.direction(inner.y), a.direction(inner.z), a.point(inner.origin)}
}

func times(f float64, v r3.Vec) r3.Vec {
	return r3.Vec{X: float64(f * v.X), Y: float64(f * v.Y), Z: float64(f * v.Z)}
}

// compose scales, then turns, and then moves. A file's rotation has length 1 only roughly.
func compose(translation r3.Vec, q quat.Number, scale r3.Vec) affine {
	x, y, z, w := q.Imag, q.Jmag, q.Kmag, q.Real
	xx, yy, zz, xy, xz, yz := float64(x*x), float64(y*y), float64(z*z), float64(x*y), float64(x*z), float64(y*z)
	wx, wy, wz, ww := float64(w*x), float64(w*y), float64(w*z), float64(w*w)
	square := xx + yy + zz + ww
	return affine{
		times(scale.X/square, r3.Vec{X: ww + xx - yy - zz, Y: 2 * (xy + wz), Z: 2 * (xz - wy)}),
		times(scale.Y/square, r3.Vec{X: 2 * (xy - wz), Y: ww - xx + yy - zz, Z: 2 * (yz + wx)}),
		times(scale.Z/square, r3.Vec{X: 2 * (xz + wy), Y: 2 * (yz - wx), Z: ww - xx - yy + zz}),
		translation,
	}
}

// rotation returns the turn that takes z and y, the front and the top, where the map does. If the map flattens one axis, the other two say.
func (a *affine) rotation() quat.Number {
	y, z := a.y, a.z
	if y == (r3.Vec{}) {
		y = r3.Cross(z, a.x)
	}
	if z == (r3.Vec{}) {
		z = r3.Cross(a.x, y)
	}
	z = r3.Unit(z)
	x := r3.Unit(r3.Cross(y, z))
	y = r3.Cross(z, x)
	// Each of these is the rotation times four of one of its own parts. The longest is the most exact.
	best := quat.Number{}
	for _, q := range [...]quat.Number{
		{Real: 1 + x.X + y.Y + z.Z, Imag: y.Z - z.Y, Jmag: z.X - x.Z, Kmag: x.Y - y.X},
		{Real: y.Z - z.Y, Imag: 1 + x.X - y.Y - z.Z, Jmag: y.X + x.Y, Kmag: z.X + x.Z},
		{Real: z.X - x.Z, Imag: y.X + x.Y, Jmag: 1 - x.X + y.Y - z.Z, Kmag: z.Y + y.Z},
		{Real: x.Y - y.X, Imag: z.X + x.Z, Jmag: z.Y + y.Z, Kmag: 1 - x.X - y.Y + z.Z},
	} {
		if quat.Abs(q) > quat.Abs(best) { // never so for a NaN
			best = q
		}
	}
	if length := quat.Abs(best); length > 0 && !math.IsInf(length, 0) {
		return quat.Scale(1/length, best)
	}
	return quat.Number{Real: 1}
}
