package movement

import (
	"math"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/seat"
)

// A mover is an entity whose owner sends its positions.
type mover struct {
	room       *core.Room
	scenery    *scenery
	entity     ecs.Entity
	owner      *core.Player // nil while nobody may move it
	may        components.Permission
	connection int
	teleports  uint32
	frozen     bool
	transform  *components.Transform // as of the last observe

	seen    uint64        // the tick of the sync that the owner had, at their place on the timeline
	assumed uint64        // the last tick that seen reached by a timeout
	movedAt time.Duration // when their last move was played

	reportedUnchecked bool

	ledger   ledger
	shadow   *shadow // in a flat room
	pose     pose
	stance   stance
	stride   stride
	terms    terms
	time     timeBudget
	rate     moveRate
	claims   budget // for the owner's own path
	head     budget // for a body's head, which may be off that path
	loan     stepLoan
	momentum momentum
	sync     syncLimit
	flight   flight
	hang     hang
	coyote   coyote
	barring  []collision.ID // the one-way floors that its last move could not have gone into
	ride     ride
	carried  r3.Vec // see Prospect
	push     push
	excuse   excuse

	justPlaced bool // the game has put it somewhere, and it has yet to be taken out of the solids there
}

func (m *mover) timeline() *seat.Timeline { return &m.owner.Seat.Timeline }

// overdue returns the server time before which all that was sent must show in the moves being played.
func (m *mover) overdue() time.Duration { return m.room.Now() - m.timeline().Lag() }

// overdueTick is overdue as a tick.
func (m *mover) overdueTick() uint64 { return uint64(max(m.overdue(), 0) / m.room.Seat.Delta) }

// observe takes in a new owner, connection, teleport or freeze, and the game's writes to the transform.
func (m *mover) observe(owner *core.Player) {
	teleports, frozen := m.room.TeleportCount(m.entity), m.room.Frozen(m.entity)
	lag := owner.Seat.Timeline.LinkLag
	switch {
	case owner != m.owner || teleports != m.teleports || frozen != m.frozen || m.ledger.overwritten():
		moved, pushed := teleports != m.teleports || m.owner == nil, m.push.left(m.flight.sink)
		m.restart(moved || frozen && !m.frozen)
		m.justPlaced = m.justPlaced || moved
		if !moved && frozen && !m.frozen {
			m.push = pushed
		}
		if moved || frozen != m.frozen {
			m.time.start(m.room.Seat.Grace)
		}
		m.hang.awaitReset(lag())
		m.seen = m.room.Tick // the owner moves again only with a later sync in hand
	case owner.Connection != m.connection:
		m.reset()
		m.hang.awaitReset(min(lag(), maxResume))
		m.seen = m.room.Tick
	}
	m.owner, m.connection, m.teleports, m.frozen = owner, owner.Connection, teleports, frozen
	m.absorb()
}

// restart begins a new epoch at the transform. The owner is sent it whole, and what they had in flight is dropped.
// Unless the game has placed the entity, a fall goes on, or handing it over would be a way to hover.
func (m *mover) restart(placed bool) {
	at := m.placed()
	if m.ledger.epochs == 0 {
		m.claims, m.head = fullBudget(claimSpare), fullBudget(headSpare)
	}
	if placed {
		m.flight, m.hang, m.push, m.coyote, m.barring = flight{}, hang{}, push{}, coyote{}, nil
	}
	m.flight.known = false
	m.ledger.restart(at.Position)
	m.pose.restart(at)
	m.stride.stop()
	m.sync.start, m.ride, m.momentum = at.Position, ride{}, momentum{}
	m.reset()
}

// reset begins a new epoch at the head. Unlike restart it moves nothing, and
// leaves the accounts of speed and gravity as they are, so an owner gains nothing by causing it.
func (m *mover) reset() {
	m.learnPushes(math.MaxUint64, 0)
	m.ledger.reset()
	m.terms.mode, m.excuse = "", excuse{disturbed: true}
}

// resetAtFault resets an owner who broke a rule. The reset tells them all that they need, so it excuses nothing.
func (m *mover) resetAtFault() {
	m.reset()
	m.excuse.disturbed = false
}

// absorb takes the game's writes to the transform as the server's own move, which costs the owner nothing.
func (m *mover) absorb() {
	now := m.placed()
	if now.Position != m.ledger.ServerPosition {
		if !geom.Finite(now.Position) {
			panic("umpire: the game wrote a position that is not finite to " + m.entity.String() + ": check for a division by zero")
		}
		m.carry(r3.Sub(now.Position, m.ledger.ServerPosition))
		m.put(now.Position)
	}
	if written := m.pose.absorb(now, m.room.Tick); written != 0 {
		m.ledger.due |= written
		m.stride.facing = m.pose.rotation
	}
}

// carry makes a move of the server's own, which the owner is told of.
func (m *mover) carry(by r3.Vec) {
	m.ledger.shift(by)
	m.carried = r3.Add(m.carried, by)
	m.excuse.serverMoved = true
	m.moveTransform(by)
}

// displace makes a move that the owner is not told of, since their controller is about to make it too.
func (m *mover) displace(by r3.Vec) {
	m.ledger.displace(by)
	m.moveTransform(by)
}

func (m *mover) moveTransform(by r3.Vec) {
	m.sync.start = r3.Add(m.sync.start, by)
	m.put(r3.Add(m.ledger.ServerPosition, by))
}

// atHead returns the transform at the end of the last accepted move.
func (m *mover) atHead() components.Transform {
	return components.Transform{Position: m.ledger.Head, Rotation: m.pose.rotation, Scale: m.pose.scale}
}

// place puts the transform on the last step, short of the head by a fraction of it.
func (m *mover) place(unplayed float64) {
	at, rotation := m.stride.back(m.ledger.Head, m.pose.rotation, unplayed)
	m.transform.Rotation, m.transform.Scale = rotation, m.pose.scale
	if q := m.transform.Rotation; q != m.pose.rotation && q.Imag*q.Imag+q.Kmag*q.Kmag > 0 && !m.terms.peek().tilts {
		m.transform.Rotation = m.pose.between(q, m.stride.facing)
	}
	m.put(at)
	m.pose.placed(*m.transform)
}

// travel moves the transform as far as the timeline has played, and settles the tick's accounts of time.
func (m *mover) travel() {
	timeline := m.timeline()
	played := m.stride.advance(timeline)
	m.place(m.stride.unplayed)
	m.time.pass(timeline.Span(), played, m.room.Seat.Grace)
	m.hang.pass(m.room.Seat.Delta, played)
	if motion := m.room.Motions.Get(m.entity); motion != nil {
		waitGrants(motion.Grants, max(m.room.Seat.Delta-played, 0), m.room.Seat.Grace)
	}
	m.sync.period += timeline.Span()
}

// refuse reports a rule that the owner's move passed.
func (m *mover) refuse(over excess, excused bool) { m.report(over, excused, core.RefusedMove{}) }

// refuseWay is refuse for a rule that allowed another place than was claimed.
func (m *mover) refuseWay(over excess, excused bool, from, claimed, allowed r3.Vec) {
	out := m.room.Frame.Out
	m.report(over, excused, core.RefusedMove{From: out(from), Claimed: out(claimed), Allowed: out(allowed)})
}

func (m *mover) report(over excess, excused bool, move core.RefusedMove) {
	over = over.in(m.room.Frame)
	m.room.Game.Refused(core.Refusal{
		Player: m.owner, Entity: m.entity, Rule: over.rule, Claimed: over.claimed, Allowed: over.allowed, Detail: over.detail, Excused: excused, Move: move,
	})
}
