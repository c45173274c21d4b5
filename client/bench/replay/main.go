// Command replay serves the kart game's pitch, with a kart for each player, for replay.js to play in Chromium.
package main

import (
	"context"
	"log"
	"os"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/cmd/umpire/templates/kart/rules"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

var play = game.NewSet("play", rules.Step)

// A member is a kart or the ball.
type member rules.State

func (m member) Attach(s *game.Scope) {
	s.Transform().Position, s.Transform().Rotation = m.Position, m.Rotation
	if m.Ball {
		play.Add(s, rules.State(m))
	} else {
		play.Drive(s, rules.State(m))
	}
}

func setup(r *game.Room) {
	for _, c := range rules.Pitch() {
		at := components.At(c.Position.X, c.Position.Y, c.Position.Z)
		at.Rotation = c.Rotation
		r.Spawn(ecs.With(at), ecs.With(components.Solid{Shape: c.Shape}))
	}
	r.Attach(r.Spawn(ecs.With(components.At(0, 0, 0))), member(rules.CentreSpot()))
	karts := 0
	r.OnJoin(func(p *game.Player) {
		r.Attach(p.Spawn(0, ecs.With(components.At(0, 0, 0))), member(rules.KickOff(karts%2, karts/2)))
		karts++
	})
}

// It serves the files of its working directory.
func main() {
	pitch := game.Type{Name: "pitch", Schema: game.Schema{play}, Setup: setup}
	log.Fatal(umpire.ListenAndServe(context.Background(), "localhost:0", os.DirFS("."), umpire.Config{}, pitch))
}
