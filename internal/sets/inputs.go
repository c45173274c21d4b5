package sets

import (
	"slices"

	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/setwire"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/validate"
)

// inputs are what a member's owner has sent. Their ticks rise, none is past the horizon, and one that is
// over a horizon late replaces all before it. So little more than two horizons of them ever wait.
type inputs[I any] struct {
	waiting []stamped[I]
	newest  uint64 // the tick of the last that was taken
	input   I      // what the step gets
	inputAt uint64 // when it was first due
	altered bool   // it is not as it was sent
	buttons setwire.Buttons[I]
	decoded I
}

type stamped[I any] struct {
	tick    uint64 // that it is for, or that it came in if that is later
	input   I
	changes bool // it presses or releases a button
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
	if op.Number+s.horizon < room.Tick {
		m.waiting = m.waiting[:0]
	}
	m.waiting = append(m.waiting, stamped[I]{max(op.Number, room.Tick), m.decoded, m.buttons.Note(s.rules.Inputs, &m.decoded)})
	if err != nil {
		room.RefuseValue(p, m.entity, s.name(), err)
	}
}

// decide chooses this tick's input: one that is due, even if it is late, or for a while the last, and then none.
func (m *member[I, S]) decide() {
	room := m.set.room
	due := 0
	for due < len(m.waiting) && m.waiting[due].tick <= room.Tick {
		due++
	}
	if due == 0 {
		m.altered = m.buttons.ReleaseTaps(m.set.rules.Inputs, &m.input) || m.altered
		if room.Tick > m.inputAt+m.set.hold {
			m.input = *new(I)
		}
		return
	}
	next := m.choose(m.waiting[:due])
	m.input, m.inputAt, m.altered = m.waiting[next].input, m.waiting[next].tick, len(m.validators) > 0
	m.waiting = slices.Delete(m.waiting, 0, next+1)
	if m.frozen || len(m.validators) > 0 && !m.validate(m.owner) {
		m.input = *new(I)
	}
}

// choose returns which of the inputs that are due to play. That is the newest, unless a press or a release would be
// skipped: then each has a tick, in order, for as long as an input may stand in. A step still gets one whole input that
// was sent, and never before its tick, so a client gains nothing that it could not have by sending on time.
func (m *member[I, S]) choose(due []stamped[I]) int {
	changed := false
	for i, in := range due {
		if changed && in.changes {
			return i - 1
		}
		changed = changed || in.changes && m.set.room.Tick <= in.tick+m.set.hold
	}
	return len(due) - 1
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
