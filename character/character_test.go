package character_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
)

func Example() {
	var level collision.Level
	level.Add(collision.Collider{Shape: collision.Box(r3.Vec{X: 50, Y: 1, Z: 50}), Position: r3.Vec{Y: -0.5}})
	level.Add(collision.Collider{Shape: collision.Box(r3.Vec{X: 1, Y: 9, Z: 50}), Position: r3.Vec{X: 5.5}})

	var s character.State
	for range 60 {
		character.Config{}.Step(&level, &s, character.Input{X: 1}, 1.0/60)
	}
	fmt.Printf("the wall stops the character at %.1f\n", s.Position.X)
	// Output: the wall stops the character at 4.6
}

func TestRunsAtFullSpeedOverSeamsAndRamps(t *testing.T) {
	for _, degrees := range []float64{0, 20, -20, 48, -48} {
		level := new(collision.Level)
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		for i := -3.0; i < 20; i++ {
			tile := box(r3.Vec{X: 1, Y: 1, Z: 9}, r3.Vec{X: i * cos, Y: i*sin - 1})
			tile.Rotation = quat.Number{Real: 1 + cos, Kmag: sin}
			level.Add(tile)
		}
		var s character.State
		for range 60 {
			hero.Step(level, &s, character.Input{}, dt)
		}
		s.Velocity.X = 8
		for range 60 {
			hero.Step(level, &s, character.Input{X: 1}, dt)
			if s.Airborne {
				t.Fatalf("left a slope of %v°: %+v", degrees, s)
			}
		}
		if math.Abs(s.Position.X-8) > 1e-3 {
			t.Errorf("ran to %v on a slope of %v°", s.Position, degrees)
		}
	}
}

func TestJumpsOutOfANarrowGap(t *testing.T) {
	level := new(collision.Level)
	level.Add(box(r3.Vec{X: 2, Y: 2, Z: 9}, r3.Vec{X: 1.38, Y: -1}))
	level.Add(box(r3.Vec{X: 2, Y: 2, Z: 9}, r3.Vec{X: -1.38, Y: -1}))
	s := character.State{Position: r3.Vec{X: 0.01}}
	for range 60 {
		hero.Step(level, &s, character.Input{X: float32(math.NaN())}, dt)
	}
	rest := s.Position.Y
	for range 18 {
		hero.Step(level, &s, character.Input{Jump: true}, dt)
	}
	if got, want := s.Position.Y-rest, 9*0.3-25*0.3*0.3/2; !(math.Abs(got-want) < 1e-9) {
		t.Errorf("rose %v, want %v", got, want)
	}
}

func TestSlideFollowsAWall(t *testing.T) {
	level := new(collision.Level)
	level.Add(box(r3.Vec{X: 2, Y: 9, Z: 99}, r3.Vec{X: 2}))
	if got := hero.Slide(level, r3.Vec{}, r3.Vec{X: 3, Z: 4}); r3.Norm(r3.Sub(got, r3.Vec{X: 0.6, Z: 4})) > 1e-9 {
		t.Errorf("ended at %v", got)
	}
}
