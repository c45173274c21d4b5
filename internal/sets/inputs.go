package sets

import (
	"slices"

	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/validate"
)

// inputs are what a member's owner has sent. Their ticks rise, none is past the horizon, and
// of those that are due only the newest is kept. So no more than a horizon of them ever wait.
type inputs[I any] struct {
	waiting []stamped[I]
	newest  uint64 // the tick of the last that was taken
	input   I      // what the step gets
	inputAt uint64 // when it was first used
	decoded I
}

type stamped[I any] struct {
	tick  uint64
	input I
}

// Offer implements core.Member.
func (m *member[I, S]) Offer(p *core.Player, op *wire.Op) {
	s, room := m.set, m.set.room
	refuse := func(rule, detail string) {
		room.Game.Refused(core.Refusal{Player: p, Entity: m.entity, Rule: rule, Detail: detail})
	}
	switch {
	case !m.observe():
		return
	case op.Number > room.Tick+s.horizon:
		refuse("clock", "an input is for a tick that is further ahead than any client runs")
		return
	case op.Number <= m.newest:
		refuse("input-order", "an input's tick must be above the last one's")
		return
	}
	m.newest = op.Number
	s.viewers.Ensure(p.Entity).heard(op.Number, room.Tick)

	m.decoded = *new(I)
	err := room.Schema().Inputs[s.index].Args.Decode(op.Data, &m.decoded, &room.Limits.Values)
	if err != nil {
		m.decoded = *new(I)
	}
	if op.Number <= room.Tick {
		m.waiting = m.waiting[:0]
	}
	m.waiting = append(m.waiting, stamped[I]{op.Number, m.decoded})
	if err != nil {
		room.RefuseValue(p, m.entity, s.name(), err)
	}
}

// decide chooses this tick's input: the newest that is due, even if it is late, or for a while the last, and then none.
func (m *member[I, S]) decide() {
	room := m.set.room
	due := 0
	for due < len(m.waiting) && m.waiting[due].tick <= room.Tick {
		due++
	}
	if due == 0 {
		if room.Tick > m.inputAt+m.set.hold {
			m.input = *new(I)
		}
		return
	}
	m.input, m.inputAt = m.waiting[due-1].input, room.Tick
	m.waiting = slices.Delete(m.waiting, 0, due)
	if m.frozen || len(m.validators) > 0 && !m.validate(m.owner) {
		m.input = *new(I)
	}
}

// validate runs the game's validators, which may amend the input.
func (m *member[I, S]) validate(p *core.Player) (passed bool) {
	room := m.set.room
	if !room.Game.Affords(p, core.ActInput, m.entity) {
		return false
	}
	room.ActFor(p, core.ActInput, func() {
		passed = !slices.ContainsFunc(m.validators, func(check func(*I) validate.Result) bool { return check(&m.input) != validate.Pass })
	})
	if !passed {
		room.Game.Refused(core.Refusal{Player: p, Entity: m.entity, Rule: "validator", Detail: "input"})
	}
	return passed
}
