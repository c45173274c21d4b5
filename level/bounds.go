package level

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// boundsOf does not use r3.Box.Union, which would drop a box with no thickness.
func boundsOf(colliders []collision.Collider) r3.Box {
	var all r3.Box
	for _, c := range colliders {
		low, high := c.Bounds()
		if (r3.Box{Min: low, Max: high}) == (r3.Box{}) { // it touches nothing
			continue
		}
		if all == (r3.Box{}) {
			all = r3.Box{Min: low, Max: high}
		}
		all.Min = r3.Vec{X: min(all.Min.X, low.X), Y: min(all.Min.Y, low.Y), Z: min(all.Min.Z, low.Z)}
		all.Max = r3.Vec{X: max(all.Max.X, high.X), Y: max(all.Max.Y, high.Y), Z: max(all.Max.Z, high.Z)}
	}
	return all
}
