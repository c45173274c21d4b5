package game

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/snapshot"
)

// A kept is a script's variable that snapshots hold.
type kept struct {
	versions
	name    string
	pointer any
}

// Restoring reports whether the type's Restore hook is running, or an OnStart that it added.
func (r *Room) Restoring() bool { return r.restoration != nil }

// Keep has snapshots hold the variable that a pointer points to, for as long as the scope lasts. During a
// restore it first sets the variable to what the entity had under that name, and reports whether there was
// anything. Several of one name on one entity go by their order. In a type with no Snapshot it does nothing.
//
// It panics at a type that a snapshot cannot hold. A *Player can be held, and is nil if they have gone.
// A field that is tagged `snapshot:"-"` is left as it is.
func (s *Scope) Keep(name string, pointer any, upgrades ...SaveOption) (restored bool) {
	r := s.room
	if r.snapshots == nil || s.detached {
		return false
	}
	variable := reflect.ValueOf(pointer)
	if variable.Kind() != reflect.Pointer || variable.IsNil() || !validName(name) {
		panic(fmt.Sprintf("umpire: Keep got %q and a %T: give it a name of %s, and the address of a variable", name, pointer, nameRule))
	}
	k := &kept{versions{variable.Type().Elem(), upgrades}, name, pointer}
	if err := k.check(); err != nil {
		panic(fmt.Sprintf("umpire: a snapshot cannot keep %q: %v", name, err))
	}
	list := r.kept.Ensure(s.entity)
	key := keptKey(*list, name)
	*list = append(*list, k)
	s.OnDetach(func() { *list = slices.DeleteFunc(*list, func(other *kept) bool { return other == k }) })

	stored, found := r.restoration.variable(s.entity, key)
	if found {
		value, err := k.decode(stored, r.findPlayer)
		if err != nil {
			panic(unfit{fmt.Errorf("the variable %q of %v: %w", name, s.entity, err)})
		}
		snapshot.Assign(pointer, value)
		if w, ok := pointer.(*Rewind); ok {
			w.rebind(r)
		}
	}
	return found
}

// keptKey tells a variable from the earlier ones of its name.
func keptKey(earlier []*kept, name string) string {
	nth := 1
	for _, other := range earlier {
		if other.name == name {
			nth++
		}
	}
	if nth == 1 {
		return name
	}
	return name + "#" + strconv.Itoa(nth)
}

// OnRestore runs f once a restore is complete. It is for what is meant to start afresh then, such as a cache or a
// search. gametest.CheckSnapshots runs it in the unbroken room too, so that what it resets is no difference.
func (s *Scope) OnRestore(f func()) {
	if s.room.snapshots != nil {
		listen(s, &s.room.hooks.restore, 0, f)
	}
}

func (r *Room) saveKept() map[ecs.Entity]map[string]versioned {
	saved := map[ecs.Entity]map[string]versioned{}
	for e, list := range r.kept.Rows(r.World()) {
		for i, k := range list {
			if i == 0 {
				saved[e] = map[string]versioned{}
			}
			saved[e][keptKey(list[:i], k.name)] = versioned{len(k.upgrades), snapshot.Of(k.pointer)}
		}
	}
	return saved
}

// variable takes a nil restoration too.
func (x *restoration) variable(e ecs.Entity, key string) (stored versioned, found bool) {
	if x != nil {
		stored, found = x.Kept[e][key]
	}
	return stored, found
}
