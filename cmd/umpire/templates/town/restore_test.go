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
