// Command hills is a game with no steps of its own, on the level of `bench level`. client/bench/level.js times its
// page, and a browser test holds that to the server's results.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"net/http"
	"os"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bench/internal/terrain"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/level"
	"github.com/umpire/umpire/scripts"
)

// A sample is a step, and what the queries answer from where it ends.
type sample struct {
	terrain.Step
	End         character.State
	Ball        collision.Collider
	To          r3.Vec
	Ray, Sweep  *collision.Hit
	Triangle    int // that the ray struck
	Penetration *r3.Vec
}

func found[T any](value T, ok bool) *T {
	if !ok {
		return nil
	}
	return &value
}

func samples(world *terrain.World, solids *collision.Level, walkers int) (all []sample) {
	for _, step := range world.Walk(solids, character.Config{}, walkers, 300, 1).Steps {
		s := sample{Step: step, End: step.State}
		character.Config{}.Step(solids, &s.End, step.Input, terrain.Delta)
		s.Ball = collision.Collider{Shape: collision.Sphere(0.5), Position: r3.Add(s.End.Position, r3.Vec{Y: 0.45})}
		s.To = r3.Add(s.Ball.Position, s.End.Velocity)
		s.Ray, s.Sweep = found(solids.Ray(s.Ball.Position, s.To)), found(solids.Sweep(s.Ball, s.To))
		s.Penetration = found(solids.Penetration(s.Ball))
		if s.Ray != nil {
			s.Triangle = s.Ray.Triangle
		}
		all = append(all, s)
	}
	return all
}

func main() {
	triangles := flag.Int("triangles", 2000, "the least that the level has")
	walkers := flag.Int("walkers", 4, "whose steps /samples.json has")
	site := flag.String("site", ".", "the `directory` that has the page and its generated client")
	flag.Parse()
	world := terrain.Generate(*triangles, 1)
	mesh, err := collision.NewMesh(world.Vertices, world.Triangles)
	if err != nil {
		log.Fatal(err)
	}
	hills := game.Type{
		Name: "hills", Schema: game.Schema{scripts.Walk}, Level: level.New([]collision.Collider{{Mesh: mesh}}),
		Setup: func(r *game.Room) {
			r.Spawn(ecs.With(components.At(16, 50, 16)), ecs.With(components.Solid{Shape: collision.Sphere(1)}))
			r.OnJoin(func(p *game.Player) {
				start := r3.Vec{X: 8, Z: 16} // before the first flight of stairs, which rises along x
				start.Y = world.Height(start)
				r.Attach(p.Spawn(0, ecs.With(components.Transform{Position: start})), scripts.Character{})
			})
		},
	}
	server, err := umpire.NewServer(umpire.Config{}, hills)
	if err != nil {
		log.Fatal(err)
	}
	server.Handle("GET /samples.json", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(samples(world, hills.Level.Solids(), *walkers)) // the page will miss them
	}))
	if err := server.ListenAndServe(context.Background(), "localhost:0", os.DirFS(*site)); err != nil {
		log.Fatal(err)
	}
}
