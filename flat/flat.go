// Package flat is for two-dimensional games: rectangles, angles, and controllers for a world that is seen from above
// or from the side. The SDK's "umpire-client/flat" has the same controllers and gets the same results, bit for bit.
//
// A controller takes its units and the direction of y from its level's Flat, which a room's level has from game.Type.Flat.
package flat

import (
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// Rect returns a rectangle, centred on its position. It is a box so deep along z that nothing is pushed out that way.
// A circle is a collision.Sphere.
func Rect(width, height float64) collision.Shape {
	return collision.Box(r3.Vec{X: width, Y: height, Z: min(16*(width+height), 1e9)})
}

// Turn returns the rotation by an angle in radians, which turns +x toward +y. With y down, that is clockwise.
func Turn(angle float64) quat.Number {
	sin, cos := math.Sincos(angle / 2)
	return quat.Number{Real: cos, Kmag: sin}
}

// Angle undoes [Turn]. It is from -π to π.
func Angle(rotation quat.Number) float64 {
	z, w := rotation.Kmag, rotation.Real
	return math.Atan2(2*z*w, w*w-z*z)
}

// Facing returns the rotation that turns +x toward a direction, and false if that is zero. Unlike [Turn]
// it takes no sine, which browsers round as they like, so a step may use it.
func Facing(x, y float64) (quat.Number, bool) {
	w := x + length(x, y) // halfway between +x and the direction
	if size := length(y, w); size > 0 {
		return quat.Number{Real: w / size, Kmag: y / size}, true
	}
	return quat.Number{Kmag: 1}, x < 0
}

func length(a, b float64) float64 { return math.Sqrt(float64(a*a) + float64(b*b)) }
