package scripts

import (
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/game"
)

// Walk is the input that moves a [Character]. List it in the room type's Schema.
var Walk = game.NewInput("walk", stepWalk)

// WalkInput is what a character's owner wants during one step.
type WalkInput struct {
	X, Z         float32 // the direction to move in; longer than 1 counts as 1
	Jump         bool
	FaceX, FaceZ float32 // the direction to turn the entity's +Z toward; zero leaves it
	Crouch       bool    // the button is down; it needs a CrouchHeight in the Config
	// Pitch is how far above level the player aims, in radians. It does not tip the body.
	// With no direction to face, zero leaves it.
	Pitch float32
}

// WalkState is a character's state. The owner predicts with its Config, so the game may change that at any time.
type WalkState struct {
	Position r3.Vec // of the feet
	Rotation quat.Number
	Velocity r3.Vec
	Airborne bool
	Config   character.Config
	Crouched bool
	Pitch    float32 // radians, within a quarter turn of level
}

// Ground implements game.Rider.
func (s *WalkState) Ground(level *collision.Level) collision.ID {
	hit, _ := s.Config.Ground(level, s.Position, 0.01)
	return hit.ID
}

// Character moves an entity through the room's level by its owner's [Walk]
// inputs: it walks, jumps, crouches, falls, slides along walls and rides moving solids.
type Character struct {
	Config character.Config
}

// Attach implements game.Script.
func (c Character) Attach(s *game.Scope) {
	if s.Room().Flat().On() {
		panic("umpire: scripts.Character is for three dimensions: in a room type that has Flat, use scripts.TopDown or scripts.Platformer")
	}
	config := c.Config.WithDefaults()
	Walk.Drive(s, WalkState{Config: config})
	if retuned(s, config) {
		Walk.State(s).Config = config
	}
}

// retuned reports whether a restored entity's script is given another config than before, which then replaces the state's.
func retuned[C comparable](s *game.Scope, config C) bool {
	given := config
	restored := s.Keep("config", &given)
	changed := restored && given != config
	given = config
	return changed
}

// steepest is a quarter turn, rounded down to a number that Go and a page both hold exactly.
const steepest = 201.0 / 128

// stepWalk is mirrored by the SDK's walk, bit for bit.
func stepWalk(level *collision.Level, s *WalkState, in WalkInput, dt float64) {
	moved := character.State{Position: s.Position, Velocity: s.Velocity, Crouched: s.Crouched}
	s.Config.Step(level, &moved, character.Input{X: in.X, Z: in.Z, Jump: in.Jump, Crouch: in.Crouch}, dt)
	s.Position, s.Velocity, s.Airborne, s.Crouched = moved.Position, moved.Velocity, moved.Airborne, moved.Crouched

	// Halfway between +Z and the direction is the quaternion, and takes no sine, which browsers round as they like.
	x, z := float64(in.FaceX), float64(in.FaceZ)
	w := z + length(x, z)
	if size := length(x, w); size > 0 {
		s.Rotation = quat.Number{Real: w / size, Jmag: x / size}
	} else if z < 0 {
		s.Rotation = quat.Number{Jmag: 1}
	}
	if in.Pitch != 0 || x != 0 || z != 0 {
		s.Pitch = max(-steepest, min(in.Pitch, steepest))
	}
}

func length(a, b float64) float64 { return math.Sqrt(float64(a*a) + float64(b*b)) }
