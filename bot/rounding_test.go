package bot_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/validate"
)

// A pen is a room with one entity, whose owner's steps the test sets.
type pen struct {
	*gametest.Room
	client      *gametest.Client
	scope       *game.Scope
	step        func(k *bot.Control, dt float64)
	corrections int
}

func newPen(t *testing.T, validator func(*validate.Move) validate.Result) *pen {
	p := &pen{Room: gametest.Open(t, game.Type{Name: "pen"}), step: func(*bot.Control, float64) {}}
	p.client = p.Join(gametest.Over(gametest.Broadband()))
	p.scope = p.Game.On(p.client.Player.Spawn(components.MayMove, ecs.With(components.At(0, 2, 0))))
	p.scope.ValidateMove(validator)
	p.Run(time.Second)
	p.client.OnStep(func(dt float64) { p.step(p.client.Controlled()[0].Control(), dt) })
	p.client.OnCorrection(func(*bot.Entity, bot.Correction) { p.corrections++ })
	return p
}

// wander moves along the ground at speeds that no grid holds.
func wander(k *bot.Control, dt float64) {
	k.Position.X += math.Pi * dt
	k.Position.Z += math.Sin(k.Position.X) * dt
}

func TestAnOwnerWhoStopsAtABoundIsNotRefused(t *testing.T) {
	for _, floor := range []float64{0, 0.1, 1.0 / 3, 0.7} {
		p := newPen(t, func(m *validate.Move) validate.Result {
			if m.To.Position.Y < floor-1e-7 { // single precision's error
				return validate.Fail
			}
			return validate.Pass
		})
		p.step = func(k *bot.Control, dt float64) {
			wander(k, dt)
			k.Position.Y = max(k.Position.Y-math.E*dt, floor)
		}
		p.Run(3 * time.Second)
		if y := p.scope.Transform().Position.Y; len(p.Refusals)+p.corrections > 0 || y > floor+0.0005 {
			t.Errorf("on a floor at %v it is at %v, with %d corrections and the refusals %+v", floor, y, p.corrections, p.Refusals)
		}
	}
}

func TestEchoesOfWhatTheServerSetComeToAnEnd(t *testing.T) {
	for name, step := range map[string]func(*bot.Control, float64){"at rest": func(*bot.Control, float64) {}, "moving": wander} {
		for _, ease := range []time.Duration{0, 100 * time.Millisecond} {
			height, facing := 2.0, components.Yaw(0)
			p := newPen(t, func(m *validate.Move) validate.Result {
				m.To.Position.Y, m.To.Rotation = height, facing
				return validate.Pass
			})
			// A long burst of wild moves leaves the coarsest grid.
			p.step = func(k *bot.Control, dt float64) {
				k.Ease = ease
				k.Position.X, k.Position.Z = 500*math.Sin(k.Position.X+dt), 500*math.Cos(k.Position.X)
			}
			for i := range 10 {
				wild := p.step
				p.Run(5 * time.Second)
				p.step = step
				height, facing = 0.123457*float64(i), components.Yaw(0.7*float64(i+1))
				p.scope.Transform().Rotation = facing
				p.Run(time.Second)
				p.corrections = 0
				p.Run(time.Second)
				if p.corrections > 0 {
					t.Fatalf("%s, easing over %v, it is still corrected %d times a second", name, ease, p.corrections)
				}
				p.step = wild
			}
		}
	}
}

func TestAPlayersLaterUpdatesOutliveAnyTampering(t *testing.T) {
	var held []byte
	for name, tamper := range map[string]func(c *gametest.Client, n int, update []byte) []byte{
		"drop":    func(*gametest.Client, int, []byte) []byte { return nil },
		"replace": func(*gametest.Client, int, []byte) []byte { return []byte{8, 1} }, // a ping
		"repeat":  func(_ *gametest.Client, _ int, update []byte) []byte { return slices.Concat(update, update) },
		"add": func(c *gametest.Client, _ int, update []byte) []byte {
			c.SendRaw(update)
			return update
		},
		"overwrite": func(_ *gametest.Client, _ int, update []byte) []byte { return append(update[:0], 8, 1) },
		"reorder": func(c *gametest.Client, n int, update []byte) []byte {
			if n == 0 {
				held = update
				return nil
			}
			c.SendRaw(update)
			return held
		},
	} {
		var claims, truth []r3.Vec
		p := newPen(t, func(m *validate.Move) validate.Result {
			claims = append(claims, m.To.Position)
			return validate.Pass
		})
		p.step = func(k *bot.Control, dt float64) {
			wander(k, dt)
			truth = append(truth, k.Position)
		}
		p.Run(time.Second)
		n := -1
		p.client.Tamper = func(update []byte) []byte {
			n++
			if n < 2 {
				return tamper(p.client, n, update)
			}
			return update
		}
		p.Run(time.Second)
		if p.client.Err != nil || len(claims) < len(truth)-20 {
			t.Errorf("%s: the server got %d of %d points: %v", name, len(claims), len(truth), p.client.Err)
		}
		for _, claim := range claims {
			if !slices.ContainsFunc(truth, func(at r3.Vec) bool { return r3.Norm(r3.Sub(at, claim)) < 0.001 }) {
				t.Fatalf("%s: the owner was never at %v", name, claim)
			}
		}
	}
}

func TestTheAckBeforeACallIsNotRounded(t *testing.T) {
	room := gametest.Open(t, harbour)
	client := room.Join(gametest.Over(gametest.WiFi()))
	var last gametest.Op
	exact := 0
	client.Hostile().Rewrite = func(op gametest.Op) []gametest.Op {
		if _, ok := op.(gametest.Call); ok && last.(gametest.Ack).Delay%time.Millisecond != 0 {
			exact++
		}
		last = op
		return []gametest.Op{op}
	}
	for range 100 {
		bot.Ask(client.Controlled()[0], weigh, cargo{})
		room.Sync()
	}
	if exact < 90 {
		t.Errorf("only %d of 100 calls had a moment between two milliseconds", exact)
	}
}
