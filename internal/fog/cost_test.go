package fog_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/systems"
)

// lap is how many ticks a unit takes to walk its circle.
const lap = 240

// armies opens a room with no clients, in which two teams' units walk in circles among walls. Each sees 12 m.
func armies(t testing.TB, each int) host.Room {
	side := int(math.Sqrt(float64(2 * each)))
	place := func(i int, tick uint64) r3.Vec {
		sin, cos := math.Sincos(float64(i) + 2*math.Pi*float64(tick%lap)/lap)
		return r3.Vec{X: float64(i%side)*8 + 2*sin, Z: float64(i/side)*8 + 2*cos}
	}
	kind, err := game.Internals(host.Door{}).Compile(game.Type{Name: "war", Sight: game.Sight{Range: 12, Shared: true}, Setup: func(r *game.Room) {
		units := make([]ecs.Entity, 2*each)
		for i := range units {
			team := components.Team(1 + i/(2*side)%2)
			units[i] = r.Spawn(at(place(i, 0)), hitbox, hidden, ecs.With(components.Eye{}), ecs.With(team))
			if i%3 == 0 {
				r.Spawn(at(r3.Vec{X: float64(i%side) * 8, Z: float64(i/side)*8 + 4}), ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: 12, Y: 8, Z: 1})}))
			}
		}
		r.AddSystem("march", systems.Gameplay, func(r *game.Room) {
			for i, e := range units {
				ecs.Get[components.Transform](r.World(), e).Position = place(i, r.Tick())
			}
		})
	}})
	if err != nil {
		t.Fatal(err)
	}
	return kind.Open(host.Config{})
}

func TestSightAllocatesNothingOnceSteady(t *testing.T) {
	room := armies(t, 18)
	walk := func() {
		for range lap {
			room.Step()
		}
	}
	walk()
	walk()
	if allocations := testing.AllocsPerRun(3, walk); allocations > 0 {
		t.Errorf("a lap allocated %v times", allocations)
	}
}

// BenchmarkArmies times a whole sync period of 500 units a side.
func BenchmarkArmies(b *testing.B) {
	room := armies(b, 500)
	for b.Loop() {
		room.Step()
		room.Step()
	}
}
