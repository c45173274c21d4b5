package game

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/umpire/umpire/internal/snapshot"
)

// AnySnapshot is a [Snapshot], for Type.Snapshot.
type AnySnapshot interface{ snapshotHooks() snapshotHooks }

// A Snapshot has the hooks that let a type's rooms outlive their process. The framework carries the entities, their
// built-in components, what the Schema lists, the seats, the time and the random state. Functions cannot be carried,
// so Restore attaches the scripts again. T is whatever else the game needs, or struct{}. docs/snapshots.md has the guide.
type Snapshot[T any] struct {
	// Take returns the game's own value. It must change nothing, since the room may play on. It may be nil.
	Take func(*Room) T
	// Restore runs in place of Setup, in a room that already has its entities and players. No OnJoin runs for those.
	Restore func(*Room, T)
	// Gone runs before Restore for each player who was in the room and has no seat now, as in a stored world. No
	// OnLeave does, since their saves are not the room's. Their entities go next, unless it gives them away. It may be nil.
	Gone func(*Player)
	// Carry lists the components and properties that the Schema does not, and any that have upgrades.
	Carry []Carried
	// Upgrades lists those of T, oldest first: see [Upgrade].
	Upgrades []SaveOption
}

// snapshotHooks is a Snapshot without its type. The game's value is a pointer.
type snapshotHooks struct {
	value   versions
	take    func(*Room) any
	restore func(*Room, any)
	gone    func(*Player)
	listed  []Carried

	// Once compiled.
	components []*carrier
	props      map[string]*carrier
}

func (s Snapshot[T]) snapshotHooks() snapshotHooks {
	h := snapshotHooks{value: versions{reflect.TypeFor[T](), s.Upgrades}, gone: s.Gone, listed: s.Carry}
	if s.Take != nil {
		h.take = func(r *Room) any { return new(s.Take(r)) }
	}
	if s.Restore != nil {
		h.restore = func(r *Room, value any) { s.Restore(r, *value.(*T)) }
	}
	return h
}

// compileSnapshot returns nil for a type that has no hooks.
func (t *Type) compileSnapshot() (*snapshotHooks, error) {
	if t.Snapshot == nil {
		return nil, nil
	}
	h := t.Snapshot.snapshotHooks()
	h.props = map[string]*carrier{}
	var problems []error
	check := func(what string, v versions) {
		if err := v.check(); err != nil {
			problems = append(problems, fmt.Errorf("a snapshot cannot hold %s: %w", what, err))
		}
	}
	if h.restore == nil {
		problems = append(problems, errors.New("its Snapshot needs a Restore, which attaches the scripts again"))
	}
	check("the value that Take returns", h.value)

	carriers := builtInCarriers()
	for _, entry := range t.Schema.expanded() {
		if _, constant := entry.(exporter); entry == nil || constant {
			continue
		}
		switch d := entry.declared(); {
		case d.carrier != nil:
			carriers = append(carriers, d.carrier)
		case d.binding.Type != nil:
			carriers = append(carriers, propCarrier(d, nil))
		case d.section == inputs && d.message.Reply != nil:
			check(fmt.Sprintf("the state of %q", d.message.Name), versions{newest: d.message.Reply.GoType()})
		}
	}
	for i, listed := range h.listed {
		if listed.carrier == nil {
			return nil, fmt.Errorf("its Snapshot's Carry[%d] is empty: make it with game.Carry or game.CarryProp", i)
		}
		carriers = append(carriers, listed.carrier)
	}
	for _, c := range carriers {
		check(c.String(), c.versions)
		if other := h.add(c); other != nil && other.newest != c.newest {
			problems = append(problems, fmt.Errorf("its Snapshot carries both a %v and a %v as %s: give each its own name", other.newest, c.newest, c))
		}
	}
	return &h, errors.Join(problems...)
}

// add returns the carrier of the same name that c replaces, or nil.
func (h *snapshotHooks) add(c *carrier) (replaced *carrier) {
	if c.isProp() {
		replaced, h.props[c.name] = h.props[c.name], c
		return replaced
	}
	if i := slices.IndexFunc(h.components, func(other *carrier) bool { return other.name == c.name }); i >= 0 {
		replaced, h.components[i] = h.components[i], c
		return replaced
	}
	h.components = append(h.components, c)
	return nil
}

// versions are a type and the upgrades that lead to it.
type versions struct {
	newest   reflect.Type
	upgrades []SaveOption
}

// A versioned is a value in a snapshot.
type versioned struct {
	Upgrades int // that its type had
	Value    snapshot.Value
}

func (v versions) of(pointer any) versioned { return versioned{len(v.upgrades), snapshot.Of(pointer)} }

func (v versions) check() error {
	problems, next := []error{snapshot.Check(v.newest)}, v.newest
	for i, upgrade := range slices.Backward(v.upgrades) {
		if upgrade.from == nil {
			return errors.New("it takes only the results of game.Upgrade")
		}
		if upgrade.to != next {
			problems = append(problems, fmt.Errorf("its upgrade from version %d returns a %v, and must return a %v", i+1, upgrade.to, next))
		}
		next = upgrade.from
		problems = append(problems, snapshot.Check(next))
	}
	return errors.Join(problems...)
}

// decode returns a pointer to a stored value, upgraded to the newest type.
func (v versions) decode(stored versioned, players snapshot.Players) (any, error) {
	if stored.Upgrades < 0 || stored.Upgrades > len(v.upgrades) {
		return nil, fmt.Errorf("it has version %d, and this build knows 1 to %d", 1+stored.Upgrades, 1+len(v.upgrades))
	}
	t, steps := v.newest, v.upgrades[stored.Upgrades:]
	if len(steps) > 0 {
		t = steps[0].from
	}
	pointer := reflect.New(t).Interface()
	if err := stored.Value.Decode(pointer, players); err != nil {
		return nil, err
	}
	for _, step := range steps {
		pointer = step.upgrade(pointer)
	}
	return pointer, nil
}
