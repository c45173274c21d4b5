package collision_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// rowOfLayers has a sheet across x at 1, 2, 3 and so on, for each of the sets.
func rowOfLayers(t *testing.T, meshes bool, sets ...collision.Layers) *collision.Level {
	level := &collision.Level{}
	for i, blocks := range sets {
		c := collision.Collider{Shape: collision.Box(r3.Vec{Y: 4, Z: 4}), Position: r3.Vec{X: float64(i + 1)}, Blocks: blocks}
		if meshes {
			var err error
			if c.Mesh, err = collision.NewMesh([]r3.Vec{{Y: -4, Z: -4}, {Y: -4, Z: 4}, {Y: 4}}, [][3]uint32{{0, 1, 2}}); err != nil {
				t.Fatal(err)
			}
		}
		level.Add(c)
	}
	return level
}

func TestEachQueryMeetsOnlyItsLayers(t *testing.T) {
	const own = collision.OwnLayer << 4
	for _, meshes := range []bool{false, true} {
		row := rowOfLayers(t, meshes, collision.Sight, collision.Walkers, collision.Walkers|collision.Shots, own, 0)
		var room collision.Level
		room.SetBase(row)
		for first, level := range map[collision.ID]*collision.Level{0: row, collision.BaseIDs: &room} {
			without := level.For(collision.Shots).Without([]collision.ID{first + 3})
			for name, c := range map[string]struct {
				view *collision.Level
				want []collision.ID
			}{
				"plain":          {level, []collision.ID{2, 3, 5}},
				"shots":          {level.For(collision.Shots), []collision.ID{3, 5}},
				"sight":          {level.For(collision.Sight), []collision.ID{1, 5}},
				"the game's own": {level.For(own), []collision.ID{4, 5}},
				"either":         {level.For(own | collision.Shots), []collision.ID{3, 4, 5}},
				"all":            {level.For(0), []collision.ID{1, 2, 3, 4, 5}},
				"without":        {&without, []collision.ID{5}},
			} {
				ray, _ := c.view.Ray(r3.Vec{}, r3.Vec{X: 9})
				sweep, _ := c.view.Sweep(collision.Collider{Shape: collision.Sphere(0.2)}, r3.Vec{X: 9})
				var overlaps, near []collision.ID
				all := collision.Collider{Shape: collision.Sphere(9)}
				c.view.Overlap(all, func(id collision.ID) bool {
					overlaps = append(overlaps, id-first)
					return true
				})
				c.view.Near(all, 0, func(n collision.Neighbour) { near = append(near, n.ID-first) })
				slices.Sort(near)
				if ray.ID-first != c.want[0] || sweep.ID != ray.ID || !slices.Equal(overlaps, c.want) || !slices.Equal(near, c.want) {
					t.Errorf("%s, meshes %v: ray %d, sweep %d, overlaps %v, near %v; want %v", name, meshes, ray.ID-first, sweep.ID-first, overlaps, near, c.want)
				}
			}
			if smoke, ok := level.Get(first + 1); !ok || smoke.Blocks != collision.Sight {
				t.Errorf("Get gave %+v, %v for the smoke", smoke, ok)
			}
		}
	}
}

func TestAQueryOfOtherLayersDoesNotAllocate(t *testing.T) {
	if testing.CoverMode() != "" {
		t.Skip("coverage counters change what is inlined")
	}
	level, ball := rowOfLayers(t, false, collision.Sight, 0), collision.Collider{Shape: collision.Sphere(1.5)}
	if n := testing.AllocsPerRun(10, func() {
		level.For(collision.Sight).Ray(r3.Vec{}, r3.Vec{X: 9})
		level.For(collision.Shots).Sweep(ball, r3.Vec{X: 9})
		level.For(collision.Sight).Penetration(ball)
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
	if _, hit := (*collision.Level)(nil).For(collision.Sight).Ray(r3.Vec{}, r3.Vec{X: 9}); hit {
		t.Error("a nil level stopped a ray")
	}
}

func TestEverySetOfLayersIsReadBackFromItsNames(t *testing.T) {
	for layers := collision.Layers(1); layers != 0; layers++ {
		if got, err := collision.ParseLayers(layers.String()); got != layers || err != nil {
			t.Errorf("%q gave %d and %v, want %d", layers, got, err, layers)
		}
	}
}
