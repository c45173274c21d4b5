package core

import "github.com/umpire/umpire/ecs"

// A Table holds the framework's own data about entities. It is not a
// component, because adding one moves the entity and would invalidate the
// pointers that a game holds across calls into the framework.
type Table[T any] struct {
	rows []row[T]
}

type row[T any] struct {
	entity ecs.Entity
	value  *T
}

// NewTable returns a table that forgets entities as they are despawned.
func NewTable[T any](w *ecs.World) *Table[T] {
	t := &Table[T]{}
	w.OnDespawn(t.Delete)
	return t
}

// Get returns an entity's value, or nil.
func (t *Table[T]) Get(e ecs.Entity) *T {
	if i := uint(e.Index()); i < uint(len(t.rows)) && t.rows[i].entity == e {
		return t.rows[i].value
	}
	return nil
}

// Ensure returns a living entity's value, adding a zero one if it has none.
func (t *Table[T]) Ensure(e ecs.Entity) *T {
	value := t.Get(e)
	if value == nil {
		for len(t.rows) <= e.Index() {
			t.rows = append(t.rows, row[T]{})
		}
		value = new(T)
		t.rows[e.Index()] = row[T]{e, value}
	}
	return value
}

// Delete forgets an entity.
func (t *Table[T]) Delete(e ecs.Entity) {
	if t.Get(e) != nil {
		t.rows[e.Index()] = row[T]{}
	}
}

// Values returns every entity's value, by entity index.
func (t *Table[T]) Values() (values []*T) {
	for _, row := range t.rows {
		if row.value != nil {
			values = append(values, row.value)
		}
	}
	return values
}
