package game

import (
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/wire"
)

// maxBusyReturns is how often in a row a player may resume, or recover from a stall, while past a limit that the hooks for those add to.
const maxBusyReturns = 16

func (c callbacks) BeginAct(seated *core.Player, act core.Act) {
	p := c.playerOf(seated)
	c.cause = c.newCause(p, p.accountFor(act), &c.actCosts)
	c.cause.unchecked = act != core.ActLink // countReturn bounds those
}

func (c callbacks) EndAct() { c.cause = cause{} }

func (c callbacks) Affords(seated *core.Player, act core.Act, e ecs.Entity) bool {
	p := c.playerOf(seated)
	o := p.objectToAct(act)
	if o != nil {
		c.Refuse(Refusal{Player: p, Entity: e, Rule: o.code, Detail: o.why, Excused: o.excused})
	}
	return o == nil
}

func (p *Player) accountFor(act core.Act) *account {
	a := &p.caller.acts[act]
	a.steps = act == core.ActMove || act == core.ActInput
	return a
}

// objectToAct says why the player cannot afford an act, if they cannot. Only acts of its kind
// have run up its account, so every limit applies, except that no step is refused for publishing.
func (p *Player) objectToAct(act core.Act) *objection {
	a := p.accountFor(act)
	return a.object(p.room, &costs{works: true, starts: true, spawns: true, sendsEvents: true, publishes: !a.steps})
}

// countReturn ends the seat of a player who goes on resuming or recovering past a limit.
// Games rely on those hooks coming in pairs, so none can be skipped.
func (r *Room) countReturn(p *Player, inARow *int) {
	o := p.objectToAct(core.ActLink)
	if o == nil {
		*inARow = 0
		return
	}
	*inARow++
	if *inARow > maxBusyReturns {
		p.core.Seat.End(wire.CloseLimit, "stalled or resumed too often: "+o.why)
	}
}
