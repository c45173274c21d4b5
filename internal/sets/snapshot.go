package sets

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
)

// A Portable is a set of any type, as a snapshot uses it.
type Portable interface {
	// Input returns its index among the schema's inputs.
	Input() int
	// Save returns its members, in order. It takes in none of the game's writes, so it changes no play.
	Save() []Saved
	// Load gives the members that have joined again their order and their accounts. They have no input until their owners resume.
	Load([]Saved)
}

// A Saved is what a snapshot holds of a member.
type Saved struct {
	Entity    ecs.Entity
	State     any `snapshot:"-"` // a pointer; a snapshot holds it by the name of the set
	Life      uint32
	Pushed    r3.Vec
	Placed    components.Transform
	Teleports uint32
	Frozen    bool
}

// Input implements Portable.
func (s *Set[I, S]) Input() int { return s.index }

// Save implements Portable.
func (s *Set[I, S]) Save() (saved []Saved) {
	for _, m := range s.members {
		if !m.left {
			saved = append(saved, Saved{m.entity, &m.state, m.life, m.pushed, m.placed, m.teleports, m.frozen})
		}
	}
	return saved
}

// Load implements Portable.
func (s *Set[I, S]) Load(saved []Saved) {
	var order []ecs.Entity
	for _, was := range saved {
		order = append(order, was.Entity)
		if m, ok := s.room.Member(was.Entity).(*member[I, S]); ok && m.set == s {
			m.life, m.pushed, m.placed, m.teleports, m.frozen = was.Life, was.Pushed, was.Placed, was.Teleports, was.Frozen
			m.owner, m.inputs, *s.lives.Ensure(m.entity) = nil, inputs[I]{}, was.Life
		}
	}
	core.Arrange(s.members, func(m *member[I, S]) ecs.Entity { return m.entity }, order)
	s.effects, s.viewers = nil, core.NewTable[viewer](s.room.World)
}
