// Package geom has the few vector and rotation operations that gonum lacks or does slowly.
package geom

import (
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"
)

// Finite reports whether v has no NaN and no infinity.
func Finite(v r3.Vec) bool { return Within(v, math.MaxFloat64) }

// Within reports whether each component of v is a number no larger than limit.
func Within(v r3.Vec, limit float64) bool {
	return math.Abs(v.X) <= limit && math.Abs(v.Y) <= limit && math.Abs(v.Z) <= limit
}

// Length is r3.Norm without its guard against overflow.
func Length(v r3.Vec) float64 { return math.Sqrt(r3.Norm2(v)) }

// Horizontal returns the length of v along x and z.
func Horizontal(v r3.Vec) float64 { return math.Sqrt(v.X*v.X + v.Z*v.Z) }

// Lerp returns the point a fraction t of the way from a to b.
func Lerp(a, b r3.Vec, t float64) r3.Vec { return r3.Add(a, r3.Scale(t, r3.Sub(b, a))) }

// Dot returns the dot product of two quaternions.
func Dot(a, b quat.Number) float64 {
	return a.Real*b.Real + a.Imag*b.Imag + a.Jmag*b.Jmag + a.Kmag*b.Kmag
}

// Unit returns q at length 1.
func Unit(q quat.Number) quat.Number { return quat.Scale(1/math.Sqrt(Dot(q, q)), q) }

// Nlerp returns the rotation about a fraction t of the way from a to b, the short way round.
func Nlerp(a, b quat.Number, t float64) quat.Number {
	return Unit(quat.Add(quat.Scale(1-t, a), quat.Scale(math.Copysign(t, Dot(a, b)), b)))
}
