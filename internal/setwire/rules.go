package setwire

import (
	"fmt"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/step"
)

// Rules are a set's step, with the layouts of its types.
type Rules[I, S any] struct {
	Step   func(*step.Tick[I, S])
	Inputs *Layout[I]
	States *Layout[S]
	Turns  bool // a state has a rotation
}

// NewRules checks a step's types.
func NewRules[I, S any](run func(*step.Tick[I, S])) (*Rules[I, S], error) {
	inputs, err := NewLayout[I](InputUnits)
	if err != nil {
		return nil, fmt.Errorf("its input: %w", err)
	}
	states, err := NewLayout[S](StateUnits)
	if err != nil {
		return nil, fmt.Errorf("its state: %w", err)
	}
	state := new(S)
	body, err := BodyOf(state)
	if err != nil {
		return nil, fmt.Errorf("its state: %w", err)
	}
	if body.Velocity != nil {
		states.roundInwards(state, body.Velocity)
	}
	return &Rules[I, S]{run, inputs, states, body.Rotation != nil}, nil
}

// Horizon returns how many ticks a client may run ahead of its last sync, and so of the server.
// It is 1.25 s and a sync period, which rides out a long stall on a slow link.
func Horizon(tickRate, framesPerSync int) uint64 { return uint64((5*tickRate+3)/4 + framesPerSync) }

// Hold returns for how many ticks an input stands in for those that are missing after it: a quarter of a second.
func Hold(tickRate int) uint64 { return uint64((tickRate + 3) / 4) }

// A Stage is the level that a step is given. It lacks the members' own solids: a member would strike
// itself, and a client has the others' only where they were at the last sync.
type Stage struct {
	solids []collision.ID
	view   collision.Level
}

// SetLevel gives a tick a level, less the solids of its members. SolidOf returns zero for an entity that has none.
func SetLevel[I, S any](t *step.Tick[I, S], s *Stage, level *collision.Level, solidOf func(ecs.Entity) collision.ID) {
	s.solids = s.solids[:0]
	for i := range t.Members {
		if id := solidOf(t.Members[i].Entity); id != 0 {
			s.solids = append(s.solids, id)
		}
	}
	s.view = level.Without(s.solids)
	t.Level = &s.view
}
