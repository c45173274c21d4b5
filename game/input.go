package game

import (
	"fmt"
	"reflect"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/body"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/validate"
)

// An Input is a way to move an entity with no position from its owner. For each
// tick the owner sends an input of type I, and the server steps a state of type
// S with it. The owner is sent that state at full precision, and predicts with
// the same step. Everyone else sees the transform.
//
// S is a struct with the first of these fields, any of the rest, and any of the game's own:
//
//	Position r3.Vec      // the transform follows it
//	Rotation quat.Number // likewise
//	Velocity r3.Vec      // a push adds to it, and a teleport clears it
//	Airborne bool        // while it is set, an owner cannot stop time by going silent
type Input[I, S any] struct {
	declaration
	step func(*collision.Level, *S, I, float64)
}

// A Rider is the state of an [Input] that moving solids carry.
type Rider interface {
	// Ground returns the collider that the entity stands on, or 0.
	Ground(*collision.Level) collision.ID
}

// NewInput declares an input, with the function that advances a state by dt
// seconds. Clients replay that function, so it must read only its arguments and
// change only the state. The zero I must mean that nothing is pressed. A client
// may send any I whose floats are finite, so clamp what you use.
//
// Clients round each float32 in an I to the nearest 1/4096, and predict with that. Other types arrive exactly.
func NewInput[I, S any](name string, step func(level *collision.Level, state *S, input I, dt float64)) *Input[I, S] {
	in := &Input[I, S]{declare[I](inputs, name), step}
	in.message.Reply = wire.MustTypeFor[S]("the state of " + name)
	if err := body.Check(reflect.TypeFor[S](), in.message.Reply); err != nil {
		panic(fmt.Sprintf("umpire: the state of %s: %v", name, err))
	}
	return in
}

// Step runs the input's step function.
func (in *Input[I, S]) Step(level *collision.Level, state *S, input I, dt float64) {
	in.step(level, state, input, dt)
}

// Drive moves an entity by its owner's inputs, for as long as the target lasts.
// The state starts with the position and rotation of the entity's transform.
// The owner must not have components.MayMove.
//
// Each validator sees an input before its step, and may amend it. If one
// rejects it, the step has the zero input.
func (in *Input[I, S]) Drive(t Target, state S, validators ...func(*I) validate.Result) {
	s := t.scope()
	room := s.room
	sim := &simulation[I, S]{kind: in, room: room, index: room.contract.indexOf(&in.declaration), state: state, validators: validators}
	switch {
	case s.detached:
		return
	case s.Transform() == nil:
		panic(fmt.Sprintf("umpire: %q can only drive an entity that has a Transform", in.message.Name))
	case room.core.Member(s.entity) != nil:
		panic(fmt.Sprintf("umpire: %v is in a set, so %q cannot drive it: detach the script that put it there first", s.entity, in.message.Name))
	case room.core.Drivers.Simulation(s.entity) != nil:
		panic(fmt.Sprintf("umpire: %v is already driven by an input: detach the script that drives it first", s.entity))
	}
	sim.body, sim.trialBody = body.Of(&sim.state), body.Of(&sim.trial)
	room.core.Drivers.Drive(s.entity, sim)
	room.restoredState(in.message.Name, s.entity, &sim.state)
	s.OnDetach(func() { room.core.Drivers.Drive(s.entity, nil) })
}

// State returns an entity's state after the last input, or nil if this input
// does not drive it. What the game changes in it reaches the owner with the next
// sync. The transform trails its position by less than a step.
func (in *Input[I, S]) State(t Target) *S {
	s := t.scope()
	if sim, ok := s.room.core.Drivers.Simulation(s.entity).(*simulation[I, S]); ok && sim.kind == in {
		return &sim.state
	}
	return nil
}

// simulation implements core.Simulation.
type simulation[I, S any] struct {
	kind       *Input[I, S]
	room       *Room
	index      int
	validators []func(*I) validate.Result

	input           I
	state, trial    S
	body, trialBody body.Body
	encoded         []byte
}

func (s *simulation[I, S]) Input() int { return s.index }

func (s *simulation[I, S]) Body() body.Body { return s.body }

func (s *simulation[I, S]) Read(data []byte) (passed bool, err error) {
	err = s.kind.message.Args.Decode(data, &s.input, &s.room.core.Limits.Values)
	passed = err == nil
	for i := 0; passed && i < len(s.validators); i++ {
		passed = s.validators[i](&s.input) == validate.Pass
	}
	if !passed {
		s.input = *new(I)
	}
	return passed, err
}

func (s *simulation[I, S]) Step() bool {
	s.trial = s.state
	s.kind.step(s.room.Level(), &s.state, s.input, s.room.Delta())
	s.input = *new(I)
	finite := s.body.Finite()
	if !finite {
		s.state = s.trial
	}
	return finite
}

func (s *simulation[I, S]) Drift() {
	s.Shove()
	from, facing, velocity := *s.body.Position, *s.body.Rotation, *s.body.Velocity
	*s.body.Velocity = r3.Vec{}
	tried := s.try(s.room.Level(), s.room.Delta())
	*s.body.Velocity = velocity
	if !tried {
		return
	}
	frame := s.room.core.Frame
	own, gained := frame.In(r3.Sub(*s.trialBody.Position, from)), frame.In(*s.trialBody.Velocity)
	if *s.body.Airborne || *s.trialBody.Airborne || geom.Horizontal(own) == 0 { // it falls
		own.Y, gained.Y = max(own.Y, 0), max(gained.Y, 0)
	}
	own, gained = frame.Out(own), frame.Out(gained)
	still := own == r3.Vec{} && gained == r3.Vec{} && *s.trialBody.Rotation == facing

	// A fall may need the step's own fields. On the ground they wait, or they would run ahead of the entity.
	var finite bool
	stepped := s.trialBody
	if still || *s.body.Airborne {
		stepped, finite = s.body, s.Step()
	} else {
		finite = s.try(s.room.Level(), s.room.Delta())
	}
	if finite {
		*s.body.Position, *s.body.Velocity = r3.Sub(*stepped.Position, own), r3.Sub(*stepped.Velocity, gained)
		*s.body.Rotation, *s.body.Airborne = facing, *stepped.Airborne
	}
}

// try steps a copy of the state with the zero input.
func (s *simulation[I, S]) try(level *collision.Level, dt float64) bool {
	// Decoding gives the trial slices of its own.
	s.trial, s.encoded = s.state, s.AppendState(s.encoded[:0])
	if s.kind.message.Reply.Decode(s.encoded, &s.trial, nil) != nil {
		return false
	}
	s.kind.step(level, &s.trial, *new(I), dt)
	return s.trialBody.Finite()
}

func (s *simulation[I, S]) Resting() bool {
	return s.try(s.room.Level(), s.room.Delta()) && !*s.trialBody.Airborne && *s.trialBody.Position == *s.body.Position
}

func (s *simulation[I, S]) Shove() bool {
	const instant, least = 1e-7, 1e-3 // seconds, metres
	moved := func(level *collision.Level) bool {
		return s.try(level, instant) && geom.Length(r3.Sub(*s.trialBody.Position, *s.body.Position)) > least*s.room.Flat().Metre()
	}
	if !moved(s.room.Level()) {
		return false
	}
	to := *s.trialBody.Position
	if moved(&collision.Level{Flat: s.room.Flat()}) { // so it was no solid: the step ignores its length
		return false
	}
	*s.body.Position = to
	return true
}

func (s *simulation[I, S]) Ground() collision.ID {
	if rider, ok := any(&s.state).(Rider); ok && !*s.body.Airborne {
		return rider.Ground(s.room.Level())
	}
	return 0
}

func (s *simulation[I, S]) AppendState(dst []byte) []byte {
	return wire.Encode(dst, s.kind.message.Reply, &s.state)
}
