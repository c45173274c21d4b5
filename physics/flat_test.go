package physics_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/physics"
)

// Two balls start in each other and in a wall, part, bounce and come to rest. Every kind of flat level shows the same scene.
func TestAFlatLevelChangesOnlyTheUnitsAndTheWayUp(t *testing.T) {
	play := func(f collision.Flat) (seen []float64) {
		unit, depth := f.Metre(), 0.0
		if f.On() {
			depth = 7 // which must make no difference
		}
		at := func(x, y float64) r3.Vec { return r3.Vec{X: x * unit, Y: y * unit * f.Up()} }
		level := &collision.Level{Flat: f}
		level.Add(collision.Collider{Shape: collision.Box(r3.Vec{X: 80 * unit, Y: unit, Z: 99 * unit}), Position: at(0, -0.5)})
		level.Add(collision.Collider{Shape: collision.Box(r3.Vec{X: unit, Y: 9 * unit, Z: 99 * unit}), Position: at(-0.8, 0)})
		bodies := []*physics.Body{{Position: at(0, 2)}, {Position: at(0.3, 2.2), Velocity: at(1, 0)}}
		bodies[0].Position.Z, bodies[1].Velocity.Z = depth, depth
		kind := physics.Kind{Radius: 0.5 * unit, Gravity: 20 * unit, Bounce: 0.5, Friction: 0.5}
		var hardest physics.Contact
		for step := range 240 {
			physics.Step(level, 1.0/60, bodies, func(b *physics.Body) (*physics.Body, physics.Kind) { return b, kind }, func(c physics.Contact) {
				if c.Speed > hardest.Speed {
					hardest = c
				}
			})
			if b := bodies[step%2]; step%15 == 0 {
				seen = append(seen, b.Position.X/unit, b.Position.Y/unit*f.Up(), b.Position.Z, b.Velocity.Y/unit*f.Up(), b.Velocity.Z)
			}
		}
		if b := bodies[1]; !b.Grounded || b.Velocity != (r3.Vec{}) {
			t.Errorf("in %+v the ball ends as %+v, want it at rest on the ground", f, *b)
		}
		return append(seen, hardest.Speed/unit, hardest.Point.X/unit, hardest.Normal.Y*f.Up())
	}
	want := play(collision.Flat{})
	for _, f := range []collision.Flat{{Unit: 64, YDown: true, Side: true}, {Unit: 0.125, Side: true}, {Unit: 4096, YDown: true}} {
		for i, got := range play(f) {
			if math.Abs(got-want[i]) > 1e-4 {
				t.Fatalf("in %+v number %d is %v, and in metres %v", f, i, got, want[i])
			}
		}
	}
}
