// Package components is the plain data that the built-in systems act on. A
// game's own components are any Go type, and sit beside these.
//
// Distances are in metres, and y is up.
package components

import (
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"
)

// A Transform places an entity. Clients see an entity's transform without its
// being in the schema. A zero Rotation means none, and a zero Scale means 1, 1, 1.
type Transform struct {
	Position r3.Vec
	Rotation quat.Number
	Scale    r3.Vec
}

// At returns a transform at a point, unrotated and at its natural size.
func At(x, y, z float64) Transform {
	return Transform{Position: r3.Vec{X: x, Y: y, Z: z}}.Filled()
}

// Filled returns t with a zero Rotation or Scale replaced by what it means.
func (t Transform) Filled() Transform {
	if t.Rotation == (quat.Number{}) {
		t.Rotation.Real = 1
	}
	if t.Scale == (r3.Vec{}) {
		t.Scale = r3.Vec{X: 1, Y: 1, Z: 1}
	}
	return t
}

// Yaw returns the rotation about y that turns +z toward +x by an angle in radians.
func Yaw(angle float64) quat.Number {
	sin, cos := math.Sincos(angle / 2)
	return quat.Number{Real: cos, Jmag: sin}
}

// Precision is how finely clients see a transform: within half a step. A room
// type sets it for all entities, and as a component it overrides that for one.
// A zero field keeps the room's value.
type Precision struct {
	Position float64 // metres; 0.01 by default
	Rotation float64 // of each quaternion component; 0.001 by default
}
