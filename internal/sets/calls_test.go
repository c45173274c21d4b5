package sets_test

import (
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

var shoot = game.NewRPC[r3.Vec]("shoot")

// shootAtThePuck has a client fire at a puck, where they draw it, as it flies by at 12 m/s. It returns the shots' outcomes.
func shootAtThePuck(t *testing.T, link gametest.Link, drives bool) (hits, shots int, r *rink) {
	r = openRink(t, func(k *game.Type) { k.Schema = append(k.Schema, shoot) })
	ecs.Set(r.Game.World(), r.puck.Entity(), components.Hitbox{Shape: collision.Sphere(0.25)})
	play.State(r.puck).Glides = true
	r.Game.Push(r.puck.Entity(), r3.Vec{X: 12})
	s := r.skate(link, 20)
	if !drives {
		r.Game.Despawn(s.disc.Entity())
		r.Run(3 * time.Second)
	}
	shoot.Handle(s.Player, func(c *game.Call, at r3.Vec) error {
		if _, hit := c.Rewind().Ray(r3.Add(at, r3.Vec{Z: 9}), at); hit {
			hits++
		}
		return nil
	}, game.Cooldown(100*time.Millisecond))
	for ; shots < 200; shots++ {
		bot.Send(s.Me(), shoot, s.drawn(r.puck))
		r.Run(7 * time.Second / 60)
	}
	r.Run(time.Second)
	return hits, shots, r
}

func TestAShotAtAMemberIsJudgedWhereItWasDrawn(t *testing.T) {
	for _, c := range []struct {
		link   gametest.Link
		drives bool
		least  int
	}{{steady, true, 200}, {steady, false, 200}, {gametest.Broadband(), true, 200}, {gametest.WiFi(), true, 190}} {
		hits, shots, r := shootAtThePuck(t, c.link, c.drives)
		if t.Logf("%+v: %d of %d hit", c, hits, shots); hits < c.least {
			t.Error("too few")
		}
		r.blameless()
	}
}

func TestHoldingCallsForAFutureTickMakesNoVolley(t *testing.T) {
	r := openRink(t, func(k *game.Type) { k.Schema = append(k.Schema, shoot) })
	r.Oracle().Cooldown("shoot", 100*time.Millisecond)
	s, send := r.forger()
	var ran []uint64
	shoot.Handle(s.Player, func(*game.Call, r3.Vec) error { ran = append(ran, r.Game.Tick()); return nil }, game.Cooldown(100*time.Millisecond))
	for tick := range 600 {
		if tick%60 == 0 {
			send(r.Game.Tick()+30, Stick{})
		}
		if tick%6 == 0 {
			s.Hostile().Send(gametest.Step{Time: 100 * time.Millisecond}, gametest.Call{Entity: s.Player.Entity(), Name: "shoot", Args: r3.Vec{}})
		}
		r.Step()
	}
	if broken := r.Oracle().Violations(); len(broken) > 0 || len(ran) < 50 {
		t.Errorf("calls ran in the ticks %v, and broke %v", ran, broken)
	}
}
