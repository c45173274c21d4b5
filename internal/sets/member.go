package sets

import (
	"fmt"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/setwire"
	"github.com/umpire/umpire/validate"
)

// A member is an entity in a set. It implements core.Member.
type member[I, S any] struct {
	set    *Set[I, S]
	entity ecs.Entity
	driven bool
	left   bool
	life   uint32

	state, before S
	body          setwire.Body // points into state
	pushed        r3.Vec       // since the last step, which a freeze leaves
	numbers       []int64      // for this sync's frames

	// As of the last observe.
	transform  *components.Transform
	placed     components.Transform
	teleports  uint32
	frozen     bool
	owner      *core.Player // nil unless somebody drives it
	connection int

	inputs[I]
	validators []func(*I) validate.Result
}

func newMember[I, S any](s *Set[I, S], e ecs.Entity, state S, driven bool, validators []func(*I) validate.Result) *member[I, S] {
	m := &member[I, S]{
		set: s, entity: e, driven: driven, state: state, validators: validators,
		placed: s.room.Transform(e).Filled(), teleports: s.room.TeleportCount(e), frozen: s.room.Frozen(e),
	}
	m.body, _ = setwire.BodyOf(&m.state) // NewRules has checked the type
	*m.body.Position = m.placed.Position
	if m.body.Rotation != nil {
		*m.body.Rotation = m.placed.Rotation
	}
	m.beginLife()
	return m
}

func (m *member[I, S]) beginLife() {
	lives := m.set.lives.Ensure(m.entity)
	*lives++
	m.life = *lives
}

// Driven implements core.Member.
func (m *member[I, S]) Driven() bool { return m.driven }

// Push implements core.Member.
func (m *member[I, S]) Push(velocity r3.Vec) {
	if m.observe() && m.body.Velocity != nil {
		*m.body.Velocity, m.pushed = r3.Add(*m.body.Velocity, velocity), r3.Add(m.pushed, velocity)
	}
}

// observe takes in what the game has done to the entity, and reports whether it is still there to be moved.
// Components move in memory, so it comes before any use of the transform.
func (m *member[I, S]) observe() bool {
	room := m.set.room
	m.transform = room.Transform(m.entity)
	if m.left || m.transform == nil {
		return false
	}
	now, teleports, frozen := m.transform.Filled(), room.TeleportCount(m.entity), room.Frozen(m.entity)
	teleported := teleports != m.teleports
	if teleported {
		*m.body.Position, m.pushed = now.Position, r3.Vec{}
		m.beginLife()
	} else if now.Position != m.placed.Position {
		*m.body.Position = r3.Add(*m.body.Position, r3.Sub(now.Position, m.placed.Position))
	}
	if m.body.Velocity != nil && (teleported || frozen && !m.frozen) {
		*m.body.Velocity = m.pushed
	}
	if m.body.Rotation != nil && now.Rotation != m.placed.Rotation {
		*m.body.Rotation = now.Rotation
	}
	m.placed, m.teleports, m.frozen = now, teleports, frozen
	if !m.set.rules.States.Finite(&m.state) {
		panic(fmt.Sprintf("umpire: the game wrote a state that is not finite to %v: check for a division by zero", m.entity))
	}
	if m.driven {
		m.observeOwner()
	}
	return true
}

// observeOwner drops a former owner's inputs, and those that an earlier connection left waiting.
func (m *member[I, S]) observeOwner() {
	owner, _ := m.set.room.Controller(m.entity)
	if owner != m.owner {
		m.owner, m.inputs = owner, inputs[I]{}
	}
	if owner != nil && owner.Connection != m.connection {
		m.connection, m.waiting, m.newest = owner.Connection, m.waiting[:0], 0
	}
}

// stepped follows a step.
func (m *member[I, S]) stepped() {
	m.pushed = r3.Vec{}
	if m.observe() {
		m.place()
	}
}

// place puts the transform where the state is.
func (m *member[I, S]) place() {
	m.transform.Position = *m.body.Position
	if q := m.body.Rotation; q != nil && geom.Dot(*q, *q) > 1e-12 {
		m.transform.Rotation = geom.Unit(*q)
	}
	m.placed = m.transform.Filled()
}
