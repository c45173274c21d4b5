package game_test

import (
	"testing"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

// BenchmarkCarriers times a tick of 1,000 moving entities, each with an item that it holds or that lies on the ground.
func BenchmarkCarriers(b *testing.B) {
	for _, name := range []string{"dropped", "held"} {
		b.Run(name, func(b *testing.B) {
			room := gametest.Open(b, game.Type{Name: "carry", Parenting: true})
			for range 1000 {
				body, item := spawnCruising(room.Game), room.Game.Spawn(ecs.With(components.At(0, 0, 0)))
				if name == "held" && room.Game.SetParent(item, body, grip) != nil {
					b.Fatal("an item was refused")
				}
			}
			room.Run(settling)
			b.ReportAllocs()
			for b.Loop() {
				room.Step()
			}
		})
	}
}
