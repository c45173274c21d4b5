package game

import (
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/validate"
)

// A Script is a behaviour for an entity or the room.
type Script interface {
	// Attach registers what the script does. Other scripts may not be attached
	// yet: what depends on them belongs in [Scope.OnStart].
	Attach(*Scope)
}

// ScriptFunc makes a function a [Script].
type ScriptFunc func(*Scope)

// Attach calls f.
func (f ScriptFunc) Attach(s *Scope) { f(s) }

// A Target is what holds a property, answers an RPC or carries an event: a
// *[Scope], a *[Player] or the *[Room]. [Room.On] gives one for any entity.
type Target interface {
	scope() *Scope
}

// A Scope is one script's life on one entity. What is registered through it
// ends when it is detached or the entity goes, so nobody unsubscribes by hand.
type Scope struct {
	room   *Room
	entity ecs.Entity
	parent *Scope // nil for an entity's own scope
	// Children are a linked list, so that any of them leaves in constant time.
	youngest, older, younger *Scope
	cleanups                 []func()
	detached                 bool
}

func (s *Scope) scope() *Scope { return s }

// On returns an entity's own scope, which lasts as long as the entity. For one
// that is gone or going, the scope is already detached and registers nothing.
func (r *Room) On(e ecs.Entity) *Scope {
	if s := r.scopes.Get(e); s != nil {
		return s
	}
	if !r.World().Alive(e) || r.World().Despawning(e) {
		return &Scope{room: r, entity: e, detached: true}
	}
	s := r.scopes.Ensure(e)
	s.room, s.entity = r, e
	return s
}

// Attach attaches scripts to an entity, in order. For the room's own scripts,
// e is [Scope.Entity] of the room. Detaching the result detaches them all.
//
// During a restore, the components and properties that the entity has keep their values, whatever the scripts set them to.
func (r *Room) Attach(e ecs.Entity, scripts ...Script) *Scope {
	if x := r.restoration; x != nil && e.Index() < len(x.living) && x.living[e.Index()] == e {
		defer r.protect(e)()
	}
	together := r.On(e).child()
	r.chargeStart(together)
	for _, script := range scripts {
		if !together.detached {
			script.Attach(together.child())
		}
	}
	return together
}

func (s *Scope) child() *Scope {
	child := &Scope{room: s.room, entity: s.entity, parent: s, detached: s.detached}
	if !s.detached {
		if s.youngest != nil {
			s.youngest.younger = child
		}
		child.older, s.youngest = s.youngest, child
	}
	return child
}

// Detach ends the scope. It does nothing the second time.
func (s *Scope) Detach() {
	switch {
	case s.detached:
	case s.parent == nil:
		panic("umpire: an entity's own scope cannot be detached: despawn the entity, or detach what Room.Attach returned")
	default:
		s.end()
	}
}

func (s *Scope) end() {
	if s.detached {
		return
	}
	cleanups := s.cleanups
	s.detached, s.cleanups = true, nil
	s.unlink()
	for s.youngest != nil {
		s.youngest.end()
	}
	for _, cleanup := range slices.Backward(cleanups) {
		s.room.survive(cleanup) // games save here, so one's fault must not skip the others
	}
}

// unlink takes the scope from its parent's children.
func (s *Scope) unlink() {
	if s.older != nil {
		s.older.younger = s.younger
	}
	if s.younger != nil {
		s.younger.older = s.older
	} else if s.parent != nil {
		s.parent.youngest = s.older
	}
	s.older, s.younger = nil, nil
}

// Detached reports whether the scope has ended.
func (s *Scope) Detached() bool { return s.detached }

// Room returns the room.
func (s *Scope) Room() *Room { return s.room }

// Entity returns the entity that the scope is on.
func (s *Scope) Entity() ecs.Entity { return s.entity }

// Transform returns the entity's transform, or nil. Like any pointer to a
// component, it is good until the next structural change.
func (s *Scope) Transform() *components.Transform { return s.room.core.Place(s.entity) }

// Owner returns the entity's owner, or nil.
func (s *Scope) Owner() *Player {
	owner, _ := s.room.core.Owner(s.entity)
	return s.room.playerOf(owner)
}

// Team returns the entity's team, or else its owner's.
func (s *Scope) Team() components.Team { return s.room.core.Team(s.entity) }

// OnStart runs f once the system or hook that attached the script has returned.
// By then every script that it attached, on any entity, is attached.
func (s *Scope) OnStart(f func()) {
	s.room.starts = append(s.room.starts, scoped{s, s.room.chargeSoon(f)})
}

// OnUpdate runs f on each tick, at systems.Gameplay. Updates run by order across
// all scripts, and then in the order they were added.
func (s *Scope) OnUpdate(order int, f func()) {
	listen(s, &s.room.updates, order, onUpdate{f, s.entity, order})
}

// OnDetach runs f when the scope ends, while the entity still has its
// components. Such functions run in the reverse of the order they were added.
// If one panics the room fails, and the others still run.
func (s *Scope) OnDetach(f func()) {
	if !s.detached {
		s.cleanups = append(s.cleanups, f)
	}
}

// ValidateMove adds a validator for the owner's changes to the transform.
// The room then lets the owner change the position, trusting it to check that.
func (s *Scope) ValidateMove(validator func(*validate.Move) validate.Result) {
	listen(s, &s.handlers().Moves, 0, validator)
}

// ValidateScale adds a move validator that sees only the scale, and may amend
// it. Unlike one from [Scope.ValidateMove], it is no check of the position.
func (s *Scope) ValidateScale(validator func(from r3.Vec, to *r3.Vec) validate.Result) {
	s.ValidateMove(func(m *validate.Move) validate.Result { return validator(m.From.Scale, &m.To.Scale) })
	handlers := s.handlers()
	handlers.ScaleOnly++
	s.OnDetach(func() { handlers.ScaleOnly-- })
}

// ValidateProperty adds a validator that is called once for each property that the owner writes.
func (s *Scope) ValidateProperty(validator func(*validate.Property) validate.Result) {
	listen(s, &s.handlers().Properties, 0, validator)
}

// AfterWrite adds a rule over several properties. It runs once in a tick in
// which the owner's writes were committed, after all of them, with their keys.
// A call between two writes divides them, so that its handler finds the rule kept.
// The rule sets things right by writing as the server.
func (s *Scope) AfterWrite(rule func(keys []string)) { listen(s, &s.handlers().AfterWrite, 0, rule) }

func (s *Scope) handlers() *core.Handlers {
	if s.detached {
		return &core.Handlers{}
	}
	return s.room.core.Handlers.Ensure(s.entity)
}

// listen keeps a callback in a list for as long as a scope lasts.
func listen[T any](s *Scope, list *core.List[T], order int, callback T) {
	if !s.detached {
		s.OnDetach(list.Add(order, callback))
	}
}

// scoped is a function that runs only if its scope has not ended.
type scoped struct {
	scope *Scope
	f     func()
}

func (s scoped) run() {
	if !s.scope.detached {
		s.f()
	}
}
