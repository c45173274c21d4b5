package main

import (
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

// Two heroes open a trade, and are then put beside one monster after another, swinging.
func TestARestartChangesNothing(t *testing.T) {
	for _, kind := range []game.Type{village, crypt} {
		gametest.CheckSnapshots(t, kind, func(room *gametest.Room) {
			heroes := []*gametest.Client{room.Join(), room.Join()}
			body := func(c *gametest.Client) ecs.Entity {
				return ecs.Resource[world](room.Game.World()).heroOf(c.Player).Entity()
			}
			for i, c := range heroes {
				bot.Send(c.Entity(body(c)), ask, body(heroes[1-i]))
			}
			monsters := kind.Level.Markers("monster")
			for i := 0; i < len(monsters); i += 1 + len(monsters)/6 {
				for range 6 {
					room.Run(400 * time.Millisecond)
					for _, c := range heroes {
						room.Game.Teleport(body(c), r3.Add(monsters[i].Position, r3.Vec{X: -14}))
						bot.Send(c.Entity(body(c)), swing, 0)
					}
				}
			}
		})
	}
}

func TestTheFirstVillageIsAsItWasLeftAfterARestart(t *testing.T) {
	inTown(t, func(s town) {
		open := func() {
			opened := make(chan error, 1)
			go func() { opened <- openVillage(s.t.Context(), s.Server.Server) }()
			s.Until(time.Minute, func() bool { return len(opened) > 0 })
			if err := <-opened; err != nil {
				t.Fatal(err)
			}
		}
		open()
		ann := s.arrive("ann", nil)
		pot := *ecs.Get[*monster](ann.world().World(), ann.world().placed[village.Level.Marker("pot").ID])
		pot.wound(ann.hero(), 1)
		loot := func(r *game.Room) int { return ecs.NewQuery[Loot](r.World()).Count() }
		dropped := loot(ann.Player.Room())
		ann.Leave()
		s.Run(time.Second)
		s.Restart()
		open()

		r := s.arrive("bob", nil).Player.Room()
		if r.Name() == "" || r.World().Alive(pot.Entity()) || dropped == 0 || loot(r) != dropped {
			t.Errorf("in the village %q, %d of %d coins lie about, and the pot is whole: %v", r.Name(), loot(r), dropped, r.World().Alive(pot.Entity()))
		}
	})
}
