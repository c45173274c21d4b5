package flat_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/flat"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/level"
	"github.com/umpire/umpire/scripts"
)

var (
	seeds  = flag.Int("seeds", 1, "how many seeds each random test plays")
	update = flag.Bool("update", false, "rewrite the SDK's recordings")
)

var (
	above = game.Flat{Unit: 16, YDown: true}
	side  = game.Flat{Unit: 16, YDown: true, Side: true}
)

func at(x, y float64) r3.Vec { return r3.Vec{X: x, Y: y} }

// rect returns a rectangle by its corner of least x and y.
func rect(x, y, width, height float64) collision.Collider {
	return collision.Collider{Shape: flat.Rect(width, height), Position: at(x+width/2, y+height/2)}
}

func oneWay(kind collision.OneWay, c collision.Collider) collision.Collider {
	c.OneWay = kind
	return c
}

func levelOf(f game.Flat, colliders ...collision.Collider) *collision.Level {
	l := &collision.Level{Flat: f}
	for _, c := range colliders {
		l.Add(c)
	}
	return l
}

// course returns a closed yard of 24 by 14 tiles, with the floor's top at y = 0 and the rest up the screen from it. The
// floor is single tiles. Above it are blocks, a slope, discs, and one-way floors of both kinds, level and not.
func course(f game.Flat, random *rand.Rand) []collision.Collider {
	var all []collision.Collider
	add := func(kind collision.OneWay, x, y, width, height, slope float64) {
		rotation, _ := flat.Facing(1, slope)
		all = append(all, collision.Collider{
			Shape: flat.Rect(width*f.Unit, height*f.Unit), Position: at(x*f.Unit, y*f.Unit*f.Up()), Rotation: rotation, OneWay: kind,
		})
	}
	part := func() float64 { return float64(random.IntN(64)) / 64 } // of so few digits that no processor rounds
	for x := -11.5; x < 12; x++ {
		add(0, x, -0.5, 1, 1, 0)
	}
	add(0, -12.5, 7, 1, 16, 0)
	add(0, 12.5, 7, 1, 16, 0)
	add(0, 0, 14.5, 26, 1, 0)
	add(0, 9.5, 0, 6, 1, f.Up()*0.5)
	add(0, -10, 0.5, 1, 1, 0)
	add(0, -6, 0.1, 1, 0.2, 0)
	all = append(all, collision.Collider{Shape: collision.Sphere(0.8 * f.Unit), Position: at(4*f.Unit, 0)})
	for row := 1.0; row < 7; row++ {
		for range 3 {
			slope := 0.0
			if random.IntN(4) == 0 {
				slope = (part() - 0.5) * float64(1+4*random.IntN(2)) // some are too steep to stand on
			}
			add(collision.OneWay(1+random.IntN(2)), 20*part()-10, row*1.25+part()/2, 2+3*part(), 0.125+part()/2, slope)
		}
	}
	add(0, 20*part()-10, 10, 3, 1, 0)
	return all
}

// hands press buttons as a restless player does, with taps and long holds.
type hands struct {
	*rand.Rand
	flat.Input
}

func (h *hands) next() flat.Input {
	if h.IntN(25) == 0 {
		h.X, h.Y = float32(h.IntN(3)-1), float32(h.IntN(3)-1)
	}
	if h.IntN(200) == 0 {
		h.X, h.Y = float32(2*h.Float64()-1), float32(2*h.Float64()-1)
	}
	if h.IntN(14) == 0 {
		h.Jump = !h.Jump
	}
	h.Drop = h.IntN(60) == 0 || h.Drop && h.IntN(8) != 0
	return h.Input
}

// A scene is a flat room with a player who moves an entity, and another who watches.
type scene struct {
	*gametest.Room
	t               *testing.T
	player, watcher *gametest.Client
	entity          ecs.Entity
	refusals        []game.Refusal
	corrections     int
}

func open(t *testing.T, kind game.Type, link gametest.Link, colliders []collision.Collider, options ...gametest.Option) *scene {
	t.Helper()
	kind.Name, kind.Schema, kind.Level = "flat", append(game.Schema{scripts.Move, scripts.Run}, kind.Schema...), level.New(colliders)
	s := &scene{t: t, Room: gametest.Open(t, kind, options...)}
	s.Oracle()
	s.Game.OnRefusal(func(r game.Refusal) { s.refusals = append(s.refusals, r) })
	s.watcher, s.player = s.Join(), s.Join(gametest.Over(link))
	s.player.OnCorrection(func(*bot.Entity, bot.Correction) { s.corrections++ })
	return s
}

// own gives the player an entity whose positions they send, and has move change it in each step.
func (s *scene) own(start r3.Vec, limit scripts.SpeedLimit, move func(c *bot.Control, dt float64)) {
	s.entity = s.player.Player.Spawn(components.MayMove, ecs.With(components.Transform{Position: start}))
	s.Game.Attach(s.entity, limit)
	s.player.OnStep(func(dt float64) {
		for _, e := range s.player.Controlled() {
			move(e.Control(), dt)
		}
	})
	s.Until(5*time.Second, func() bool { return len(s.player.Controlled()) == 1 })
}

// walk is own with the room's controller.
func (s *scene) walk(start r3.Vec, body character.Config, choose func() flat.Input) {
	var state flat.State
	s.own(start, scripts.SpeedLimit{Body: &body}, func(c *bot.Control, dt float64) {
		state.Position, state.Velocity = c.Position, c.Velocity
		if l := s.player.Level(); l.Flat.Side {
			flat.Platformer(body, l, &state, choose(), dt)
		} else {
			flat.TopDown(body, l, &state, choose(), dt)
		}
		c.Position, c.Velocity = state.Position, state.Velocity
	})
}

// drive is walk with inputs.
func (s *scene) drive(start r3.Vec, body character.Config, choose func() flat.Input) {
	s.entity = s.player.Player.Spawn(0, ecs.With(components.Transform{Position: start}))
	if s.Game.Flat().Side {
		s.Game.Attach(s.entity, scripts.Platformer{Config: body})
		bot.Predict(s.player.Client, scripts.Run, func(*bot.Entity, scripts.RunState) scripts.RunInput { return runInput(choose()) })
	} else {
		s.Game.Attach(s.entity, scripts.TopDown{Config: body})
		bot.Predict(s.player.Client, scripts.Move, func(*bot.Entity, scripts.MoveState) scripts.MoveInput { return moveInput(choose()) })
	}
	s.Until(5*time.Second, func() bool { return len(s.player.Driven()) == 1 })
}

func runInput(in flat.Input) scripts.RunInput {
	return scripts.RunInput{X: in.X, Jump: in.Jump, Drop: in.Drop, FaceX: in.X, FaceY: in.Y}
}

func moveInput(in flat.Input) scripts.MoveInput {
	return scripts.MoveInput{X: in.X, Y: in.Y, FaceX: in.X, FaceY: in.Y}
}

var kinds = map[string]func(*scene, r3.Vec, character.Config, func() flat.Input){"owner-sent": (*scene).walk, "input-driven": (*scene).drive}

func (s *scene) transform() *components.Transform {
	return ecs.Get[components.Transform](s.Game.World(), s.entity)
}

// seen returns where the watcher has the entity.
func (s *scene) seen() r3.Vec { return s.watcher.Entity(s.entity).Latest().Position }

func (s *scene) blameless() {
	s.t.Helper()
	for _, r := range s.refusals {
		if !r.Excused {
			s.t.Fatalf("%d refusals, of which the first to blame is %+v", len(s.refusals), r)
		}
	}
}

func (s *scene) undisturbed() {
	s.t.Helper()
	if len(s.refusals) > 0 || s.corrections > 0 {
		s.t.Fatalf("%d corrections, and the refusals %+v", s.corrections, s.refusals)
	}
}

func near(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s is %v, want %v within %v", what, got, want, within)
	}
}
