package collision_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

func TestNearFindsWhatIsWithinTheGap(t *testing.T) {
	var level collision.Level
	cube := collision.Box(r3.Vec{X: 2, Y: 2, Z: 2})
	beside := level.Add(collision.Collider{Shape: cube, Position: r3.Vec{X: 3}})
	below := level.Add(collision.Collider{Shape: cube, Position: r3.Vec{Y: -1.25}})
	level.Add(collision.Collider{Shape: cube, Position: r3.Vec{X: 3, Z: 3}}) // only its bounds are near
	all := map[collision.ID]collision.Neighbour{
		beside: {ID: beside, Gap: 1.5, Point: r3.Vec{X: 2}, Normal: r3.Vec{X: -1}},
		below:  {ID: below, Gap: -0.25, Point: r3.Vec{Y: -0.25}, Normal: r3.Vec{Y: 1}},
	}
	for gap, want := range map[float64]int{-0.3: 0, 0: 1, 1.5: 1, 2: 2, math.NaN(): 0} {
		found := 0
		level.Near(collision.Collider{Shape: collision.Sphere(0.5)}, gap, func(n collision.Neighbour) {
			found++
			if n != all[n.ID] {
				t.Errorf("within %v: found %+v, want %+v", gap, n, all[n.ID])
			}
		})
		if found != want {
			t.Errorf("within %v: found %d, want %d", gap, found, want)
		}
	}
}

func TestAViewLacksWhatItLeavesOut(t *testing.T) {
	var level collision.Level
	var ids []collision.ID
	for x := range 4 {
		ids = append(ids, level.Add(collision.Collider{Shape: collision.Sphere(0.4), Position: r3.Vec{X: float64(x)}}))
	}
	first := level.Without([]collision.ID{ids[3], ids[0]})
	view := first.Without([]collision.ID{ids[1]})
	from, to := r3.Vec{X: -5}, r3.Vec{X: 5}
	ray, _ := view.Ray(from, to)
	sweep, _ := view.Sweep(collision.Collider{Shape: collision.Sphere(1), Position: from}, to)
	found := []collision.ID{ray.ID, sweep.ID}
	view.Near(collision.Collider{Shape: collision.Sphere(9)}, 0, func(n collision.Neighbour) { found = append(found, n.ID) })
	for id := range view.All() {
		found = append(found, id)
	}
	if whole, _ := level.Ray(from, to); !slices.Equal(found, slices.Repeat(ids[2:3], 4)) || whole.ID != ids[0] {
		t.Errorf("the view found %v, and the level %v", found, whole.ID)
	}
}
