package main

import (
	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/e2e/testdata/steps/internal/rules"
	"github.com/umpire/umpire/level"
)

var (
	run  = game.NewInput("run", rules.Run).ForPage()
	pair = game.NewInput("pair", rules.PlayPair).ForPage()
	hop  = game.NewInput("hop", rules.Hop).ForPage()
	play = game.NewSet("play", rules.Play)
	ball = game.NewProp[bool]("ball")
)

// gems is the type that the starter's main serves. The option "as" says how a player moves.
var gems = game.Type{
	Name: "gems", MaxSpectators: 1, Setup: setup,
	Level:  level.New([]collision.Collider{{Shape: collision.Box(r3.Vec{X: 20, Y: 1, Z: 20}), Position: r3.Vec{Y: -0.5}}}),
	Schema: game.Schema{run, pair, hop, play, ball, game.NewStep("fly", rules.Fly)},
}

func setup(r *game.Room) {
	solid := func(x, y, z float64, size r3.Vec) {
		r.Spawn(ecs.With(components.At(x, y, z)), ecs.With(components.Solid{Shape: collision.Box(size)}))
	}
	for _, side := range []float64{-8.5, 8.5} {
		solid(side, 5, 0, r3.Vec{X: 1, Y: 10, Z: 20})
		solid(0, 5, side, r3.Vec{X: 20, Y: 10, Z: 1})
	}
	ramp := components.At(-4, 0, 4)
	ramp.Rotation = quat.Number(r3.NewRotation(0.3, r3.Vec{Z: 1}))
	r.Spawn(ecs.With(ramp), ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: 5, Y: 1, Z: 5})}))

	r.OnJoin(func(p *game.Player) {
		switch p.Options["as"] {
		case "runner":
			r.Attach(p.Spawn(0, ecs.With(components.At(0, 0, 0))), script(func(s *game.Scope) { run.Drive(s, rules.Runner{}) }))
		case "flyer":
			p.Spawn(components.MayMove|components.MayMoveUnchecked, ecs.With(components.At(0, 2, 0)))
		case "player":
			r.Attach(p.Spawn(0, ecs.With(components.At(0, 0.5, 0))), script(func(s *game.Scope) { play.Drive(s, rules.Piece{}) }))
			solid := ecs.With(components.Solid{Shape: collision.Sphere(0.5)}) // which the step must not strike
			r.Attach(r.Spawn(ecs.With(components.At(3, 0.5, 0)), solid), script(func(s *game.Scope) {
				ball.Set(s, true)
				play.Add(s, rules.Piece{Ball: true})
			}))
		}
	})
}

type script func(*game.Scope)

func (f script) Attach(s *game.Scope) { f(s) }
