package character

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// project returns the motion nearest to wish that enters none of the planes, which are given by their normals. It is
// wish itself, or lies in one plane, or runs along the crease of two, or is zero.
func project(wish r3.Vec, planes []r3.Vec) r3.Vec {
	var best r3.Vec
	try := func(v r3.Vec) {
		for _, normal := range planes {
			if dot(v, normal) < -1e-12 {
				return
			}
		}
		if dot(v, v) > dot(best, best) {
			best = v
		}
	}
	try(wish)
	for i, a := range planes {
		try(addScaled(wish, a, -dot(wish, a)))
		for _, b := range planes[:i] {
			if crease := cross(a, b); dot(crease, crease) > 1e-18 {
				try(scale(crease, dot(wish, crease)/dot(crease, crease)))
			}
		}
	}
	return best
}

func horizontal(v r3.Vec) r3.Vec { return r3.Vec{X: v.X, Z: v.Z} }

func length(v r3.Vec) float64 { return math.Sqrt(dot(v, v)) }

func normalize(v r3.Vec) r3.Vec {
	size := length(v)
	if size == 0 {
		return v
	}
	return r3.Vec{X: v.X / size, Y: v.Y / size, Z: v.Z / size}
}

// The rest stand in for r3's own products, which the compiler may fuse.

func dot(u, v r3.Vec) float64 { return float64(u.X*v.X) + float64(u.Y*v.Y) + float64(u.Z*v.Z) }

func cross(u, v r3.Vec) r3.Vec {
	minor := func(a, b, c, d float64) float64 { return float64(a*b) - float64(c*d) }
	return r3.Vec{X: minor(u.Y, v.Z, u.Z, v.Y), Y: minor(u.Z, v.X, u.X, v.Z), Z: minor(u.X, v.Y, u.Y, v.X)}
}

func addScaled(u, v r3.Vec, k float64) r3.Vec { return r3.Add(u, scale(v, k)) }

func scale(v r3.Vec, k float64) r3.Vec {
	return r3.Vec{X: float64(v.X * k), Y: float64(v.Y * k), Z: float64(v.Z * k)}
}
