package game_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/validate"
)

type Throttle struct {
	Power float64
	Cheat float64 `umpire:"-"`
}

type Cart struct {
	Position r3.Vec
	Fuel     float64
}

var throttle = game.NewInput("throttle", func(_ *collision.Level, cart *Cart, in Throttle, dt float64) {
	if cart.Fuel > 0 && in.Power != 0 {
		cart.Position.X += (in.Power + in.Cheat) * dt
		cart.Fuel--
	}
})

// driveCart joins a client whose cart has fuel for 30 steps, and who holds one input.
func driveCart(t *testing.T, in Throttle, validators ...func(*Throttle) validate.Result) (*gametest.Room, *gametest.Client, *game.Scope) {
	t.Helper()
	room := gametest.Open(t, game.Type{Name: "carts", Schema: game.Schema{throttle}})
	client := room.Join(gametest.Over(gametest.Broadband()))
	cart := room.Game.On(client.Player.Spawn(0, ecs.With(components.At(0, 0, 5))))
	throttle.Drive(cart, Cart{Fuel: 30}, validators...)
	room.Run(time.Second)
	bot.Predict(client.Client, throttle, func(*bot.Entity, Cart) Throttle { return in })
	return room, client, cart
}

func TestAGamesOwnStepIsPredictedWithTheInputAsItIsSent(t *testing.T) {
	room, client, cart := driveCart(t, Throttle{Power: 6, Cheat: 100})
	client.OnCorrection(func(_ *bot.Entity, c bot.Correction) { t.Errorf("corrected by %v", c) })
	room.Run(time.Second)
	predicted, _ := bot.Predicted(client.Driven()[0], throttle)
	if got := *throttle.State(cart); got != predicted || got.Fuel != 0 || math.Abs(got.Position.X-3) > 1e-9 || got.Position.Z != 5 {
		t.Errorf("the server has %+v, and the client %+v", got, predicted)
	}
}

func TestAnEntityThatDoesNotChangeCostsNoBytes(t *testing.T) {
	room, client, _ := driveCart(t, Throttle{Power: 6})
	room.Run(2 * time.Second)
	up, down := 0, 0
	client.Tamper = func(update []byte) []byte { up += len(update); return update }
	client.OnReceive = func(msg []byte) { down += len(msg) }
	room.Run(time.Second)
	if up > 5*8 || down > 30+5 { // acks, empty syncs and a checksum
		t.Errorf("in a second the client sent %d bytes and got %d", up, down)
	}
}

func TestValidatorsAmendAndRejectInputs(t *testing.T) {
	allowed := validate.Fail
	room, _, cart := driveCart(t, Throttle{Power: 600}, func(in *Throttle) validate.Result {
		in.Power = min(in.Power, 6)
		return allowed
	})
	room.Run(time.Second)
	if x := cart.Transform().Position.X; x != 0 || len(room.Refusals) == 0 || room.Refusals[0].Rule != "validator" {
		t.Errorf("rejected inputs took it to %v, with refusals %+v", x, room.Refusals)
	}
	allowed = validate.Pass
	room.Run(2 * time.Second)
	if x := cart.Transform().Position.X; math.Abs(x-3) > 1e-9 {
		t.Errorf("amended inputs took it to %v", x)
	}
}

func TestAnInputThatOverflowsAStepIsRefused(t *testing.T) {
	room, _, cart := driveCart(t, Throttle{Power: math.MaxFloat64})
	room.Run(time.Second)
	if got := *throttle.State(cart); got.Position.X != 0 || got.Fuel != 30 || len(room.Refusals) == 0 || room.Refusals[0].Rule != "not-finite" {
		t.Errorf("the state is %+v, with refusals %+v", got, room.Refusals)
	}
}

func TestInterestFollowsTheDrivenEntity(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "carts", Schema: game.Schema{throttle}, Interest: game.Interest{Radius: 10}})
	client := room.Join()
	client.Player.Spawn(0, ecs.With(components.At(0, 0, 0)))
	throttle.Drive(room.Game.On(client.Player.Spawn(0, ecs.With(components.At(500, 0, 0)))), Cart{})
	near := room.Game.Spawn(ecs.With(components.At(501, 0, 0)))
	if room.Run(time.Second); client.Entity(near) == nil {
		t.Error("the client does not see what is beside its cart")
	}
}

func TestMistakesWithInputsSayWhatToChange(t *testing.T) {
	type flat struct{ Position [2]float64 }
	for want, mistake := range map[string]func(*gametest.Room, *gametest.Client, *game.Scope){
		"the field Position r3.Vec": func(*gametest.Room, *gametest.Client, *game.Scope) { game.NewInput[Throttle, flat]("flat", nil) },
		"already driven":            func(_ *gametest.Room, _ *gametest.Client, cart *game.Scope) { throttle.Drive(cart, Cart{}) },
		"has a Transform":           func(r *gametest.Room, _ *gametest.Client, _ *game.Scope) { throttle.Drive(r.Game, Cart{}) },
		"must not have MayMove": func(r *gametest.Room, c *gametest.Client, cart *game.Scope) {
			r.Game.Give(cart.Entity(), c.Player, components.MayMove)
			r.Sync()
		},
		"not finite": func(r *gametest.Room, _ *gametest.Client, cart *game.Scope) {
			throttle.State(cart).Position.X = math.NaN()
			r.Sync()
		},
	} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("the panic was %q", got)
				}
			}()
			mistake(driveCart(t, Throttle{}))
		})
	}
}
