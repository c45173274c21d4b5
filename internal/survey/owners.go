// Package survey looks over a room's world at each sync: who owns what, and what is replicated.
package survey

import (
	"fmt"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/movement"
	"github.com/umpire/umpire/internal/wire"
)

// Owners returns the function that notes the ownership which a sync is about to tell clients of.
func Owners(room *core.Room, referee *movement.Referee) func() {
	owned := ecs.NewQuery[components.Owner](room.World)
	note := func(e ecs.Entity, owner *components.Owner) {
		p := room.Player(owner.Player)
		if p == nil {
			return
		}
		may := p.Allowed(owner.May)
		room.ExtendTenure(e, p, may)
		if to := room.Gifts.Get(e); to == nil || *to != p.Entity {
			p.Holding.Count++
		}
		if may&components.MayMove != 0 && room.Transform(e) != nil {
			referee.Track(e)
		}
	}
	return func() {
		for _, p := range room.Players {
			p.Holding.Count = 0
		}
		owned.Each(note)
		room.ChooseAvatars()
		for _, p := range room.Players {
			if p.Holding.Count > room.Limits.Entities {
				p.Seat.End(wire.CloseLimit, fmt.Sprintf("a player may own at most %d entities", room.Limits.Entities))
			}
		}
	}
}
