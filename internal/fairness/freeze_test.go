package fairness

import (
	"math"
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
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/scripts"
)

// A runner is a match whose player holds a key down, in either kind of movement.
type runner struct {
	*match
	keys character.Input
}

func inBothKinds(t *testing.T, kind game.Type, test func(t *testing.T, r *runner)) {
	t.Run("owner-sent", func(t *testing.T) {
		r := &runner{match: openType(t, kind, components.MayMove, withBody()), keys: character.Input{X: 1}}
		steer(r.client, func(k *bot.Control, dt float64) { r.walk(k, r.keys, dt) })
		test(t, r)
	})
	t.Run("input-driven", func(t *testing.T) {
		r := &runner{match: openType(t, kind, 0, scripts.Character{}), keys: character.Input{X: 1}}
		bot.Predict(r.client.Client, scripts.Walk, func(*bot.Entity, scripts.WalkState) scripts.WalkInput {
			return scripts.WalkInput{X: r.keys.X, Jump: r.keys.Jump}
		})
		test(t, r)
	})
}

// travel runs for a time, and returns how far along x the server moved the entity.
func (m *match) travel(d time.Duration) float64 {
	from := m.at().X
	m.Run(d)
	return m.at().X - from
}

func (m *match) expectAgreement() {
	m.t.Helper()
	if own := m.mine().Drawn().Position; r3.Norm(r3.Sub(own, m.at())) > 0.02 {
		m.t.Errorf("the owner draws %v, and the server has %v", own, m.at())
	}
}

func TestAFrozenPlayerFallsAndIsPushedButGoesNowhere(t *testing.T) {
	inBothKinds(t, game.Type{}, func(t *testing.T, r *runner) {
		r.keys.Jump = true
		r.Until(3*time.Second, func() bool { return r.at().X > 5 && r.at().Y > 1 })
		stun, countdown := r.Game.Freeze(r.entity), r.Game.Freeze(r.entity)
		if got := r.travel(time.Second); got != 0 || r.at().Y > 0.01 || !r.mine().Frozen() {
			t.Errorf("it went %.2f m while frozen, and is at %v", got, r.at())
		}
		r.expectAgreement()

		stun()
		stun()
		r.Game.Push(r.entity, r3.Vec{X: -20, Y: 10})
		from := r.at().X
		if height := r.highest(2 * time.Second); math.Abs(height-2) > 0.05 || math.Abs(r.at().X-from+2.33) > 0.05 {
			t.Errorf("with one freeze left, a push lifted it %.2f m and moved it %.2f m; want 2 and -2.33", height, r.at().X-from)
		}
		r.expectAgreement()

		countdown()
		if got := r.travel(2 * time.Second); got < 14 || r.mine().Frozen() || len(r.Refusals) > 0 {
			t.Errorf("it went %.1f m in 2 s after its release, with the refusals %+v", got, r.Refusals)
		}
	})
}

func TestAFreezeHoldsACheatAndOutlastsAReconnect(t *testing.T) {
	inBothKinds(t, game.Type{}, func(t *testing.T, r *runner) {
		r.Game.Freeze(r.entity)
		r.client.Resume()
		r.Run(time.Second)
		from := r.at()
		for i := range 120 {
			for epoch := range uint32(5) {
				op := wire.Op{Kind: wire.OpMove, Entity: r.entity, Epoch: epoch, Has: wire.HasPosition, Position: r3.Vec{X: float64(i) / 10}}
				if len(r.client.Driven()) > 0 {
					op = wire.Op{Kind: wire.OpInput, Entity: r.entity, Epoch: epoch, Number: uint64(i + 1)}
					op.Data = wire.Encode(nil, wire.MustTypeFor[scripts.WalkInput]("input"), &scripts.WalkInput{X: 1})
				}
				if epoch == uint32(i%5) {
					r.client.SendRaw(op.Append((&wire.Op{Kind: wire.OpStep, Time: tick + time.Microsecond}).Append(nil)))
				}
			}
			r.Step()
		}
		if r.at() != from {
			t.Errorf("it moved from %v to %v", from, r.at())
		}
	})
}

func TestASpeedOfZeroSetDuringPlayMeansZero(t *testing.T) {
	limit := func(r *runner) *components.SpeedLimit {
		return ecs.Get[components.SpeedLimit](r.Game.World(), r.entity)
	}
	for name, speed := range map[string]func(*runner) *float64{
		"Max":   func(r *runner) *float64 { return &limit(r).Max },
		"Speed": func(r *runner) *float64 { return &limit(r).Body.Speed },
	} {
		t.Run(name, func(t *testing.T) {
			inBothKinds(t, game.Type{}, func(t *testing.T, r *runner) {
				field := func() *float64 {
					if state := scripts.Walk.State(r.Game.On(r.entity)); state != nil {
						return &state.Config.Speed
					}
					return speed(r)
				}
				r.Run(time.Second)
				*field() = 0
				r.Run(time.Second)
				if got := r.travel(2 * time.Second); got > 0.01 {
					t.Errorf("it went %.2f m at a speed of 0", got)
				}
				*field() = 8
				r.Run(time.Second)
				if got := r.travel(2 * time.Second); math.Abs(got-16) > 0.5 {
					t.Errorf("it went %.1f m in 2 s at 8 m/s", got)
				}
				r.innocent()
			})
		})
	}
}

func TestAPushAndAFreezeInOneTickBothHold(t *testing.T) {
	inBothKinds(t, game.Type{}, func(t *testing.T, r *runner) {
		r.Run(time.Second)
		r.Game.Push(r.entity, r3.Vec{X: -20})
		r.Game.Freeze(r.entity)
		if got := r.travel(time.Second); math.Abs(got+2.33) > 0.05 {
			t.Errorf("it went %.2f m, want -2.33", got)
		}
	})
}

// A car keeps its speed in a field that the framework does not know.
type car struct {
	Position, Velocity r3.Vec
	Rotation           quat.Number
	Speed, Spin, Yaw   float64
}

var throttle = game.NewInput("throttle", func(_ *collision.Level, c *car, pedal float32, dt float64) {
	c.Speed, c.Yaw = c.Speed+10*float64(pedal)*dt, c.Yaw+c.Spin*dt
	c.Velocity = r3.Add(c.Velocity, r3.Scale(5*dt, r3.Sub(r3.Vec{X: c.Speed, Y: -0.1 * c.Speed}, c.Velocity))) // downhill
	c.Position, c.Rotation = r3.Add(c.Position, r3.Scale(dt, c.Velocity)), quat.Number(r3.NewRotation(c.Yaw, r3.Vec{Y: 1}))
})

func TestAFreezeHoldsAStepThatKeepsItsOwnSpeed(t *testing.T) {
	m := open(t, 0)
	throttle.Drive(m.Game.On(m.entity), car{Spin: 1})
	bot.Predict(m.client.Client, throttle, func(*bot.Entity, car) float32 { return 1 })
	m.Run(2 * time.Second)
	release := m.Game.Freeze(m.entity)
	from := *m.Game.On(m.entity).Transform()
	m.Run(2 * time.Second)
	if to := m.Game.On(m.entity).Transform(); r3.Norm(r3.Sub(to.Position, from.Position)) > 1e-6 || quat.Abs(quat.Sub(to.Rotation, from.Rotation)) > 0.01 {
		t.Errorf("it went from %v to %v while frozen", from, *to)
	}
	m.Game.Push(m.entity, r3.Vec{X: -10})
	if got := m.travel(3 * time.Second); math.Abs(got+1.83) > 0.05 {
		t.Errorf("a push moved it %.2f m, want -1.83", got)
	}
	release()
	if got := m.travel(time.Second); got < 10 {
		t.Errorf("it went %.1f m in the second after its release", got)
	}
}

func TestAJumperIsNotBlamedForARiseOfZero(t *testing.T) {
	m := open(t, components.MayMove, withBody())
	steer(m.client, func(k *bot.Control, dt float64) { m.walk(k, character.Input{Jump: true}, dt) })
	m.Run(time.Second)
	ecs.Get[components.SpeedLimit](m.Game.World(), m.entity).Up = 0
	m.Run(2 * time.Second)
	if height := m.highest(5 * time.Second); height > 0.01 {
		t.Errorf("it rose %.2f m", height)
	}
	m.innocent()
}

func TestAFreezeLeavesALaunchItsHeight(t *testing.T) {
	for _, after := range []time.Duration{tick, 3 * tick, 9 * tick} {
		inBothKinds(t, game.Type{}, func(t *testing.T, r *runner) {
			r.Game.Push(r.entity, r3.Vec{Y: 15})
			r.Run(after)
			r.Game.Freeze(r.entity)
			if height := r.highest(2 * time.Second); math.Abs(height-4.5) > 0.1 {
				t.Errorf("frozen %v after a push, it rose %.2f m, want 4.5", after, height)
			}
		})
	}
}

func TestSilenceInACountdownIsNoHeadStart(t *testing.T) {
	inBothKinds(t, game.Type{}, func(t *testing.T, r *runner) {
		release := r.Game.Freeze(r.entity)
		r.Run(2 * time.Second)
		r.client.Stall(950 * ms)
		r.Run(time.Second)
		release()
		r.client.ClockRate = 1.2
		if got := r.travel(6 * time.Second); got > 6*runSpeed*1.01 {
			t.Errorf("it went %.1f m in the 6 s after its release", got)
		}
	})
}

// A tram's position follows from a field of its own.
type tram struct {
	Position r3.Vec
	Along    float64
}

var rails = game.NewInput("rails", func(_ *collision.Level, s *tram, _ bool, dt float64) {
	s.Along += 10 * dt
	s.Position.X = s.Along
})

func TestAFrozenStepsOwnFieldsWait(t *testing.T) {
	m := open(t, 0)
	rails.Drive(m.Game.On(m.entity), tram{})
	bot.Predict(m.client.Client, rails, func(*bot.Entity, tram) bool { return true })
	m.Run(time.Second)
	m.Game.After(2*time.Second, m.Game.Freeze(m.entity))
	if got := m.travel(3 * time.Second); got < 8 || got > 10.5 {
		t.Errorf("it went %.1f m in a freeze and the second after it", got)
	}
}

// A hopper keeps its fall in a field of its own.
type hopper struct {
	Position r3.Vec
	Airborne bool
	Rise     float64
}

var hop = game.NewInput("hop", func(_ *collision.Level, s *hopper, jump bool, dt float64) {
	if jump && !s.Airborne {
		s.Rise = 9
	}
	s.Rise -= 25 * dt
	s.Position.X, s.Position.Y = s.Position.X+5*dt, max(s.Position.Y+s.Rise*dt, 0)
	s.Airborne = s.Position.Y > 0
})

func TestAFrozenStepFallsByItsOwnFields(t *testing.T) {
	m := open(t, 0)
	hop.Drive(m.Game.On(m.entity), hopper{})
	bot.Predict(m.client.Client, hop, func(*bot.Entity, hopper) bool { return true })
	m.Until(2*time.Second, func() bool { return m.at().Y > 1 })
	m.Game.Freeze(m.entity)
	if got := m.travel(2 * time.Second); math.Abs(got) > 1e-6 || m.at().Y > 0.01 {
		t.Errorf("it went %.2f m, and is at %v", got, m.at())
	}
}
