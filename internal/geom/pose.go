package geom

import (
	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"
)

// A Pose is a position with a rotation of length 1.
type Pose struct {
	Position r3.Vec
	Rotation quat.Number
}

// Apply returns where something is that has a pose relative to p.
func (p Pose) Apply(local Pose) Pose {
	return Pose{r3.Add(p.Position, rotate(p.Rotation, local.Position)), quat.Mul(p.Rotation, local.Rotation)}
}

// Relative is the reverse of Apply.
func (p Pose) Relative(world Pose) Pose {
	back := quat.Conj(p.Rotation)
	return Pose{rotate(back, r3.Sub(world.Position, p.Position)), quat.Mul(back, world.Rotation)}
}

func rotate(q quat.Number, v r3.Vec) r3.Vec {
	axis := r3.Vec{X: q.Imag, Y: q.Jmag, Z: q.Kmag}
	twice := r3.Scale(2, r3.Cross(axis, v))
	return r3.Add(r3.Add(v, r3.Scale(q.Real, twice)), r3.Cross(axis, twice))
}

// Oriented returns q at length 1. One that has no usable length counts as no rotation, as it does on the wire.
func Oriented(q quat.Number) quat.Number {
	switch size := Dot(q, q); {
	case size == 1:
		return q
	case size > 1e-300 && size < 1e300:
		return Unit(q)
	}
	return quat.Number{Real: 1}
}
