package game

// A SystemOption changes when a system runs.
type SystemOption uint8

// SyncOnly runs a system on sync frames only.
const SyncOnly SystemOption = 1

// AddSystem adds a system to the room's one schedule, for as long as the scope
// lasts. Package systems has the built-in orders. Names are unique in a room,
// and label the system in metrics and in the inspector. A system that is added
// during a tick first runs in the next.
func (s *Scope) AddSystem(name string, order int, system func(*Room), options ...SystemOption) {
	if s.detached {
		return
	}
	r := s.room
	run := func() { system(r) }
	for _, option := range options {
		if option == SyncOnly {
			run = r.core.OnSync(run)
		}
	}
	r.addSystem(name, order, run)
	life := s.child() // a scope of its own, so that s keeps nothing of a system that is removed
	r.systemScopes[name] = life
	life.OnDetach(func() {
		delete(r.systemScopes, name)
		delete(r.addedSystems, name)
		r.systems.Remove(name)
	})
}

// An addedSystem is one that a room does not begin with.
type addedSystem struct {
	order int
	run   func()
}

func (r *Room) addSystem(name string, order int, run func()) {
	r.systems.Add(name, order, run)
	r.addedSystems[name] = addedSystem{order, run}
}

// RemoveSystem removes a system that was added through this scope, and reports
// whether there was one. It does not run again, even in this tick.
func (s *Scope) RemoveSystem(name string) bool {
	life := s.room.systemScopes[name]
	if life == nil || life.parent != s {
		return false
	}
	life.end()
	return true
}

// runScripts is the built-in system for timers and scripts' updates.
func (r *Room) runScripts() {
	r.runTimers()
	r.settle()
	for update := range r.updates.All() {
		update.run()
	}
}

// settle runs what waits for the current system or hook to return.
func (r *Room) settle() {
	for len(r.starts) > 0 || len(r.refusals) > 0 {
		for i := 0; i < len(r.starts); i++ { // a start may attach more scripts
			r.starts[i].run()
		}
		clear(r.starts)
		r.starts = r.starts[:0]
		r.reportRefusals()
	}
}
