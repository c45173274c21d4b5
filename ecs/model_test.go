package ecs_test

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/umpire/umpire/ecs"
)

// The model's component types differ in name only, so one generic helper serves all.
type (
	red   int
	green int
	blue  int
)

// A kind reaches one component type through plain ints.
type kind struct {
	with   func(int) ecs.Part
	get    func(*ecs.World, ecs.Entity) (int, bool)
	set    func(*ecs.World, ecs.Entity, int) int
	remove func(*ecs.World, ecs.Entity) bool
	query  func(*ecs.World, ...ecs.Filter) looper
	filter map[bool]ecs.Filter // by whether the type is wanted
}

// A cell reads and writes through a pointer that a loop handed out.
type cell struct {
	read  func() int
	write func(int)
}

type looper struct {
	each    func(func(ecs.Entity, cell))
	columns func(func([]ecs.Entity, []cell))
	count   func() int
}

func cellOf[T ~int](p *T) cell {
	return cell{func() int { return int(*p) }, func(v int) { *p = T(v) }}
}

func kindOf[T ~int]() kind {
	return kind{
		with: func(v int) ecs.Part { return ecs.With(T(v)) },
		get: func(w *ecs.World, e ecs.Entity) (int, bool) {
			if p := ecs.Get[T](w, e); p != nil {
				return int(*p), true
			}
			return 0, false
		},
		set:    func(w *ecs.World, e ecs.Entity, v int) int { return int(*ecs.Set(w, e, T(v))) },
		remove: ecs.Remove[T],
		filter: map[bool]ecs.Filter{true: ecs.Having[T](), false: ecs.Without[T]()},
		query: func(w *ecs.World, filters ...ecs.Filter) looper {
			q := ecs.NewQuery[T](w, filters...)
			return looper{
				count: q.Count,
				each:  func(fn func(ecs.Entity, cell)) { q.Each(func(e ecs.Entity, p *T) { fn(e, cellOf(p)) }) },
				columns: func(fn func([]ecs.Entity, []cell)) {
					q.Columns(func(es []ecs.Entity, column []T) {
						cells := make([]cell, len(column))
						for i := range column {
							cells[i] = cellOf(&column[i])
						}
						fn(es, cells)
					})
				},
			}
		},
	}
}

var kinds = []kind{kindOf[red](), kindOf[green](), kindOf[blue]()}

// A search reads one kind, and wants another present or absent.
type search struct {
	read, other int
	wanted      bool
}

type state map[ecs.Entity]map[int]int // living entity, kind, value

func (s search) matches(st state, e ecs.Entity) bool {
	_, read := st[e][s.read]
	_, other := st[e][s.other]
	return read && other == s.wanted
}

// A model mirrors a world in maps.
type model struct {
	t       *rapid.T
	world   *ecs.World
	handles []ecs.Entity // every one ever made, and the zero Entity
	now     state
	settled state // as it was when the outermost loop began
	depth   int
	values  int
	queries map[search]looper
}

func (m *model) draw(n int, label string) int { return rapid.IntRange(0, n-1).Draw(m.t, label) }

func (m *model) fresh() int {
	m.values++
	return m.values
}

func (m *model) step() {
	e, k := m.handles[len(m.handles)-1-m.draw(len(m.handles), "age")], m.draw(len(kinds), "kind")
	components, alive := m.now[e]
	switch m.draw(7, "action") {
	case 0, 1:
		m.spawn()
	case 2:
		if got := m.world.Despawn(e); got != alive {
			m.t.Fatalf("Despawn(%v) = %v", e, got)
		}
		delete(m.now, e)
	case 3, 4:
		if alive {
			components[k] = m.fresh()
			if got := kinds[k].set(m.world, e, components[k]); got != components[k] {
				m.t.Fatalf("Set(%v) points at %d, want %d", e, got, components[k])
			}
		}
	case 5:
		_, had := components[k]
		if got := kinds[k].remove(m.world, e); got != had {
			m.t.Fatalf("Remove(%v) = %v", e, got)
		}
		delete(components, k)
	case 6:
		if m.depth < 3 {
			m.loop(search{k, m.draw(len(kinds), "other"), m.draw(2, "wanted") == 0})
		}
	}
	m.check()
}

func (m *model) spawn() {
	components := map[int]int{}
	var parts []ecs.Part
	for range m.draw(5, "parts") {
		k := m.draw(len(kinds), "kind")
		components[k] = m.fresh()
		parts = append(parts, kinds[k].with(components[k]))
	}
	e := m.world.Spawn(parts...)
	for _, old := range m.handles {
		if old == e || m.now[old] != nil && old.Index() == e.Index() {
			m.t.Fatalf("new entity %v clashes with %v", e, old)
		}
	}
	m.handles, m.now[e] = append(m.handles, e), components
}

func (m *model) loop(s search) {
	if m.depth == 0 {
		m.settled = state{}
		for e, components := range m.now {
			m.settled[e] = maps.Clone(components)
		}
	}
	if _, ok := m.queries[s]; !ok {
		m.queries[s] = kinds[s.read].query(m.world, kinds[s.other].filter[s.wanted])
	}
	q := m.queries[s]
	due := func(e ecs.Entity) bool { return s.matches(m.settled, e) && s.matches(m.now, e) }
	owed := slices.DeleteFunc(slices.Clone(m.handles), func(e ecs.Entity) bool { return !due(e) })
	if q.count() != len(owed) {
		m.t.Fatalf("Count() = %d, want %d", q.count(), len(owed))
	}

	visited, budget := map[ecs.Entity]bool{}, 4
	visit := func(es []ecs.Entity, cells []cell) {
		for _, e := range es {
			if visited[e] || !due(e) {
				m.t.Fatalf("wrongly visited %v", e)
			}
			visited[e] = true
		}
		for n := m.draw(budget+1, "steps"); n > 0; n-- {
			budget--
			m.step()
			owed = slices.DeleteFunc(owed, func(e ecs.Entity) bool { return !due(e) })
		}
		// Whatever those steps did, the loop's pointers still lead to the components.
		for i, e := range es {
			if want, ok := m.now[e][s.read]; ok {
				if got := cells[i].read(); got != want {
					m.t.Fatalf("the loop's pointer for %v reads %d, want %d", e, got, want)
				}
				m.now[e][s.read] = m.fresh()
				cells[i].write(m.now[e][s.read])
			}
		}
	}
	m.depth++
	if m.draw(2, "style") == 0 {
		q.each(func(e ecs.Entity, c cell) { visit([]ecs.Entity{e}, []cell{c}) })
	} else {
		q.columns(visit)
	}
	m.depth--
	for _, e := range owed {
		if !visited[e] {
			m.t.Fatalf("%v matched throughout and was not visited", e)
		}
	}
}

func (m *model) check() {
	if m.world.Len() != len(m.now) {
		m.t.Fatalf("Len() = %d, want %d", m.world.Len(), len(m.now))
	}
	for _, e := range m.handles {
		components, alive := m.now[e]
		if m.world.Alive(e) != alive || len(m.world.Components(e)) != len(components) {
			m.t.Fatalf("%v: alive %v with %v, want %v with %v", e, m.world.Alive(e), m.world.Components(e), alive, components)
		}
		for k := range kinds {
			want, wantOK := components[k]
			if got, ok := kinds[k].get(m.world, e); got != want || ok != wantOK {
				m.t.Fatalf("kind %d of %v = %d, %v; want %d, %v", k, e, got, ok, want, wantOK)
			}
		}
	}
}

func agreesWithModel(t *rapid.T) {
	m := &model{t: t, world: ecs.NewWorld(), handles: []ecs.Entity{{}}, now: state{}, queries: map[search]looper{}}
	for range m.draw(10, "initial") {
		m.spawn()
	}
	t.Repeat(map[string]func(*rapid.T){"step": func(*rapid.T) { m.step() }})
}

func TestWorldAgreesWithModel(t *testing.T) { rapid.Check(t, agreesWithModel) }

func FuzzWorld(f *testing.F) { f.Fuzz(rapid.MakeFuzz(agreesWithModel)) }
