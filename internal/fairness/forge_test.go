package fairness

import (
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/gametest"
)

// hideIdle leaves out the steps that own up to a pause. The acknowledgements go on.
func (m *match) hideIdle() { m.dropStepsOver(500 * ms) }

func (m *match) dropStepsOver(d time.Duration) {
	m.client.Hostile().Rewrite = func(op gametest.Op) []gametest.Op {
		if step, ok := op.(gametest.Step); ok && step.Time > d {
			return nil
		}
		return []gametest.Op{op}
	}
}

// sliver splits each move in two: a microsecond that claims a mode, and the rest, which claims none.
func (m *match) sliver(mode string) {
	var held []gametest.Op // a step, until the op after it shows whether it is idle
	from := m.at()
	m.client.Hostile().Rewrite = func(op gametest.Op) []gametest.Op {
		before := held
		held = nil
		if _, ok := op.(gametest.Step); ok {
			held = []gametest.Op{op}
			return before
		}
		rest, ok := op.(gametest.Move)
		if !ok || rest.Position == nil || len(before) == 0 {
			return append(before, op)
		}
		first := rest
		first.Position, first.Mode = new(r3.Add(from, r3.Scale(0.001, r3.Sub(*rest.Position, from)))), &mode
		from, rest.Mode = *rest.Position, new("")
		whole := before[0].(gametest.Step).Time
		return []gametest.Op{gametest.Step{Time: time.Microsecond}, first, gametest.Step{Time: whole - time.Microsecond}, rest}
	}
}

// stuff sends n pairs of a call to use and a move of a microsecond, which goes nowhere but names a mode.
// The client's acknowledgements stay on time.
func (m *match) stuff(n int) {
	epoch := ecs.Get[components.CorrectionState](m.Game.World(), m.entity).Epoch
	pair := []gametest.Op{
		gametest.Call{Entity: m.entity, Name: "use"},
		gametest.Step{Time: time.Microsecond}, gametest.Move{Entity: m.entity, Epoch: epoch, Mode: new("any")},
	}
	m.afterAck()
	for ; n > 0; n -= 20 {
		m.client.Hostile().Send(slices.Repeat(pair, min(n, 20))...)
	}
}
