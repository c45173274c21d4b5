package ecs

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
)

// A Layout is a world's entities without their components. With it a copy of a world gives out
// the same handles as the original, and visits its entities in the same order.
type Layout struct {
	Living []Entity // in the order that queries visit them
	Dead   []Entity // the last to have had each other index; the last one's is used next
}

// unranked is the rank of a table that has had no row since the world was arranged.
const unranked = math.MaxInt

// Layout returns the world's. It panics in a loop, as Populate and Arrange do.
func (w *World) Layout() Layout {
	w.refuseLoop()
	l := Layout{Living: make([]Entity, 0, w.living)}
	for _, t := range w.ranked(w.tables) {
		l.Living = append(l.Living, t.entities...)
	}
	for index, r := range w.records {
		if r.shape == nowhere && r.generation == lastGeneration {
			l.Dead = append(l.Dead, Entity{uint32(index), r.generation})
		}
	}
	for _, index := range w.free {
		l.Dead = append(l.Dead, Entity{index, w.records[index].generation})
	}
	return l
}

// Populate gives a world the living entities of a layout, with no components. Every entity
// that the world has had must be among them. After an error nothing has changed.
func (w *World) Populate(l Layout) error {
	w.refuseLoop()
	records, kept := make([]record, 1+len(l.Living)+len(l.Dead)), 0
	for i, e := range slices.Concat(l.Living, l.Dead) {
		if e.index == 0 || e.Index() >= len(records) || e.generation == 0 || e.generation > lastGeneration || records[e.index].generation != 0 {
			return fmt.Errorf("ecs: the layout lists %v twice, or leaves out an index below it", e)
		}
		records[e.index].generation = e.generation
		if r := w.find(e); r != nil && i < len(l.Living) {
			records[e.index] = *r
			kept++
		}
	}
	if kept != len(w.records)-1 {
		return fmt.Errorf("ecs: the world has had %d entities that do not live in the layout", len(w.records)-1-kept)
	}
	w.records, w.living = records, len(l.Living)
	for _, e := range l.Living {
		if records[e.index].shape == nowhere {
			w.reshape(e.index, w.tables[bare])
		}
	}
	for _, e := range l.Dead {
		w.recycle(e.index)
	}
	return nil
}

// Arrange has queries visit entities in an order, such as a [Layout]'s, as nearly as they can: those with the
// same component types stay together. Entities that it does not list come last. It moves components in memory.
func (w *World) Arrange(order []Entity) {
	w.refuseLoop()
	places := make([]int, len(w.records))
	for index := range places {
		places[index] = len(order) + index
	}
	for place, e := range order {
		if w.Alive(e) {
			places[e.index] = place
		}
	}
	for _, t := range w.tables {
		t.rank = unranked
		if len(t.entities) > 0 {
			w.sortRows(t, places)
			t.rank = places[t.entities[0].index]
		}
	}
	w.ranks = max(w.ranks, len(order)+len(places)) + 1
}

func (w *World) sortRows(t *table, places []int) {
	sorted := slices.SortedFunc(slices.Values(t.entities), func(a, b Entity) int { return cmp.Compare(places[a.index], places[b.index]) })
	var swaps []func(i, j int)
	for _, s := range t.stores {
		swaps = append(swaps, reflect.Swapper(reflect.ValueOf(s.column(t.id)).Elem().Interface()))
	}
	for row, e := range sorted {
		from, displaced := w.records[e.index].row, t.entities[row]
		for _, swap := range swaps {
			swap(row, int(from))
		}
		t.entities[from], t.entities[row] = displaced, e
		w.records[displaced.index].row, w.records[e.index].row = from, uint32(row)
	}
	t.changes++
}

// rank puts a table that is getting its first row after the others. So the order in an
// arranged world does not depend on the tables that were made on the way to it.
func (w *World) rank(t *table) {
	t.rank = w.ranks
	w.ranks++
}

// ranked returns tables in the order that they are visited. It leaves the list as it is, since a loop may be using it.
func (w *World) ranked(tables []*table) []*table {
	if w.ranks == 0 {
		return tables
	}
	return slices.SortedStableFunc(slices.Values(tables), func(a, b *table) int { return cmp.Compare(a.rank, b.rank) })
}

func (w *World) refuseLoop() {
	if w.loops > 0 {
		panic("ecs: a world's layout cannot be read or set inside a query's loop")
	}
}
