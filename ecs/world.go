package ecs

import "reflect"

// World holds entities, their components, and resources. Make one with [NewWorld].
type World struct {
	records []record // by entity index; 0 is reserved
	free    []uint32 // indexes to reuse
	living  int

	tables      []*table // by tableID
	tableByMask map[mask]*table
	stores      map[typeKey]storage
	resources   map[typeKey]any
	onDespawn   []func(Entity)
	ranks       int // above every table's rank; 0 until the world is arranged

	loops     int       // how many loops are running
	unsettled []uint32  // entities changed during them, in order of first change
	parked    []storage // stores that hold values for those entities
}

// NewWorld returns an empty world.
func NewWorld() *World {
	w := &World{
		records:   make([]record, 1),
		tables:    []*table{nowhere: {id: nowhere}, bare: {id: bare}},
		stores:    map[typeKey]storage{},
		resources: map[typeKey]any{},
	}
	w.tableByMask = map[mask]*table{"": w.tables[bare]}
	return w
}

// A typeKey identifies a Go type. It is the address of the type's descriptor,
// which hashes several times faster than a reflect.Type.
type typeKey uintptr

func keyOf[T any]() typeKey {
	return typeKey(reflect.ValueOf(reflect.TypeFor[T]()).Pointer())
}

// Part is one component of an entity that is about to be spawned. It may be
// used any number of times, in any world. The zero Part adds nothing.
type Part struct {
	// Calling a closure does not make it escape, as calling an interface's
	// method would, so the parts of a Spawn stay on its caller's stack.
	offer func(*World) storage
}

// With returns a part that gives an entity a copy of v.
func With[T any](v T) Part {
	return Part{func(w *World) storage {
		s := storeOf[T](w)
		s.offered = v
		return s
	}}
}

// Spawn creates an entity. Of several parts with one type, the last stands.
func (w *World) Spawn(parts ...Part) Entity {
	shape := w.tables[bare]
	for _, p := range parts {
		if p.offer == nil {
			continue
		}
		if s := p.offer(w); !shape.mask.has(s.id()) {
			shape = w.toggle(shape, s)
		}
	}
	e := w.newEntity()
	w.living++
	for _, s := range shape.stores {
		s.acceptOffer(e.index, shape.id)
	}
	w.reshape(e.index, shape)
	return e
}

// Despawn runs the [World.OnDespawn] hooks and destroys e. It reports false, and
// does nothing, if e is dead or its hooks are already running.
func (w *World) Despawn(e Entity) bool {
	r := w.find(e)
	if r == nil || r.dying {
		return false
	}
	if len(w.onDespawn) > 0 {
		w.runDespawnHooks(e)
	}
	w.living--
	w.reshape(e.index, w.tables[nowhere])
	return true
}

func (w *World) runDespawnHooks(e Entity) {
	w.records[e.index].dying = true
	defer func() { w.records[e.index].dying = false }()
	for _, hook := range w.onDespawn {
		hook(e)
	}
}

// OnDespawn adds a hook that is called once for each despawned entity, while it
// is still alive and has its components. Hooks run in the order they were added
// and may make any change to the world. If one panics, the entity stays.
func (w *World) OnDespawn(hook func(Entity)) {
	w.onDespawn = append(w.onDespawn, hook)
}

// Alive reports whether e has been spawned and not despawned.
func (w *World) Alive(e Entity) bool { return w.find(e) != nil }

// Despawning reports whether e's [World.OnDespawn] hooks are running.
func (w *World) Despawning(e Entity) bool {
	r := w.find(e)
	return r != nil && r.dying
}

// Len returns the number of living entities.
func (w *World) Len() int { return w.living }

// Each calls fn for every living entity, whatever its components. It may or
// may not reach one that fn spawns.
func (w *World) Each(fn func(Entity)) {
	for index := range uint32(len(w.records)) {
		if r := &w.records[index]; r.shape != nowhere {
			fn(Entity{index, r.generation})
		}
	}
}

// Components returns a pointer to each of e's components, in the order that the
// world first met their types, or nil if e is dead. It allocates: it is meant
// for inspection.
func (w *World) Components(e Entity) []any {
	r := w.find(e)
	if r == nil {
		return nil
	}
	stores := w.tables[r.shape].stores
	pointers := make([]any, len(stores))
	for i, s := range stores {
		pointers[i] = s.pointer(e)
	}
	return pointers
}

// Columns calls fn with every run of components of one type, for tools that read a whole world. Values is a
// *[]T, with one for each entity. It allocates nothing. Call it outside any loop, and change nothing in fn.
func (w *World) Columns(fn func(entities []Entity, values any)) {
	for _, t := range w.tables {
		if len(t.entities) == 0 {
			continue
		}
		for _, s := range t.stores {
			fn(t.entities, s.column(t.id))
		}
	}
}

// SetResource makes r the world's one resource of type T. A nil r removes it.
func SetResource[T any](w *World, r *T) { w.resources[keyOf[T]()] = r }

// Resource returns the world's resource of type T, or nil if it has none.
func Resource[T any](w *World) *T {
	r, _ := w.resources[keyOf[T]()].(*T)
	return r
}
