package movement

import (
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/upright"
)

const (
	// minPatience is the least silence that starts a fall, in a room with less grace than updates need.
	minPatience = 250 * time.Millisecond
	// hoverAfter is how much of a fall the server plays before it reports that. A stall
	// of just under the grace period, with the wait for the next update, ends within it.
	hoverAfter = 100 * time.Millisecond
)

// ApplyForces runs after the game's systems. It carries riders, plays out pushes, and drops those who hang in the air.
func (r *Referee) ApplyForces() {
	if r.room.FramesUntilSync() == 0 && len(r.movers) > 0 {
		r.room.RefreshLevel() // so that a platform and its riders' corrections share a sync
	}
	r.scenery.forget(uint64(max(r.room.Now()-r.room.Seat.MaxLag(), 0) / r.room.Seat.Delta))
	for _, m := range r.movers {
		if !r.observe(m) {
			continue
		}
		r.review(m)
		var rule rule
		if m.terms.hasBody() {
			rule = r.ruleOf(m, 0)
			r.support(m)
		}
		r.applyPush(m, rule)
		r.fall(m, rule)
	}
}

// ruleOf returns the rule for a mover's next span of client time.
func (r *Referee) ruleOf(m *mover, span time.Duration) rule {
	var grants []core.Grant
	if motion := r.room.Motions.Get(m.entity); motion != nil {
		grants = motion.Grants
	}
	return m.terms.spend(grants, span, r.room.Seat.Delta, m.seen)
}

// follow moves a mover on to the sync that its owner had. One that is overdue is taken as had.
func (m *mover) follow(acked uint64) {
	m.seen = max(m.seen, acked)
	if overdue := m.overdueTick(); overdue > m.seen {
		m.seen, m.assumed = overdue, overdue
	}
	m.learnPushes(acked, m.timeline().Backlog())
	m.learnPushes(m.seen, 0)
}

// learnPushes launches a body by the pushes that were sent up to a tick. The moves that follow them may be waiting for a time.
func (m *mover) learnPushes(seen uint64, waiting time.Duration) {
	if len(m.push.impulses) > 0 && m.push.impulses[0].tick <= seen {
		m.hang.push(m.room.Now() - m.room.Seat.Time(m.push.impulses[0].tick) - waiting)
		if m.flight.grounded && m.room.Now()-m.movedAt > soonAfter { // it has long since landed
			m.flight.set(max(m.flight.sink, 0))
		}
		m.flight.launch(m.push.learn(seen))
	}
}

// view returns the level within some metres of a body, as its owner had it.
func (r *Referee) view(m *mover, distance float64) view {
	return r.viewIn(&r.scenery.held, m, distance)
}

// viewIn is view with the patch that a flat room's is built in. It lasts until that is used again.
func (r *Referee) viewIn(patch *upright.Patch, m *mover, distance float64) view {
	s := m.terms.limit.shape
	v := r.ownView(m, r.room.Frame.Area(m.ledger.Head, s.Height+distance+1))
	return m.stand(patch, v, func(_ collision.ID, floor collision.Collider) bool { return s.over(floor, m.ledger.Head) })
}

// ownView returns an area as a mover's owner had it, in the room's own coordinates.
func (r *Referee) ownView(m *mover, area collision.Collider) view {
	known := m.seen - min(m.seen, uint64((reaction+r.room.Seat.Delta-time.Microsecond)/r.room.Seat.Delta))
	return r.scenery.view(area, m.seen, known, &m.ride)
}

// support keeps up what a body stands on, while the level or the server moves.
func (r *Referee) support(m *mover) {
	acked := m.seen // what is overdue still comes, whatever clogs the timeline
	if m.timeline().Backlog() == 0 {
		acked = m.owner.Seat.Acked()
	}
	m.follow(acked)
	m.followPlatform()
	if !m.flight.known || m.flight.probed != m.ledger.Head || len(r.scenery.trails) > 0 {
		v := r.view(m, 0)
		m.dislodge(v)
		m.probe(v, m.flight.reach())
	}
}

func (m *mover) followPlatform() {
	if by, moved := m.ride.follow(&m.room.Level, m.present, m.terms.limit, m.ledger.Head, m.flight.grounded, m.room.Tick); moved {
		m.carry(by)
	}
}

// dislodge moves a body out of a solid that it was put in, or that has moved
// into it. The owner's controller does the same, so they are not corrected.
func (m *mover) dislodge(v view) {
	s, start, justPlaced := m.terms.limit.shape, m.ledger.Head, m.justPlaced
	m.justPlaced = false
	out, inside := s.escape(v.level, start)
	for i := 0; inside && i < maxEscapes; i++ {
		m.throw(out)
		out, inside = s.escape(v.level, m.ledger.Head)
	}
	// Solids may hand the thinner capsule back and forth, or leave it where the body has no room. The controller
	// then looks further away. An owner can squeeze into such a place, so a head that is free there must have been put there.
	if justPlaced || inside && !v.changing && geom.Length(out) > grid {
		if by := r3.Sub(s.freed(v.level, start), m.ledger.Head); inside || geom.Length(by) > 2*shrink {
			m.throw(by)
		}
	}
}

// throw moves the head as the owner's controller moves them out of a solid.
func (m *mover) throw(by r3.Vec) {
	m.displace(by)
	m.excuse.disturbed = true
	m.excuse.leeway += geom.Length(by) + 2*shrink
}

// probe finds what a body stands on, within some metres below it.
func (m *mover) probe(v view, reach float64) (footing, bool) {
	found, ok := m.terms.limit.shape.ground(v.level, m.ledger.Head, reach)
	if !ok && m.flight.rise <= 0 { // it may have sunk into an overhang, which hides the floor from the capsule
		found, ok = m.terms.limit.shape.floor(v.level, m.ledger.Head, reach)
	}
	m.flight.grounded, m.flight.tread = ok, found.height // for the platform
	if ok {
		if found.gap > risingReach { // or there would be room to hover in
			m.displace(r3.Sub(m.terms.limit.shape.sweep(v.level, m.ledger.Head, raised(m.ledger.Head, -found.gap)), m.ledger.Head))
		}
		if id, at := v.solid(found.id); m.ride.board(id, at, m.room.Tick) {
			m.followPlatform() // to where it is now
		}
		if !m.flight.launched() {
			m.hang = hang{}
		}
	}
	m.flight.probe(m.ledger.Head, ok)
	return found, ok
}

// applyPush takes the game's pushes, and carries a mover by a tick of them.
func (r *Referee) applyPush(m *mover, rule rule) {
	if motion := r.room.Motions.Get(m.entity); motion != nil {
		m.push.add(r.room.Frame.In(motion.Push), rule.gravity > 0)
		motion.Push = r3.Vec{}
	}
	if m.frozen {
		m.flight.launch(m.push.takeUnsent())
	}
	if m.push.drift == (r3.Vec{}) {
		return
	}
	body := character.Config{}.WithDefaults()
	if m.terms.hasBody() {
		body = m.terms.limit.shape.Config
	}
	by := m.push.slide(body.Acceleration, r.room.Seat.Delta.Seconds())
	if !m.terms.hasBody() {
		m.carry(by)
		return
	}
	// The whole body, so that the owner is not left in the wall that stops them.
	v := r.view(m, geom.Length(by))
	m.carry(r3.Sub(body.Slide(v.level, m.ledger.Head, by), m.ledger.Head))
	m.keepClear(v)
}

// keepClear takes the transform out of a solid. Only the head's own path has been swept.
func (m *mover) keepClear(v view) {
	if m.stride.unplayed == 0 {
		return
	}
	if out, inside := m.terms.limit.shape.escape(v.level, m.ledger.ServerPosition); inside {
		m.moveTransform(out)
		m.stride.by = r3.Sub(m.stride.by, r3.Scale(1/m.stride.unplayed, out))
	}
}

// fall plays a tick for an owner who has left a body in the air for too long, or whose body is
// frozen. Their moves still count when they come: the head makes for them from where it has fallen to.
func (r *Referee) fall(m *mover, rule rule) {
	tick := r.room.Seat.Delta
	if rule.gravity == 0 || m.flight.grounded && !m.flight.launched() {
		m.hang = hang{}
		return
	}
	dt, s, from := tick.Seconds(), m.terms.limit.shape, m.ledger.Head
	s.Speed, s.MaxFallSpeed = min(s.Speed, rule.horizontal), min(s.MaxFallSpeed, rule.down)
	if r.wedged(m, s) {
		m.hang = hang{}
		m.flight.wedge(rule, m.timeline().Span().Seconds())
		return
	}
	if !m.frozen {
		if !m.hang.due(tick, max(r.room.Seat.Grace, minPatience)-tick, m.timeline().LinkLag()) {
			return
		}
		if m.hang.taken <= hoverAfter && m.hang.taken+tick > hoverAfter {
			m.refuse(excess{rule: "hover", detail: "the owner left the body in the air, and the server moved it"}, true)
		}
		m.hang.take(tick - m.hang.played)
		m.timeline().Cover()
		if m.flight.launched() {
			m.excuse.replay = pushLasts
		}
		m.excuse.disturbed, dt = true, dt*m.timeline().Pace-m.hang.played.Seconds() // it is late, and catches up
	}

	v := r.view(m, max(m.flight.rise, s.MaxFallSpeed)*dt)
	state := character.State{Position: raised(from, shrink), Velocity: r3.Vec{Y: m.flight.rise}}
	s.slim().Step(v.level, &state, character.Input{}, dt)
	to := raised(state.Position, -shrink)
	if found, ok := s.contact(v.level, from, max(from.Y-to.Y, 0)); ok && to.Y < from.Y {
		to = raised(from, -found.gap)
	}
	m.displace(r3.Sub(to, from))
	m.keepClear(v)
	m.flight.set(state.Velocity.Y)
	if _, ok := m.probe(v, risingReach); ok && !m.flight.launched() {
		m.flight.set(0)
	}
}

// wedged reports whether a steep surface holds up a body whose owner sends nothing. The thinner head may have settled a little lower than they did.
func (r *Referee) wedged(m *mover, s shape) bool {
	if m.hang.played > 0 || m.flight.brushed == 0 || m.flight.launched() {
		return false
	}
	level, dt := r.view(m, 0).level, r.room.Seat.Delta.Seconds()
	return s.wedged(level, m.ledger.Head, dt) || geom.Length(m.ledger.gap) <= 2*shrink && s.wedged(level, m.ledger.target(), dt)
}
