package character_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
)

var levels = flag.Uint64("levels", 20, "how many random levels to check the invariants in")

const dt = 1.0 / 60

var hero = character.Config{}.WithDefaults()

type dice struct{ *rand.Rand }

// around draws in steps of 1/32, which keeps the shared vectors short and makes exact contacts common.
func (d dice) around(limit int) float64 { return float64(d.IntN(limit*64+1)-limit*32) / 32 }

func (d dice) size(limit int) float64 { return math.Abs(d.around(limit)) }

func (d dice) input() character.Input {
	if d.IntN(8) == 0 {
		return character.Input{}
	}
	return character.Input{X: float32(d.around(2)), Z: float32(d.around(2)), Jump: d.IntN(3) == 0}
}

// clutter is a walled yard with a tiled floor, full of ramps, slabs, poles and balls.
func (d dice) clutter(count int) *collision.Level {
	level := new(collision.Level)
	for _, side := range []float64{-1, 1} {
		level.Add(box(r3.Vec{X: 8, Y: 1, Z: 16}, r3.Vec{X: 4 * side, Y: -0.5}))
		level.Add(box(r3.Vec{Y: 99, Z: 16}, r3.Vec{X: 7 * side}))
		level.Add(box(r3.Vec{X: 16, Y: 99}, r3.Vec{Z: 7 * side}))
	}
	for range count {
		c := box(r3.Vec{X: d.size(5), Y: d.size(2), Z: d.size(5)}, r3.Vec{X: d.around(7), Y: d.size(2) * d.size(2), Z: d.around(7)})
		switch d.IntN(6) {
		case 0:
			c.Shape = collision.Sphere(d.size(2))
		case 1:
			c.Shape = collision.Capsule(d.size(1), d.size(5))
		}
		if d.IntN(4) > 0 {
			c.Rotation = quat.Number{Real: 1, Imag: d.around(1), Jmag: d.around(2), Kmag: d.around(1)}
		}
		level.Add(c)
	}
	return level
}

func box(size, at r3.Vec) collision.Collider {
	return collision.Collider{Shape: collision.Box(size), Position: at}
}

func across(v r3.Vec) float64 { return math.Hypot(v.X, v.Z) }

// faultOf names the invariant that a step breaks, if any.
func faultOf(hero character.Config, dt float64, level *collision.Level, from, to character.State, in character.Input) string {
	const rounding = 1e-9
	move := r3.Sub(to.Position, from.Position)
	_, grounded := hero.Ground(level, from.Position, 0.001)
	rise := from.Velocity.Y
	if grounded && rise <= 0 && in.Jump {
		rise = hero.JumpSpeed
	}
	_, inside := level.Penetration(hero.Collider(to.Position))
	slim := hero.Collider(from.Position)
	slim.Shape.Radius -= 0.06
	_, cut := level.Sweep(slim, hero.Collider(to.Position).Position)
	_, landed := hero.Ground(level, to.Position, 0.001)
	switch {
	case !(across(move) <= hero.Speed*dt+rounding && across(to.Velocity) <= hero.Speed+rounding):
		return "too fast"
	case to.Airborne && move.Y > max(rise*dt-hero.Gravity*dt*dt/2, 0)+rounding:
		return "rose above the parabola"
	case move.Y > 12*dt*max(hero.Speed/10, 1)+max(hero.StepHeight-hero.Radius, 0)+0.03:
		return "climbed faster than the default limit"
	case to.Velocity.Y > max(rise-hero.Gravity*dt, 0)+rounding:
		return "gained upward speed"
	case !to.Airborne && !landed:
		return "stands on nothing"
	case inside:
		return "ended inside"
	case cut:
		return "cut a corner"
	case !from.Airborne && from.Velocity == r3.Vec{} && in == character.Input{} && to != from:
		return "moved while standing still"
	case from.Airborne && to.Airborne && from.Velocity.Y < -1 && move.Y > -1e-6:
		return "hangs in the air"
	}
	return ""
}

func TestInvariantsInClutter(t *testing.T) {
	for seed := range *levels {
		d := dice{rand.New(rand.NewPCG(seed, 1))}
		level := d.clutter(10 + d.IntN(40))
		var s character.State
		var in character.Input
		for step := range 2000 {
			if step%400 == 0 { // a teleport, high up at full falling speed or else perhaps into something
				s = character.State{Position: r3.Vec{X: d.around(6), Y: d.size(3), Z: d.around(6)}}
				if d.IntN(2) == 0 {
					s.Position.Y, s.Velocity.Y = 12, -hero.MaxFallSpeed
				}
				hero.Step(level, &s, in, dt)
			}
			if d.IntN(20) == 0 {
				in = d.input()
			}
			from := s
			hero.Step(level, &s, in, dt)
			if f := faultOf(hero, dt, level, from, s, in); f != "" {
				t.Errorf("level %d, step %d: %s\nfrom %+v\nto   %+v\nwith %+v", seed, step, f, from, s, in)
				break
			}
			if step%100 == 99 && s.Position.Y > -1 {
				if err := escape(level, s); err != nil {
					t.Errorf("level %d, step %d: %v", seed, step, err)
					break
				}
			}
		}
	}
}

// escape checks that a character left alone lands, and can then go wherever there is room.
func escape(level *collision.Level, s character.State) error {
	for step := 0; s.Airborne && s.Position.Y > -1; step++ {
		if step == 600 {
			return fmt.Errorf("never lands: %+v", s)
		}
		hero.Step(level, &s, character.Input{}, dt)
	}
	s.Velocity = r3.Vec{}
	for i := range 8 {
		z, x := math.Sincos(float64(i) * math.Pi / 4)
		c, next := hero.Collider(s.Position), s
		_, blocked := level.Sweep(c, r3.Add(c.Position, r3.Vec{X: x / 10, Z: z / 10}))
		hero.Step(level, &next, character.Input{X: float32(x), Z: float32(z)}, dt)
		if !blocked && r3.Norm(r3.Sub(next.Position, s.Position)) < 0.001 {
			return fmt.Errorf("cannot go towards %.1f, %.1f: %+v", x, z, s)
		}
	}
	return nil
}

func BenchmarkStep(b *testing.B) {
	d := dice{rand.New(rand.NewPCG(1, 2))}
	level := d.clutter(20)
	s, in := character.State{Position: r3.Vec{Y: 8}}, d.input()
	b.ReportAllocs()
	for b.Loop() {
		if d.IntN(20) == 0 {
			in = d.input()
		}
		hero.Step(level, &s, in, dt)
	}
}
