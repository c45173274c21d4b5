package systems

import (
	"fmt"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/seat"
)

// dispatch hands clients' RPCs to their handlers.
type dispatch struct {
	*core.Room
	owners *ownership
	calls  []core.Call
}

// enqueue notes a call during validation, while the entity's head is at the call's place on the timeline.
func (s *dispatch) enqueue(p *core.Player, e *seat.Entry) {
	call := core.Call{Entry: e, Player: p}
	if m := s.owners.movers.Get(e.Entity); m != nil && s.owners.observe(m) != nil && m.owner == p {
		call.Position = m.Head
		if s.Seat.Grace == 0 && m.limit != nil && m.peak != (reach{}) { // nothing paces the head, so it could dart out and back
			way, _ := s.owners.syncReach(m).clamp(r3.Sub(m.Head, m.syncStart))
			call.Position = r3.Add(m.syncStart, way)
		}
	} else if d := s.owners.drivers.of(e.Entity); d != nil && s.owners.drivers.observe(d) != nil && d.owner == p {
		call.Position = *d.Position
	} else if t := s.Transform(e.Entity); t != nil {
		call.Position = t.Position
	}
	s.calls = append(s.calls, call)
}

func (s *dispatch) run() { s.runFrom(0) }

func (s *dispatch) runFrom(first int) {
	for i := first; i < len(s.calls); i++ {
		if call := &s.calls[i]; !call.Player.Seat.Ended() {
			s.dispatch(call)
		}
	}
	clear(s.calls[first:])
	s.calls = s.calls[:first]
}

func (s *dispatch) dispatch(c *core.Call) {
	p := c.Player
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
	if !s.World.Alive(c.Entity) || !s.Encoder.Sees(p.Viewer, c.Entity) {
		p.Fail(c.Number, "gone", name+": the entity is gone, or out of view")
		return
	}
	var handler *core.RPCHandler
	if handlers := s.Handlers.Get(c.Entity); handlers != nil {
		handler = handlers.RPCs[int(c.Index)]
	}
	switch {
	case handler == nil: // it may have been detached while the call was in flight
		refuse("no-handler", name+": the entity has no handler for it", true)
	case p.Status.Spectator && !handler.Spectators:
		refuse("spectator", name+": spectators may not call it", false)
	case handler.Anyone || c.Entity == s.Entity || s.owners.permits(p, c.Entity, 0, name):
		handler.Run(c)
	default:
		p.Fail(c.Number, "not-owner", name+": only the entity's owner may call it")
	}
}
