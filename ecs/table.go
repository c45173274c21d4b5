package ecs

import (
	"cmp"
	"slices"
)

type (
	componentID uint32
	tableID     uint32
)

const (
	nowhere tableID = iota // never has a row
	bare                   // entities with no components
)

// A mask is a set of component types, one bit each. It has no trailing zero
// byte, so equal sets are equal strings.
type mask string

func (m mask) has(id componentID) bool {
	return uint(id/8) < uint(len(m)) && m[id/8]&(1<<(id%8)) != 0
}

func maskOf(sorted []storage) mask {
	if len(sorted) == 0 {
		return ""
	}
	bits := make([]byte, sorted[len(sorted)-1].id()/8+1)
	for _, s := range sorted {
		bits[s.id()/8] |= 1 << (s.id() % 8)
	}
	return mask(bits)
}

// A table is an archetype: it has a row for each entity with exactly its set of
// component types. Its columns live in those types' stores, where they are typed.
type table struct {
	changes   uint64 // rises when an entity takes or leaves its shape
	id        tableID
	mask      mask
	stores    []storage // by ascending id
	entities  []Entity  // by row
	neighbors []*table  // by componentID: the table that differs by that one type
	rank      int       // its place in a loop, once the world has been arranged
	unsettled bool      // some row's entity changed during the running loops
}

// toggle returns the table that has s's type if t lacks it, and the reverse.
func (w *World) toggle(t *table, s storage) *table {
	id := int(s.id())
	t.neighbors = extend(t.neighbors, id+1)
	if t.neighbors[id] == nil {
		stores := slices.Clone(t.stores)
		if i := slices.Index(stores, s); i >= 0 {
			stores = slices.Delete(stores, i, i+1)
		} else {
			stores = append(stores, s)
			slices.SortFunc(stores, func(a, b storage) int { return cmp.Compare(a.id(), b.id()) })
		}
		t.neighbors[id] = w.tableFor(stores)
	}
	return t.neighbors[id]
}

func (w *World) tableFor(sorted []storage) *table {
	m := maskOf(sorted)
	t := w.tableByMask[m]
	if t == nil {
		t = &table{id: tableID(len(w.tables)), mask: m, stores: sorted}
		if w.ranks > 0 {
			t.rank = unranked
		}
		w.tables = append(w.tables, t)
		w.tableByMask[m] = t
		for _, s := range sorted {
			s.addColumn(t.id)
		}
	}
	return t
}

// reshape gives an entity the component types of a table, or kills it if that is
// nowhere. The value of each type that it gains must already be with its store.
func (w *World) reshape(index uint32, shape *table) {
	r := &w.records[index]
	w.tables[r.shape].changes++
	shape.changes++
	r.shape = shape.id
	if w.loops == 0 {
		w.move(index)
	} else if !r.unsettled {
		r.unsettled = true
		w.tables[r.table].unsettled = true
		w.unsettled = append(w.unsettled, index)
	}
}

// move takes an entity's row to the table of its shape. The last row of the old
// table fills the gap.
func (w *World) move(index uint32) {
	r := &w.records[index]
	from, to, row := w.tables[r.table], w.tables[r.shape], r.row
	if from.id != nowhere {
		for _, s := range from.stores {
			s.moveRow(from.id, row, to)
		}
		last := len(from.entities) - 1
		filler := from.entities[last]
		from.entities[row] = filler
		from.entities = from.entities[:last]
		w.records[filler.index].row = row
	}
	to.changes++ // after a loop, this is when queries first find the entity
	r.table, r.row = to.id, uint32(len(to.entities))
	if to.id == nowhere {
		w.recycle(index)
		return
	}
	if to.rank == unranked {
		w.rank(to)
	}
	to.entities = append(to.entities, Entity{index, r.generation})
}

// endLoop makes the moves that were put off, if the outermost loop has ended.
func (w *World) endLoop() {
	if w.loops--; w.loops > 0 {
		return
	}
	for _, index := range w.unsettled {
		r := &w.records[index]
		from, to := w.tables[r.table], w.tables[r.shape]
		r.unsettled, from.unsettled = false, false
		if from == to && to.id != nowhere {
			continue // its changes cancelled out
		}
		for _, s := range to.stores {
			if !from.mask.has(s.id()) {
				s.unpark(index, to.id)
			}
		}
		w.move(index)
	}
	for _, s := range w.parked {
		s.clearParked()
	}
	w.unsettled, w.parked = w.unsettled[:0], w.parked[:0]
}

// extend pads s with zero values until it has at least n elements.
func extend[T any](s []T, n int) []T {
	if n <= len(s) {
		return s
	}
	return slices.Grow(s, n-len(s))[:n]
}
