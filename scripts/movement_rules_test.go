package scripts_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
	"github.com/umpire/umpire/validate"
)

var withModes = scripts.SpeedLimit{Modes: []components.Mode{
	{Name: "sprint", Max: 12},
	{Name: "swim", Max: 4, Up: 2, Down: 2, Weightless: true},
	{Name: "dash", Max: 30, Locked: true},
	{Name: "fly", Weightless: true, Locked: true},
}}

func TestAClaimedModeGetsOnlyWhatTheServerAllows(t *testing.T) {
	for claim, want := range map[string]struct {
		speed float64
		mode  string
	}{"": {8, ""}, "sprint": {12, "sprint"}, "swim": {4, "swim"}, "dash": {8, ""}, "warp": {8, ""}} {
		r, mode := newRunner(t, gametest.Link{}, withModes), "none"
		r.Game.On(r.entity).ValidateMove(func(m *validate.Move) validate.Result { mode = m.Mode; return validate.Pass })
		r.mode, r.body.Speed, r.input.X = claim, 30, 1
		if got := r.speed(); math.Abs(got-want.speed) > 0.05 || mode != want.mode {
			t.Errorf("claiming %q: %.2f m/s in mode %q, want %+v", claim, got, mode, want)
		}
	}
}

func TestAWeightlessModeHasItsOwnVerticalLimit(t *testing.T) {
	for mode, want := range map[string]float64{"swim": 10, "fly": jumpHeight} {
		r := newRunner(t, gametest.Link{}, withModes)
		r.mode, r.after = mode, func(k *bot.Control, _ float64) { k.Velocity.Y = 9 }
		if height, _ := r.flight(5*time.Second, 0); height > want+0.01 || height < want-0.2 {
			t.Errorf("claiming %q: %.2f m up, want %v", mode, height, want)
		}
	}
}

func TestAFlierWhoLosesTheModeComesDown(t *testing.T) {
	r := newRunner(t, gametest.WiFi(), withModes)
	r.limit().Allow("fly", true)
	r.mode, r.after = "fly", func(k *bot.Control, _ float64) { k.Position.Y, k.Velocity.Y = min(k.Position.Y+0.1, 5), 0 }
	if r.Run(5 * time.Second); r.at().Y != 5 || len(r.Refusals) > 0 {
		t.Fatalf("at %v with %+v", r.at(), r.Refusals)
	}
	r.client.Paused = true
	r.limit().Allow("fly", false)
	if r.Run(3500 * time.Millisecond); r.at().Y > 0.004 {
		t.Errorf("still at %v", r.at())
	}
}

func TestToleranceGivesACheaterExactlyItsFactor(t *testing.T) {
	r := newRunner(t, gametest.Link{}, scripts.SpeedLimit{Tolerance: 1.15})
	r.body.JumpSpeed, r.input.Jump = 20, true
	if height, _ := r.flight(3*time.Second, 0); height > 1.15*jumpHeight || height < 1.14*jumpHeight {
		t.Errorf("a jump of %.3f m", height)
	}
	r.body.Speed, r.input = 20, character.Input{X: 1}
	if got := r.speed(); math.Abs(got-9.2) > 0.05 {
		t.Errorf("%.2f m/s", got)
	}
}

func TestOneOffenceGetsOneCorrection(t *testing.T) {
	for _, c := range []struct {
		name, rule string
		commit     func(*runner)
	}{
		{"super jump", "gravity", func(r *runner) { r.once(func(k *bot.Control) { k.Velocity.Y = 11.5 }) }},
		{"jump in mid-air", "gravity", func(r *runner) {
			r.hop()
			r.Run(400 * time.Millisecond)
			r.once(func(k *bot.Control) { k.Velocity.Y = 9 })
		}},
		{"jump after walking off a ledge", "gravity", func(r *runner) {
			solidBox(r.Game, r3.Vec{}, r3.Vec{X: 2, Y: 10, Z: 2})
			r.place(r3.Vec{Y: 5})
			r.input.X = 1
			r.Until(time.Second, func() bool { return r.airborne })
			r.Run(50 * time.Millisecond)
			r.once(func(k *bot.Control) { k.Velocity.Y = 6 })
		}},
		{"teleport", "speed", func(r *runner) { r.once(func(k *bot.Control) { k.Position.X += 30 }) }},
		{"teleport toward a wall", "speed", func(r *runner) {
			solidBox(r.Game, r3.Vec{Z: 1}, r3.Vec{X: 100, Y: 10, Z: 0.02})
			r.place(r3.Vec{})
			r.once(func(k *bot.Control) { k.Position.Z += 30 })
		}},
		{"through a wall", "wall", func(r *runner) {
			solidBox(r.Game, r3.Vec{X: 3}, r3.Vec{X: 0.02, Y: 10, Z: 100})
			r.place(r3.Vec{})
			x := 0.0
			r.after = func(k *bot.Control, dt float64) {
				if x += 8 * dt; r.resets == 0 {
					k.Position.X = x
				}
			}
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			onEveryLink(t, scripts.SpeedLimit{}, func(t *testing.T, r *runner) {
				c.commit(r)
				r.Run(2 * time.Second)
				if r.expect(1, c.rule); r.corrections != 1 {
					t.Errorf("%d corrections", r.corrections)
				}
			})
		})
	}
}

func TestClampGoesAsFarAsAllowedAndRefuseGoesNowhere(t *testing.T) {
	for response, want := range map[components.Response]float64{components.Clamp: 8.0/60 + 0.048, components.Refuse: 0} {
		r := newRunner(t, gametest.WiFi(), scripts.SpeedLimit{Response: response})
		r.once(func(k *bot.Control) { k.Position.X = 30 })
		r.Step()
		if r.expect(1, "speed"); math.Abs(r.control().Position.X-want) > 0.001 || r.corrections != 1 {
			t.Errorf("response %d: at %v after %d corrections", response, r.control().Position, r.corrections)
		}
	}
}

func TestSilenceInTheAirIsAFallAndNoOffence(t *testing.T) {
	for steps := 1; steps < 44; steps += 3 {
		r := newRunner(t, gametest.Link{}, scripts.SpeedLimit{})
		r.hop()
		r.Game.After(time.Duration(steps)*time.Second/60, func() { r.client.Paused = true })
		if _, air := r.flight(4*time.Second, 0); air > jumpTime+time.Second || r.at().Y > 0.004 {
			t.Errorf("silent after %d steps: %v in the air, and now at %v", steps, air, r.at())
		}
		r.client.Paused = false
		if r.expect(1); r.corrections > 1 {
			t.Errorf("silent after %d steps: %d corrections", steps, r.corrections)
		}
	}
}

func TestReconnectingDoesNotHoldABodyUp(t *testing.T) {
	r := newRunner(t, gametest.Link{}, scripts.SpeedLimit{})
	r.hop()
	r.Run(300 * time.Millisecond)
	r.client.Hostile().Hold()
	for range 4 {
		r.Run(400 * time.Millisecond)
		r.client.Resume()
	}
	if r.at().Y > 0.004 {
		t.Errorf("still at %v", r.at())
	}
}

func TestSlowFramesHiddenTabsAndStallsAreNotCheating(t *testing.T) {
	for _, pause := range []time.Duration{117 * time.Millisecond, 450 * time.Millisecond, 2017 * time.Millisecond, 8 * time.Second} {
		r := newRunner(t, gametest.WiFi(), scripts.SpeedLimit{})
		r.input.X = 1
		for range 4 {
			r.client.Paused = true
			r.Run(pause)
			r.client.Paused = false
			r.Run(min(pause*pause/time.Second, time.Second) + time.Second/60)
		}
		if r.expect(0); r.corrections > 0 {
			t.Errorf("pauses of %v: %d corrections, and %+v", pause, r.corrections, r.Refusals)
		}
	}
	for _, stall := range []time.Duration{900 * time.Millisecond, 1500 * time.Millisecond, 4 * time.Second, 12 * time.Second} {
		r := newRunner(t, gametest.Broadband(), scripts.SpeedLimit{})
		r.input = character.Input{X: 1, Jump: true}
		r.Run(time.Second)
		r.client.Stall(stall)
		r.Run(stall + 5*time.Second)
		if r.expect(3); r.corrections > 3 || stall < time.Second && r.corrections > 0 {
			t.Errorf("a stall of %v: %d corrections, and %+v", stall, r.corrections, r.Refusals)
		}
	}
}

func TestHonestPlayPassesAtAnyTickRate(t *testing.T) {
	for _, rate := range []int{10, 20, 30, 128, 240} {
		r := newRunnerIn(t, game.Type{TickRate: rate}, gametest.Broadband(), scripts.SpeedLimit{})
		for i := range 8 {
			x, z := math.Sincos(float64(i) * math.Pi / 4)
			slope := r.Game.On(solidBox(r.Game, r3.Vec{X: 5 * x, Z: 5 * z}, r3.Vec{X: 3, Y: 0.2, Z: 8}))
			tilt := quat.Number(r3.NewRotation(-0.2*float64(i), r3.Vec{X: 1}))
			slope.Transform().Rotation = quat.Mul(components.Yaw(float64(i)*math.Pi/4), tilt)
		}
		r.Run(time.Second)
		for i := range 16 {
			x, z := math.Sincos(float64(i) * math.Pi / 4)
			r.place(r3.Vec{Y: 0.2})
			r.input = character.Input{X: float32(x), Z: float32(z), Jump: i >= 8}
			r.Run(1500 * time.Millisecond)
			if r.input = (character.Input{}); r.corrections > 0 || len(r.Refusals) > 0 {
				t.Fatalf("%d ticks a second, run %d: %d corrections, and %+v", rate, i, r.corrections, r.Refusals)
			}
		}
	}
}

func TestAnOwnerWhoNeverAcknowledgesIsNotExcusedForEver(t *testing.T) {
	r := newRunner(t, gametest.Link{}, scripts.SpeedLimit{})
	r.control().Ease, r.input.X = time.Hour, 1
	for range 60 {
		r.Game.On(r.entity).Transform().Position.Z += 0.01
		r.Step()
	}
	r.client.Hostile().Rewrite = hideProgress
	r.Run(5 * time.Second)
	if rules := r.blamed(); len(rules) != 1 || rules[0] != "no-ack" {
		t.Errorf("blamed for %q", rules)
	}
}

func TestMistakesInALimitPanicWithTheirCause(t *testing.T) {
	for cause, mistake := range map[string]func(*runner){
		"ServerMax at least Max": func(r *runner) { r.limit().ServerMax = 7 },
		"must be positive":       func(r *runner) { r.limit().Up = math.NaN() },
		"1 or more":              func(r *runner) { r.limit().Tolerance = 0.15 },
		"Radius":                 func(r *runner) { r.limit().Body.Radius = 0.05 },
		"a name of its own":      func(r *runner) { r.limit().Modes[1].Name = "sprint" },
		`mode "swim" must`:       func(r *runner) { r.limit().Modes[1].Up = -1 },
		`no mode "run"`:          func(r *runner) { r.limit().Allow("run", true) },
		`no mode "roll"`:         func(r *runner) { r.Game.Grant(r.entity, "roll", time.Second) },
		"finite":                 func(r *runner) { r.Game.Push(r.entity, r3.Vec{X: math.Inf(1)}) },
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, cause) {
					t.Errorf("got the panic %q, want one that says %q", got, cause)
				}
			}()
			r := newRunner(t, gametest.Link{}, withModes)
			mistake(r)
			r.Step()
		}()
	}
}

func TestAGrantUnlocksOnlyItsOwnMode(t *testing.T) {
	for granted, want := range map[string]float64{"dash": 30, "fly": 8} {
		r := newRunner(t, gametest.Link{}, withModes)
		r.Game.Grant(r.entity, granted, time.Minute)
		r.mode, r.body.Speed, r.input.X = "dash", 30, 1
		if got := r.speed(); math.Abs(got-want) > 0.05 {
			t.Errorf("dashing with a grant of %q: %.2f m/s, want %v", granted, got, want)
		}
	}
}
