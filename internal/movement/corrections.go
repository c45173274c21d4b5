package movement

import (
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/wire"
)

const (
	// minCorrection is the smallest difference, in metres, that is worth sending. Smaller ones add up.
	minCorrection = 0.05
	// minBodyCorrection takes its place for a body, whose owner must agree with the server about the ground.
	minBodyCorrection = 0.001
	// minAmendment takes its place for what a validator changed. It is above the rounding of a claim.
	minAmendment = 2 * grid
)

// send queues what a mover owes its owner. It runs before each sync.
func (m *mover) send() {
	if m.ledger.overloaded() {
		m.reset()
	}
	if !m.frozen && m.room.Early.Count == 0 { // it counts periods
		m.endGap()
	}
	if m.ledger.resetDue && m.push.unsent != 0 { // or a reset would be a way to put it off
		m.hang.push(0)
	}
	switch {
	case m.ledger.resetDue && !m.owner.Seat.Streaming():
		m.flight.launch(m.push.takeUnsent())
	case !m.owner.Seat.Streaming(): // an owner who acknowledges nothing is pushed all the same
		if rise := m.push.send(m.room.Tick); rise != 0 {
			m.queue(wire.Private{Tag: wire.TagCorrection, Entity: m.entity, Has: wire.HasImpulse, Velocity: r3.Vec{Y: rise}})
		}
	case m.ledger.resetDue:
		m.flight.handOver(m.push.takeUnsent())
		m.sendReset(m.ledger.Head, m.pose.rotation, r3.Vec{Y: m.flight.rise})
		m.ledger.resetSent()
		m.seen = m.room.Tick
		m.excuse.resetSent(m.sunk())
	default:
		m.sendCorrection()
	}
}

// endGap resets an owner whose path has stayed apart from the head.
func (m *mover) endGap() {
	period := m.room.Seat.Time(uint64(m.room.Seat.FramesPerSync))
	if geom.Length(m.ledger.gap) > slack && (!m.timeline().Live() || m.stoppedInAir()) { // the moves that close it are still to come
		period = 0
	}
	if m.ledger.resetDue || !m.excuse.stuck(m.ledger.gap, m.inFlight(), period, m.room.Seat.Grace) {
		return
	}
	detail := "after a change by the server, the owner's path met a wall or missed the ground"
	m.refuse(excess{"astray", geom.Length(m.ledger.gap), slack, detail}, true)
	if t := m.timeline(); t.AfterOutage() && t.Backlog() > soonAfter && !m.excuse.conceded { // a reset would drop that backlog
		m.ledger.concede(r3.Vec{X: m.ledger.gap.X, Z: m.ledger.gap.Z})
		m.excuse.serverMoved, m.excuse.conceded, m.excuse.apart = true, true, 0
		return
	}
	again := m.excuse.wasReset
	m.reset()
	m.excuse.disturbed, m.excuse.wasReset = !again, true
}

// stoppedInAir reports whether an owner has stopped where they cannot stand, as when their tab is hidden.
func (m *mover) stoppedInAir() bool {
	if m.room.Now()-m.movedAt < soonAfter || m.terms.peek().gravity == 0 {
		return false
	}
	_, stands := m.terms.limit.shape.ground(m.present(m.ledger.target(), 0), m.ledger.target(), groundReach)
	return !stands
}

// sunk reports whether a body is a little way into a solid, as the swept capsule lets it be.
func (m *mover) sunk() bool {
	if !m.terms.hasBody() {
		return false
	}
	out, _ := m.present(m.ledger.Head, 0).Penetration(m.terms.limit.shape.Collider(m.ledger.Head))
	return geom.Length(out) > risingReach
}

// inFlight reports whether the server has made a change that the owner has yet to apply.
func (m *mover) inFlight() bool {
	return len(m.ledger.sent) > 0 || geom.Length(m.ledger.unsent) >= minBodyCorrection || m.push.active()
}

// queue sends the owner an upright reset or correction, in the room's own coordinates.
func (m *mover) queue(record wire.Private) {
	f := m.room.Frame
	record.Flat, record.Position, record.Velocity = f.Flat(), f.Out(record.Position), f.Out(record.Velocity)
	m.owner.Seat.Queue(&record)
}

func (m *mover) sendReset(at r3.Vec, rotation quat.Number, velocity r3.Vec) {
	m.queue(wire.Private{
		Tag: wire.TagReset, Entity: m.entity, Epoch: m.ledger.Epoch, Position: at, Rotation: rotation, Scale: m.pose.scale, Velocity: velocity,
	})
}

func (m *mover) sendCorrection() {
	record := wire.Private{
		Tag: wire.TagCorrection, Entity: m.entity, Has: m.ledger.due &^ wire.HasPosition, Rotation: m.pose.rotation, Scale: m.pose.scale,
	}
	least := minCorrection - 1e-9
	switch {
	case m.frozen: // the owner follows the replicated position
		least = math.Inf(1)
	case m.ledger.due&wire.HasPosition != 0:
		least = minAmendment
	case m.terms.hasBody():
		least = minBodyCorrection
	}
	if delta, ok := m.ledger.send(m.room.Tick, least); ok {
		record.Has, record.Position = record.Has|wire.HasPosition, delta
	}
	if rise := m.push.send(m.room.Tick); rise != 0 {
		record.Has, record.Velocity.Y = record.Has|wire.HasImpulse, rise
	}
	m.ledger.due = 0
	if record.Has != 0 {
		m.queue(record)
	}
}
