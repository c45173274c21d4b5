package flat

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/upright"
)

// margin is how much further, in metres, a step looks for colliders than it can go. It covers a lift onto a one-way floor.
const margin = 0.2

// State is all that a body carries from one step to the next.
type State struct {
	Position r3.Vec // of the centre from above, and of the feet from the side
	Velocity r3.Vec // write to it for a knockback
	Airborne bool   // only [Platformer] sets it
	Crouched bool   // likewise
	Jump     Jump
	// Floor is the one-way floor that it stands on, which then carries it however far that rises between two steps.
	// IDs differ between a server and a page, so a step that both run must clear it.
	Floor collision.ID `umpire:"-"`
}

// Input is what the player wants during one step.
type Input struct {
	X, Y   float32 // the direction to move in; longer than 1 counts as 1. [Platformer] ignores Y.
	Jump   bool    // the button is down: a press jumps, and letting go early cuts the jump short
	Drop   bool    // fall through the collision.DropThrough floor underfoot
	Crouch bool    // the button is down; it needs a CrouchHeight in the config
}

// TopDown advances a circle by dt seconds through a level that is seen from above. It slides along walls.
// Of the config, which is in the level's units, it uses Radius, Speed and Acceleration.
func TopDown(c character.Config, level *collision.Level, s *State, in Input, dt float64) {
	if !(finite(dt) > 0) {
		return
	}
	m := begin(c, level, false, s)
	defer m.end(s)
	m.Gravity = 0
	m.eachNear(dt, 0, m.patch.Add)
	m.Step(m.patch.Level(), &m.body, character.Input{X: in.X, Z: in.Y}, dt)
	m.body.Airborne = false
}

// A mover is a body part-way through a step, upright and in metres.
type mover struct {
	character.Config
	level  *collision.Level
	frame  upright.Frame
	body   character.State
	patch  upright.Patch
	floors []floor
}

var movers = sync.Pool{New: func() any { return new(mover) }}

// begin stands a body upright. A level that is nil, or is not flat, is taken to be in metres with y up.
func begin(c character.Config, level *collision.Level, side bool, s *State) *mover {
	flat := collision.Flat{Unit: 1}
	if level != nil && level.Flat.On() {
		flat = level.Flat
	}
	flat.Side = side
	m := movers.Get().(*mover)
	m.level, m.frame = level, upright.Of(flat)
	m.Config = c.WithDefaultsFor(flat).Scaled(1 / m.frame.Metre())
	m.body = character.State{Position: m.frame.In(s.Position), Velocity: m.frame.In(r3.Vec{X: finite(s.Velocity.X), Y: finite(s.Velocity.Y)})}
	m.patch.Clear()
	return m
}

func (m *mover) end(s *State) {
	s.Position, s.Velocity, s.Airborne = m.frame.Out(m.body.Position), m.frame.Out(m.body.Velocity), m.body.Airborne
	m.level = nil
	movers.Put(m)
}

// eachNear visits, upright, each collider that a step of some seconds may touch, and those some metres further.
func (m *mover) eachNear(dt, further float64, visit func(collision.ID, collision.Collider)) {
	v := m.body.Velocity
	speed := math.Abs(v.X) + math.Abs(v.Y) + math.Abs(v.Z) + m.Speed + m.JumpSpeed + float64(m.Gravity*dt)
	distance := m.Height + further + margin + max(m.StepHeight, 0) + float64(float64(speed*dt)*(1+m.MaxSlope))
	m.level.Overlap(m.frame.Area(m.body.Position, distance), func(id collision.ID) bool {
		if c, _ := m.level.Get(id); c.Mesh == nil {
			visit(id, m.frame.Collider(c))
		}
		return true
	})
}

func finite(x float64) float64 {
	if math.Abs(x) <= math.MaxFloat32 {
		return x
	}
	return 0
}
