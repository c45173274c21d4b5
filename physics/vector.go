package physics

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// These stand in for r3's own products, which the compiler may fuse.

func scale(v r3.Vec, k float64) r3.Vec {
	return r3.Vec{X: float64(v.X * k), Y: float64(v.Y * k), Z: float64(v.Z * k)}
}

func addScaled(a, v r3.Vec, k float64) r3.Vec { return r3.Add(a, scale(v, k)) }

func dot(a, b r3.Vec) float64 { return float64(a.X*b.X) + float64(a.Y*b.Y) + float64(a.Z*b.Z) }

func length(v r3.Vec) float64 { return math.Sqrt(dot(v, v)) }

// shortened returns v, cut to the given length if it is longer.
func shortened(v r3.Vec, limit float64) r3.Vec {
	if size := length(v); size > limit {
		return scale(v, limit/size)
	}
	return v
}
