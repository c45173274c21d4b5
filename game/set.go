package game

import (
	"fmt"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/sets"
	"github.com/umpire/umpire/internal/setwire"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/step"
	"github.com/umpire/umpire/validate"
)

// A Set is a group of entities that step together, such as karts and their ball. Some are driven by their owners'
// inputs, of type I, and some by nobody. The server steps them all in every tick, and each player who drives one
// predicts all that they see, so their own touch moves the ball at once. Each room has its own members.
//
// A member's state is an S, which is a struct with the first of these fields, any of the rest, and any of the
// game's own. They may come from an embedded struct.
//
//	Position r3.Vec      // the transform follows it
//	Rotation quat.Number // likewise
//	Velocity r3.Vec      // a push adds to it, and a teleport or a freeze clears it
//
// Everyone who sees a member is sent its state and its input. At each sync the state's floats are rounded to the nearest 1/4096,
// and its Velocity towards zero.
type Set[I, S any] struct {
	declaration
	rules *setwire.Rules[I, S]
}

// NewSet declares a set, with the function that advances all of its members by a tick. I and S have a fixed size:
// no strings or slices. The zero I must mean that nothing is pressed, and its floats are best at rest at 0, since
// clients let another player's decay. Clients round each float32 in an I to the nearest 1/4096.
//
// `umpire gen` compiles the function for the page, so it must be an exported one of a package that does not import this one.
func NewSet[I, S any](name string, run func(*step.Tick[I, S])) *Set[I, S] {
	rules, err := setwire.NewRules(run)
	if err != nil {
		panic(fmt.Sprintf("umpire: the set %q: %v", name, err))
	}
	set := &Set[I, S]{declare[I](inputs, name), rules}
	set.message.Reply, set.message.Set = wire.MustTypeFor[S]("the state of "+name), true
	set.compileForPage(run, true)
	return set
}

// Step runs the set's step function.
func (set *Set[I, S]) Step(t *step.Tick[I, S]) { set.rules.Step(t) }

// Drive makes an entity a member that its owner's inputs move, for as long as the target lasts. The state
// starts with the position and rotation of the entity's transform. The owner must not have components.MayMove.
//
// Each validator sees an input before its step, and may amend it. If one rejects it, the step has the zero input.
func (set *Set[I, S]) Drive(t Target, state S, validators ...func(*I) validate.Result) {
	set.join(t.scope(), state, true, validators)
}

// Add is Drive for a member that takes no input, such as a ball.
func (set *Set[I, S]) Add(t Target, state S) { set.join(t.scope(), state, false, nil) }

func (set *Set[I, S]) join(s *Scope, state S, driven bool, validators []func(*I) validate.Result) {
	members, room := set.in(s.room), s.room.core
	_, may := room.Owner(s.entity)
	switch {
	case s.detached:
		return
	case s.Transform() == nil:
		panic(fmt.Sprintf("umpire: only an entity that has a Transform can join the set %q", set.message.Name))
	case may&components.MayMove != 0:
		panic(fmt.Sprintf("umpire: %v cannot join the set %q while its owner has MayMove: spawn or give it without", s.entity, set.message.Name))
	case room.Member(s.entity) != nil || room.Drivers.Drives(s.entity):
		panic(fmt.Sprintf("umpire: %v is already in a set or driven by an input: detach the script that put it there first", s.entity))
	}
	s.OnDetach(members.Join(s.entity, state, driven, validators))
	if s.room.Restoring() {
		s.room.restoredState(set.message.Name, s.entity, members.State(s.entity))
	}
}

// State returns a member's state, or nil if the entity is not in this set. What the game changes in it
// holds from the next step, and clients fade to it. To have them jump instead, use [Room.Teleport] first.
func (set *Set[I, S]) State(t Target) *S {
	s := t.scope()
	return set.in(s.room).State(s.entity)
}

// OnEffect runs f after each step, for each effect that it emitted, for as long as the target lasts. The room
// hears of all, and any other entity of those that name it.
func (set *Set[I, S]) OnEffect(t Target, f func(step.Effect)) {
	s := t.scope()
	all := s.entity == s.room.scope().entity
	listen(s, &set.in(s.room).Listeners, 0, func(e step.Effect) {
		if all || e.A == s.entity || e.B == s.entity {
			f(e)
		}
	})
}

// in returns a room's members.
func (set *Set[I, S]) in(r *Room) *sets.Set[I, S] {
	for _, other := range r.core.Sets {
		if members, ok := other.(*sets.Set[I, S]); ok && members.Is(set.rules) {
			return members
		}
	}
	members := sets.New(r.core, set.rules, r.contract.indexOf(&set.declaration))
	members.Observer, members.Survived = r.host.Observer, r.host.Survived
	return members
}
