package ecs

// storage is what the untyped parts of the package need from a store.
type storage interface {
	id() componentID
	addColumn(t tableID)
	// acceptOffer gives the value of the latest Part to a new entity.
	acceptOffer(index uint32, shape tableID)
	// moveRow removes a row, carrying its value over if to has this type.
	moveRow(from tableID, row uint32, to *table)
	// unpark appends an entity's parked value to a column.
	unpark(index uint32, to tableID)
	clearParked()
	pointer(e Entity) any
	// column returns a pointer to a table's slice of values.
	column(t tableID) any
}

// A store holds every component of one type in one world.
type store[T any] struct {
	world     *World
	component componentID
	columns   [][]T // by tableID; empty for a table without this type
	sets      uint64
	offered   T // on its way from a Part to Spawn

	// Columns must not grow during a loop, so a value added then is parked in a
	// box of its own. Boxes are kept for later loops.
	parked    []*box[T] // by entity index
	boxes     []*box[T]
	boxesUsed int
}

type box[T any] struct {
	value T
	index uint32
}

// findStore returns nil if the world has not met T.
func findStore[T any](w *World) *store[T] {
	s, _ := w.stores[keyOf[T]()].(*store[T])
	return s
}

func storeOf[T any](w *World) *store[T] {
	s := findStore[T](w)
	if s == nil {
		s = &store[T]{world: w, component: componentID(len(w.stores))}
		w.stores[keyOf[T]()] = s
	}
	return s
}

func (s *store[T]) id() componentID { return s.component }

func (s *store[T]) addColumn(t tableID) { s.columns = extend(s.columns, int(t)+1) }

func (s *store[T]) pointer(e Entity) any { return s.get(e) }

func (s *store[T]) column(t tableID) any { return &s.columns[t] }

func (s *store[T]) get(e Entity) *T {
	r := s.world.find(e)
	if r == nil {
		return nil
	}
	if r.shape == r.table {
		return s.cell(r)
	}
	if !s.world.tables[r.shape].mask.has(s.component) {
		return nil
	}
	if p := s.cell(r); p != nil {
		return p
	}
	return &s.parked[e.index].value
}

// cell returns the value in an entity's row, or nil if its table lacks this type.
func (s *store[T]) cell(r *record) *T {
	if uint(r.table) < uint(len(s.columns)) {
		if column := s.columns[r.table]; uint(r.row) < uint(len(column)) {
			return &column[r.row]
		}
	}
	return nil
}

// add returns the place for the value of an entity that is about to gain this
// type and so take the given shape.
func (s *store[T]) add(index uint32, shape tableID) *T {
	if s.world.loops == 0 {
		var zero T
		column := append(s.columns[shape], zero)
		s.columns[shape] = column
		return &column[len(column)-1]
	}
	if p := s.cell(&s.world.records[index]); p != nil {
		return p // removed earlier in these loops
	}
	return s.park(index)
}

func (s *store[T]) acceptOffer(index uint32, shape tableID) {
	var zero T
	*s.add(index, shape), s.offered = s.offered, zero
}

func (s *store[T]) moveRow(from tableID, row uint32, to *table) {
	column := s.columns[from]
	if to.mask.has(s.component) {
		s.columns[to.id] = append(s.columns[to.id], column[row])
	}
	var zero T
	last := len(column) - 1
	column[row] = column[last]
	column[last] = zero // or the spare capacity would keep what it points to
	s.columns[from] = column[:last]
}

func (s *store[T]) park(index uint32) *T {
	s.parked = extend(s.parked, int(index)+1)
	if s.parked[index] == nil {
		if s.boxesUsed == 0 {
			s.world.parked = append(s.world.parked, s)
		}
		if s.boxesUsed == len(s.boxes) {
			s.boxes = append(s.boxes, new(box[T]))
		}
		b := s.boxes[s.boxesUsed]
		s.boxesUsed++
		b.index, s.parked[index] = index, b
	}
	return &s.parked[index].value
}

func (s *store[T]) unpark(index uint32, to tableID) {
	s.columns[to] = append(s.columns[to], s.parked[index].value)
}

func (s *store[T]) clearParked() {
	for _, b := range s.boxes[:s.boxesUsed] {
		s.parked[b.index] = nil
		*b = box[T]{}
	}
	s.boxesUsed = 0
}
