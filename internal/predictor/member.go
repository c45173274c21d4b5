package predictor

import (
	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/setwire"
)

// A Member is an entity of the set, as of the last Advance. It is the same Member for as long as the player sees it.
type Member[S any] struct {
	Entity ecs.Entity
	Mine   bool // the player's inputs drive it
	State  S    // at the newest predicted tick
	// Position and Rotation are where to draw it: between two ticks, with what has yet to fade.
	Position r3.Vec
	Rotation quat.Number
	// Correction is how far the server's news moved the prediction.
	Correction r3.Vec
	// Reset says that it was teleported, so the Correction is not faded.
	Reset bool
}

var noCorrection r3.Vec

type member[I, S any] struct {
	Member[S]
	body setwire.Body // points into State
	role setwire.Role
	undo S
	// doubtful says that another player drives it, or that this replay has had a doubtful effect on it.
	doubtful bool

	input   I      // the last that is known
	inputAt uint64 // its tick
	pressed []press[I]

	previous pose // a tick before State
	fade     fade
	// While it is replayed: whether it was being drawn, and from which two poses.
	compared       bool
	wasFrom, wasTo pose
}

// A press is one of the player's own inputs, in a ring by its tick.
type press[I any] struct {
	tick  uint64
	input I
}

type pose struct {
	position r3.Vec
	rotation quat.Number
}

var identity = quat.Number{Real: 1}

func between(from, to pose, fraction float64) pose {
	return pose{geom.Lerp(from.position, to.position, fraction), geom.Nlerp(from.rotation, to.rotation, fraction)}
}

func newMember[I, S any](e ecs.Entity) *member[I, S] {
	m := &member[I, S]{Member: Member[S]{Entity: e}}
	m.body, _ = setwire.BodyOf(&m.State) // New has checked the type
	return m
}

func (m *member[I, S]) pose() pose {
	if q := m.body.Rotation; q != nil && geom.Dot(*q, *q) > 1e-12 {
		return pose{*m.body.Position, *q}
	}
	return pose{*m.body.Position, identity}
}

// adopt takes the server's state at a tick. If the drawing continues, it first notes what was predicted.
func (m *member[I, S]) adopt(rules *setwire.Rules[I, S], told *setwire.Member, tick uint64, continues bool) {
	m.compared = continues && m.role.Entity == told.Entity
	m.Reset = m.compared && m.role.Life != told.Life
	m.wasFrom, m.wasTo = m.previous, m.pose()

	m.role, m.Mine, m.inputAt = told.Role, told.Mine, tick
	m.doubtful = told.Driven && !told.Mine && !told.Frozen
	rules.States.Value(&m.State, told.Numbers)
	if told.Driven {
		rules.Inputs.Value(&m.input, told.Numbers[rules.States.Len():])
	}
}

func (m *member[I, S]) press(tick uint64, input I, horizon uint64) {
	if m.pressed == nil {
		m.pressed = make([]press[I], horizon+1)
	}
	m.pressed[tick%uint64(len(m.pressed))] = press[I]{tick, input}
}

// recall makes the player's input for a tick the last known, if they made one.
func (m *member[I, S]) recall(tick uint64) {
	if m.pressed == nil {
		return
	}
	if p := &m.pressed[tick%uint64(len(m.pressed))]; p.tick == tick {
		m.input, m.inputAt = p.input, tick
	}
}

// correct hands the fade what a replay has changed, at the moment that was last drawn.
func (m *member[I, S]) correct(fraction, tickRate float64) {
	was, is := between(m.wasFrom, m.wasTo, fraction), between(m.previous, m.pose(), fraction)
	if m.compared {
		m.Correction = r3.Sub(is.position, was.position)
	}
	if !m.compared || m.Reset {
		m.fade = fade{turn: identity}
		return
	}
	wasMoving, isMoving := r3.Sub(m.wasTo.position, m.wasFrom.position), r3.Sub(*m.body.Position, m.previous.position)
	m.fade.add(was, is, r3.Scale(tickRate, r3.Sub(wasMoving, isMoving)))
}

func (m *member[I, S]) draw(fraction, elapsed, metre float64) {
	m.fade.advance(elapsed, metre)
	at := between(m.previous, m.pose(), fraction)
	m.Position, m.Rotation = r3.Add(at.position, m.fade.offset), quat.Mul(m.fade.turn, at.rotation)
}
