package systems

import (
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/wire"
)

// newSets returns the system that hands owners' stamped inputs to their members, and steps each set.
func newSets(room *core.Room) func() {
	return func() {
		for _, p := range room.Players {
			for op := range p.Seat.TakeStamped() {
				offer(room, p, op)
			}
		}
		for _, set := range room.Sets {
			set.Step()
		}
	}
}

// offer ignores an input for an entity that is in no set, since it may have been on its way as the entity left.
func offer(room *core.Room, p *core.Player, op *wire.Op) {
	if !room.Permits(p, op.Entity, 0, "input") {
		return
	}
	if controller, _ := room.Controller(op.Entity); controller == nil {
		room.RefuseSpectator(p, op.Entity, "input")
	} else if m := room.Member(op.Entity); m != nil && m.Driven() {
		m.Offer(p, op)
	}
}

// newMembers returns the system that brings members' transforms up to date with what the game has done to their states.
func newMembers(room *core.Room) func() {
	return func() {
		for _, set := range room.Sets {
			set.Settle()
		}
	}
}
