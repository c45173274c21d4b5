package sets_test

import (
	"slices"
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

// openRange returns a rink whose puck is a target, and flies by at 12 m/s.
func openRange(t *testing.T, extrapolate time.Duration) *rink {
	r := openRink(t, func(k *game.Type) { k.Schema, k.Extrapolate = append(k.Schema, shoot), extrapolate })
	r.Oracle()
	ecs.Set(r.Game.World(), r.puck.Entity(), components.Hitbox{Shape: collision.Sphere(0.25)})
	play.State(r.puck).Glides = true
	r.Game.Push(r.puck.Entity(), r3.Vec{X: 12})
	return r
}

// shootAtThePuck has a client fire where they draw it, and returns how many shots hit. One who does not drive has just ceased to.
func shootAtThePuck(t *testing.T, link gametest.Link, drives bool) (hits, shots int, r *rink) {
	r = openRange(t, 0)
	s := r.skate(link, 20)
	if !drives {
		r.Game.Despawn(s.disc.Entity())
		r.Run(600 * time.Millisecond) // the news comes, and the puck fades into the past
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

func TestAnInputDoesNotChooseWhereAShotIsJudged(t *testing.T) {
	r := openRange(t, 0)
	s, send := r.forger()
	var behind []float64
	shoot.Handle(s.Player, func(c *game.Call, _ r3.Vec) error {
		for _, hitbox := range c.Rewind().Hitboxes() {
			behind = append(behind, distance(hitbox.Position, r.puck.Transform().Position))
		}
		return nil
	})
	for _, steers := range []bool{false, true, false} {
		if r.Run(2 * time.Second); steers {
			send(r.Game.Tick(), Stick{})
		}
		s.Hostile().Send(gametest.Call{Entity: s.Player.Entity(), Name: "shoot", Args: r3.Vec{}})
	}
	if r.Run(time.Second); !slices.Equal(behind, []float64{0, 0, 0}) {
		t.Errorf("the puck was tested %v m behind the present", behind)
	}
}

func TestAPredictedMemberIsNeverGuessed(t *testing.T) {
	r := openRange(t, 250*time.Millisecond)
	s, guessed := r.skate(steady, 20), 0
	shoot.Handle(s.Player, func(c *game.Call, _ r3.Vec) error {
		w := c.Rewind()
		w.Lasting = time.Second / 60 // a tick of a projectile's flight
		for _, hitbox := range w.Hitboxes() {
			if behind := r.puck.Transform().Position.X - hitbox.Position.X; behind < 0 || behind > 0.21 {
				t.Errorf("with %v guessed, the puck starts the tick %.2f m behind the present", w.Guessed(), behind)
			}
			if w.Guessed() > 0 {
				guessed++
			}
		}
		return nil
	}, game.Cooldown(100*time.Millisecond))
	s.Stall(400 * time.Millisecond)
	for range 6 {
		r.Run(130 * time.Millisecond)
		bot.Send(s.Me(), shoot, s.drawn(r.puck))
	}
	if r.Run(time.Second); guessed == 0 {
		t.Error("no shot had a guess")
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
