package sets

import (
	"github.com/umpire/umpire/internal/core"
)

// An outcome is how a step went. A greater one is worse.
type outcome int

const (
	passed outcome = iota
	overflowed
	panicked
)

// blames are the refusals for an input that makes a step go wrong.
var blames = map[outcome]core.Refusal{
	overflowed: {Rule: "not-finite", Detail: "the input led to a state that is not finite"},
	panicked:   {Rule: "step-panic", Detail: "the input made the set's step panic"},
}

// try is run, but survives a panic. That leaves nothing half done: a step changes only the members' states,
// which hold no references, and the next run starts them afresh. Only a set's first panic is reported, since a client can cause one in every tick.
func (s *Set[I, S]) try(heeded func(member int) bool) (result outcome) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		result = panicked
		if !s.reported {
			s.reported = true
			s.Survived("the step of the set \""+s.name()+"\" panicked, and is run again without the inputs that are to blame", cause)
		}
	}()
	return s.run(heeded)
}

// redo repeats a step that went wrong without the inputs that are to blame, so that one player's cannot stop the set.
// A member that overflows whatever is pressed stays as it was. A step that panics whatever is pressed closes the room.
func (s *Set[I, S]) redo() {
	unaided := s.try(func(int) bool { return false })
	for i, m := range s.playing {
		if m.owner == nil {
			continue
		}
		if result := s.try(func(member int) bool { return member <= i }); result > unaided {
			m.input = *new(I)
			refusal := blames[result]
			refusal.Player, refusal.Entity = m.owner, m.entity
			s.room.Game.Refused(refusal)
		}
	}
	if s.run(everyone) == passed {
		return
	}
	for _, m := range s.playing {
		if !s.rules.States.Finite(&m.state) {
			m.state = m.before
		}
	}
	if !s.warned {
		s.warned = true
		s.room.Log.Warn("a set's step gave a member a state that is not finite with nothing pressed: check for a division by zero", "set", s.name())
	}
}
