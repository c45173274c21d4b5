package systems

import (
	"fmt"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/movement"
	"github.com/umpire/umpire/internal/seat"
)

// dispatch hands clients' RPCs to their handlers.
type dispatch struct {
	*core.Room
	referee *movement.Referee
	calls   []core.Call
}

// enqueue notes a call during validation, while the entity's head is at the call's place on the timeline.
func (s *dispatch) enqueue(p *core.Player, e *seat.Entry) {
	root := s.Root(e.Entity)
	position, moves := s.referee.Position(p, root)
	switch t, base := s.Place(e.Entity), s.Transform(root); {
	case t == nil:
	case !moves || base == nil:
		position = t.Position
	case root != e.Entity:
		position = r3.Add(position, r3.Sub(t.Position, base.Position))
	}
	s.calls = append(s.calls, core.Call{Entry: e, Player: p, Position: position, Crouch: s.referee.Crouch(root)})
}

func (s *dispatch) run() {
	if len(s.calls) > 0 && !s.Early.Begun { // they waited for a tick, but their answers need not wait for a sync
		s.Stir()
		defer s.Settle()
	}
	for i := range s.calls {
		if call := &s.calls[i]; !call.Player.Seat.Ended() {
			s.dispatch(call)
		}
	}
	clear(s.calls)
	s.calls = s.calls[:0]
}

func (s *dispatch) dispatch(c *core.Call) {
	p := c.Player
	p.Seat.Running(c.Number)
	defer p.Seat.Running(0)
	refuse := func(rule, message string, excused bool) {
		s.Game.Refused(core.Refusal{Player: p, Entity: c.Entity, Rule: rule, Detail: message, Excused: excused})
		p.Fail(c.Number, rule, message)
	}
	if uint64(c.Index) >= uint64(len(s.Schema().RPCs)) {
		refuse("undeclared", fmt.Sprintf("there is no RPC %d", c.Index), false)
		return
	}
	name := s.Schema().RPCs[c.Index].Name
	// One answer for both, so that a call cannot probe for hidden entities.
	if !s.InView(p, c.Entry) {
		p.Fail(c.Number, "gone", name+": the entity is gone, or out of view")
		return
	}
	handler := s.Handler(c.Entity, c.Index)
	switch {
	case handler == nil: // it may have been detached while the call was in flight
		refuse("no-handler", name+": the entity has no handler for it", true)
	case p.Status.Spectator && !handler.Spectators:
		refuse("spectator", name+": spectators may not call it", false)
	case handler.Anyone || c.Entity == s.Entity || s.Permits(p, c.Entity, 0, name):
		p.Calling = c.Entry
		handler.Run(c)
		p.Calling = nil
	default:
		p.Fail(c.Number, "not-owner", name+": only the entity's owner may call it")
	}
}
