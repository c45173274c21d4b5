package main

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/game"
)

const (
	dashSpeed    = 30  // m/s, which the controller slows to a run
	dashRecharge = 1.5 // seconds
)

// Keys is all that a player says about moving.
type Keys struct {
	X, Z float32
	Dash bool
}

// A Runner is a hero's movement, which their player predicts.
type Runner struct {
	Position, Velocity r3.Vec
	Airborne           bool
	Speed              float64 // m/s; 0 while down
	Recharge           float64 // seconds until the next dash
	Dashes             uint32  // so far
}

var move = game.NewInput("move", step)

// step has a twin in web/move.ts, and `npm test` checks that they agree to the bit.
// Products are wrapped in float64 so that no processor fuses them with a sum.
func step(level *collision.Level, s *Runner, keys Keys, dt float64) {
	if s.Speed == 0 {
		keys = Keys{}
	}
	s.Recharge = max(s.Recharge-dt, 0)
	x, z := float64(keys.X), float64(keys.Z)
	if length := math.Sqrt(float64(x*x) + float64(z*z)); keys.Dash && s.Recharge == 0 && length > 0 {
		s.Velocity = r3.Vec{X: x / length * dashSpeed, Z: z / length * dashSpeed}
		s.Recharge = dashRecharge
		s.Dashes++
	}

	moved := character.State{Position: s.Position, Velocity: s.Velocity}
	character.Config{Speed: s.Speed}.Step(level, &moved, character.Input{X: keys.X, Z: keys.Z}, dt)
	s.Position, s.Velocity, s.Airborne = moved.Position, moved.Velocity, moved.Airborne

	p := &s.Position
	if out := math.Sqrt(float64(p.X*p.X)+float64(p.Z*p.Z)) / arenaRadius; out > 1 {
		p.X, p.Z = p.X/out, p.Z/out
	}
}
