package game_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/step"
)

type Sled struct {
	Position r3.Vec
	Rotation quat.Number
}

var (
	sled = game.NewInput("sled", func(_ *collision.Level, s *Sled, in Throttle, dt float64) { s.Position.X += in.Power * dt })
	team = game.NewSet("sleds", func(t *step.Tick[Throttle, Sled]) {
		for _, m := range t.Members {
			m.State.Position.X += m.Input.Power * t.Delta
		}
	})
)

// A volume's handler is the last of the game's code in a tick, so it is the hardest place to teleport from.
func TestATeleportTurnsEveryKindOfMover(t *testing.T) {
	for _, kind := range []string{"positions", "inputs", "inputs with no rotation", "a set"} {
		t.Run(kind, func(t *testing.T) {
			room := gametest.Open(t, game.Type{Name: "portal", Schema: game.Schema{sled, throttle, team}})
			owner, other := room.Join(gametest.Over(gametest.WiFi())), room.Join()
			e := owner.Player.Spawn(0, ecs.With(components.At(0, 0, 0)))
			s := room.Game.On(e)
			push := func(at r3.Vec) Throttle { return Throttle{Power: max(6-at.Z, 0)} }
			switch kind {
			case "positions":
				room.Game.Give(e, owner.Player, components.MayMoveUnchecked)
				owner.OnStep(func(dt float64) {
					for _, mine := range owner.Controlled() {
						mine.Control().Position.X += push(mine.Control().Position).Power * dt
					}
				})
			case "inputs":
				sled.Drive(s, Sled{})
				bot.Predict(owner.Client, sled, func(_ *bot.Entity, s Sled) Throttle { return push(s.Position) })
			case "inputs with no rotation":
				throttle.Drive(s, Cart{Fuel: 1000})
				bot.Predict(owner.Client, throttle, func(_ *bot.Entity, s Cart) Throttle { return push(s.Position) })
			default:
				team.Drive(s, Sled{})
				bot.PredictSet(owner.Client, team, func(_ *bot.Entity, s Sled) Throttle { return push(s.Position) })
			}
			to, facing := r3.Vec{Z: 50}, components.Yaw(2)
			room.Game.AddVolume(slab(3, 0)).OnPlayerEnter(func(_ *game.Player, e ecs.Entity) { room.Game.Teleport(e, to, quat.Scale(3, facing)) })
			room.Run(3 * settling)
			for who, got := range map[string]components.Transform{
				"the server": *s.Transform(), "the owner": owner.Entity(e).Drawn(), "the other player": other.Entity(e).Drawn(),
			} {
				expectNear(t, who, got.Position, to, 1.5) // a set plays the inputs that were in flight
				if quat.Abs(quat.Sub(got.Rotation, facing)) > 0.003 {
					t.Errorf("%s has the rotation %v, want %v", who, got.Rotation, facing)
				}
			}
			expectRules(t, room)
			room.Game.Teleport(e, r3.Vec{Z: 60})
			room.Run(settling)
			if got := owner.Entity(e).Drawn().Rotation; quat.Abs(quat.Sub(got, facing)) > 0.003 {
				t.Errorf("a teleport with no rotation left %v", got)
			}
			expectPanic(t, "finite", func() { room.Game.Teleport(e, to, quat.Number{Real: math.NaN()}) })
			expectPanic(t, "at most one", func() { room.Game.Teleport(e, to, facing, facing) })
		})
	}
}
