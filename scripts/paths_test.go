package scripts_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/level"
	"github.com/umpire/umpire/nav"
	"github.com/umpire/umpire/scripts"
)

func flatBox(x0, y0, x1, y1 float64) collision.Collider {
	b := r3.NewBox(x0, y0, -100, x1, y1, 100)
	return collision.Collider{Shape: collision.Box(b.Size()), Position: b.Center()}
}

// A hunt is a yard of 320 by 160 pixels, split by a wall with a gap at its foot.
type hunt struct {
	*gametest.Room
	level         *level.Level
	grid          *nav.Grid
	watcher       *gametest.Client
	monster, prey ecs.Entity
}

func newHunt(t *testing.T) *hunt {
	h := &hunt{level: level.New([]collision.Collider{flatBox(158, -20, 162, 128)})}
	h.Room = gametest.Open(t, game.Type{Name: "hunt", Flat: game.Flat{Unit: 16, YDown: true}})
	h.grid = nav.Flat(h.level, 5, nav.Within(r3.NewBox(0, 0, 0, 320, 160, 0))).Copy()
	h.watcher = h.Join()
	h.monster, h.prey = h.Game.Spawn(ecs.With(components.At(150, 20, 0))), h.Game.Spawn(ecs.With(components.At(170, 20, 0)))
	h.Sync()
	return h
}

func (h *hunt) seen() r3.Vec { return h.watcher.Entity(h.monster).Latest().Position }

// watch plays for a while, and fails if the monster is seen in the wall or faster than 100 pixels a second.
func (h *hunt) watch(t *testing.T, d time.Duration) {
	t.Helper()
	for end := h.Game.Now() + d; h.Game.Now() < end; {
		from, before := h.seen(), h.Game.Now()
		h.Sync()
		_, inWall := h.level.Solids().Penetration(collision.Collider{Shape: collision.Sphere(4.8), Position: h.seen()})
		if inWall || r3.Norm(r3.Sub(h.seen(), from)) > 100*(h.Game.Now()-before).Seconds()+0.3 {
			t.Fatalf("the monster went from %v to %v", from, h.seen())
		}
	}
}

func (h *hunt) expectAway(t *testing.T, from r3.Vec, distance float64) {
	t.Helper()
	if got := r3.Norm(r3.Sub(h.seen(), from)); math.Abs(got-distance) > 2 {
		t.Fatalf("the monster is at %v, which is %.1f from %v; want %v", h.seen(), got, from, distance)
	}
}

func TestAChaserGoesRoundAWallAndKeepsUp(t *testing.T) {
	h := newHunt(t)
	reached := 0
	h.Game.Attach(h.monster, scripts.Chase{Grid: h.grid, Target: h.prey, Speed: 100, Within: 30, OnReach: func(ecs.Entity) { reached++ }})
	h.watch(t, time.Second)
	if reached > 0 {
		t.Fatal("it reached its prey through the wall")
	}
	h.watch(t, 2*time.Second)
	h.expectAway(t, r3.Vec{X: 170, Y: 20}, 30)
	if reached == 0 || h.seen().X < 162 {
		t.Fatalf("it is at %v, and has reached its prey %d times", h.seen(), reached)
	}

	h.Game.Teleport(h.prey, r3.Vec{X: 20, Y: 20})
	h.watch(t, 3*time.Second)
	h.expectAway(t, r3.Vec{X: 20, Y: 20}, 30)

	h.Game.Teleport(h.monster, r3.Vec{X: 300, Y: 20})
	h.Sync()
	h.watch(t, 4*time.Second)
	h.expectAway(t, r3.Vec{X: 20, Y: 20}, 30)
}

// A platformer's position is its feet, which touch the floor or are rounded into it.
func TestAChaserReachesATargetOnASurfaceButNotBehindIt(t *testing.T) {
	for x, want := range map[float64]bool{158: true, 158.1: true, 161.9: false} {
		h, reached := newHunt(t), false
		h.Game.Teleport(h.prey, r3.Vec{X: x, Y: 20})
		h.Game.Attach(h.monster, scripts.Chase{Grid: h.grid, Target: h.prey, Speed: 100, Within: 30, OnReach: func(ecs.Entity) { reached = true }})
		h.watch(t, time.Second/2)
		if reached != want {
			t.Errorf("with the target at x = %v, it was reached: %t", x, reached)
		}
	}
}

func TestAChaserWaitsForADoorAndForATarget(t *testing.T) {
	h := newHunt(t)
	target := h.prey
	h.Game.Attach(h.monster, scripts.Chase{Grid: h.grid, Choose: func() ecs.Entity { return target }, Speed: 100})
	h.watch(t, 500*time.Millisecond)
	open := h.grid.Block(flatBox(159, 128, 161, 200))
	h.watch(t, 3*time.Second)
	if h.seen().X > 155 {
		t.Fatalf("the monster is at %v, beyond the door", h.seen())
	}
	open()
	h.watch(t, 3*time.Second)
	h.expectAway(t, r3.Vec{X: 170, Y: 20}, 0)

	h.Game.Despawn(h.prey)
	h.watch(t, time.Second)
	h.expectAway(t, r3.Vec{X: 170, Y: 20}, 0)
	target = h.Game.Spawn(ecs.With(components.At(250, 20, 0)))
	h.watch(t, time.Second)
	h.expectAway(t, r3.Vec{X: 250, Y: 20}, 0)
}

func TestAFollowerArrivesOnceAndTurns(t *testing.T) {
	h := newHunt(t)
	path, _ := h.grid.Path(r3.Vec{X: 150, Y: 20}, r3.Vec{X: 168, Y: 20})
	arrivals := 0
	h.Game.Attach(h.monster, scripts.Follow{Path: path, Speed: 100, OnArrive: func() { arrivals++ }})
	h.watch(t, 3*time.Second)
	h.expectAway(t, r3.Vec{X: 168, Y: 20}, 0)
	facing := r3.Rotation(h.watcher.Entity(h.monster).Latest().Rotation).Rotate(r3.Vec{X: 1})
	if arrivals != 1 || facing.Y > -0.99 {
		t.Errorf("%d arrivals, facing %v", arrivals, facing)
	}

	h.Game.Attach(h.monster, scripts.Follow{Path: []r3.Vec{{X: 218, Y: 20}, {X: 168, Y: 20}}, Speed: 100, Loop: true, OnArrive: func() { arrivals++ }})
	h.watch(t, 3500*time.Millisecond)
	if arrivals != 4 {
		t.Errorf("got %d laps in 3.5 s, want 3", arrivals-1)
	}
}

func TestAFollowerIn3DTurnsItsZAhead(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "hall"})
	watcher, e := room.Join(), room.Game.Spawn(ecs.With(components.At(0, 0, 0)))
	room.Game.Attach(e, scripts.Follow{Path: []r3.Vec{{X: -3, Y: 1, Z: 4}}, Speed: 10})
	room.Run(time.Second)
	facing := r3.Rotation(watcher.Entity(e).Latest().Rotation).Rotate(r3.Vec{Z: 1})
	if r3.Norm(r3.Sub(facing, r3.Vec{X: -0.6, Z: 0.8})) > 0.02 {
		t.Errorf("it faces %v", facing)
	}
}

// BenchmarkChase times whole ticks of a room, syncs included, in which 1,000 chase a player who runs between walls.
// The same 10 s are played b.N times, and each tick counts at its quickest, which leaves out other programs' work.
func BenchmarkChase(b *testing.B) {
	for _, c := range []struct {
		name string
		flat bool
		side float64 // in tiles or metres
	}{{"64x64 tiles", true, 64}, {"512x512 tiles", true, 512}, {"100x100 m", false, 100}} {
		b.Run(c.name, func(b *testing.B) {
			at := func(u, v float64) r3.Vec { return r3.Vec{X: u, Y: v} }
			var solids []collision.Collider
			if !c.flat {
				at = func(u, v float64) r3.Vec { return r3.Vec{X: u, Z: v} }
				solids = append(solids, collision.Collider{Shape: collision.Box(r3.Vec{X: c.side, Y: 1, Z: c.side}), Position: r3.Vec{X: c.side / 2, Y: -0.5, Z: c.side / 2}})
			}
			random := rand.New(rand.NewPCG(1, 1))
			for range int(c.side * c.side / 40) {
				u, v := random.IntN(int(c.side)), random.IntN(int(c.side))
				size := r3.Add(at(float64(2*random.IntN(3)), float64(2*random.IntN(2))), r3.Vec{X: 1, Y: 1, Z: 1})
				solids = append(solids, collision.Collider{Shape: collision.Box(size), Position: at(float64(u), float64(v))})
			}
			l, kind, start := level.New(solids), game.Type{Name: "chase"}, time.Now()
			var grid *nav.Grid
			if c.flat {
				grid, kind.Flat = nav.Flat(l, 0.3, nav.Cell(1)), game.Flat{Unit: 1}
			} else {
				grid = nav.Sample(l, character.Config{})
			}
			building := time.Since(start)
			route, starts := castChase(grid, func() r3.Vec { return at(random.Float64()*c.side, random.Float64()*c.side) })
			var ticks []time.Duration
			for b.Loop() {
				ticks = playChase(b, kind, grid, route, starts, ticks)
			}
			var sum time.Duration
			for _, d := range ticks {
				sum += d
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(building.Seconds()*1e3, "build-ms")
			b.ReportMetric(sum.Seconds()*1e3/float64(len(ticks)), "mean-ms/tick")
			b.ReportMetric(slices.Max(ticks).Seconds()*1e3, "worst-ms/tick")
		})
	}
}

// castChase returns the player's route, and places from which chasers have a way to it.
func castChase(grid *nav.Grid, anywhere func() r3.Vec) (route, starts []r3.Vec) {
	route = []r3.Vec{anywhere()}
	for len(route) < 200 {
		path, found := grid.Path(route[len(route)-1], anywhere())
		route = append(route, path...)
		if !found && len(route) == 1 {
			route[0] = anywhere()
		}
	}
	for len(starts) < 1000 {
		if path, found := grid.Path(route[0], anywhere()); found {
			starts = append(starts, path[len(path)-1])
		}
	}
	return route, starts
}

// playChase lowers the time of each tick in best, if it is quicker this time.
func playChase(b *testing.B, kind game.Type, grid *nav.Grid, route, starts []r3.Vec, best []time.Duration) []time.Duration {
	room, random := gametest.Open(b, kind), rand.New(rand.NewPCG(2, 2))
	player := room.Join().Player.Spawn(0, ecs.With(components.Transform{Position: route[0]}))
	room.Game.Attach(player, scripts.Follow{Path: route, Speed: 6})
	var chasers []ecs.Entity
	for _, start := range starts {
		chasers = append(chasers, room.Game.Spawn(ecs.With(components.Transform{Position: start})))
	}
	room.Run(time.Second) // the spawns are sent
	for _, e := range chasers {
		room.Game.Attach(e, scripts.Chase{Grid: grid, Target: player, Speed: 3 + 4*random.Float64(), Within: 0.5})
	}
	var began time.Time
	tick := 0
	room.Game.AddSystem("start the clock", math.MinInt32, func(*game.Room) { began = time.Now() })
	room.Game.AddSystem("stop the clock", math.MaxInt32, func(*game.Room) {
		took := time.Since(began)
		if tick == len(best) {
			best = append(best, took)
		}
		best[tick] = min(best[tick], took)
		tick++
	})
	room.Run(10 * time.Second)
	for i, start := range starts {
		if at := room.Game.On(chasers[i]).Transform().Position; r3.Norm(r3.Sub(at, start)) < 0.01 {
			b.Fatalf("a chaser has not moved from %v", at)
		}
	}
	return best
}
