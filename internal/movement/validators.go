package movement

import (
	"cmp"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/validate"
)

// validate is step 5. It holds what the built-in checks left of a move to the owner's permissions and the
// game's validators, and commits the outcome. It reports false if the game has taken the entity from its owner.
func (r *Referee) validate(mv *move, to components.Transform) bool {
	m, proposed := mv.mover, &r.proposed
	*proposed = validate.Move{
		From: m.atHead(), To: to, Delta: mv.delta, Mode: mv.rule.mode,
		Changed: validate.Fields(mv.entry.Has) & (validate.Position | validate.Rotation | validate.Scale),
	}
	handlers := r.room.Handlers.Get(m.entity)
	r.holdToPermissions(mv, proposed, handlers)
	if proposed.To.Position != m.ledger.Head {
		proposed.Changed |= validate.Position
	}
	if handlers == nil || handlers.Moves.Len() == 0 {
		mv.commit(proposed.To)
		return true
	}

	from, offered := proposed.From, proposed.To
	frame := r.room.Frame
	proposed.From.Position, proposed.To.Position = frame.Out(from.Position), frame.Out(offered.Position)
	m.place(0) // so that a validator's substitute is relative to the head
	passed := r.accepted(m, handlers)
	proposed.To.Position, proposed.To.Rotation = frame.In(proposed.To.Position), frame.Turn(proposed.To.Rotation)
	proposed.To.Scale = frame.Size(proposed.To.Scale)
	if !passed {
		proposed.To = from
	}
	if !geom.Finite(proposed.To.Position) {
		panic("umpire: a validator amended a move to a position that is not finite: check for a division by zero")
	}
	if r.bind(m) == nil {
		return false
	}
	m.pose.amended(offered.Rotation, proposed.To.Filled().Rotation)
	mv.commit(proposed.To)
	// What the validators wrote as the server goes on top of the outcome.
	unsent := m.ledger.unsent
	r.observe(m)
	if proposed.To.Position != offered.Position || m.ledger.unsent != unsent {
		m.ledger.due |= wire.HasPosition
	}
	m.place(m.timeline().Unplayed(m.stride.step))
	return true
}

// accepted reports whether the validators pass the proposed move, and refuses it if not.
func (r *Referee) accepted(m *mover, handlers *core.Handlers) (passed bool) {
	if !r.room.Game.Affords(m.owner, core.ActMove, m.entity) {
		return false
	}
	r.room.ActFor(m.owner, core.ActMove, func() { passed = core.Passes(&handlers.Moves, &r.proposed) })
	if !passed {
		over, from := excess{rule: cmp.Or(r.proposed.Rule, "validator"), detail: "move"}, m.ledger.Head
		m.refuseWay(over, false, from, r.room.Frame.In(r.proposed.To.Position), from)
	}
	return passed
}

// holdToPermissions takes from a move the parts that MayMove alone does not allow. The rest stands.
func (r *Referee) holdToPermissions(mv *move, proposed *validate.Move, handlers *core.Handlers) {
	m, to := mv.mover, &proposed.To
	if m.may&components.MayScale == 0 {
		if to.Scale != m.pose.scale && !m.mayEcho(m.pose.scaledAt) {
			r.room.Permits(m.owner, m.entity, components.MayScale, "scale")
		}
		to.Scale = m.pose.scale
		proposed.Changed &^= validate.Scale
	}
	if !mv.rule.tilts && to.Rotation != m.pose.rotation {
		var tilted bool
		to.Rotation, tilted = m.pose.upright(to.Rotation)
		if tilted {
			m.refuse(excess{rule: "tilt", detail: "a Body stays upright unless its SpeedLimit has Tilts"}, m.mayEcho(m.pose.turnedAt))
		}
	}
	checked := m.terms.limit != nil || handlers != nil && handlers.Moves.Len() > handlers.ScaleOnly
	if !checked && m.may&components.MayMoveUnchecked != components.MayMoveUnchecked {
		if geom.Length(r3.Sub(to.Position, m.ledger.Head)) > slack {
			r.reportUnchecked(m)
		}
		to.Position = m.ledger.Head
	}
}

// mayEcho reports whether the owner may still be sending back what the game gave them before a write at a tick.
func (m *mover) mayEcho(written uint64) bool {
	return written > 0 && m.room.Now()-m.room.Seat.Time(written) <= core.InFlight
}

// reportUnchecked tells of the author's mistake: in the log once for a room, and as a refusal once for a mover.
func (r *Referee) reportUnchecked(m *mover) {
	if !r.toldOfUnchecked {
		r.toldOfUnchecked = true
		r.room.Log.Error("an entity has MayMove and nothing checks its moves, so they are refused: "+
			"attach scripts.SpeedLimit or a validator of the position, or grant components.MayMoveUnchecked", "entity", m.entity.String())
	}
	if !m.reportedUnchecked {
		m.reportedUnchecked = true
		m.refuse(excess{rule: "unchecked", detail: "nothing checks the entity's moves"}, true)
	}
}
