package collision

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// These stand in for r3's own products, which the compiler may fuse.

func scale(v r3.Vec, k float64) r3.Vec {
	return r3.Vec{X: float64(v.X * k), Y: float64(v.Y * k), Z: float64(v.Z * k)}
}

func times(a, b r3.Vec) r3.Vec {
	return r3.Vec{X: float64(a.X * b.X), Y: float64(a.Y * b.Y), Z: float64(a.Z * b.Z)}
}

func addScaled(a, v r3.Vec, k float64) r3.Vec { return r3.Add(a, scale(v, k)) }

func dot(a, b r3.Vec) float64 { return float64(a.X*b.X) + float64(a.Y*b.Y) + float64(a.Z*b.Z) }

func cross(a, b r3.Vec) r3.Vec {
	return r3.Vec{
		X: float64(a.Y*b.Z) - float64(a.Z*b.Y),
		Y: float64(a.Z*b.X) - float64(a.X*b.Z),
		Z: float64(a.X*b.Y) - float64(a.Y*b.X),
	}
}

func divide(v r3.Vec, k float64) r3.Vec { return r3.Vec{X: v.X / k, Y: v.Y / k, Z: v.Z / k} }

func abs(v r3.Vec) r3.Vec { return r3.Vec{X: math.Abs(v.X), Y: math.Abs(v.Y), Z: math.Abs(v.Z)} }

// largest is the greatest magnitude among v's coordinates, or NaN if one is NaN.
// Magnitudes are in the order of their bits, with NaN last. In WebAssembly, max of floats is a call.
func largest(v r3.Vec) float64 {
	return math.Float64frombits(max(math.Float64bits(v.X)<<1, math.Float64bits(v.Y)<<1, math.Float64bits(v.Z)<<1) >> 1)
}

func coordinates(v r3.Vec) [3]float64 { return [3]float64{v.X, v.Y, v.Z} }
