package sets_test

import (
	"math"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

var gliding = Disc{Motion: Motion{Velocity: r3.Vec{X: 6}}, Glides: true} // 0.1 m a frame

func (r *rink) attach(e ecs.Entity, join func(*game.Scope)) *game.Scope {
	return r.Game.Attach(e, game.ScriptFunc(join))
}

// moves steps for a second and a half, and returns the least and the most that a skater draws an entity move along x in a frame.
func (r *rink) moves(s *skater, of *game.Scope) (least, most float64) {
	least, most = math.Inf(1), math.Inf(-1)
	for range 90 {
		from := s.drawn(of).X
		r.Step()
		least, most = min(least, s.drawn(of).X-from), max(most, s.drawn(of).X-from)
	}
	return least, most
}

func TestNothingJumpsAsAPlayersOwnMemberLeavesAndJoins(t *testing.T) {
	r := openRink(t)
	*play.State(r.puck) = gliding
	s := r.watch(gametest.Over(gametest.Link{Delay: 75 * time.Millisecond}))
	disc := s.Player.Spawn(0, ecs.With(components.At(0, 0, 20)))
	r.Run(time.Second)
	for range 2 {
		driving := r.attach(disc, func(s *game.Scope) { play.Drive(s, Disc{}) })
		if least, most := r.moves(s, r.puck); least < -1e-3 || most > 0.22 || s.drawn(r.puck).X < r.puck.Transform().Position.X {
			t.Errorf("on joining, the puck moved %.2f to %.2f m a frame, to %v", least, most, s.drawn(r.puck))
		}
		driving.Detach()
		if least, most := r.moves(s, r.puck); least < -1e-3 || most > 0.12 || s.drawn(r.puck).X > r.puck.Transform().Position.X {
			t.Errorf("on leaving, the puck moved %.2f to %.2f m a frame, to %v", least, most, s.drawn(r.puck))
		}
	}
}

func TestAMemberThatJoinsOrLeavesDoesNotJump(t *testing.T) {
	r := openRink(t)
	s := r.skate(steady, 20)
	puck, member := r.Game.On(r.puck.Entity()), r.puck
	glide := func() { member = r.attach(puck.Entity(), func(s *game.Scope) { play.Add(s, gliding) }) }
	leave := func() { member.Detach() }
	for i, change := range []func(){leave, glide, func() { leave(); r.Run(100 * time.Millisecond); glide() }, func() { leave(); glide() }, leave} {
		change()
		if least, most := r.moves(s, puck); least < -0.1 || most > 0.2 {
			t.Errorf("after change %d it moved %.2f to %.2f m a frame", i, least, most)
		}
	}
	r.agree(s, puck)
}

func TestAJoinOrALeaveIsNotFadedAcrossATeleport(t *testing.T) {
	r := openRink(t)
	s := r.skate(steady, 20)
	puck := r.Game.On(r.puck.Entity())
	*play.State(r.puck) = gliding
	r.Run(time.Second)
	for _, change := range []func(){r.puck.Detach, func() { play.Add(puck, Disc{}) }} {
		change()
		from, to := s.drawn(puck), r3.Vec{Z: s.drawn(puck).Z - 50}
		r.Game.Teleport(puck.Entity(), to)
		for range 40 {
			if r.Step(); s.drawn(puck).Z != from.Z && s.drawn(puck) != to {
				t.Fatalf("on the way to %v it is drawn at %v", to, s.drawn(puck))
			}
		}
		if s.drawn(puck) != to {
			t.Errorf("it is drawn at %v", s.drawn(puck))
		}
	}
}
