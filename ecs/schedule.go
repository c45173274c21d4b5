package ecs

import (
	"fmt"
	"slices"
	"sort"
)

// Schedule runs named systems by ascending order, and those of equal order as
// they were added. Its zero value is an empty schedule.
type Schedule struct {
	systems []*system // replaced, never edited, because Run may be ranging over it
	wrap    func(name string, run func())
}

type system struct {
	name    string
	order   int
	run     func()
	removed bool
}

// Add adds a system. One added during a Run starts with the next. Add panics if
// the name is taken or run is nil.
func (s *Schedule) Add(name string, order int, run func()) {
	if s.index(name) >= 0 {
		panic(fmt.Sprintf("ecs: there is already a system named %q; remove it first or choose another name", name))
	}
	if run == nil {
		panic(fmt.Sprintf("ecs: system %q is nil; pass the function to run", name))
	}
	i := sort.Search(len(s.systems), func(i int) bool { return s.systems[i].order > order })
	s.systems = slices.Concat(s.systems[:i], []*system{{name: name, order: order, run: run}}, s.systems[i:])
}

// Remove removes a system and reports whether there was one of that name. It
// does not run again, even in a Run that is under way.
func (s *Schedule) Remove(name string) bool {
	i := s.index(name)
	if i < 0 {
		return false
	}
	s.systems[i].removed = true
	s.systems = slices.Concat(s.systems[:i], s.systems[i+1:])
	return true
}

// Run runs each system once.
func (s *Schedule) Run() {
	for _, sys := range s.systems {
		switch {
		case sys.removed:
		case s.wrap != nil:
			s.wrap(sys.name, sys.run)
		default:
			sys.run()
		}
	}
}

// Names returns the systems' names in the order that they run.
func (s *Schedule) Names() []string {
	names := make([]string, len(s.systems))
	for i, sys := range s.systems {
		names[i] = sys.name
	}
	return names
}

// Wrap has Run hand each system to wrap, which must call run, for example to time
// it. It replaces any earlier wrap; nil removes it.
func (s *Schedule) Wrap(wrap func(name string, run func())) { s.wrap = wrap }

func (s *Schedule) index(name string) int {
	return slices.IndexFunc(s.systems, func(sys *system) bool { return sys.name == name })
}
