package sets_test

import (
	"math"
	"testing"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/step"
	"github.com/umpire/umpire/validate"
)

type Stick struct {
	X, Z  float32
	Crash bool // makes the step divide by zero
}

type Motion struct{ Position, Velocity r3.Vec }

type Disc struct {
	Motion
	Rotation quat.Number
	Touches  int
	Glides   bool // with no drag
}

const (
	topSpeed = 10 // of a driven disc, in metres a second
	reach    = 1  // between the centres of two discs that touch
)

// slide is a rink with no walls, on which a driven disc knocks away the pucks that it runs into.
func slide(t *step.Tick[Stick, Disc]) {
	for _, m := range t.Members {
		s, drag := m.State, 1.0
		if s.Glides {
			drag = 0
		}
		if m.Driven {
			drag = 4
			s.Velocity.X += min(max(float64(m.Input.X), -1), 1) * drag * topSpeed * t.Delta
			s.Velocity.Z += min(max(float64(m.Input.Z), -1), 1) * drag * topSpeed * t.Delta
		}
		s.Velocity = r3.Scale(1-drag*t.Delta, s.Velocity)
		s.Position = r3.Add(s.Position, r3.Scale(t.Delta, s.Velocity))
		if m.Input.Crash {
			s.Position.Y = math.Inf(1)
		}
	}
	for _, a := range t.Members {
		for _, b := range t.Members {
			apart := r3.Sub(b.State.Position, a.State.Position)
			if !a.Driven || b.Driven || r3.Norm(apart) > reach {
				continue
			}
			if closing := r3.Dot(r3.Sub(a.State.Velocity, b.State.Velocity), r3.Unit(apart)); closing > 0 {
				b.State.Velocity = r3.Add(b.State.Velocity, r3.Scale(1.5*closing+1, r3.Unit(apart)))
				b.State.Touches++
				t.Emit(step.Effect{Name: "touch", A: a.Entity, B: b.Entity, Position: b.State.Position, Strength: closing})
			}
		}
	}
}

var play = game.NewSet("play", slide)

// A rink is a room with a puck at 5, 0, 0.
type rink struct {
	*gametest.Room
	t       *testing.T
	puck    *game.Scope
	touches []step.Effect // the server's
}

func openRink(t *testing.T, change ...func(*game.Type)) *rink {
	t.Helper()
	kind := game.Type{Name: "rink", Schema: game.Schema{play}}
	for _, f := range change {
		f(&kind)
	}
	r := &rink{Room: gametest.Open(t, kind), t: t}
	r.puck = r.addPuck(5, 0)
	play.OnEffect(r.Game, func(e step.Effect) { r.touches = append(r.touches, e) })
	return r
}

func (r *rink) addPuck(x, z float64) *game.Scope {
	return r.Game.Attach(r.Game.Spawn(ecs.With(components.At(x, 0, z))), game.ScriptFunc(func(s *game.Scope) { play.Add(s, Disc{}) }))
}

// A skater is a client that plays the set.
type skater struct {
	*gametest.Client
	disc        *game.Scope // nil if they only watch
	stick       Stick
	effects     []step.Effect
	corrections []bot.Correction
}

func (r *rink) watch(options ...gametest.JoinOption) *skater {
	s := &skater{Client: r.Join(options...)}
	bot.PredictSet(s.Client.Client, play, func(*bot.Entity, Disc) Stick { return s.stick })
	s.OnEffect(func(e step.Effect) { s.effects = append(s.effects, e) })
	s.OnCorrection(func(_ *bot.Entity, c bot.Correction) { s.corrections = append(s.corrections, c) })
	return s
}

// skate joins a client with a disc at 0, 0, z, and lets its lead settle.
func (r *rink) skate(link gametest.Link, z float64, validators ...func(*Stick) validate.Result) *skater {
	s := r.watch(gametest.Over(link))
	s.disc = r.Game.On(s.Player.Spawn(0, ecs.With(components.At(0, 0, z))))
	play.Drive(s.disc, Disc{}, validators...)
	r.Run(3 * time.Second)
	return s
}

func (s *skater) drawn(of *game.Scope) r3.Vec { return s.Entity(of.Entity()).Drawn().Position }

// lead returns by how many ticks the skater draws their disc ahead of the server.
func (r *rink) lead(s *skater) float64 {
	return s.Entity(s.disc.Entity()).DrawnTick() - float64(r.Game.Tick())
}

// agree fails unless, once all is at rest, a skater draws some members where the server has them.
func (r *rink) agree(s *skater, members ...*game.Scope) {
	r.t.Helper()
	s.stick = Stick{}
	r.Run(10 * time.Second)
	for _, m := range members {
		if drawn, is := s.drawn(m), m.Transform().Position; distance(drawn, is) > 0.02 {
			r.t.Errorf("%v is drawn at %v, and is at %v", m.Entity(), drawn, is)
		}
	}
}

func (r *rink) blameless() {
	r.t.Helper()
	if len(r.Refusals) > 0 {
		r.t.Errorf("refused: %+v", r.Refusals)
	}
}

func distance(a, b r3.Vec) float64 { return r3.Norm(r3.Sub(a, b)) }

// steady is a link with no jitter and a round trip of 100 ms.
var steady = gametest.Link{Delay: 50 * time.Millisecond}
