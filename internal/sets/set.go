// Package sets is the server's side of shared prediction. A set steps once in every tick, whatever inputs have
// arrived, so nothing that a client does with time can move a member faster or hold it still.
package sets

import (
	"fmt"
	"slices"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/setwire"
	"github.com/umpire/umpire/step"
	"github.com/umpire/umpire/validate"
)

// A Set is one room's instance of a game's set. It implements core.Set.
type Set[I, S any] struct {
	// Listeners hear of each effect, after the step that emitted it.
	Listeners core.List[func(step.Effect)]
	// Observer, unless nil, is told what each step was given.
	Observer host.Observer
	// Survived takes a step's panic, while its stack is still there.
	Survived func(what string, cause any)

	room          *core.Room
	rules         *setwire.Rules[I, S]
	index         int    // among the schema's inputs
	horizon, hold uint64 // in ticks

	members  []*member[I, S]     // in order of joining; those that have left stay until the next step
	lives    *core.Table[uint32] // each entity's joins and teleports; one count for all would tell of hidden ones
	tick     step.Tick[I, S]
	stage    setwire.Stage
	playing  []*member[I, S] // those in the tick
	warned   bool            // of a step that is not finite
	reported bool            // a step's panic

	effects []setwire.Effect // since the last sync
	viewers *core.Table[viewer]
	frame   setwire.Frame
	encoded []byte
}

// New adds an empty set to a room.
func New[I, S any](room *core.Room, rules *setwire.Rules[I, S], index int) *Set[I, S] {
	s := &Set[I, S]{
		room: room, rules: rules, index: index, viewers: core.NewTable[viewer](room.World), lives: core.NewTable[uint32](room.World),
		horizon: setwire.Horizon(room.Seat.TickRate, room.Seat.FramesPerSync), hold: setwire.Hold(room.Seat.TickRate),
	}
	room.Sets = append(room.Sets, s)
	return s
}

// Is reports whether the set has some rules.
func (s *Set[I, S]) Is(rules *setwire.Rules[I, S]) bool { return s.rules == rules }

func (s *Set[I, S]) name() string { return s.room.Schema().Inputs[s.index].Name }

// Join adds an entity that has a transform, and returns the function that takes it out.
func (s *Set[I, S]) Join(e ecs.Entity, state S, driven bool, validators []func(*I) validate.Result) (leave func()) {
	m := newMember(s, e, state, driven, validators)
	s.members = append(s.members, m)
	*s.room.Members.Ensure(e) = m
	return func() {
		if m.observe() {
			m.place()
		}
		m.left = true
		s.room.Members.Delete(e)
	}
}

// State returns a member's state, with the game's writes to its transform, or nil.
func (s *Set[I, S]) State(e ecs.Entity) *S {
	if m, ok := s.room.Member(e).(*member[I, S]); ok && m.set == s && m.observe() {
		return &m.state
	}
	return nil
}

// Step implements core.Set.
func (s *Set[I, S]) Step() {
	s.members = slices.DeleteFunc(s.members, func(m *member[I, S]) bool { return m.left })
	for _, m := range s.members { // a validator may do anything, so all of them come first
		if m.observe() {
			m.decide()
		}
	}
	clear(s.playing)
	s.playing = s.playing[:0]
	for _, m := range s.members {
		if m.observe() && !s.room.Inert(m.entity) {
			m.before = m.state
			s.playing = append(s.playing, m)
		}
	}
	if len(s.playing) == 0 {
		return
	}
	if s.try(everyone) != passed {
		s.redo()
	}
	for _, m := range s.playing {
		m.stepped()
	}
	s.tellObserver()
	s.announce()
}

func everyone(int) bool { return true }

// run steps from the states before this tick, with the inputs of some members.
func (s *Set[I, S]) run(heeded func(member int) bool) outcome {
	t := &s.tick
	t.Number, t.Delta = s.room.Tick, 1/float64(s.room.Seat.TickRate)
	t.Members, t.Effects = t.Members[:0], t.Effects[:0]
	for i, m := range s.playing {
		m.state = m.before
		t.Members = append(t.Members, step.Member[I, S]{Entity: m.entity, State: &m.state, Driven: m.driven, Frozen: m.frozen})
		if heeded(i) && !m.frozen {
			t.Members[i].Input = m.input
		}
	}
	setwire.SetLevel(t, &s.stage, s.room.CurrentLevel(), s.room.SolidOf)
	s.rules.Step(t)
	if slices.ContainsFunc(s.playing, func(m *member[I, S]) bool { return !s.rules.States.Finite(&m.state) }) {
		return overflowed
	}
	return passed
}

// announce keeps the tick's effects for the next frames, and tells the game.
func (s *Set[I, S]) announce() {
	for _, e := range s.tick.Effects {
		if len(e.Name) > setwire.MaxName {
			panic(fmt.Sprintf("umpire: the step of %q emitted the effect %q: keep its name to %d bytes", s.name(), e.Name, setwire.MaxName))
		}
		s.effects = append(s.effects, setwire.Effect{Effect: e, Tick: s.room.Tick})
		for listener := range s.Listeners.All() {
			listener(e)
		}
	}
}

// Settle implements core.Set.
func (s *Set[I, S]) Settle() {
	for _, m := range s.members {
		if m.observe() {
			m.place()
		}
	}
}

// Round implements core.Set.
func (s *Set[I, S]) Round() {
	for _, m := range s.members {
		if !m.observe() {
			continue
		}
		if _, may := s.room.Controller(m.entity); may&components.MayMove != 0 {
			panic(fmt.Sprintf("umpire: %v is in the set %q, so its owner must not have MayMove: give it without", m.entity, s.name()))
		}
		s.rules.States.Round(&m.state)
		m.place()
	}
}
