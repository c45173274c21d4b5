package core

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/body"
)

// A Simulation is an input-driven entity's state, with the game's step function.
type Simulation interface {
	// Input returns its index among the schema's inputs.
	Input() int
	Body() body.Body
	// Read decodes a client's input for the next Step, and runs the validators.
	// If they reject it, that step has the zero input.
	Read(data []byte) (passed bool, err error)
	// Step advances one tick with the input last read, or else the zero input.
	// If the outcome is not finite, it changes nothing and reports false.
	Step() bool
	// Drift is a Step with the zero input, less what it would do with no Velocity, other than fall.
	// A step may keep a speed in fields of its own, which must not move a frozen entity.
	Drift()
	// Resting reports whether a step with the zero input would leave it in place and on the ground.
	Resting() bool
	// Shove moves it out of the solids that it is in, with no time passing, and reports whether that moved it.
	Shove() bool
	// Ground returns the collider that it stands on, or 0.
	Ground() collision.ID
	AppendState(dst []byte) []byte
}

// Drivers run a room's simulations.
type Drivers interface {
	// Drive gives an entity that has a transform to a simulation, or with nil takes it back.
	Drive(ecs.Entity, Simulation)
	// Simulation returns an entity's, or nil. Its state includes the game's writes to the transform.
	Simulation(ecs.Entity) Simulation
	// Drives reports whether an entity has a simulation.
	Drives(ecs.Entity) bool
	// Push adds to the velocity of an entity, and reports whether it has a simulation.
	Push(ecs.Entity, r3.Vec) bool
}
