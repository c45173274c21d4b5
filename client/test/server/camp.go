package main

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/scripts"
)

var torch = game.NewRequest[struct{}, ecs.Entity]("torch")

// camp hands a torch to each player who asks.
var camp = game.Type{Name: "camp", Parenting: true, Schema: game.Schema{torch}, Setup: func(r *game.Room) {
	r.OnJoin(func(p *game.Player) {
		body := p.Spawn(components.MayMove, ecs.With(components.At(50, 0, 0)))
		torch.Handle(r.Attach(body, scripts.SpeedLimit{}), func(*game.Call, struct{}) (ecs.Entity, error) {
			e := r.Spawn()
			return e, r.SetParent(e, body, r3.Vec{X: 0.4, Y: 1.2})
		})
	})
}}
