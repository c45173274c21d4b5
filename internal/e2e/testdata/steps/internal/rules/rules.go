// Package rules has a step of each kind.
package rules

import (
	_ "embed"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/flat"
	"github.com/umpire/umpire/physics"
	"github.com/umpire/umpire/step"
)

//go:embed speed.txt
var speedText string

var speed, _ = strconv.ParseFloat(strings.TrimSpace(speedText), 64)

type Keys struct {
	X, Z float32
	Jump bool
}

type Runner struct {
	Position, Velocity r3.Vec
	Airborne           bool
	Sway               float64
	Jumps              []int32
}

// Run is the step of an input.
func Run(level *collision.Level, s *Runner, in Keys, dt float64) {
	moved := character.State{Position: s.Position, Velocity: s.Velocity}
	character.Config{Speed: speed}.Step(level, &moved, character.Input{X: in.X, Z: in.Z, Jump: in.Jump}, dt)
	if moved.Airborne && !s.Airborne {
		s.Jumps = append(s.Jumps, int32(len(s.Jumps)))
	}
	s.Position, s.Velocity, s.Airborne, s.Sway = moved.Position, moved.Velocity, moved.Airborne, math.Sin(moved.Position.X)
}

type Hopper struct {
	Position, Velocity r3.Vec
	Airborne           bool
	Jump               flat.Jump
}

// Hop is the step of an input in a flat room.
func Hop(level *collision.Level, s *Hopper, in flat.Input, dt float64) {
	moved := flat.State{Position: s.Position, Velocity: s.Velocity, Airborne: s.Airborne, Jump: s.Jump}
	flat.Platformer(character.Config{}, level, &moved, in, dt)
	*s = Hopper{moved.Position, moved.Velocity, moved.Airborne, moved.Jump}
}

type Flyer struct{ Position, Velocity r3.Vec }

type Stick struct {
	X     float64
	Fault string
}

var litter []byte

// Fly is a controller, which stops at a wall.
func Fly(level *collision.Level, s *Flyer, in Stick, dt float64) {
	s.Velocity.X = in.X
	switch in.Fault {
	case "panic":
		s.Position.X = []float64{}[len(in.Fault)] // the fault
	case "recurse":
		Fly(level, s, in, dt)
	case "block":
		select {}
	case "litter":
		litter = make([]byte, 1<<16)
	case "print":
		println("hello from Go")
	}
	if _, hit := level.Ray(s.Position, r3.Add(s.Position, r3.Vec{X: in.X * dt})); !hit {
		s.Position.X += in.X * dt
	}
}

type Piece struct {
	physics.Body
	Ball bool
}

// Play is the step of a set.
func Play(t *step.Tick[Keys, Piece]) {
	for _, m := range t.Members {
		if m.Driven {
			m.State.Velocity.X, m.State.Velocity.Z = speed*float64(m.Input.X), speed*float64(m.Input.Z)
		}
	}
	physics.Step(t.Level, t.Delta, t.Members, bodyOf, func(c physics.Contact) {
		if c.B >= 0 && c.Speed > 1 {
			t.Emit(step.Effect{Name: "touch", A: t.Members[c.A].Entity, B: t.Members[c.B].Entity, Position: c.Point, Strength: c.Speed})
		}
	})
}

func bodyOf(m step.Member[Keys, Piece]) (*physics.Body, physics.Kind) {
	kind := physics.Kind{Radius: 0.5, Mass: 10, Gravity: 10}
	if m.State.Ball {
		kind.Mass, kind.Bounce = 1, 0.8
	}
	return &m.State.Body, kind
}

type Pair struct {
	Position r3.Vec
	Pieces   [2]Piece
}

// PlayPair runs Play as the step of an input, so that it can be recorded.
func PlayPair(level *collision.Level, s *Pair, in Keys, dt float64) {
	Play(&step.Tick[Keys, Piece]{Level: level, Delta: dt, Members: []step.Member[Keys, Piece]{
		{State: &s.Pieces[0], Input: in, Driven: true}, {State: &s.Pieces[1]},
	}})
}
