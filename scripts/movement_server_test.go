package scripts_test

import (
	"math"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

func TestTeleportsTripNoCheck(t *testing.T) {
	onEveryLink(t, scripts.SpeedLimit{}, func(t *testing.T, r *runner) {
		solidBox(r.Game, r3.Vec{Z: 10}, r3.Vec{X: 100, Y: 10, Z: 1})
		r.input = character.Input{X: 1, Jump: true}
		for _, to := range []r3.Vec{{Z: 20}, {Y: 30}, {Y: -0.3}, {Z: 9.4}} { // past a wall, in the air, and in the floor and the wall
			r.Run(2300 * time.Millisecond)
			r.Game.Teleport(r.entity, to)
		}
		r.Run(2 * time.Second)
		if r.expect(4); r.corrections != 4 {
			t.Errorf("%d corrections", r.corrections)
		}
	})
}

func TestAPushCarriesAndLiftsItsTarget(t *testing.T) {
	onEveryLink(t, scripts.SpeedLimit{}, func(t *testing.T, r *runner) {
		r.Game.Push(r.entity, r3.Vec{X: 20, Y: 15})
		if height, _ := r.flight(3*time.Second, 0); math.Abs(height-4.5) > 0.05 || math.Abs(r.at().X-2.33) > 0.05 {
			t.Errorf("it rose %.2f m and ended at %v", height, r.at())
		}
		r.expect(0)
	})
}

func TestPushesIntoWallsAndOffLedgesBlameNobody(t *testing.T) {
	onEveryLink(t, scripts.SpeedLimit{}, func(t *testing.T, r *runner) {
		solidBox(r.Game, r3.Vec{X: 8}, r3.Vec{X: 0.02, Y: 100, Z: 1e3})
		solidBox(r.Game, r3.Vec{}, r3.Vec{X: 6, Y: 4, Z: 6})
		for i := range 8 {
			r.place(r3.Vec{Y: 2})
			r.input = character.Input{X: 1, Z: float32(i%3) / 2, Jump: i%2 == 0}
			r.Run(time.Duration(i) * 170 * time.Millisecond)
			r.Game.Push(r.entity, r3.Vec{X: float64(25 - i%4/3*50), Y: float64(i % 3 * 4)})
			r.Run(time.Second)
			if r.expect(1); r.at().X > 7.66 {
				t.Fatalf("push %d went through the wall, to %v", i, r.at())
			}
		}
	})
}

func TestIgnoringAPushGainsNothing(t *testing.T) {
	r := newRunner(t, gametest.Broadband(), scripts.SpeedLimit{})
	r.client.Hostile().Rewrite = hideProgress
	r.after = func(k *bot.Control, _ float64) { k.Position = r3.Vec{} }
	r.Game.Push(r.entity, r3.Vec{X: 20})
	if r.Run(time.Second); math.Abs(r.at().X-2.33) > 0.05 {
		t.Errorf("at %v", r.at())
	}
}

func TestABoostStartsAndEndsWithUpdatesInFlight(t *testing.T) {
	onEveryLink(t, withModes, func(t *testing.T, r *runner) {
		// The client learns of each change as it would from a property: with the next sync.
		tell := func(speed float64, mode string) {
			tick := r.Game.Tick()
			r.Until(2*time.Second, func() bool { return r.client.Tick() > tick })
			r.body.Speed, r.mode = speed, mode
			r.Run(1100 * time.Millisecond)
		}
		r.input.X = 1
		for range 3 {
			r.limit().Max = 20
			tell(20, "")
			r.limit().Max = 5
			r.input.X, r.input.Z = r.input.Z, r.input.X
			tell(5, "")
			r.limit().Allow("dash", true)
			tell(30, "dash")
			r.limit().Allow("dash", false)
			tell(5, "")
		}
		if r.expect(0); r.corrections > 0 {
			t.Errorf("%d corrections", r.corrections)
		}
	})
}

func TestABoostEndsForAnOwnerWhoPretendsNotToKnow(t *testing.T) {
	r := newRunner(t, gametest.Link{}, scripts.SpeedLimit{Max: 20})
	r.body.Speed, r.input.X = 20, 1
	r.Run(time.Second)
	r.client.Hostile().Rewrite = func(op gametest.Op) []gametest.Op {
		if _, ok := op.(gametest.Ack); ok {
			return nil
		}
		return []gametest.Op{op}
	}
	r.limit().Max = 8
	r.Run(time.Second)
	if got := r.speed(); got > 8.05 {
		t.Errorf("%.2f m/s", got)
	}
}

func TestADashNeedsNoRoundTripAndLastsAsGranted(t *testing.T) {
	start := func(r *runner) {
		dash.Handle(r.Game.On(r.entity), func(*game.Call, struct{}) error {
			r.Game.Grant(r.entity, "dash", 200*time.Millisecond)
			return nil
		})
		r.input.X = 1
	}
	burst := func(r *runner, steps int) {
		r.Run(time.Second)
		r.after = func(k *bot.Control, dt float64) {
			if steps == 0 {
				return
			}
			if r.mode == "" { // in the very step of the call
				bot.Send(r.client.Controlled()[0], dash, struct{}{})
			}
			r.mode, k.Mode, k.Position.X = "dash", "dash", k.Position.X+22*dt
			if steps--; steps == 0 {
				r.mode = ""
			}
		}
		r.Run(3 * time.Second)
	}
	onEveryLink(t, withModes, func(t *testing.T, r *runner) {
		start(r)
		for range 4 {
			burst(r, 12)
		}
		if r.expect(0); r.corrections > 0 {
			t.Errorf("%d corrections", r.corrections)
		}
	})
	r := newRunner(t, gametest.Link{}, withModes)
	start(r)
	burst(r, 120)
	// 200 ms at 22 m/s more, and then braking from that.
	if gained := r.at().X - 4*8; gained > 4.4+5 || len(r.blamed()) == 0 {
		t.Errorf("a dash that went on gained %.1f m, with blame for %q", gained, r.blamed())
	}
}

func TestMovingPlatformsCarryTheirRiders(t *testing.T) {
	for name, move := range map[string]func(t *components.Transform, seconds float64){
		"sliding": func(t *components.Transform, s float64) { t.Position.X = 4 * math.Sin(s) },
		"lifting": func(t *components.Transform, s float64) { t.Position.Y = 3.5 - 3*math.Cos(s) },
		"turning": func(t *components.Transform, s float64) { t.Rotation = components.Yaw(s) },
	} {
		t.Run(name, func(t *testing.T) {
			onEveryLink(t, scripts.SpeedLimit{}, func(t *testing.T, r *runner) {
				platform := r.Game.On(solidBox(r.Game, r3.Vec{Y: 0.5}, r3.Vec{X: 10, Y: 0.5, Z: 10}))
				r.place(r3.Vec{Y: 0.75, Z: 2})
				began := r.Game.Now()
				motor := r.Game.Attach(platform.Entity())
				motor.OnUpdate(0, func() { move(platform.Transform(), (r.Game.Now() - began).Seconds()) })
				aboard := func() r3.Vec {
					at := platform.Transform().Filled()
					at.Rotation.Real *= -1
					return r3.Rotation(at.Rotation).Rotate(r3.Sub(r.at(), at.Position))
				}
				for i := range 150 {
					r.input.Jump = i > 75 && i%20 == 0
					r.Run(100 * time.Millisecond)
					if r.Sync(); math.Hypot(aboard().X, aboard().Z-2) > 0.1 || aboard().Y < 0.18 {
						t.Fatalf("after %v it is at %v on the platform", r.Game.Now()-began, aboard())
					}
				}
				motor.Detach()
				r.expect(0)
			})
		})
	}
}

func TestBoardingAndLeavingAMovingPlatformBlameNobody(t *testing.T) {
	for name, velocity := range map[string]r3.Vec{"away": {X: 3}, "toward": {X: -3}, "across": {Z: 3}, "up": {Y: 0.5}, "down": {Y: -0.3}} {
		t.Run(name, func(t *testing.T) {
			onEveryLink(t, scripts.SpeedLimit{}, func(t *testing.T, r *runner) {
				platform := r.Game.On(solidBox(r.Game, r3.Vec{X: 11, Y: 0.5}, r3.Vec{X: 14, Y: 0.4, Z: 40}))
				platform.OnUpdate(0, func() {
					at := platform.Transform()
					at.Position = r3.Add(at.Position, r3.Scale(r.Game.Delta(), velocity))
				})
				r.Run(300 * time.Millisecond)
				r.input = character.Input{X: 1, Jump: true}
				r.Until(5*time.Second, func() bool { return !r.airborne && r.control().Position.Y > 0.1 })
				r.input = character.Input{}
				r.Run(time.Second)
				if top := platform.Transform().Position.Y + 0.2; math.Abs(r.at().Y-top) > 0.15 {
					t.Fatalf("at %v, and the platform's top is at %v", r.at(), top)
				}
				r.input.X = 1
				r.Run(7 * time.Second)
				r.expect(0)
			})
		})
	}
}

func TestDoorsAndTrapdoorsAreJudgedAsTheOwnerSawThem(t *testing.T) {
	onEveryLink(t, scripts.SpeedLimit{}, func(t *testing.T, r *runner) {
		r.input.X = 1
		r.Until(3*time.Second, func() bool { return r.control().Position.X > 8 })
		behind := r.control().Position.X - 0.45 // and ahead of where the server has it
		solidBox(r.Game, r3.Vec{X: behind}, r3.Vec{X: 0.02, Y: 10, Z: 10})
		r.Run(time.Second)
		if r.expect(0); r.at().X < behind {
			t.Fatalf("the door shut on a player who was through it")
		}

		bridge := solidBox(r.Game, r3.Vec{Y: 5, Z: 50}, r3.Vec{X: 100, Y: 1, Z: 10})
		r.place(r3.Vec{Y: 5.5, Z: 50})
		r.input.X = 1
		r.Run(time.Second)
		r.Game.Despawn(bridge)
		r.Run(2 * time.Second)
		if r.expect(0); r.corrections > 0 {
			t.Errorf("%d corrections", r.corrections)
		}
	})
}

func TestAMovingWallShovesEvenASilentOwner(t *testing.T) {
	for _, silent := range []bool{false, true} {
		r := newRunner(t, gametest.WiFi(), scripts.SpeedLimit{})
		r.client.Paused = silent
		wall := r.Game.On(solidBox(r.Game, r3.Vec{X: -1}, r3.Vec{X: 0.1, Y: 10, Z: 10}))
		wall.OnUpdate(0, func() { wall.Transform().Position.X = min(wall.Transform().Position.X+3*r.Game.Delta(), 8) })
		if r.Run(6 * time.Second); r.at().X < 8.38 {
			t.Errorf("silent %v: the wall passed through, and left it at %v", silent, r.at())
		}
		r.client.Paused = false
		r.expect(1)
	}
}

func TestALaunchCannotBeSavedForLater(t *testing.T) {
	r := newRunner(t, gametest.Link{}, scripts.SpeedLimit{})
	r.after = func(k *bot.Control, _ float64) { k.Position, k.Velocity = r3.Vec{}, r3.Vec{} }
	r.Game.Push(r.entity, r3.Vec{Y: 11.5})
	r.Run(3 * time.Second)
	r.once(func(k *bot.Control) { k.Velocity.Y = 11.5 })
	if height, _ := r.flight(2*time.Second, 0); height > jumpHeight+0.004 {
		t.Errorf("it rose %.2f m", height)
	}
}
