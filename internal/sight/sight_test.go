package sight_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/flat"
	"github.com/umpire/umpire/internal/sight"
)

var floor = block(-40, -1, -40, 40, 0, 40)

func block(x0, y0, z0, x1, y1, z1 float64) collision.Collider {
	b := r3.NewBox(x0, y0, z0, x1, y1, z1)
	return collision.Collider{Shape: collision.Box(b.Size()), Position: b.Center()}
}

func yaw(angle float64) quat.Number { return quat.Number(r3.NewRotation(angle, r3.Vec{Y: 1})) }

// soup makes boxes into one mesh, as a model has them: in 32 bits, and with no corner shared.
func soup(boxes ...collision.Collider) []collision.Collider {
	var vertices []r3.Vec
	var triangles [][3]uint32
	for _, c := range boxes {
		if c.Rotation == (quat.Number{}) {
			c.Rotation.Real = 1
		}
		for _, q := range [][4]int{{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}} {
			for _, i := range []int{q[0], q[1], q[2], q[0], q[2], q[3]} {
				corner := r3.Vec{X: c.Shape.Half.X * float64(i&1*2-1), Y: c.Shape.Half.Y * float64(i&2-1), Z: c.Shape.Half.Z * float64(i&4/2-1)}
				v := r3.Add(c.Position, r3.Rotation(c.Rotation).Rotate(corner))
				vertices = append(vertices, r3.Vec{X: float64(float32(v.X)), Y: float64(float32(v.Y)), Z: float64(float32(v.Z))})
			}
			n := uint32(len(vertices))
			triangles = append(triangles, [3]uint32{n - 6, n - 5, n - 4}, [3]uint32{n - 3, n - 2, n - 1})
		}
	}
	mesh, err := collision.NewMesh(vertices, triangles)
	if err != nil {
		panic(err)
	}
	return []collision.Collider{{Mesh: mesh}}
}

func levelOf(colliders ...collision.Collider) *collision.Level {
	level := &collision.Level{}
	for _, c := range colliders {
		level.Add(c)
	}
	return level
}

// sceneOf has the colliders as a shared level, or as a room's solids with IDs from 1.
func sceneOf(in collision.Flat, solids bool, colliders ...collision.Collider) *sight.Scene {
	scene := sight.NewScene(in)
	if !solids {
		scene.SetLevel(levelOf(colliders...))
		return scene
	}
	for i, c := range colliders {
		scene.Put(collision.ID(i+1), c)
	}
	scene.Advance(0)
	return scene
}

func hides(scene *sight.Scene, eye, target sight.Body, hint *sight.Hint) bool {
	var from, to sight.Region
	scene.Reach(&from, eye)
	scene.Reach(&to, target)
	return scene.Hidden(&from, &to, hint)
}

// runner stands with its feet at a place, and may run 2 m or jump.
func runner(x, y, z float64) sight.Body {
	body := collision.Collider{Shape: collision.Capsule(0.4, 1.8), Position: r3.Vec{X: x, Y: y + 0.9, Z: z}}
	return sight.Body{Centre: body.Position, Shape: body.Shape, Reach: 2, Up: 1.5, Down: 2, Walker: body}
}

func Example() {
	scene := sight.NewScene(collision.Flat{})
	scene.Put(1, collision.Collider{Shape: collision.Box(r3.Vec{X: 1, Y: 8, Z: 8})})
	scene.Advance(0)
	var eye, target sight.Region
	var hint sight.Hint
	scene.Reach(&target, sight.Body{Centre: r3.Vec{X: 5}, Shape: collision.Sphere(1)})
	for _, z := range []float64{0, 6} {
		scene.Reach(&eye, sight.Body{Centre: r3.Vec{X: -5, Z: z}, Reach: 2})
		fmt.Println(scene.Hidden(&eye, &target, &hint))
	}
	// Output:
	// true
	// false
}

func TestWallsHideTogether(t *testing.T) {
	var bricks []collision.Collider
	for y := 0.0; y < 4; y++ {
		for z := -8 + math.Mod(y, 2); z < 8; z += 2 {
			bricks = append(bricks, block(0, y, z, 0.2, y+1, z+2))
		}
	}
	slanted := func(z, angle float64) collision.Collider {
		c := block(-0.05, 0, z-5, 0.05, 4, z+5)
		c.Position, c.Rotation = r3.Rotation(yaw(angle)).Rotate(c.Position), yaw(angle)
		return c
	}
	smoke := collision.Collider{Shape: collision.Sphere(3), Position: r3.Vec{Y: 1.7}, Blocks: collision.Sight}
	for name, c := range map[string]struct {
		walls  []collision.Collider
		hidden bool
	}{
		"end to end":            {[]collision.Collider{block(0, 0, -9, 0, 4, 0), block(0, 0, 0, 0, 4, 9)}, true},
		"with a slit of 2 mm":   {[]collision.Collider{block(0, 0, -9, 0.01, 4, 0), block(0, 0, 0.002, 0.01, 4, 9)}, false},
		"at an angle":           {[]collision.Collider{slanted(-5, 0.3), slanted(5, -0.3)}, true},
		"one behind the other":  {[]collision.Collider{block(-2, 0, -9, -1.8, 4, 1.5), block(2, 0, -1.5, 2.2, 4, 9)}, true},
		"too little overlap":    {[]collision.Collider{block(-2, 0, -9, -1.8, 4, 0.2), block(2, 0, -0.2, 2.2, 4, 9)}, false},
		"bricks":                {bricks, true},
		"a brick missing":       {append(bricks[:12:12], bricks[13:]...), false},
		"a low wall and a beam": {[]collision.Collider{block(-1, 0, -9, -0.8, 2.5, 9), block(1, 1.5, -9, 1.2, 4, 9)}, true},
		"a window":              {[]collision.Collider{block(0, 0, -9, 0.2, 1, 9), block(0, 2, -9, 0.2, 4, 9)}, false},
		"smoke in a gap":        {[]collision.Collider{block(0, 0, -9, 0.2, 4, -1), block(0, 0, 1, 0.2, 4, 9), smoke}, true},
	} {
		for _, form := range []string{"level", "solids", "mesh"} {
			walls := append([]collision.Collider{floor}, c.walls...)
			if form == "mesh" && name != "smoke in a gap" {
				walls = soup(walls...)
			}
			if got := hides(sceneOf(collision.Flat{}, form == "solids", walls...), runner(-8, 0, -1), runner(8, 0, 1), &sight.Hint{}); got != c.hidden {
				t.Errorf("%s, as %s: hidden is %v", name, form, got)
			}
		}
	}
}

func TestAWalkerDoesNotReachThroughTheWallThatItLeansOn(t *testing.T) {
	for _, angle := range []float64{0, 0.6, math.Pi / 4} {
		for name, c := range map[string]struct {
			walls  []collision.Collider
			hidden bool
		}{
			"a sheet":         {[]collision.Collider{block(0, 0, -9, 0, 4, 9)}, true},
			"a corner":        {[]collision.Collider{block(0, 0, -9, 0, 4, 9), block(-9, 0, 0.401, 0, 4, 0.401)}, true},
			"a doorway near":  {[]collision.Collider{block(0, 0, -9, 0, 4, 0.5), block(0, 0, 1.5, 0, 4, 9)}, false},
			"a doorway far":   {[]collision.Collider{block(0, 0, -9, 0, 4, 4), block(0, 0, 5, 0, 4, 9)}, true},
			"one to jump on":  {[]collision.Collider{block(0, 0, -9, 0, 1, 9)}, false},
			"under a ceiling": {[]collision.Collider{block(0, 0, -9, 0, 2.2, 9), block(-9, 2.2, -9, 9, 2.3, 9)}, true},
		} {
			walls := soup(append(c.walls, floor)...)[0]
			walls.Rotation = yaw(angle)
			at := r3.Rotation(walls.Rotation).Rotate(r3.Vec{X: 0.401})
			if got := hides(sceneOf(collision.Flat{}, false, walls), runner(-at.X, 0, -at.Z), runner(at.X, 0, at.Z), &sight.Hint{}); got != c.hidden {
				t.Errorf("%s, turned by %v: hidden is %v", name, angle, got)
			}
		}
	}
	curtain := block(0, 0, -9, 0.1, 4, 9)
	curtain.Blocks = collision.Sight
	if hides(sceneOf(collision.Flat{}, false, floor, curtain), runner(-1, 0, 0), runner(5, 0, 0), &sight.Hint{}) {
		t.Error("a curtain that can be walked through hid what is behind it")
	}
}

func TestAMeshsFloorHoldsUnderTheFeetOfItsWalls(t *testing.T) {
	boxes := []collision.Collider{floor, block(0, 0, -40, 0.3, 4, 40)}
	d := newDice(1, 5)
	for range 150 {
		at := d.place(0)
		boxes = append(boxes, block(at.X, 0, at.Z+16, at.X+d.in(0.3, 3), 4, at.Z+16+d.in(0.3, 3)))
	}
	scene := sceneOf(collision.Flat{}, false, soup(boxes...)...)
	for x := 1.0; x < 12; x++ {
		var region sight.Region
		scene.Reach(&region, runner(x, 0, 0))
		if scene.Has(&region, r3.Vec{X: x, Y: -0.1}) {
			t.Errorf("a walker at x = %v can get under the floor", x)
		}
	}
}

func TestARegionHoldsOnlyWhatCannotLeaveIt(t *testing.T) {
	scene := sceneOf(collision.Flat{}, true, block(0, 0, -9, 0.1, 4, 9), floor)
	var region sight.Region
	scene.Reach(&region, runner(-0.5, 0, 0))
	later := func(x, y, z, reach float64) bool {
		b := runner(x, y, z)
		b.Reach, b.Up, b.Down = reach, 1, 1
		return scene.Holds(&region, b)
	}
	if !later(-0.5, 0.4, 1, 0.9) {
		t.Error("it does not hold a body that has used part of its reach")
	}
	if later(-0.5, 0, 1, 1.1) || later(-0.5, 0.6, 0, 1) || later(0.6, 0, 0, 0.1) {
		t.Error("it holds a body that can go further or higher, or that was put through the wall")
	}
	drifting := runner(-0.5, 0, 0)
	drifting.Drift.Z = 1
	scene.Reach(&region, drifting)
	if !later(-0.5, 0, 1, 1.9) || later(-0.5, 0, -1, 1.1) || later(-1.5, 0, 1, 1.1) {
		t.Error("it should hold a body that goes along its drift, and not one that turns back or aside")
	}
	scene.Remove(1)
	if later(-0.5, 0, 0, 1) {
		t.Error("it holds a body after the wall that stopped it has gone")
	}
}

func TestAFloorHidesTheStoreyAbove(t *testing.T) {
	tiles := []collision.Collider{floor}
	for x := -12.0; x < 12; x += 3 {
		for z := -12.0; z < 12; z += 3 {
			tiles = append(tiles, block(x, 3, z, x+3, 3.1, z+3))
		}
	}
	for _, x := range []float64{0, 8} {
		for form, scene := range []*sight.Scene{sceneOf(collision.Flat{}, true, tiles...), sceneOf(collision.Flat{}, false, soup(tiles...)...)} {
			below, above := runner(0, 0, 0), runner(x, 3.1, 0)
			if !hides(scene, below, above, &sight.Hint{}) || !hides(scene, above, below, &sight.Hint{}) {
				t.Errorf("form %d: seen through the floor, %v m aside", form, x)
			}
		}
	}
}

func TestTilesHideInPixels(t *testing.T) {
	var stairs []collision.Collider // that touch only at their corners
	for i := -20.0; i < 20; i++ {
		stairs = append(stairs, collision.Collider{Shape: flat.Rect(16, 16), Position: r3.Vec{X: 16 * i, Y: 16 * i}})
	}
	eye := sight.Body{Centre: r3.Vec{X: 90, Y: -90, Z: 5}, Reach: 32, Up: 32, Down: 32}
	target := sight.Body{Centre: r3.Vec{X: -90, Y: 90}, Shape: flat.Rect(12, 12), Reach: 32}
	for _, in := range []collision.Flat{{Unit: 16, YDown: true}, {Unit: 16, YDown: true, Side: true}} {
		if !hides(sceneOf(in, false, stairs...), eye, target, &sight.Hint{}) {
			t.Errorf("%+v: seen between tiles", in)
		}
		if hides(sceneOf(in, false, append(stairs[:20:20], stairs[21:]...)...), eye, target, &sight.Hint{}) {
			t.Errorf("%+v: not seen through a missing tile", in)
		}
	}
}

func TestADoorStopsHidingBeforeItIsOpen(t *testing.T) {
	// The doorway is from z = -1 to 1. Each door is wider, and begins to uncover it after 20 syncs.
	door := block(-0.1, 0, -3, 0.1, 4, 3)
	for name, move := range map[string]func(c *collision.Collider){
		"sliding": func(c *collision.Collider) { c.Position.Z += 0.1 },
		"fading":  func(c *collision.Collider) { c.Shape.Half.Z -= 0.1 },
	} {
		for _, others := range []int{0, 50} {
			walls := []collision.Collider{door, floor, block(0, 0, -9, 0.2, 4, -1), block(0, 0, 1, 0.2, 4, 9)}
			for i := range others {
				walls = append(walls, block(20, 0, float64(i), 21, 1, float64(i)+0.5))
			}
			scene, now, hint := sceneOf(collision.Flat{}, true, walls...), door, &sight.Hint{}
			sync := func() bool {
				scene.Put(1, now)
				scene.Advance(5)
				return hides(scene, runner(-8, 0, 0), runner(8, 0, 0), hint)
			}
			for i := range 25 {
				if hidden := sync(); i < 9 && !hidden || i >= 15 && hidden {
					t.Errorf("%s, among %d: after %d syncs, hidden is %v", name, others, i, hidden)
				}
				move(&now)
			}
			now = door
			if sync(); !sync() {
				t.Errorf("%s, among %d: it does not hide once it has shut", name, others)
			}
			scene.Remove(3)
			if hides(scene, runner(-8, 0, -4), runner(8, 0, -4), hint) {
				t.Errorf("%s, among %d: a wall that is gone still hides", name, others)
			}
		}
	}
}

func TestAHintDoesNotOutliveItsWall(t *testing.T) {
	wall := block(0, 0, -20, 1, 4, 20)
	for _, solid := range []bool{false, true} {
		scene, hint := sceneOf(collision.Flat{}, solid, wall, floor), &sight.Hint{}
		for z := range 3 {
			if !hides(scene, runner(-9, 0, float64(z)), runner(9, 0, 0), hint) {
				t.Fatal("seen through the wall")
			}
		}
		scene.Remove(1)
		scene.SetLevel(nil)
		if hides(scene, runner(-9, 0, 2), runner(9, 0, 0), hint) {
			t.Errorf("solid %v: still hidden", solid)
		}
	}
}

func TestNumbersThatMakeNoSenseHideNothing(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1), 1e300} {
		wall := block(0, 0, -20, 1, 4, 20)
		broken, lost, fast := wall, runner(bad, 0, 0), runner(9, 0, 0)
		broken.Shape.Half.Z, fast.Reach = bad, bad
		scene, moved := sceneOf(collision.Flat{}, false, wall, floor), sceneOf(collision.Flat{}, true, wall, floor)
		moved.Put(1, broken)
		moved.Advance(3)
		for name, hidden := range map[string]bool{
			"place": hides(scene, runner(-9, 0, 0), lost, &sight.Hint{}), "reach": hides(scene, fast, runner(-9, 0, 0), &sight.Hint{}),
			"wall":  hides(sceneOf(collision.Flat{}, false, broken, floor), runner(-9, 0, 0), runner(9, 0, 0), &sight.Hint{}),
			"solid": hides(moved, runner(-9, 0, 0), runner(9, 0, 0), &sight.Hint{}),
		} {
			if hidden {
				t.Errorf("hidden with %v in a %s", bad, name)
			}
		}
	}
}

func TestFootingFollowsStairsAndNotWalls(t *testing.T) {
	climb := sight.Climb{Across: 3, Hop: 0.3, Most: 4}
	wall, steps := block(-2, 0, -5, -1, 3, 5), []collision.Collider{block(1, 0, -1, 9, 0.25, 1), block(2, 0, -1, 9, 0.5, 1), block(4, 0, -1, 9, 0.75, 1)}
	all := append(steps, wall, floor)
	for z := -2.0; z < 2; z += 0.1 { // a fence of many posts
		all = append(all, block(-0.9, 0, z, -0.8, 3, z+0.05))
	}
	for name, scene := range map[string]*sight.Scene{
		"boxes": sceneOf(collision.Flat{}, true, all...), "a mesh": sceneOf(collision.Flat{}, false, soup(all...)...),
		"from the side": sceneOf(collision.Flat{Unit: 1, Side: true}, false, all...),
	} {
		if got := scene.Footing(r3.Vec{}, climb); math.Abs(got-0.5) > 0.001 {
			t.Errorf("%s: the footing is %v, want 0.5", name, got)
		}
	}
}

func TestASyncDoesNotAllocate(t *testing.T) {
	for _, kind := range kinds {
		d := newDice(1, 4)
		colliders := kind.make(d)
		level, scene := levelOf(colliders...), sceneOf(kind.flat, false, colliders...)
		var bodies []sight.Body
		for range 12 {
			b := d.body(level, kind.flat)
			b.Walker = collision.Collider{Shape: collision.Sphere(0.3), Position: b.Centre}
			bodies = append(bodies, b)
		}
		door, hint := block(0, 0, 0, 4, 4, 1), &sight.Hint{}
		if n := testing.AllocsPerRun(3, func() {
			door.Position.X += 0.01
			scene.Put(1, door)
			scene.Advance(3)
			for i, b := range bodies[1:] {
				hides(scene, bodies[i], b, hint)
				scene.Footing(b.Centre, sight.Climb{Across: 2, Hop: 0.3, Most: 2})
			}
		}); n != 0 && testing.CoverMode() == "" {
			t.Errorf("%s: %v allocations", kind.name, n)
		}
	}
}
