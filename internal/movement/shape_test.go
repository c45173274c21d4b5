package movement

import (
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

func TestAWallWithNoThicknessStopsAnyMove(t *testing.T) {
	level := floorLevel()
	level.Add(box(r3.Vec{X: 2}, r3.Vec{Y: 20, Z: 20}))
	end, over := standard.confine(level, r3.Vec{}, r3.Vec{X: 500, Z: 3}, false)
	near(t, "how far it gets", end.X, 1.6, 0.002)
	if over.rule != "wall" || end.Z < 2.9 {
		t.Errorf("it slides to %v, for %q", end, over.rule)
	}
}

func TestSinkingIntoAWallFindsNoNewGround(t *testing.T) {
	for ledge, want := range map[float64]bool{0: false, 0.05: false, 0.15: true} {
		level := &collision.Level{}
		level.Add(box(r3.Vec{X: 1, Y: 1}, r3.Vec{X: 2, Y: 2, Z: 9}))
		level.Add(box(r3.Vec{X: 1 - ledge, Y: -1}, r3.Vec{X: 2, Y: 2, Z: 9}))
		found := false
		for y := -0.4; y < 0; y += 0.002 {
			_, ok := standard.ground(level, r3.Vec{X: -standard.Radius + shrink, Y: y}, groundReach)
			found = found || ok
		}
		if found != want {
			t.Errorf("a ledge of %v m is ground: %v, want %v", ledge, found, want)
		}
	}
}

func TestFeetALittleInTheFloorStandOnIt(t *testing.T) {
	for y, want := range map[float64]bool{-0.03: true, 0: true, 0.029: true, 0.04: false} {
		if _, ok := standard.ground(floorLevel(), r3.Vec{Y: y}, groundReach); ok != want {
			t.Errorf("feet at %v m stand: %v, want %v", y, ok, want)
		}
	}
}
