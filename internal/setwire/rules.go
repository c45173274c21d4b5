package setwire

import (
	"fmt"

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
	body, err := BodyOf(new(S))
	if err != nil {
		return nil, fmt.Errorf("its state: %w", err)
	}
	return &Rules[I, S]{run, inputs, states, body.Rotation != nil}, nil
}

// Horizon returns how many ticks a client may run ahead of its last sync, and so of the server.
// It is 1.25 s and a sync period, which rides out a long stall on a slow link.
func Horizon(tickRate, framesPerSync int) uint64 { return uint64((5*tickRate+3)/4 + framesPerSync) }

// Hold returns for how many ticks an input stands in for those that are missing after it: a quarter of a second.
func Hold(tickRate int) uint64 { return uint64((tickRate + 3) / 4) }
