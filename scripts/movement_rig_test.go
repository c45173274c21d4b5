package scripts_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

const (
	jumpHeight = 1.62
	jumpTime   = 720 * time.Millisecond
)

var dash = game.NewRPC[struct{}]("dash")

// A runner is a body on a wide floor, whose client moves it with the character controller.
type runner struct {
	*gametest.Room
	t      gametest.TB
	client *gametest.Client
	entity ecs.Entity

	body     character.Config // as the client has it
	input    character.Input
	airborne bool
	mode     string
	after    func(k *bot.Control, dt float64) // runs after the controller, if set

	corrections, resets int
}

func newRunner(t gametest.TB, link gametest.Link, limit scripts.SpeedLimit, options ...gametest.Option) *runner {
	t.Helper()
	return newRunnerIn(t, game.Type{}, link, limit, options...)
}

func newRunnerIn(t gametest.TB, kind game.Type, link gametest.Link, limit scripts.SpeedLimit, options ...gametest.Option) *runner {
	t.Helper()
	kind.Name, kind.Schema = "run", game.Schema{dash}
	r := &runner{t: t, Room: gametest.Open(t, kind, options...)}
	solidBox(r.Game, r3.Vec{Y: -0.01}, r3.Vec{X: 1e4, Y: 0.02, Z: 1e4})
	r.client = r.Join(gametest.Over(link))
	r.entity = r.client.Player.Spawn(components.MayMove, ecs.With(components.At(0, 0, 0)))
	if limit.Body == nil {
		limit.Body = &r.body
	}
	r.Game.Attach(r.entity, limit)
	r.client.OnStep(func(dt float64) {
		for _, e := range r.client.Controlled() {
			k := e.Control()
			s := character.State{Position: k.Position, Velocity: k.Velocity}
			r.body.Step(r.client.Level(), &s, r.input, dt)
			if k.Position, k.Velocity, k.Mode, r.airborne = s.Position, s.Velocity, r.mode, s.Airborne; r.after != nil {
				r.after(k, dt)
			}
		}
	})
	r.client.OnCorrection(func(_ *bot.Entity, c bot.Correction) {
		if r.corrections++; c.Reset {
			r.resets++
		}
	})
	r.Until(5*time.Second, func() bool { return len(r.client.Controlled()) == 1 })
	r.Run(500 * time.Millisecond)
	return r
}

func (r *runner) control() *bot.Control { return r.client.Controlled()[0].Control() }
func (r *runner) at() r3.Vec            { return r.Game.On(r.entity).Transform().Position }

func (r *runner) limit() *components.SpeedLimit {
	return ecs.Get[components.SpeedLimit](r.Game.World(), r.entity)
}

// once makes a change in the client's next step.
func (r *runner) once(f func(*bot.Control)) {
	r.after = func(k *bot.Control, _ float64) { r.after = nil; f(k) }
}

// place teleports the runner, and waits for it to have landed.
func (r *runner) place(at r3.Vec) {
	r.Game.Teleport(r.entity, at)
	r.Run(2 * time.Second)
	r.corrections, r.resets = 0, 0
}

// hop presses jump for one step.
func (r *runner) hop() {
	r.input.Jump = true
	r.Step()
	r.input.Jump = false
}

// speed returns the server's mean horizontal speed over some seconds, after one to get going.
func (r *runner) speed() float64 {
	r.Run(time.Second)
	from := r.at()
	r.Run(4 * time.Second)
	return math.Hypot(r.at().X-from.X, r.at().Z-from.Z) / 4
}

// flight returns the server's greatest height over a span, and its longest time above a height.
func (r *runner) flight(d time.Duration, ground float64) (height float64, air time.Duration) {
	left := r.Game.Now()
	for end := left + d; r.Game.Now() < end; r.Step() {
		if r.at().Y < ground+0.004 {
			left = r.Game.Now()
		}
		height, air = max(height, r.at().Y), max(air, r.Game.Now()-left)
	}
	return height, air
}

// blamed returns the rules of the refusals that were not excused, without repeats.
func (r *runner) blamed() (rules []string) {
	for _, refusal := range r.Refusals {
		if !refusal.Excused && !slices.Contains(rules, refusal.Rule) {
			rules = append(rules, refusal.Rule)
		}
	}
	return rules
}

// expect lets go of the keys, and checks that both ends come to agree, after so many resets at most and with these rules broken.
func (r *runner) expect(resets int, rules ...string) {
	r.t.Helper()
	r.input, r.after = character.Input{}, nil
	r.Run(5 * time.Second)
	if r3.Norm(r3.Sub(r.at(), r.control().Position)) > 0.051 {
		r.t.Fatalf("the server has %v, and the owner %v", r.at(), r.control().Position)
	}
	if r.resets > resets || !slices.Equal(r.blamed(), rules) {
		r.t.Fatalf("%d resets and blame for %q; want at most %d, and %q: %+v", r.resets, r.blamed(), resets, rules, r.Refusals[:min(len(r.Refusals), 5)])
	}
}

// onEveryLink runs a test on each profile, with corrections applied at once and eased as the SDK does.
func onEveryLink(t *testing.T, limit scripts.SpeedLimit, test func(*testing.T, *runner)) {
	for name, link := range map[string]gametest.Link{"direct": {}, "broadband": gametest.Broadband(), "wifi": gametest.WiFi(), "mobile": gametest.Mobile()} {
		for _, ease := range []time.Duration{0, 100 * time.Millisecond} {
			t.Run(name+"/"+ease.String(), func(t *testing.T) {
				r := newRunner(t, link, limit)
				r.control().Ease = ease
				test(t, r)
			})
		}
	}
}

// hideProgress is the Rewrite of a client that acknowledges no correction.
func hideProgress(op gametest.Op) []gametest.Op {
	if move, ok := op.(gametest.Move); ok {
		move.Progress = nil
		op = move
	}
	return []gametest.Op{op}
}
