package scripts_test

import (
	"fmt"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

func ExampleSpeedLimit() {
	room := gametest.Open(&testing.T{}, game.Type{Name: "yard", Setup: func(r *game.Room) {
		r.Spawn(ecs.With(components.At(0, -0.5, 0)), ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: 40, Y: 1, Z: 40})}))
		r.OnJoin(func(p *game.Player) {
			r.Attach(p.Spawn(components.MayMove, ecs.With(components.At(0, 0, 0))), scripts.SpeedLimit{
				Body:  &character.Config{},
				Modes: []components.Mode{{Name: "fly", Weightless: true, Locked: true}},
			})
		})
	}})
	cheat := room.Join()
	room.Run(time.Second)
	cheat.OnStep(func(dt float64) {
		for _, e := range cheat.Controlled() {
			e.Control().Mode = "fly"
			e.Control().Position.Y += 2 * dt
		}
	})
	room.Run(time.Second)
	fmt.Println(room.Refusals[0].Rule)
	// Output: gravity
}
