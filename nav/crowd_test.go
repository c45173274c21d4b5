package nav_test

import (
	"math/rand/v2"
	"sync"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/nav"
)

// The grid is too large for a near field, or for one tick's share of a far one. The goals are smaller than the walkers,
// and run along the walls, where no node is.
func TestACrowdCatchesGoalsThatRunAndJump(t *testing.T) {
	const side, radius, within = 80, 6, 10
	random := rand.New(rand.NewPCG(3, 0))
	rows := randomRows(random, side, "...........o###")
	rows[0] = "..." + rows[0][3:]
	rows[1] = "..." + rows[1][3:]
	l := tileMap(rows...)
	shared, narrow := nav.Flat(l, radius), nav.Flat(l, 3, nav.Cell(4))
	anywhere := func() r3.Vec {
		for {
			at := tile(random.IntN(side), random.IntN(side))
			if _, found := shared.Path(tile(1, 1), at); found {
				return at
			}
		}
	}
	type runner struct {
		goal *nav.Goal
		at   r3.Vec
		path []r3.Vec
	}
	type chaser struct {
		nav.Walker
		at      r3.Vec
		arrived bool
	}
	grid := shared.Copy()
	crowd := nav.NewCrowd(grid)
	runners, chasers := make([]runner, 3), make([]chaser, 150)
	for i := range runners {
		runners[i] = runner{goal: crowd.AddGoal(), at: anywhere()}
	}
	for i := range chasers {
		chasers[i].at = anywhere()
	}
	unblock := func() {}
	for tick := range 1200 {
		running := tick < 600
		if tick%100 == 0 {
			unblock()
			if running {
				unblock = grid.Block(box(anywhere(), r3.Vec{X: 100, Y: 2, Z: 100}))
				runners[0].at, runners[0].path = anywhere(), nil
			}
		}
		for i := range runners {
			r := &runners[i]
			if len(r.path) == 0 && running {
				r.path, _ = narrow.Path(r.at, anywhere())
			}
			if len(r.path) > 0 && running {
				if way := r3.Sub(r.path[0], r.at); r3.Norm(way) > 2 {
					r.at = r3.Add(r.at, r3.Scale(2, r3.Unit(way)))
				} else {
					r.at, r.path = r.path[0], r.path[1:]
				}
			}
			r.goal.MoveTo(r.at)
		}
		crowd.Update()
		for i := range chasers {
			c := &chasers[i]
			from := c.at
			c.at, c.arrived = c.Step(runners[i%3].goal, from, 4, within)
			_, inWall := l.Solids().Penetration(collision.Collider{Shape: collision.Sphere(radius - 1e-3), Position: c.at})
			if inWall || !(r3.Norm(r3.Sub(c.at, from)) <= 4+1e-9) {
				t.Fatalf("on tick %d, chaser %d goes from %v to %v", tick, i, from, c.at)
			}
		}
	}
	for i, c := range chasers {
		if to := runners[i%3].at; !c.arrived || r3.Norm(r3.Sub(c.at, to)) > within {
			t.Errorf("chaser %d is at %v, and its goal at %v; arrived: %t", i, c.at, to, c.arrived)
		}
	}
}

func TestRoomsShareAGrid(t *testing.T) {
	shared := nav.Flat(tileMap("..#..", ".....", "..#.."), 5)
	var rooms sync.WaitGroup
	for range 4 {
		rooms.Go(func() {
			own := shared.Copy()
			own.Block(box(tile(2, 1), r3.Vec{X: 4, Y: 16, Z: 100}))
			_, throughDoor := own.Path(tile(0, 0), tile(4, 0))
			if _, found := shared.Path(tile(0, 0), tile(4, 0)); !found || throughDoor {
				t.Errorf("a way in the shared grid: %t; through the door: %t", found, throughDoor)
			}
		})
	}
	rooms.Wait()
}
