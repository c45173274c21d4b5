package flat_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/flat"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

var tiles = game.Flat{Unit: 32, YDown: true, Side: true}

// outline returns the edges of a line through some points. They have no thickness, like those of a polygon from Tiled.
func outline(kind collision.OneWay, points ...r3.Vec) (edges []collision.Collider) {
	for i, to := range points[1:] {
		along := r3.Sub(to, points[i])
		rotation, _ := flat.Facing(along.X, along.Y)
		edges = append(edges, collision.Collider{
			Shape: flat.Rect(r3.Norm(along), 0), Position: r3.Sub(to, r3.Scale(0.5, along)), Rotation: rotation, OneWay: kind,
		})
	}
	return edges
}

// slopeTile returns a hollow triangle that rises from x over one tile.
func slopeTile(x, y, rise float64) []collision.Collider {
	return outline(0, at(x, y), at(x+32, y-rise), at(x+32, y), at(x, y))
}

// cave returns a level as one from Tiled is, with the floor's top at y = 0. It is narrow, so that a player keeps meeting its parts:
// slope tiles that end in a cliff, a block of one tile, a one-way ramp from the ground to a ledge, and rows of one-way tiles.
func cave(random *rand.Rand) []collision.Collider {
	all := []collision.Collider{rect(-288, 0, 576, 64), rect(-288, -400, 32, 400), rect(256, -400, 32, 400), rect(-288, -432, 576, 32)}
	all = append(append(all, slopeTile(-224, 0, 32)...), slopeTile(-192, -32, 32)...)
	all = append(all, rect(-192, -32, 32, 32), rect(-64, -32, 32, 32))
	top := -40 - float64(random.IntN(50))
	all = append(all, outline(collision.DropThrough, at(40, 0), at(140, top), at(220, top))...)
	for row := 1.0; row < 4; row++ {
		x, y := float64(random.IntN(200)-150), -64*row-float64(random.IntN(16))
		all = append(all, oneWay(collision.OneWay(1+random.IntN(2)), rect(x, y, 96, 6)))
	}
	return all
}

var cavers = map[string]character.Config{
	"default":    {},
	"small":      {Radius: 10, Height: 40, Speed: 220, JumpSpeed: 420, Gravity: 1000},
	"fast":       {Radius: 8, Height: 28, Speed: 600, JumpSpeed: 900, Gravity: 3000, Acceleration: 20000},
	"high steps": {Radius: 10, Height: 48, StepHeight: 33, JumpSpeed: 400},
	"half steps": {Radius: 10, Height: 48, StepHeight: 17, JumpSpeed: 400},
	"ball":       {Radius: 14, Height: 28, Speed: 200, JumpSpeed: 450},
}

func TestHonestPlayInACaveIsNeverCorrected(t *testing.T) {
	for seed := range uint64(*seeds) {
		for name, body := range cavers {
			t.Run(fmt.Sprint(seed, "/", name), func(t *testing.T) {
				h, rate := &hands{Rand: rand.New(rand.NewPCG(seed, uint64(len(name))))}, []int{60, 60, 30, 20}[seed%4]
				s := open(t, game.Type{Flat: tiles, TickRate: rate}, gametest.Broadband(), cave(h.Rand), gametest.WithSeed(seed))
				s.walk(at(0, 0), body, h.next)
				for range 1000 {
					s.Step()
					s.undisturbed()
				}
			})
		}
	}
}

// Whether the controller lifts a body onto a floor that is just over its feet turns on rounding, and on whether it is dropping.
func TestAJumpFromJustUnderAFloorKeepsItsHeight(t *testing.T) {
	s := open(t, game.Type{Flat: tiles}, gametest.Link{}, []collision.Collider{rect(-99, 0, 198, 32), oneWay(collision.DropThrough, rect(-99, -4.85, 198, 2))})
	var in flat.Input
	s.walk(at(0, 0), cavers["small"], func() flat.Input { return in })
	s.Run(time.Second / 4)
	in.Jump = true
	top := 0.0
	for range 60 {
		s.Step()
		top = max(top, -s.transform().Position.Y)
	}
	near(t, "the jump's height", top, 420*420/2000.0, 0.2)
	s.undisturbed()
}

// A fast body that runs off a ledge under a ramp is caught by the ramp and walks down it, all in what looks like a step of its fall.
func TestABodyThatARampHasCaughtMayJump(t *testing.T) {
	for i := range 16 {
		ledge, body := -180-float64(i), cavers["fast"]
		s := open(t, game.Type{Flat: tiles}, gametest.Link{}, append(outline(collision.DropThrough, at(0, 0), at(400, -280)), rect(300, ledge, 99, 2)))
		var state flat.State
		var run float32
		s.own(at(340, ledge), scripts.SpeedLimit{Body: &body}, func(c *bot.Control, dt float64) {
			state.Position, state.Velocity = c.Position, c.Velocity
			flat.Platformer(body, s.player.Level(), &state, flat.Input{X: run, Jump: state.Floor != 0 || state.Jump.Held}, dt)
			c.Position, c.Velocity = state.Position, state.Velocity
		})
		s.Run(time.Second / 10)
		run = -1
		s.Run(time.Second / 2)
		s.undisturbed()
		if y := s.transform().Position.Y; y > ledge-32 {
			t.Errorf("from a ledge at %v it has not jumped, and is at %v", ledge, y)
		}
	}
}

func TestABodyMayLandAndStepUpInOneTick(t *testing.T) {
	s, step := open(t, game.Type{Flat: tiles}, gametest.Link{}, []collision.Collider{rect(-99, 0, 999, 32), rect(10, -32, 800, 32)}), 0
	s.walk(at(0, 0), character.Config{Radius: 10, StepHeight: 33, JumpSpeed: 160}, func() flat.Input {
		step++
		return flat.Input{X: float32(min(step/15, 1)), Jump: step >= 10} // it presses on the block from a jump that is too low
	})
	s.Run(time.Second)
	near(t, "its y", s.seen().Y, -32, 0.1)
	s.undisturbed()
}

func TestABodyThatIsPutInASlopeTileComesOutWithItsOwner(t *testing.T) {
	for _, rise := range []float64{32, 16} {
		for _, body := range []string{"default", "small"} {
			s := open(t, game.Type{Flat: tiles}, gametest.WiFi(), append(slopeTile(0, 0, rise), rect(-999, 0, 1998, 64), rect(32, -32, 64, 32)))
			s.walk(at(24, 0), cavers[body], still)
			for _, next := range []r3.Vec{at(20, 0), at(28, -2), at(14, -1), at(60, -4), at(24, 0)} {
				s.Run(time.Second)
				owner := s.player.Controlled()[0].Control().Position
				near(t, fmt.Sprint("the distance from its owner at ", owner), r3.Norm(r3.Sub(owner, s.seen())), 0, 2)
				s.Game.Teleport(s.entity, next)
			}
			if len(s.refusals) > 0 {
				t.Errorf("the %s body in a rise of %v has the refusals %+v", body, rise, s.refusals)
			}
		}
	}
}

// A slow jump comes out of a ramp's side a little at a time, so some step of it ends just on the ramp.
func TestABodyMayRiseOutOfARamp(t *testing.T) {
	ramp := append(outline(collision.DropThrough, at(0, 0), at(400, -280)), rect(-999, 0, 1998, 32))
	for i := range 24 {
		s, step := open(t, game.Type{Flat: tiles}, gametest.Link{}, ramp), 0
		s.walk(at(60+float64(i)/8, 0), character.Config{Radius: 10, Height: 30, Speed: 150, Gravity: 200, JumpSpeed: 100}, func() flat.Input {
			step++
			return flat.Input{X: -float32(min(step/6, 1)), Jump: step >= 6}
		})
		top := 0.0
		for range 45 {
			s.Step()
			top = max(top, -s.transform().Position.Y)
		}
		near(t, "the jump's height", top, 25, 0.2)
		s.undisturbed()
	}
}
