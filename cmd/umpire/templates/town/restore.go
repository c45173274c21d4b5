package main

import (
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

// snapshot lets a place's rooms outlive the server. A restored room has its entities and players, and needs its scripts again.
// Each of those keeps its own variables, and its timers go on. TestARestartChangesNothing names what a new one forgets.
func snapshot(open func(*game.Room) *world) game.AnySnapshot {
	return game.Snapshot[struct{}]{
		Carry: []game.Carried{game.Carry[Loot]("loot"), game.Carry[Bolt]("bolt")},
		Restore: func(r *game.Room, _ struct{}) {
			w := open(r)
			for _, p := range r.Players() {
				w.addHero(p)
			}
			for _, h := range w.heroes {
				if h.Trade != nil && h.Trade.Partner == nil { // they have gone
					h.Trade = nil
					deal.Delete(h)
				}
			}
			w.furnish()
			ecs.NewQuery[Loot](r.World()).Each(func(e ecs.Entity, loot *Loot) { w.leaveLying(r.On(e), *loot) })
			ecs.NewQuery[Bolt](r.World()).Each(func(e ecs.Entity, bolt *Bolt) { w.letFly(r.On(e), *bolt) })
		},
	}
}
