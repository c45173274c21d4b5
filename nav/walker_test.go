package nav_test

import (
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/nav"
)

func TestAWalkerCatchesAGoalThatKeepsRunning(t *testing.T) {
	grid := nav.Flat(tileMap("........................", "........................", "########################"), 5)
	for _, c := range []struct{ within, y float64 }{{0, 8}, {14, 8}, {14, 30}} { // the last runs along the wall
		crowd, within := nav.NewCrowd(grid), c.within
		goal, at := crowd.AddGoal(), tile(0, 0)
		var walker nav.Walker
		for tick := range 200 {
			target := r3.Vec{X: 100 + float64(tick), Y: c.y}
			goal.MoveTo(target)
			crowd.Update()
			var arrived bool
			at, arrived = walker.Step(goal, at, 3, within)
			if away := r3.Norm(r3.Sub(target, at)); arrived && away > within || tick > 60 && !arrived {
				t.Fatalf("within %v, on tick %d, it is %.3f from its goal; arrived: %t", within, tick, away, arrived)
			}
		}
	}
}

func TestWalkersInsideWallsHoldNobodyUp(t *testing.T) {
	crowd := nav.NewCrowd(nav.Flat(tileMap("#........", "#........"), 5))
	goal := crowd.AddGoal()
	goal.MoveTo(tile(8, 1))
	buried, at := make([]nav.Walker, 100), r3.Vec{X: 22, Y: 8} // beside the wall, where no node is
	var walker nav.Walker
	for range 60 {
		crowd.Update()
		for i := range buried {
			buried[i].Step(goal, tile(0, 0), 4, 0)
		}
		at, _ = walker.Step(goal, at, 4, 0)
	}
	if at != tile(8, 1) {
		t.Errorf("the free walker is at %v", at)
	}
}

// The goal was last on the grid beside the walker, and is now in a closet that is too small for a node.
func TestAWalkerDoesNotReachThroughAWall(t *testing.T) {
	grid := nav.Flat(tileMap("....###", "....#.#", "....###"), 9)
	for _, within := range []float64{0, 40, 200} {
		crowd := nav.NewCrowd(grid)
		goal, at := crowd.AddGoal(), tile(1, 1)
		var walker nav.Walker
		for _, c := range []struct {
			target r3.Vec
			want   bool
		}{{r3.Vec{X: 55, Y: 24}, true}, {r3.Vec{X: 80.5, Y: 24}, false}, {r3.Vec{X: 55, Y: 24}, true}} {
			goal.MoveTo(c.target)
			var arrived bool
			for range 30 {
				crowd.Update()
				at, arrived = walker.Step(goal, at, 4, within)
			}
			if arrived != c.want {
				t.Errorf("within %v of %v, at %v: arrived is %t", within, c.target, at, arrived)
			}
		}
	}
}
