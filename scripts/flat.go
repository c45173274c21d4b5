package scripts

import (
	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/flat"
	"github.com/umpire/umpire/game"
)

// Move is the input that moves a [TopDown]. List it in the room type's Schema.
var Move = game.NewInput("move", stepMove)

// MoveInput is what a [TopDown]'s owner wants during one step.
type MoveInput struct {
	X, Y         float32 // the direction to move in; longer than 1 counts as 1
	FaceX, FaceY float32 // the direction to turn the entity's +X toward; zero leaves it
}

// MoveState is a [TopDown]'s state. The owner predicts with its Config, so the game may change that at any time.
type MoveState struct {
	Position r3.Vec // of the centre
	Rotation quat.Number
	Velocity r3.Vec
	Config   character.Config
}

// TopDown moves a circle through a flat room that is seen from above, by its owner's [Move] inputs.
type TopDown struct {
	Config character.Config // in the room's units; Radius, Speed and Acceleration count
}

// Attach implements game.Script.
func (t TopDown) Attach(s *game.Scope) {
	f := s.Room().Flat()
	if !f.On() || f.Side {
		panic("umpire: scripts.TopDown is for a room type that has Flat without Side: use scripts.Platformer from the side, and scripts.Character in 3D")
	}
	config := t.Config.WithDefaultsFor(f)
	Move.Drive(s, MoveState{Config: config})
	if retuned(s, config) {
		Move.State(s).Config = config
	}
}

// stepMove is mirrored by the SDK's move, bit for bit.
func stepMove(level *collision.Level, s *MoveState, in MoveInput, dt float64) {
	moved := flat.State{Position: s.Position, Velocity: s.Velocity}
	flat.TopDown(s.Config, level, &moved, flat.Input{X: in.X, Y: in.Y}, dt)
	s.Position, s.Velocity = moved.Position, moved.Velocity
	if facing, ok := flat.Facing(float64(in.FaceX), float64(in.FaceY)); ok {
		s.Rotation = facing
	}
}

// Run is the input that moves a [Platformer]. List it in the room type's Schema.
var Run = game.NewInput("run", stepRun)

// RunInput is what a [Platformer]'s owner wants during one step.
type RunInput struct {
	X            float32 // from -1 to 1
	Jump         bool    // the button is down: a press jumps, and letting go early cuts the jump short
	Drop         bool    // fall through the collision.DropThrough floor underfoot
	FaceX, FaceY float32 // the direction to turn the entity's +X toward; zero leaves it
	Crouch       bool    // the button is down; it needs a CrouchHeight in the Config
}

// RunState is a [Platformer]'s state. The owner predicts with its Config, so the game may change that at any time.
type RunState struct {
	Position r3.Vec // of the feet
	Rotation quat.Number
	Velocity r3.Vec
	Airborne bool
	Jump     flat.Jump
	Config   character.Config
	Crouched bool
}

// Ground implements game.Rider.
func (s *RunState) Ground(level *collision.Level) collision.ID {
	return flat.Ground(s.Config, level, s.Position)
}

// Platformer moves a capsule through a flat room that is seen from the side, by its owner's [Run] inputs:
// it runs, jumps, follows slopes, passes one-way floors and rides moving solids.
type Platformer struct {
	Config character.Config // in the room's units
}

// Attach implements game.Script.
func (p Platformer) Attach(s *game.Scope) {
	f := s.Room().Flat()
	if !f.Side {
		panic("umpire: scripts.Platformer is for a room type that has Flat with Side: use scripts.TopDown from above, and scripts.Character in 3D")
	}
	config := p.Config.WithDefaultsFor(f)
	Run.Drive(s, RunState{Config: config})
	if retuned(s, config) {
		Run.State(s).Config = config
	}
}

// stepRun is mirrored by the SDK's run, bit for bit.
func stepRun(level *collision.Level, s *RunState, in RunInput, dt float64) {
	moved := flat.State{Position: s.Position, Velocity: s.Velocity, Airborne: s.Airborne, Jump: s.Jump, Crouched: s.Crouched}
	flat.Platformer(s.Config, level, &moved, flat.Input{X: in.X, Jump: in.Jump, Drop: in.Drop, Crouch: in.Crouch}, dt)
	s.Position, s.Velocity, s.Airborne, s.Jump = moved.Position, moved.Velocity, moved.Airborne, moved.Jump
	s.Crouched = moved.Crouched
	if facing, ok := flat.Facing(float64(in.FaceX), float64(in.FaceY)); ok {
		s.Rotation = facing
	}
}
