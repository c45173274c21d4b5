package scripts_test

import (
	"flag"
	"fmt"
	"math"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

var soakSeeds = flag.Uint64("movement-seeds", 4, "how many matches to play among pushes, boosts and platforms")

func TestNothingThatTheServerDoesGetsAnHonestPlayerBlamed(t *testing.T) {
	for seed := range *soakSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := newRunner(t, []gametest.Link{gametest.WiFi(), gametest.Mobile()}[seed%2], scripts.SpeedLimit{}, gametest.WithSeed(seed))
			r.control().Ease = time.Duration(seed/2%2) * 100 * time.Millisecond
			random := r.Game.Rand()
			within := func(d float64) float64 { return d * (2*random.Float64() - 1) }
			for i := range 16 {
				home := r3.Vec{X: within(15), Y: within(1), Z: within(15)}
				solid := r.Game.On(solidBox(r.Game, home, r3.Vec{X: 2.1 + within(2), Y: 2.1 + within(2), Z: 4}))
				solid.Transform().Rotation = components.Yaw(within(3))
				if swing := (r3.Vec{X: within(3), Y: within(1)}); i < 3 {
					solid.OnUpdate(0, func() { solid.Transform().Position = r3.Add(home, r3.Scale(math.Sin(r.Game.Now().Seconds()), swing)) })
				}
			}
			const events = 20
			for range events {
				switch random.IntN(5) {
				case 0:
					r.Game.Teleport(r.entity, r3.Vec{X: within(10), Y: 4, Z: within(10)})
				case 1:
					r.client.Stall(time.Duration(random.IntN(2000)) * time.Millisecond)
				case 2:
					r.Game.On(r.entity).Transform().Position.Y += 2
				default:
					r.Game.Push(r.entity, r3.Vec{X: within(20), Y: within(10), Z: within(20)})
				}
				for range 6 {
					at := r.control().Position
					r.input = character.Input{X: float32(within(15) - at.X), Z: float32(within(15) - at.Z), Jump: random.IntN(2) == 0}
					r.Run(400 * time.Millisecond)
				}
			}
			if len(r.blamed()) > 0 || r.resets > events {
				t.Errorf("%d resets, and blame for %q", r.resets, r.blamed())
			}
		})
	}
}
