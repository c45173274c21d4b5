package gametest_test

import (
	"fmt"
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

// A client whose clock runs three times too fast gets no further than an honest one.
func Example() {
	room := gametest.Open(nil, game.Type{Name: "track", Setup: func(r *game.Room) {
		r.OnJoin(func(p *game.Player) {
			r.Attach(p.Spawn(components.MayMove, ecs.With(components.At(0, 0, 0))), scripts.SpeedLimit{Max: 8})
		})
	}})
	cheat := room.Join(gametest.Over(gametest.WiFi()))
	cheat.ClockRate = 3
	runner := cheat.Controlled()[0]
	cheat.OnStep(func(dt float64) { runner.Control().Position.X += 8 * dt })
	room.Run(5 * time.Minute)
	fmt.Printf("%.1f m/s, refused for %q\n", runner.Latest().Position.X/300, room.Refusals[len(room.Refusals)-1].Rule)
	// Output: 8.0 m/s, refused for "clock"
}
