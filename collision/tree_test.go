package collision

import (
	"testing"

	"gonum.org/v1/gonum/spatial/r3"
)

func TestTreeStaysShallow(t *testing.T) {
	for _, spacing := range []float64{0, 1} {
		var level Level
		for i := range 4096 {
			level.Add(Collider{Shape: Sphere(1), Position: r3.Vec{X: float64(i) * spacing}})
		}
		for id := range ID(2048) {
			level.Remove(id)
		}
		if level.root.height > 24 {
			t.Errorf("colliders %v apart made a tree %d high", spacing, level.root.height)
		}
	}
}
