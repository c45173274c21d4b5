// Package movement holds the rules for what an owner moves. docs/movement.md describes them, and
// [Referee.Move] in move.go is its six steps. Each rule is a small type with its own state:
//
//	ledger     the owner's claims, the head, and the corrections between them
//	terms      the speed limit and its modes, as the owner may know them
//	budget     how far a move may go; momentum and syncLimit build on it
//	flight     the arcs between which gravity keeps a body
//	shape      walls and ground
//	stance     crouching, and what others see of it
//	stepLoan   the speed to take a step at once
//	scenery    the level as an owner had it; ride ties a body to a platform
//	push       a knockback on its way
//	coyote     a jump just off a ledge; flat.go has the rest of two dimensions
//	excuse     whether a fault is the owner's or the server's
//
// A mover puts these together for an entity whose owner sends positions. A driver is
// an entity whose owner sends inputs. The two share stride, hang and timeBudget.
package movement

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/validate"
)

// A Referee applies the rules to one room. The built-in systems call it in the order of a tick.
type Referee struct {
	room     *core.Room
	limits   ecs.Map[components.SpeedLimit]
	states   ecs.Map[components.CorrectionState]
	stances  ecs.Map[components.Stance]
	hitboxes ecs.Map[components.Hitbox]
	scenery  scenery

	moverOf  *core.Table[mover]
	movers   []*mover
	driverOf *core.Table[driver]
	drivers  []*driver

	dashes []string // the modes that a call has been seen to grant

	toldOfUnchecked bool // the author has been

	// Scratch space.
	proposed         validate.Move
	encoded, changes []byte
}

// NewReferee returns a room's referee, which becomes its core.Drivers.
func NewReferee(room *core.Room) *Referee {
	w := room.World
	r := &Referee{
		room: room, limits: ecs.NewMap[components.SpeedLimit](w), states: ecs.NewMap[components.CorrectionState](w),
		stances: ecs.NewMap[components.Stance](w), hitboxes: ecs.NewMap[components.Hitbox](w),
		scenery: scenery{level: &room.Level}, moverOf: core.NewTable[mover](w), driverOf: core.NewTable[driver](w),
	}
	room.Drivers = r
	room.SolidChanged = func(id collision.ID, was collision.Collider, existed bool) {
		// Drifting smoke must not excuse a fault, as a moving wall does.
		if now, exists := room.Level.Get(id); exists && now.Blocks.Has(collision.Walkers) || existed && was.Blocks.Has(collision.Walkers) {
			r.scenery.note(id, room.Tick, was, existed)
		}
	}
	return r
}

// Track begins to follow an entity that an owner may move, unless it does already.
func (r *Referee) Track(e ecs.Entity) {
	if r.moverOf.Get(e) == nil {
		m := r.moverOf.Ensure(e)
		m.entity, m.room, m.scenery = e, r.room, &r.scenery
		if shown := r.stances.Get(e); shown != nil { // as in a restored room, where it may be under a ceiling
			m.terms.crouched = shown.Crouched
		}
		r.movers = append(r.movers, m)
	}
}

// Prepare takes in what the game has done since the last tick, and holds each
// timeline to the pace that its owner's entities allow. It runs before the timelines play.
func (r *Referee) Prepare() {
	for _, p := range r.room.Players {
		t := &p.Seat.Timeline
		t.Pace, t.Held, t.Hurried = r.room.Seat.Pace, false, false
	}
	r.movers = slices.DeleteFunc(r.movers, func(m *mover) bool { return !r.room.World.Alive(m.entity) })
	for _, m := range r.movers {
		if r.observe(m) {
			r.review(m)
			m.time.hold(m.timeline())
			m.hang.hurry(m.timeline(), r.room.Seat.Grace)
			if m.terms.limit != nil {
				m.timeline().Pace = min(m.timeline().Pace, m.terms.limit.margin-marginRounding)
			}
		}
	}
	r.drivers = slices.DeleteFunc(r.drivers, func(d *driver) bool {
		d.listed = d.sim != nil
		return !d.listed
	})
	for _, d := range r.drivers {
		if d.owner != nil {
			d.time.hold(&d.owner.Seat.Timeline)
			d.hang.hurry(&d.owner.Seat.Timeline, r.room.Seat.Grace)
		}
	}
}

// Travel moves each transform toward its head, as far as its owner's timeline has played. It runs after the moves and inputs.
func (r *Referee) Travel() {
	for _, m := range r.movers {
		if r.observe(m) {
			m.travel()
			m.takeStance(func() *collision.Level { return m.present(m.ledger.Head, 0) })
			r.show(m.entity, &m.stance, m.terms.limit.crouches(), nil)
		}
	}
	for _, d := range r.drivers {
		if d.observe() {
			d.travel(&r.scenery)
			d.takeStance()
			r.show(d.entity, &d.stance, d.crouches(), d.Pitch)
		}
	}
}

// Position returns where an entity is at a player's place on their timeline. It reports false unless they move it.
func (r *Referee) Position(p *core.Player, e ecs.Entity) (r3.Vec, bool) {
	if m := r.moverOf.Get(e); m != nil && r.observe(m) && m.owner == p {
		if r.room.Seat.Grace == 0 { // nothing paces the head, so it could dart out and back
			at, _ := m.sync.reachable(m.ledger.Head, r.room.Seat.Time(uint64(r.room.Seat.FramesPerSync)))
			return r.room.Frame.Out(at), true
		}
		return r.room.Frame.Out(m.ledger.Head), true
	}
	if d := r.driverOf.Get(e); d != nil && d.observe() && d.owner == p {
		return *d.Position, true
	}
	return r3.Vec{}, false
}

// Send queues each owner's resets, corrections and predicted states for this sync.
func (r *Referee) Send() {
	for _, m := range r.movers {
		_, may := r.room.Owner(m.entity)
		if may&components.MayMove != 0 && !r.states.Has(m.entity) && r.room.Transform(m.entity) != nil {
			r.states.Set(m.entity, components.CorrectionState{})
		}
		if r.observe(m) {
			m.send()
			m.publish()
		}
	}
	for _, d := range r.drivers {
		if d.observe() {
			r.sendPrediction(d)
		}
	}
}

// observe takes in what the game has done to a mover, and reports whether anybody may move it. Components
// move in memory, so it comes before any other use of a mover, and again after the game's code has run.
func (r *Referee) observe(m *mover) bool {
	owner := r.bind(m)
	if owner != nil {
		m.observe(owner)
	}
	return owner != nil
}

// bind points a mover at its components, and returns who may move it, or nil.
func (r *Referee) bind(m *mover) *core.Player {
	owner, may := r.room.Owner(m.entity)
	state, transform := r.states.Get(m.entity), r.room.Transform(m.entity)
	if may&components.MayMove == 0 || state == nil || transform == nil {
		m.owner = nil
		if state != nil {
			r.states.Remove(m.entity)
		}
		return nil
	}
	m.transform, m.may = transform, may
	m.keep(state)
	return owner
}

// review takes in a change to a mover's SpeedLimit, and forgets limits and grants whose time is up.
func (r *Referee) review(m *mover) {
	if err := m.terms.review(r.limits.Get(m.entity), r.room.Flat, r.room.Tick); err != nil {
		panic(fmt.Sprintf("umpire: the speed limit %+v of %v: %v", *r.limits.Get(m.entity), m.entity, err))
	}
	m.terms.lapse(m.overdueTick())
	if motion := r.room.Motions.Get(m.entity); motion != nil {
		motion.Grants = m.terms.lapseGrants(motion.Grants, m.overdue())
	}
}
