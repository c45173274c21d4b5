package sets_test

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
	"github.com/umpire/umpire/step"
)

func TestATeleportIsNotFadedAndClearsTheVelocity(t *testing.T) {
	r := openRink(t)
	s := r.skate(steady, 20)
	r.Game.Push(r.puck.Entity(), r3.Vec{X: 8})
	r.Run(time.Second)
	s.corrections = nil
	to := r3.Vec{X: -30}
	r.Game.Teleport(r.puck.Entity(), to)
	for range 30 {
		if r.Step(); s.drawn(r.puck).X < 5 && s.drawn(r.puck) != to {
			t.Fatalf("it is drawn on the way, at %v", s.drawn(r.puck))
		}
	}
	if s.drawn(r.puck) != to || len(s.corrections) != 1 || !s.corrections[0].Reset {
		t.Errorf("it is drawn at %v after %+v", s.drawn(r.puck), s.corrections)
	}
}

func TestTheGamesWritesReachTheStateAndTheTransform(t *testing.T) {
	r := openRink(t)
	s := r.skate(steady, 20)
	turned := quat.Number{Real: math.Sqrt(0.5), Jmag: math.Sqrt(0.5)}
	r.puck.Transform().Position.Z += 2
	r.puck.Transform().Rotation = turned
	play.State(r.puck).Position.X = 7
	play.State(r.puck).Touches = 9
	r.Until(time.Second, func() bool { return len(s.corrections) > 0 })
	if drawn := s.Entity(r.puck.Entity()).Drawn(); drawn.Position.X > 5.5 || drawn.Rotation.Jmag <= 0 || drawn.Rotation.Jmag > 0.3 {
		t.Errorf("it was not faded: in the first frame it is drawn at %+v", drawn)
	}
	r.agree(s, r.puck)
	drawn := s.Entity(r.puck.Entity())
	state, _ := bot.Member(drawn, play)
	if r.puck.Transform().Position != (r3.Vec{X: 7, Z: 2}) || state.Touches != 9 || quat.Abs(quat.Sub(drawn.Drawn().Rotation, turned)) > 1e-3 {
		t.Errorf("it is at %+v, and predicted as %+v", r.puck.Transform(), state)
	}
}

func TestAFrozenMemberStopsAndCanStillBePushed(t *testing.T) {
	r := openRink(t)
	s := r.skate(steady, 20)
	s.stick.X = 1
	r.Run(time.Second)
	at, release := s.disc.Transform().Position, r.Game.Freeze(s.disc.Entity())
	r.Run(time.Second)
	if s.disc.Transform().Position.X-at.X > 1e-3 || distance(s.drawn(s.disc), at) > 0.01 {
		t.Errorf("frozen at %v, it is at %v and is drawn at %v", at, s.disc.Transform().Position, s.drawn(s.disc))
	}
	r.Game.Push(s.disc.Entity(), r3.Vec{Z: 8})
	r.Run(time.Second)
	if z := s.disc.Transform().Position.Z; z < 21.5 {
		t.Errorf("the push took it to z = %v", z)
	}
	release()
	r.Run(time.Second)
	if speed := play.State(s.disc).Velocity.X; speed < 9 {
		t.Errorf("released, it has a speed of %v", speed)
	}
	r.blameless()
}

func TestAHandOverDropsTheOldOwnersInputs(t *testing.T) {
	r := openRink(t)
	first, second := r.skate(steady, 20), r.watch(gametest.Over(steady))
	first.stick.X, second.stick.Z = 1, 1
	r.Run(time.Second)
	r.Game.Give(first.disc.Entity(), second.Player, 0)
	speed := play.State(first.disc).Velocity.X
	r.Step()
	if now := play.State(first.disc).Velocity.X; now >= speed*0.95 {
		t.Errorf("the old owner's input still acts: %v to %v", speed, now)
	}
	r.Run(2 * time.Second)
	if v := play.State(first.disc).Velocity; v.Z < 9 || v.X > 0.01 || first.Entity(first.disc.Entity()).DrawnTick() > float64(r.Game.Tick()) {
		t.Errorf("its velocity is %v, or its old owner still predicts", v)
	}
	r.blameless()
}

func TestMembersJoinAndLeave(t *testing.T) {
	r := openRink(t)
	s := r.skate(steady, 0)
	r.puck.Detach()
	late := r.addPuck(12, 0)
	s.stick.X = 1
	r.Run(1500 * time.Millisecond)
	r.agree(s, r.puck, late, s.disc)
	_, member := bot.Member(s.Entity(r.puck.Entity()), play)
	if member || play.State(r.puck) != nil || r.puck.Transform().Position.X != 5 || play.State(late).Touches == 0 || len(s.corrections) > 0 {
		t.Errorf("the puck that left is at %v, and the new one is %+v, after %v", r.puck.Transform().Position, play.State(late), s.corrections)
	}

	// One that is destroyed goes at once, and is not first drawn back in the past.
	r.Game.Push(late.Entity(), r3.Vec{X: 20})
	r.Run(time.Second)
	e, x := s.Entity(late.Entity()), s.drawn(late).X
	r.Game.Despawn(late.Entity())
	for r.Step(); e.Visible(); r.Step() {
		if e.Drawn().Position.X < x {
			t.Fatalf("it went back from %v to %v", x, e.Drawn().Position.X)
		}
	}
	r.Game.Despawn(s.disc.Entity())
	r.Run(time.Second)
	r.blameless()
}

func TestAMemberThatAPlayerMayNotSeeIsNotSent(t *testing.T) {
	var received [2][]byte // with the hidden striker at rest, and at play
	for i := range received {
		r := openRink(t)
		viewer, striker := r.skate(steady, 20), r.skate(steady, 0)
		for _, hidden := range []*game.Scope{r.puck, striker.disc} {
			ecs.Set(r.Game.World(), hidden.Entity(), components.Groups{"secret"})
		}
		viewer.OnReceive = func(msg []byte) { received[i] = append(received[i], msg...) }
		r.Run(time.Second)
		striker.stick.X = float32(i)
		r.Run(5 * time.Second)
		if _, ok := bot.Member(striker.Entity(striker.disc.Entity()), play); !ok || len(r.touches) < i {
			t.Errorf("an owner lost their own member, or it made only %v", r.touches)
		}
		viewer.OnReceive, striker.stick = nil, Stick{}
		viewer.Player.Subscribe("secret")
		r.agree(viewer, r.puck, striker.disc)
	}
	if !bytes.Equal(received[0], received[1]) {
		t.Error("unseen play changed what the viewer was sent")
	}
}

func TestWhatIsSpawnedForASpectatorTouchesNothing(t *testing.T) {
	r := openRink(t, func(k *game.Type) { k.MaxSpectators = 1 })
	s := r.watch(gametest.Spectating())
	play.Drive(r.Game.On(s.Player.Spawn(0, ecs.With(components.At(4.5, 0, 0)))), Disc{Motion: Motion{Velocity: r3.Vec{X: 5}}})
	r.Run(time.Second)
	if len(r.touches) > 0 {
		t.Errorf("it made %v", r.touches)
	}
}

func TestAMemberHearsOnlyOfItsOwnEffects(t *testing.T) {
	r := openRink(t)
	s, other := r.skate(steady, 0), r.addPuck(0, 50)
	heard := map[*game.Scope]int{}
	for _, m := range []*game.Scope{r.puck, other} {
		play.OnEffect(m, func(step.Effect) { heard[m]++ })
	}
	s.stick.X = 1
	r.Run(2 * time.Second)
	if heard[r.puck] == 0 || heard[r.puck] != len(r.touches) || heard[other] != 0 {
		t.Errorf("of %d touches, the puck heard %d and the other %d", len(r.touches), heard[r.puck], heard[other])
	}
}

func TestTwoSetsInARoomAreApart(t *testing.T) {
	second := game.NewSet("second", slide)
	r := openRink(t, func(k *game.Type) { k.Schema = append(k.Schema, second) })
	s := r.skate(steady, 20)
	ghost := r.Game.On(s.Player.Spawn(0, ecs.With(components.At(0, 0, 0))))
	second.Drive(ghost, Disc{})
	bot.PredictSet(s.Client.Client, second, func(*bot.Entity, Disc) Stick { return Stick{X: 1} })
	r.Run(2 * time.Second)
	if ghost.Transform().Position.X < 10 || len(r.touches) > 0 || s.disc.Transform().Position.X != 0 || play.State(ghost) != nil {
		t.Errorf("the ghost is at %v, after %v", ghost.Transform().Position, r.touches)
	}
	r.blameless()
}

func TestMistakesNameTheirFix(t *testing.T) {
	type private struct {
		Position r3.Vec
		fuel     float64
	}
	type listed struct {
		Position r3.Vec
		Trail    []r3.Vec
	}
	type flat struct{ Position, Velocity [2]float64 }
	for want, mistake := range map[string]func(*rink){
		"field fuel is not exported":       func(*rink) { game.NewSet("x", func(t *step.Tick[Stick, private]) { t.Members[0].State.fuel++ }) },
		"Trail: []r3.Vec has no fixed":     func(*rink) { game.NewSet("x", func(*step.Tick[Stick, listed]) {}) },
		"its input: string has no fixed":   func(*rink) { game.NewSet("x", func(*step.Tick[string, Disc]) {}) },
		"must be of type r3.Vec":           func(*rink) { game.NewSet("x", func(*step.Tick[Stick, flat]) {}) },
		"with the field Position":          func(*rink) { game.NewSet("x", func(*step.Tick[Stick, Stick]) {}) },
		"not in the room type's Schema":    func(r *rink) { game.NewSet("x", slide).Add(r.puck, Disc{}) },
		"that has a Transform":             func(r *rink) { play.Add(r.Game, Disc{}) },
		"already in a set":                 func(r *rink) { play.Drive(r.puck, Disc{}) },
		"is in a set, so \"walk\" cannot ": func(r *rink) { r.Game.Attach(r.puck.Entity(), scripts.Character{}) },
	} {
		r := openRink(t, func(k *game.Type) { k.Schema = append(k.Schema, scripts.Walk) })
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got %q, want %q", got, want)
				}
			}()
			mistake(r)
		}()
	}
}

func TestMayMoveOnAMemberPanicsInTheCallThatAsksForIt(t *testing.T) {
	r := openRink(t)
	p := r.Join().Player
	for name, mistake := range map[string]func(){
		"join": func() { play.Drive(r.Game.On(p.Spawn(components.MayMove, ecs.With(components.At(0, 0, 0)))), Disc{}) },
		"give": func() { r.Game.Give(r.puck.Entity(), p, components.MayMove) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if text, _ := recover().(string); !strings.Contains(text, "MayMove") {
					t.Errorf("it panicked with %q", text)
				}
			}()
			mistake()
		})
	}
}
