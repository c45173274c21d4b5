package collision

import (
	"fmt"

	"gonum.org/v1/gonum/spatial/r3"
)

// Shape is a box with rounded edges, centred on its position: every point within Radius of a core box. A sphere's
// core is a point and a capsule's is a line. Make one with [Sphere], [Capsule] or [Box]. The zero Shape is a point.
type Shape struct {
	Half   r3.Vec // half the core's size along each axis
	Radius float64
}

// Sphere returns a ball. It panics if the radius is negative or not finite.
func Sphere(radius float64) Shape {
	checkSizes("Sphere", radius)
	return Shape{Radius: radius}
}

// Capsule returns an upright capsule whose height includes both caps. One lower than it is wide is a sphere.
// It panics if a size is negative or not finite.
func Capsule(radius, height float64) Shape {
	checkSizes("Capsule", radius, height)
	return Shape{Half: r3.Vec{Y: max(float64(height*0.5)-radius, 0)}, Radius: radius}
}

// Box returns a box with sides of the given lengths. It panics if one is negative or not finite.
func Box(size r3.Vec) Shape {
	checkSizes("Box", size.X, size.Y, size.Z)
	return Shape{Half: scale(size, 0.5)}
}

func checkSizes(shape string, sizes ...float64) {
	for _, size := range sizes {
		if !(size >= 0 && size <= worldLimit) {
			panic(fmt.Sprintf("collision.%s: a size is %v; give one from 0 to %v metres", shape, size, worldLimit))
		}
	}
}
