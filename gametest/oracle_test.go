package gametest_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
	"github.com/umpire/umpire/systems"
)

var (
	strike = game.NewRPC[struct{}]("strike")
	yard   = game.Type{Name: "yard", Schema: game.Schema{strike, scripts.Walk}}
)

// A trial has a body that is promised the default limits, with a dash of 20 m/s, and that nothing holds to them.
// It stands at the origin, and there is a thin wall at x = 50.
type trial struct {
	*gametest.Room
	oracle *gametest.Oracle
	client *gametest.Client
	body   ecs.Entity
	limit  components.SpeedLimit
}

func solid(r *game.Room, at, size r3.Vec) ecs.Entity {
	return r.Spawn(ecs.With(components.Transform{Position: at}), ecs.With(components.Solid{Shape: collision.Box(size)}))
}

func openTrial(t gametest.TB) *trial {
	tr := &trial{Room: gametest.Open(t, yard), limit: components.SpeedLimit{Body: &character.Config{}}}
	solid(tr.Game, r3.Vec{Y: -0.5}, r3.Vec{X: 1000, Y: 1, Z: 1000})
	solid(tr.Game, r3.Vec{X: 50.01}, r3.Vec{X: 0.02, Y: 20, Z: 20})
	tr.oracle = tr.Oracle()
	tr.client = tr.Join()
	tr.body = tr.client.Player.Spawn(components.MayMoveUnchecked, ecs.With(components.At(0, 0, 0)))
	tr.oracle.Limit(tr.body, func() components.SpeedLimit { return tr.limit })
	tr.Run(time.Second)
	return tr
}

// play moves the body as rules would that let anything through: f gets the seconds since it began, in each tick.
func (tr *trial) play(d time.Duration, f func(t *components.Transform, seconds float64)) {
	began := tr.Game.Now()
	tr.Game.AddSystem("no rules", systems.Validation, func(r *game.Room) { f(r.On(tr.body).Transform(), (r.Now() - began).Seconds()) })
	tr.Run(d)
	tr.Game.RemoveSystem("no rules")
}

func (tr *trial) move(d time.Duration, velocity r3.Vec) {
	tr.play(d, func(t *components.Transform, _ float64) {
		t.Position = r3.Add(t.Position, r3.Scale(tr.Game.Delta(), velocity))
	})
}

// jump follows an arc from the floor, and waits at its top.
func (tr *trial) jump(speed, wait float64) {
	tr.play(3*time.Second, func(t *components.Transform, s float64) {
		s = min(s, max(s-wait, speed/25))
		t.Position.Y = max(speed*s-25*s*s/2, 0)
	})
}

func (tr *trial) broken() (names []string) {
	for _, f := range tr.oracle.Violations() {
		names = append(names, f.Guarantee)
	}
	slices.Sort(names)
	return names
}

const ms = time.Millisecond

// Each case is played just inside a bound, and then just outside it.
func TestTheOracleDrawsEachLineWhereItIsStated(t *testing.T) {
	for name, c := range map[string]struct {
		play            func(tr *trial, x float64)
		inside, outside float64
		breaks          string
	}{
		"running for 4 s": {func(tr *trial, x float64) { tr.move(4*time.Second, r3.Vec{Z: x}) }, 8.47, 8.48, "distance"},
		"a burst":         {func(tr *trial, x float64) { tr.move(100*ms, r3.Vec{Z: x}) }, 11.5, 11.6, "pace"},
		"catching up after a silence of 300 ms": {func(tr *trial, x float64) {
			tr.client.Stall(550 * ms)
			tr.Run(550 * ms)
			tr.move(time.Duration(x*1e9), r3.Vec{Z: 9.6})
		}, 1.6, 1.9, "distance"},
		"rising": {func(tr *trial, x float64) {
			tr.limit.Weightless = true
			tr.move(4*time.Second, r3.Vec{Y: x})
		}, 12.6, 12.8, "rise"},
		"sinking": {func(tr *trial, x float64) {
			tr.limit.Weightless = true
			tr.Game.Teleport(tr.body, r3.Vec{Y: 500})
			tr.move(4*time.Second, r3.Vec{Y: -x})
		}, 58, 58.5, "fall"},
		"keeping a limit that was lowered": {func(tr *trial, x float64) {
			tr.limit.Max = 4
			tr.move(time.Duration(x*1e9), r3.Vec{Z: 8})
		}, 0.7, 0.83, "pace"},
		"jumping":  {func(tr *trial, x float64) { tr.jump(x, 0) }, 9.1, 9.2, "height"},
		"hovering": {func(tr *trial, x float64) { tr.jump(9, x) }, 1, 1.15, "airtime"},
		"jumping with a push": {func(tr *trial, x float64) {
			tr.Game.Give(tr.body, tr.client.Player, 0) // so that the room does not carry it
			tr.Game.Push(tr.body, r3.Vec{Y: 3})
			tr.jump(x, 0)
		}, 12, 12.2, "height"},
		"putting off a push": {func(tr *trial, x float64) {
			tr.Game.Give(tr.body, tr.client.Player, 0) // so that the room does not carry it
			tr.Game.Push(tr.body, r3.Vec{Y: 9})
			tr.Run(time.Duration(x * 1e9))
			tr.jump(9, 0)
		}, 1.1, 1.55, "push"},
		"diving": {func(tr *trial, x float64) {
			tr.Game.Teleport(tr.body, r3.Vec{Y: 20})
			tr.play(2*time.Second, func(t *components.Transform, s float64) { t.Position.Y = max(20-x*s*s/2, 0) })
		}, 25, 40, "dive"},
		"leaning on a wall": {func(tr *trial, x float64) {
			tr.Game.Teleport(tr.body, r3.Vec{X: 49})
			tr.move(time.Second, r3.Vec{X: 0.6 + x})
		}, 0.059, 0.063, "wall"},
		"crossing a wall in one tick": {func(tr *trial, x float64) {
			tr.limit.Max = 500
			tr.Game.Teleport(tr.body, r3.Vec{X: 49, Z: x})
			tr.Step()
			tr.move(tr.tick(), r3.Vec{X: 120})
		}, 10.5, 9, "wall"},
		"passing a door that has shut": {func(tr *trial, x float64) {
			solid(tr.Game, r3.Vec{Z: 0.5}, r3.Vec{X: 5, Y: 5, Z: 0.1})
			tr.Run(time.Duration(x * 1e9))
			tr.move(200*ms, r3.Vec{Z: 8})
		}, 0.5, 0.9, "wall"},
		"creeping while frozen": {func(tr *trial, x float64) {
			tr.Game.Freeze(tr.body)
			tr.move(time.Second, r3.Vec{Z: x})
		}, 0.045, 0.055, "frozen"},
		"tilting": {func(tr *trial, x float64) {
			tr.client.Entity(tr.body).Control().Rotation = quat.Number(r3.NewRotation(x*math.Pi/180, r3.Vec{X: 1}))
			tr.Run(time.Second)
		}, 1, 1.1, "tilt"},
		"shrinking": {func(tr *trial, x float64) {
			tr.play(time.Second, func(t *components.Transform, _ float64) { t.Scale = r3.Vec{X: 1, Y: x, Z: 1} })
		}, 1, 0.99, "scale"},
		"calling for 4 s": {func(tr *trial, x float64) {
			tr.oracle.Cooldown("strike", time.Duration(x*1e9))
			tr.strikes(41, 1, 100*ms)
		}, 0.106, 0.108, "cooldown"},
		"calling twice at once": {func(tr *trial, x float64) {
			tr.oracle.Cooldown("strike", 34*ms)
			tr.strikes(1, int(x), 100*ms)
		}, 1, 2, "volley"},
	} {
		t.Run(name, func(t *testing.T) {
			for x, want := range map[float64][]string{c.inside: nil, c.outside: {c.breaks}} {
				tr := openTrial(t)
				c.play(tr, x)
				if !slices.Equal(tr.broken(), want) {
					t.Errorf("with %v the oracle found %v, want %v", x, tr.oracle.Violations(), want)
				}
			}
		})
	}
}

func (tr *trial) tick() time.Duration { return time.Duration(tr.Game.Delta() * 1e9) }

// strikes calls an RPC that has no rules, so many at once.
func (tr *trial) strikes(times, atOnce int, apart time.Duration) {
	strike.Handle(tr.Game.On(tr.body), func(*game.Call, struct{}) error { return nil })
	for range times {
		for range atOnce {
			bot.Send(tr.client.Entity(tr.body), strike, struct{}{})
		}
		tr.Run(apart)
	}
	tr.Run(time.Second)
}

func TestWhatTheGameDoesIsNotHeldAgainstTheOwner(t *testing.T) {
	tr := openTrial(t)
	tr.Game.Teleport(tr.body, r3.Vec{X: 60})
	tr.Step()
	tr.Game.On(tr.body).Transform().Position.X -= 30
	tr.Game.On(tr.body).Transform().Rotation = quat.Number{Imag: 1}
	lift := tr.Game.On(solid(tr.Game, r3.Vec{X: 30, Y: -0.5}, r3.Vec{X: 4, Y: 1, Z: 4}))
	lift.OnUpdate(0, func() { lift.Transform().Position.Y += 4 * tr.Game.Delta() })
	tr.move(3*time.Second, r3.Vec{Y: 4})
	if broken := tr.oracle.Violations(); len(broken) > 0 {
		t.Errorf("the oracle found %v", broken)
	}
}

func TestTheOracleReportsTheBestAdvantageOfAClientThatNothingChecks(t *testing.T) {
	tr := openTrial(t)
	tr.client.OnStep(func(dt float64) { tr.client.Entity(tr.body).Control().Position.Z += 16 * dt })
	tr.Run(2 * time.Second)
	best := tr.oracle.Best()
	i := slices.IndexFunc(best, func(f gametest.Finding) bool { return f.Guarantee == "distance" })
	if i < 0 || math.Abs(best[i].Got-1.9) > 0.15 || best[i].Allowed != 0.15 || !best[i].Live || best[i].Entity != tr.body {
		t.Errorf("after 2 s at twice the limit the best is %v, want a lead of nearly 2 s", best)
	}
	if got := tr.broken(); !slices.Equal(got, []string{"distance", "pace"}) {
		t.Errorf("it broke %v", got)
	}
}

// A verdict stands in for a test, to see how one would end.
type verdict struct {
	cleanup func()
	failure string
}

func (*verdict) Helper()                             {}
func (v *verdict) Cleanup(f func())                  { v.cleanup = f }
func (v *verdict) Fatalf(format string, args ...any) { v.failure = fmt.Sprintf(format, args...) }

func TestABrokenGuaranteeFailsTheTestWhenItEnds(t *testing.T) {
	var v verdict
	openTrial(&v).jump(12, 0)
	v.cleanup()
	if !strings.Contains(v.failure, "height") {
		t.Errorf("the test failed with %q", v.failure)
	}
}

func TestTheOracleFindsNothingInHonestPlayOfEitherKind(t *testing.T) {
	room := gametest.Open(t, yard)
	oracle := room.Oracle()
	solid(room.Game, r3.Vec{Y: -0.5}, r3.Vec{X: 1000, Y: 1, Z: 1000})
	solid(room.Game, r3.Vec{X: 10}, r3.Vec{X: 4, Y: 2, Z: 4})
	c := room.Join(gametest.Over(gametest.Mobile()))
	sent, driven := c.Player.Spawn(components.MayMove, ecs.With(components.At(0, 0, 0))), c.Player.Spawn(0, ecs.With(components.At(0, 0, 0)))
	room.Game.Attach(sent, scripts.SpeedLimit{Body: &character.Config{}})
	room.Game.Attach(driven, scripts.Character{})
	bot.Predict(c.Client, scripts.Walk, func(*bot.Entity, scripts.WalkState) scripts.WalkInput { return scripts.WalkInput{X: 1, Jump: true} })
	c.OnStep(func(dt float64) {
		for _, e := range c.Controlled() {
			k := e.Control()
			s := character.State{Position: k.Position, Velocity: k.Velocity}
			character.Config{}.Step(c.Level(), &s, character.Input{X: 1, Jump: true}, dt)
			k.Position, k.Velocity = s.Position, s.Velocity
		}
	})
	room.Run(30 * time.Second)
	caughtUp := slices.ContainsFunc(oracle.Best(), func(f gametest.Finding) bool { return f.Guarantee == "distance" && f.Got > 0.3 })
	if broken := oracle.Violations(); len(broken) > 0 || !caughtUp {
		t.Errorf("the oracle found %v, and at best %v; want nothing broken, and a stall caught up", broken, oracle.Best())
	}
}

func TestABodyThatCouldCrouchMustDoSoUnderACeiling(t *testing.T) {
	for crouched, want := range map[bool]string{true: "", false: "wall"} {
		var v verdict
		tr := openTrial(&v)
		tr.limit.Body.CrouchHeight = 1.2
		solid(tr.Game, r3.Vec{Y: 1.8, Z: 7}, r3.Vec{X: 10, Y: 1, Z: 10})
		ecs.Set(tr.Game.World(), tr.body, components.Stance{Crouched: crouched})
		tr.Run(time.Second)
		tr.move(2*time.Second, r3.Vec{Z: 3})
		if got := strings.Join(tr.broken(), " "); got != want {
			t.Errorf("with Crouched %v it broke %q", crouched, got)
		}
		v.cleanup()
	}
}
