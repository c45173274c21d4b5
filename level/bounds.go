package level

import (
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

func boundsOf(colliders []collision.Collider) r3.Box {
	var all r3.Box
	for i, c := range colliders {
		box := boxAround(c)
		if i == 0 {
			all = box
		}
		// Box.Union would drop a box with no thickness.
		all.Min = r3.Vec{X: min(all.Min.X, box.Min.X), Y: min(all.Min.Y, box.Min.Y), Z: min(all.Min.Z, box.Min.Z)}
		all.Max = r3.Vec{X: max(all.Max.X, box.Max.X), Y: max(all.Max.Y, box.Max.Y), Z: max(all.Max.Z, box.Max.Z)}
	}
	return all
}

func boxAround(c collision.Collider) r3.Box {
	turn := r3.Rotation{Real: 1}
	if length := quat.Abs(c.Rotation); length > 0 {
		turn = r3.Rotation(quat.Scale(1/length, c.Rotation))
	}
	half, radius := c.Shape.Half, c.Shape.Radius
	reach := r3.Vec{X: radius, Y: radius, Z: radius}
	for _, side := range []r3.Vec{{X: half.X}, {Y: half.Y}, {Z: half.Z}} {
		v := turn.Rotate(side)
		reach = r3.Add(reach, r3.Vec{X: math.Abs(v.X), Y: math.Abs(v.Y), Z: math.Abs(v.Z)})
	}
	return r3.Box{Min: r3.Sub(c.Position, reach), Max: r3.Add(c.Position, reach)}
}
