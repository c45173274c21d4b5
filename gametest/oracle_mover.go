package gametest

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
)

var (
	tilt  = guarantee{"tilt", "degrees"}
	scale = guarantee{"scale", "of its size"}
)

// A mover is an entity that the oracle holds to limits. It sorts the entity's
// movement into the game's and the rest, and has each check judge the rest.
type mover struct {
	oracle *Oracle
	entity ecs.Entity
	limits promise
	link   linkState
	owner  ecs.Entity
	at     components.Transform

	// What the rules moved it by in this tick, in metres.
	moved  r3.Vec
	travel travel

	put         *r3.Vec // where the game has teleported it since the last tick
	buriedUntil float64 // when it must be out of the solids there

	speed  speedCheck
	height heightCheck
	dive   diveCheck
	walls  wallCheck
	pushes pushCheck
	freeze freezeCheck
}

func newMover(o *Oracle, e ecs.Entity, l promise) *mover {
	m := &mover{oracle: o, entity: e, limits: l}
	m.at = o.stood(m.transform())
	m.teleport(m.at.Position)
	return m
}

// transform returns nil once the entity has gone.
func (m *mover) transform() *components.Transform {
	return ecs.Get[components.Transform](m.oracle.room.Game.World(), m.entity)
}

func (m *mover) note(g guarantee, got, allowed float64) {
	m.oracle.note(g, m.entity, got, allowed, m.link.silence)
}

// heard returns the time up to which the game's changes must have taken hold.
func (m *mover) heard() float64 { return m.oracle.now - m.link.lag }

// look takes in the movement since the last look.
func (m *mover) look() {
	t := m.transform()
	if t == nil {
		return
	}
	from, to := m.at, m.oracle.stood(t)
	if to == from {
		return
	}
	m.at = to
	by := r3.Sub(to.Position, from.Position)
	if !m.oracle.rulesRunning {
		if by != (r3.Vec{}) && !m.rounded(by) {
			m.nudged(by)
		}
		return
	}
	m.moved = r3.Add(m.moved, by)
	m.travel.add(by)
	if m.limits.hasBody {
		m.walls.path = append(m.walls.path, [2]r3.Vec{from.Position, to.Position})
		m.judgeShape(from, to)
	}
}

// judgeShape lets a body keep a tilt or a size that the game gave it.
func (m *mover) judgeShape(from, to components.Transform) {
	lean := func(t components.Transform) float64 {
		return math.Acos(min(max(r3.Rotation(t.Rotation).Rotate(r3.Vec{Y: 1}).Y, -1), 1)) * 180 / math.Pi
	}
	const rounding = 0.05 // degrees, of a rotation in single precision
	if !m.limits.settings.Tilts && !m.oracle.frame.Flat() && to.Rotation != from.Rotation && lean(to) > lean(from)+rounding {
		m.note(tilt, lean(to), 1+rounding)
	}
	if owner := m.oracle.ownerOf(m.entity); owner == nil || owner.May&components.MayScale == 0 {
		m.note(scale, r3.Norm(r3.Sub(to.Scale, from.Scale))/r3.Norm(from.Scale), 0)
	}
}

func (m *mover) nudged(by r3.Vec) {
	m.height.shift(max(by.Y, 0))
	m.dive.top += by.Y
	m.walls.placed = m.oracle.now
	m.pushes.waiting = nil
}

func (m *mover) teleport(to r3.Vec) {
	m.look()
	m.at.Position, m.moved, m.put = to, r3.Vec{}, &to
	m.height.launches = []launch{{y: to.Y, at: m.oracle.now, left: m.oracle.now}}
	m.speed.boarding, m.speed.placed = travel{}, true
	m.height.reset = true
	m.dive = diveCheck{top: to.Y, since: m.oracle.now}
	m.walls.placed = m.oracle.now
	m.pushes.waiting = nil
}

func (m *mover) push(velocity r3.Vec) {
	m.pushes.add(m, velocity)
	m.speed.push(m, velocity)
}

// freezeBy counts a freeze or a release. What has moved earlier in this tick was free to.
func (m *mover) freezeBy(by int) {
	m.look()
	if m.freeze.count == 0 {
		m.freeze.gone, m.pushes.waiting = -m.travel[across]-m.travel[up]-m.travel[down], nil
	}
	if m.freeze.count == 0 && m.limits.hasBody { // its fall begins again
		m.height.add(m.oracle.now, m.at.Position.Y, 0)
	}
	m.freeze.count += by
	m.height.reset = true
}

func (m *mover) grant(name string, seconds float64) {
	m.readLimits()
	modes := m.limits.settings.Modes
	if i := slices.IndexFunc(modes, func(mode components.Mode) bool { return mode.Name == name }); i >= 0 {
		m.speed.grant(m, m.limits.in(modes[i]), seconds)
	}
}

// readLimits keeps the last limits of an entity that has lost them, since an owner should then move it no more.
// It reports false if the game has set the entity free instead.
func (m *mover) readLimits() bool {
	l, limited := m.oracle.limitOf(m.entity)
	if limited {
		if l.walk != m.limits.walk { // a new Character starts at rest
			m.height.add(m.oracle.now, m.at.Position.Y, 0)
			m.pushes.waiting, m.height.reset = nil, true
		}
		m.limits = l
		return true
	}
	owner := m.oracle.ownerOf(m.entity)
	return owner != nil && owner.May&components.MayMoveUnchecked == components.MayMove
}

// buried reports whether the game has just put a body in a solid.
func (m *mover) buried() bool {
	if m.put != nil {
		if out, _ := m.barriers().Penetration(m.limits.body.Collider(*m.put)); r3.Norm(out) > grid {
			m.buriedUntil = m.oracle.now + 1.5*m.oracle.tick
		}
		m.put = nil
	}
	return m.oracle.now < m.buriedUntil
}

// judge ends a tick, and reports whether there is still something to watch.
func (m *mover) judge() bool {
	if !m.readLimits() {
		return false
	}
	owner := ecs.Entity{}
	if has := m.oracle.ownerOf(m.entity); has != nil {
		owner = has.Player
	}
	if record := m.oracle.recordOf(owner); record != nil && m.limits.walk == nil {
		record.pace = min(cmp.Or(record.pace, m.oracle.pace), m.limits.pace())
	}
	link := m.oracle.linkOf(owner)
	if m.member() {
		link = linkState{lag: 2 * m.oracle.tick}
	} else if owner != m.owner {
		m.pushes.waiting, m.height.reset = nil, true
	} else if link.connections != m.link.connections {
		m.height.wait = max(m.height.wait, longestResume)
	}
	m.owner, m.link = owner, link

	var around surroundings
	if m.limits.hasBody {
		around = m.oracle.solids.around(m)
		if m.buried() { // which is as if the solid had come into it
			around.shoved, around.atChange, around.overChange = true, true, true
		}
		m.walls.judge(m, around)
	}
	allowed := m.speed.judge(m, around)
	if m.limits.hasBody {
		m.height.judge(m, around, allowed)
		m.dive.judge(m, around, allowed)
		m.pushes.judge(m, around, allowed)
	}
	m.freeze.judge(m, around, allowed)
	m.moved, m.travel = r3.Vec{}, travel{}
	return true
}
