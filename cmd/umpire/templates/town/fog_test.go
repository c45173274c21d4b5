package main

import (
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/level"
)

func TestTheFogKeepsMonstersAndLootFromAPageUntilAHeroCouldSeeThem(t *testing.T) {
	inTown(t, func(s town) {
		ann, bob := s.arrive("ann", nil, gametest.Over(gametest.WiFi())), s.arrive("bob", nil)
		ann.takeTheDoor()
		bob.takeTheDoor()
		w := ann.world()
		// The first hall's west end is within range of this corner of the entrance, but behind a wall.
		corner, hall := r3.Vec{X: 344, Y: 600}, r3.Vec{X: 300, Y: 515}
		ann.place(corner)
		if distance(corner, hall) > sightIn(w.ground) || w.inSight(corner, hall) {
			s.t.Fatal("the scene has no wall in the way")
		}
		w.addMonster(level.Marker{Name: "chest", Position: hall}).wound(bob.hero(), kinds["chest"].health)
		s.Run(2 * time.Second)

		var loot, king ecs.Entity
		ecs.NewQuery[components.Hidden](w.World()).Each(func(e ecs.Entity, _ *components.Hidden) {
			switch sprite.Get(w.On(e)) {
			case "coin":
				loot = e
				ann.NeverTold(e)
			case "king":
				king = e
				ann.NeverTold(e)
			}
		})
		if loot.IsZero() || king.IsZero() || !bot.Get(ann.Room(), kingLives) {
			s.t.Fatal("the crypt should have hidden coins, and a hidden King whom the goal knows of")
		}

		bob.place(r3.Add(hall, r3.Vec{X: 70}))
		s.Run(time.Second / 4)
		if ann.Entity(loot) == nil {
			s.t.Error("Ann was not sent the loot that Bob sees")
		}
		(*ecs.Get[*monster](w.World(), king)).die()
		s.Run(time.Second)
		if bot.Get(ann.Room(), kingLives) {
			s.t.Error("the goal does not know that the King is dead")
		}
	})
}

func TestSightEndsAtItsRangeInTheCryptAndNotInTheVillage(t *testing.T) {
	inTown(t, func(s town) {
		ann := s.arrive("ann", nil)
		far := ann.world().put("coin", r3.Add(ann.at(), r3.Vec{X: 300})).Entity()
		s.Run(time.Second / 4)
		if ann.Entity(far) == nil {
			s.t.Error("the village has fog")
		}

		ann.takeTheDoor()
		w, north := ann.world(), func(by float64) r3.Vec { return r3.Vec{X: 384, Y: 664 - by} }
		ann.place(north(0))
		within, beyond := w.put("coin", north(sightIn(w.ground)-5)).Entity(), w.put("coin", north(sightIn(w.ground)+50)).Entity()
		s.Run(time.Second)
		if ann.Entity(within) == nil || !w.inSight(north(0), w.On(beyond).Transform().Position) {
			s.t.Error("Ann should see the nearer coin, with no wall before the other")
		}
		ann.NeverTold(beyond)
	})
}
