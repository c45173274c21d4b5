// Command server is the game that the SDK's tests in internal/e2e play.
package main

import (
	"context"
	"embed"
	"io/fs"
	"log"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/scripts"
)

//go:embed web
var web embed.FS

var (
	name   = game.NewProp[string]("name", game.Writable)
	double = game.NewRequest[int64, int64]("double")
	walker = game.NewRequest[struct{}, ecs.Entity]("walker")
	wave   = game.NewRPC[struct{}]("wave")
	kickMe = game.NewRPC[string]("kickMe")
)

func setUp(r *game.Room) {
	r.OnJoin(func(p *game.Player) {
		e := p.Spawn(components.MayMove|components.MayWrite, ecs.With(components.At(0, 0, 0)))
		s := r.Attach(e, scripts.SpeedLimit{})
		double.Handle(s, func(_ *game.Call, n int64) (int64, error) { return 2 * n, nil })
		walker.Handle(p, func(*game.Call, struct{}) (ecs.Entity, error) { return spawnWalker(r, p), nil })
		wave.Handle(p, func(*game.Call, struct{}) error { return &game.Error{Code: "shy", Message: "You are too shy."} }, game.RateLimit(0.01, 1))
		kickMe.Handle(p, func(_ *game.Call, reason string) error {
			p.Kick(reason)
			return nil
		})
	})
}

// spawnWalker puts a character on a floor of its own, with a slanted wall ahead.
func spawnWalker(r *game.Room, p *game.Player) ecs.Entity {
	wall := components.Transform{Position: r3.Vec{X: 4, Y: 100}, Rotation: quat.Number{Real: 0.96, Jmag: 0.28}}
	r.Spawn(ecs.With(wall), ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: 1, Y: 10, Z: 200})}))
	r.Spawn(ecs.With(components.At(0, 99.5, 0)), ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: 200, Y: 1, Z: 200})}))
	return r.Attach(p.Spawn(0, ecs.With(components.At(0, 100, 0))), scripts.Character{}).Entity()
}

func main() {
	files, err := fs.Sub(web, "web")
	if err != nil {
		log.Fatal(err)
	}
	field := game.Type{Name: "field", Schema: game.Schema{name, double, walker, wave, kickMe, scripts.Walk}, Setup: setUp}
	pair, brief := field, field
	pair.Name, pair.MaxPlayers = "pair", 2
	brief.Name, brief.ReconnectGrace = "brief", 100*time.Millisecond
	log.Fatal(umpire.ListenAndServe(context.Background(), "localhost:0", files, umpire.Config{}, field, pair, brief, hall, duel, camp))
}
