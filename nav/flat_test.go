package nav_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/level"
	"github.com/umpire/umpire/nav"
)

// tileMap loads rows of 16-pixel tiles, in which # is a wall and o has a post in its corner.
func tileMap(rows ...string) *level.Level {
	cells := strings.NewReplacer("#", "1,", "o", "2,", ".", "0,").Replace(strings.Join(rows, ""))
	text := fmt.Sprintf(`<map width="%d" height="%d" tilewidth="16" tileheight="16"><tileset firstgid="1">
		<tile id="0"><objectgroup><object width="16" height="16"/></objectgroup></tile>
		<tile id="1"><objectgroup><object width="2" height="2"><ellipse/></object></objectgroup></tile>
		</tileset><layer width="%[1]d" height="%[2]d"><data encoding="csv">%s</data></layer></map>`, len(rows[0]), len(rows), cells)
	return level.MustLoad(fstest.MapFS{"a.tmx": {Data: []byte(text)}}, "a.tmx")
}

func tile(column, row int) r3.Vec { return r3.Vec{X: float64(16*column + 8), Y: float64(16*row + 8)} }

func box(at, size r3.Vec) collision.Collider {
	return collision.Collider{Shape: collision.Box(size), Position: at}
}

// expectClear fails if a circle touches anything on its way, and returns the way's length.
func expectClear(t *testing.T, solids *collision.Level, radius float64, from r3.Vec, path ...r3.Vec) (length float64) {
	t.Helper()
	for _, to := range path {
		if hit, ok := solids.Sweep(collision.Collider{Shape: collision.Sphere(radius - 1e-3), Position: from}, to); ok {
			t.Fatalf("from %v to %v the body strikes %v", from, to, hit.Point)
		}
		length, from = length+r3.Norm(r3.Sub(to, from)), to
	}
	return length
}

func TestPathsInTileMaps(t *testing.T) {
	for name, c := range map[string]struct {
		rows     []string
		radius   float64
		from, to r3.Vec
		want     []r3.Vec
	}{
		"open ground":     {[]string{"........", "........", "........"}, 5, r3.Vec{X: 10, Y: 11}, r3.Vec{X: 117, Y: 35, Z: 9}, []r3.Vec{{X: 117, Y: 35}}},
		"already there":   {[]string{"..."}, 5, tile(1, 0), tile(1, 0), []r3.Vec{tile(1, 0)}},
		"a corridor":      {[]string{".....", "####.", "####.", "####."}, 8, tile(0, 0), tile(4, 3), []r3.Vec{tile(4, 0), tile(4, 3)}},
		"between corners": {[]string{"..#.", ".#..", "#..."}, 1, tile(1, 0), tile(2, 1), nil},
		"too wide a body": {[]string{"...#...", ".......", "...#..."}, 9, tile(1, 1), tile(5, 1), nil},
		"a gap of two":    {[]string{"...#...", ".......", ".......", "...#..."}, 15, r3.Vec{X: 16, Y: 32}, r3.Vec{X: 96, Y: 32}, []r3.Vec{{X: 96, Y: 32}}},
		"into a wall":     {[]string{"..#"}, 5, tile(0, 0), tile(2, 0), nil},
		"off the map":     {[]string{"..."}, 5, tile(0, 0), tile(20, 0), nil},
		"to no number":    {[]string{"..."}, 5, tile(0, 0), r3.Vec{X: math.NaN()}, nil},
		"from infinity":   {[]string{"..."}, 5, r3.Vec{Y: math.Inf(-1)}, tile(0, 0), nil},
	} {
		path, found := nav.Flat(tileMap(c.rows...), c.radius).Path(c.from, c.to)
		if found != (c.want != nil) || !slices.Equal(path, c.want) {
			t.Errorf("%s: got %v, %t; want %v", name, path, found, c.want)
		}
	}
}

func TestAPathEndsAsNearAWallAsTheBodyGets(t *testing.T) {
	path, _ := nav.Flat(tileMap("....#"), 5).Path(tile(0, 0), r3.Vec{X: 63, Y: 8})
	if len(path) == 0 || math.Abs(path[len(path)-1].X-59) > 0.1 {
		t.Errorf("got %v, want an end at x = 59", path)
	}
}

func randomRows(random *rand.Rand, side int, kinds string) []string {
	rows := make([]string, side)
	for i := range rows {
		for range side {
			rows[i] += string(kinds[random.IntN(len(kinds))])
		}
	}
	return rows
}

// tileSteps counts the steps between two tiles by their sides, or returns -1.
func tileSteps(rows []string, from, to [2]int) int {
	steps := map[[2]int]int{from: 0}
	for queue := [][2]int{from}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if at == to {
			return steps[at]
		}
		for _, next := range [][2]int{{at[0] + 1, at[1]}, {at[0] - 1, at[1]}, {at[0], at[1] + 1}, {at[0], at[1] - 1}} {
			if _, seen := steps[next]; !seen && min(next[0], next[1]) >= 0 && max(next[0], next[1]) < len(rows) && rows[next[1]][next[0]] != '#' {
				steps[next], queue = steps[at]+1, append(queue, next)
			}
		}
	}
	return -1
}

func TestPathsAndWalkersInRandomMaps(t *testing.T) {
	const side, radius = 24, 5
	ways := 0
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		rows := randomRows(random, side, "......o###")
		l := tileMap(rows...)
		grid := nav.Flat(l, radius)
		crowd := nav.NewCrowd(grid)
		goal := crowd.AddGoal()
		place := func() ([2]int, r3.Vec) {
			for {
				if u, v := random.IntN(side), random.IntN(side); rows[v][u] == '.' && tileSteps(rows, [2]int{u, v}, [2]int{u ^ 1, v}) == 1 {
					return [2]int{u, v}, r3.Add(tile(u, v), r3.Vec{X: random.Float64()*6 - 3, Y: random.Float64()*6 - 3})
				}
			}
		}
		for range 20 {
			a, from := place()
			b, to := place()
			steps := tileSteps(rows, a, b)
			path, found := grid.Path(from, to)
			if found != (steps >= 0) {
				t.Fatalf("seed %d: from %v to %v takes %d steps, and Path gives %v", seed, from, to, steps, path)
			}
			if !found {
				continue
			}
			ways++
			longest := float64(16*steps + 10)
			if length := expectClear(t, l.Solids(), radius, from, path...); length > longest || path[len(path)-1] != to {
				t.Fatalf("seed %d: %v to %v gives %v, of length %v", seed, from, to, path, length)
			}
			goal.MoveTo(to)
			var walker nav.Walker
			for tick, at := 0, from; at != to; tick++ {
				crowd.Update()
				next, _ := walker.Step(goal, at, 2, 0)
				// A step may turn a corner, so its chord is allowed a little nearer than its ends.
				if expectClear(t, l.Solids(), radius-0.75, at, next) > 2+1e-9 || float64(2*tick) > longest+16 {
					t.Fatalf("seed %d: from %v to %v, tick %d goes from %v to %v", seed, from, to, tick, at, next)
				}
				expectClear(t, l.Solids(), radius, next, r3.Add(next, r3.Vec{X: 1e-4}), r3.Add(next, r3.Vec{Y: -1e-4}))
				at = next
			}
		}
	}
	if ways < 100 {
		t.Errorf("only %d pairs had a way", ways)
	}
}

func TestDoorsBelongToOneRoom(t *testing.T) {
	shared := nav.Flat(tileMap("...#...", ".......", "...#...", "...#...", "......."), 5)
	mine, theirs := shared.Copy(), shared.Copy()
	corners := func(g *nav.Grid) int {
		path, _ := g.Path(tile(0, 1), tile(6, 1))
		return len(path)
	}
	thin := r3.Vec{X: 1, Y: 16, Z: 100}
	smoke := box(r3.Vec{X: 48, Y: 24}, thin)
	smoke.Blocks = collision.Sight
	mine.Block(smoke)
	if corners(mine) != 1 {
		t.Error("the path goes around smoke")
	}
	open := mine.Block(box(r3.Vec{X: 48, Y: 24}, thin)) // between two nodes
	openAgain := mine.Block(box(r3.Vec{X: 48, Y: 24}, thin))
	if corners(mine) < 2 || corners(theirs) != 1 || corners(shared) != 1 {
		t.Errorf("got %d, %d and %d corners, want a detour only in the first", corners(mine), corners(theirs), corners(shared))
	}
	openBack := mine.Block(box(tile(3, 4), thin))
	open()
	open()
	if first, second := corners(mine), corners(mine); first != 0 || second != 0 {
		t.Error("there is a way through a door that is still shut")
	}
	openBack()
	openAgain()
	if corners(mine) != 1 {
		t.Errorf("got %d corners once the doors are open, want 1", corners(mine))
	}
}

func TestMistakesNameTheFix(t *testing.T) {
	l := tileMap("...")
	for want, mistake := range map[string]func(){
		"call Copy":       func() { nav.Flat(l, 5).Block(collision.Collider{}) },
		"larger nav.Cell": func() { nav.Flat(l, 5, nav.Cell(0.001)) },
		"radius must be":  func() { nav.Flat(l, 0) },
		"must be finite":  func() { nav.Flat(l, 5, nav.Within(r3.Box{Max: r3.Vec{X: math.Inf(1)}})) },
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got %q, want %q", got, want)
				}
			}()
			mistake()
		}()
	}
}
