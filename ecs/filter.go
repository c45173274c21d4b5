package ecs

// Filter narrows a query by a component type that the query does not read. The
// zero Filter narrows nothing.
type Filter struct {
	component func(*World) componentID
	wanted    bool
}

// Having keeps only the entities that have a T.
func Having[T any]() Filter { return Filter{idOf[T], true} }

// Without keeps only the entities that have no T.
func Without[T any]() Filter { return Filter{idOf[T], false} }

func idOf[T any](w *World) componentID { return storeOf[T](w).component }

// A selection is the untyped part of a query: which tables and rows match. It
// catches up with new tables when it is used, so the world need not know of it.
type selection struct {
	world    *World
	required []componentID
	excluded []componentID
	tables   []*table // those that match, oldest first
	examined int      // how many of the world's tables have been considered
	ranks    int      // the world's, when the tables were last put in order
}

func newSelection(w *World, filters []Filter, read ...componentID) selection {
	s := selection{world: w, required: read}
	for _, f := range filters {
		switch {
		case f.wanted:
			s.required = append(s.required, f.component(w))
		case f.component != nil:
			s.excluded = append(s.excluded, f.component(w))
		}
	}
	return s
}

func (s *selection) matches(t *table) bool {
	for _, id := range s.required {
		if !t.mask.has(id) {
			return false
		}
	}
	for _, id := range s.excluded {
		if t.mask.has(id) {
			return false
		}
	}
	return true
}

func (s *selection) matchingTables() []*table {
	for _, t := range s.world.tables[s.examined:] {
		if s.matches(t) {
			s.tables = append(s.tables, t)
		}
	}
	s.examined = len(s.world.tables)
	if s.ranks != s.world.ranks {
		s.tables, s.ranks = s.world.ranked(s.tables), s.world.ranks
	}
	return s.tables
}

// beginLoop holds every row in place until the matching World.endLoop.
func (s *selection) beginLoop() []*table {
	s.world.loops++
	return s.matchingTables()
}

// stillMatches takes an entity whose row is in a matching table.
func (s *selection) stillMatches(e Entity) bool {
	r := &s.world.records[e.index]
	return r.shape == r.table || s.matches(s.world.tables[r.shape])
}

// nextRun returns the first unbroken run of matching rows at or after a row. It
// is empty if there is none.
func (s *selection) nextRun(t *table, row int) (lo, hi int) {
	n := len(t.entities)
	if !t.unsettled {
		return row, n
	}
	lo = row
	for lo < n && !s.stillMatches(t.entities[lo]) {
		lo++
	}
	hi = lo
	for hi < n && s.stillMatches(t.entities[hi]) {
		hi++
	}
	return lo, hi
}

// version only rises, because a table that matches is never forgotten.
func (s *selection) version() (changes uint64) {
	for _, t := range s.matchingTables() {
		changes += t.changes
	}
	return changes
}

func (s *selection) count() int {
	n := 0
	for _, t := range s.matchingTables() {
		for lo, hi := s.nextRun(t, 0); lo < hi; lo, hi = s.nextRun(t, hi) {
			n += hi - lo
		}
	}
	return n
}
