package nav_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/level"
	"github.com/umpire/umpire/nav"
)

func between(x0, y0, z0, x1, y1, z1 float64) collision.Collider {
	b := r3.NewBox(x0, y0, z0, x1, y1, z1)
	return box(b.Center(), b.Size())
}

// asMesh turns upright boxes into triangles.
func asMesh(t *testing.T, boxes []collision.Collider) []collision.Collider {
	var vertices []r3.Vec
	var triangles [][3]uint32
	for _, b := range boxes {
		n := uint32(len(vertices))
		vertices = append(vertices, r3.Box{Min: r3.Sub(b.Position, b.Shape.Half), Max: r3.Add(b.Position, b.Shape.Half)}.Vertices()...)
		for _, q := range [][4]uint32{{0, 1, 2, 3}, {4, 5, 6, 7}, {0, 1, 5, 4}, {1, 2, 6, 5}, {2, 3, 7, 6}, {3, 0, 4, 7}} {
			triangles = append(triangles, [3]uint32{n + q[0], n + q[1], n + q[2]}, [3]uint32{n + q[0], n + q[2], n + q[3]})
		}
	}
	mesh, err := collision.NewMesh(vertices, triangles)
	if err != nil {
		t.Fatal(err)
	}
	return []collision.Collider{{Mesh: mesh}}
}

// expectWalkable has the controller itself walk a path.
func expectWalkable(t *testing.T, l *level.Level, body character.Config, from r3.Vec, path []r3.Vec) {
	t.Helper()
	body.Speed = 2
	state := character.State{Position: from}
	for _, to := range path {
		for steps := 0; ; steps++ {
			way := r3.Sub(to, state.Position)
			length := math.Hypot(way.X, way.Z)
			if length < 0.05 && math.Abs(way.Y) < 0.31 {
				break
			}
			if steps > 1000 {
				t.Fatalf("the controller is at %v on its way to %v, of %v", state.Position, to, path)
			}
			body.Step(l.Solids(), &state, character.Input{X: float32(way.X / length), Z: float32(way.Z / length)}, 1.0/60)
		}
	}
}

func TestSampledLevels(t *testing.T) {
	ground := between(-4, -1, -2, 6, 0, 2)
	stairs := func(rise, tread float64) (all []collision.Collider) {
		for i := range 10 {
			all = append(all, between(float64(i)*tread, 0, -2, 6, float64(i+1)*rise, 0))
		}
		return append(all, ground)
	}
	doorway := func(width, height float64) []collision.Collider {
		return []collision.Collider{ground, between(0, 0, -2, 0.1, 3, -width/2), between(0, 0, width/2, 0.1, 3, 2), between(0, height, -2, 0.1, 3, 2)}
	}
	start := r3.Vec{X: -3, Z: 1}
	for name, c := range map[string]struct {
		boxes []collision.Collider
		body  character.Config
		to    r3.Vec
		found bool
	}{
		"stairs":              {stairs(0.18, 0.28), character.Config{}, r3.Vec{X: 5, Y: 1.8, Z: -1}, true},
		"stairs, no stepping": {stairs(0.18, 0.28), character.Config{StepHeight: -1}, r3.Vec{X: 5, Y: 1.8, Z: -1}, false},
		"ledges":              {stairs(0.45, 0.5), character.Config{}, r3.Vec{X: 5.5, Y: 4.5, Z: -1}, false},
		"ledges, long legs":   {stairs(0.45, 0.5), character.Config{StepHeight: 0.5}, r3.Vec{X: 5.5, Y: 4.5, Z: -1}, true},
		"a door":              {doorway(1, 2), character.Config{}, r3.Vec{X: 3, Z: 1}, true},
		"a narrow door":       {doorway(0.7, 2), character.Config{}, r3.Vec{X: 3, Z: 1}, false},
		"a low door":          {doorway(1, 1.7), character.Config{}, r3.Vec{X: 3, Z: 1}, false},
		"a low door, a child": {doorway(1, 1.7), character.Config{Height: 1.2}, r3.Vec{X: 3, Z: 1}, true},
		"a pit":               {[]collision.Collider{between(-4, -1, -2, 0, 0, 2), between(1, -1, -2, 6, 0, 2)}, character.Config{}, r3.Vec{X: 3}, false},
		"a crack":             {[]collision.Collider{between(-4, -1, -2, -0.02, 0, 2), between(0.02, -1, -2, 6, 0, 2)}, character.Config{}, r3.Vec{X: 3}, true},
		"up to a balcony":     {append(stairs(0.25, 0.3), between(-4, 2.3, 0, 6, 2.5, 2)), character.Config{}, r3.Vec{X: -3, Y: 2.5, Z: 1}, true},
		"under a balcony":     {append(stairs(0.25, 0.3), between(-4, 2.3, 0, 6, 2.5, 2)), character.Config{}, r3.Vec{X: 5, Z: 1}, true},
	} {
		for kind, colliders := range map[string][]collision.Collider{"boxes": c.boxes, "mesh": asMesh(t, c.boxes)} {
			t.Run(name+" of "+kind, func(t *testing.T) {
				l := level.New(colliders)
				grid := nav.Sample(l, c.body)
				for _, ends := range [][2]r3.Vec{{start, c.to}, {c.to, start}} {
					path, found := grid.Path(ends[0], ends[1])
					if found != c.found || found && r3.Norm(r3.Sub(path[len(path)-1], ends[1])) > 0.02 {
						t.Fatalf("from %v to %v got %v, %t", ends[0], ends[1], path, found)
					}
					expectWalkable(t, l, c.body, ends[0], path)
				}
				if c.found {
					expectWalkerArrives(t, grid, l, c.body, start, c.to)
				}
			})
		}
	}
}

// expectWalkerArrives also checks that it stays near the ground.
func expectWalkerArrives(t *testing.T, grid *nav.Grid, l *level.Level, body character.Config, at, to r3.Vec) {
	t.Helper()
	crowd := nav.NewCrowd(grid)
	goal := crowd.AddGoal()
	goal.MoveTo(to)
	var walker nav.Walker
	for tick, arrived := 0, false; !arrived; tick++ {
		crowd.Update()
		at, arrived = walker.Step(goal, at, 0.1, 0)
		touches := false
		l.Solids().Near(body.Collider(at), 0.2, func(n collision.Neighbour) {
			touches = true
			if n.Gap < -0.2 {
				t.Fatalf("at %v the walker is %v deep in the level", at, -n.Gap)
			}
		})
		if !touches || tick > 300 {
			t.Fatalf("on tick %d the walker is at %v; near the ground: %t", tick, at, touches)
		}
	}
}

func TestSlopes(t *testing.T) {
	for slope, want := range map[float64]bool{0.3: true, 1.1: true, 1.4: false} {
		var heights []float64
		for range 4 {
			heights = append(heights, 0, 0, 0, slope, 2*slope, 2*slope, slope, 0, 0, 0)
		}
		hill, err := collision.NewHeightField(heights, 10, 1)
		if err != nil {
			t.Fatal(err)
		}
		l := level.New([]collision.Collider{{Mesh: hill}})
		low := l.Bounds().Min
		from, to := r3.Add(low, r3.Vec{X: 0.5, Z: 1}), r3.Add(low, r3.Vec{X: 8.5, Z: 2})
		grid := nav.Sample(l, character.Config{})
		path, found := grid.Path(from, to)
		if found != want {
			t.Fatalf("a slope of %v gives %v, %t", slope, path, found)
		}
		if found {
			expectWalkable(t, l, character.Config{}, from, path)
			expectWalkerArrives(t, grid, l, character.Config{}, from, to)
		}
	}
}

func TestAJumpingGoalIsOnTheFloorBelowIt(t *testing.T) {
	grid := nav.Sample(level.New([]collision.Collider{between(-3, -1, -3, 3, 0, 3), between(-3, 4, -3, 3, 4.2, 3)}), character.Config{})
	path, _ := grid.Path(r3.Vec{X: -2}, r3.Vec{X: 2, Y: 1.6, Z: 1.1})
	if len(path) != 1 || r3.Norm(r3.Sub(path[0], r3.Vec{X: 2, Z: 1.1})) > 1e-3 {
		t.Errorf("got %v", path)
	}
}
