// Command proving is the game that the tests of the inspector and of reconnecting play.
package main

import (
	"bytes"
	"context"
	_ "embed"
	"log"
	"math"
	"os"
	"strconv"
	"testing/fstest"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/scripts"
	"github.com/umpire/umpire/systems"
)

// A Drone circles the middle.
type Drone struct {
	Radius, Angle float32
}

// A Beacon stands in the middle, and stays on the server.
type Beacon struct {
	Label   string
	charges []int
}

var (
	drone = game.Replicate[Drone]("drone")
	name  = game.NewProp[string]("name")
	clock = game.NewProp[float64]("clock") // the room's, in seconds
	calls = game.NewProp[int32]("calls")   // how often the player's "count" has run
	bulk  = game.NewProp[[]byte]("bulk")
	count = game.NewRequest[struct{}, int32]("count")
)

func setup(r *game.Room) {
	kB, _ := strconv.Atoi(r.Metadata("kB")) // of state besides, if the page asks for it
	for range kB {
		bulk.Set(r.On(r.Spawn()), make([]byte, 1000))
	}
	r.Spawn(ecs.With(components.At(0, 0, 0)), ecs.With(Beacon{"middle", []int{3, 5}}))
	for i := range 2 {
		side := float64(2*i - 1)
		r.Spawn(ecs.With(components.At(0, 0, 16*side)), ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: 73, Y: 2, Z: 1})}))
		r.Spawn(ecs.With(components.At(36*side, 0, 0)), ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: 1, Y: 2, Z: 31})}))
		r.Spawn(ecs.With(components.At(24*side, 0, 5*side)), ecs.With(components.Solid{Shape: collision.Capsule(3, 8)}))
	}
	for i := range 24 {
		r.Spawn(ecs.With(components.At(0, 0, 0)), ecs.With(Drone{Radius: 5 + float32(i%4)*2.5, Angle: float32(i)}))
	}
	if r.Metadata("map") == "hideout" {
		addHideout(r)
	}
	drones := ecs.NewQuery2[Drone, components.Transform](r.World())
	r.AddSystem("drones", systems.Gameplay, func(r *game.Room) {
		clock.Set(r, r.Now().Seconds())
		drones.Each(func(_ ecs.Entity, d *Drone, t *components.Transform) {
			d.Angle += float32(r.Delta()) * 4 / d.Radius
			sin, cos := math.Sincos(float64(d.Angle))
			t.Position = r3.Scale(float64(d.Radius), r3.Vec{X: cos, Z: sin})
		})
	})
	r.OnJoin(func(p *game.Player) {
		n := float64(len(r.Players()))
		name.Set(p, p.Options["name"])
		r.Attach(p.Spawn(components.MayMove, ecs.With(components.At(15*n-32, 0, 9*math.Cos(3*n))), ecs.With(components.Eye{})), scripts.SpeedLimit{Max: 8})
		count.Handle(p, countCall)
	})
}

func countCall(c *game.Call, _ struct{}) (int32, error) {
	calls.Set(c.Player, calls.Get(c.Player)+1)
	return calls.Get(c.Player), nil
}

// addHideout hides one thing behind a wall from where the first player stands, and one behind glass.
func addHideout(r *game.Room) {
	for i, blocks := range []collision.Layers{collision.AllLayers, collision.Walkers} {
		x := float64(12*i - 23)
		r.Spawn(ecs.With(components.At(x, 0, -4)), ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: 12, Y: 30, Z: 1}), Blocks: blocks}))
		r.Spawn(ecs.With(components.At(x+float64(8*i-4), 0, -1)), ecs.With(components.Hidden{}))
	}
	r.AddVolume(collision.Collider{Shape: collision.Sphere(3), Position: r3.Vec{X: 28, Z: -9}})
}

//go:embed deploy.html
var deployPage []byte

func main() {
	files := fstest.MapFS{"index.html": {Data: []byte(`<!doctype html><link rel="icon" href="data:,"><title>Proving</title>`)}}
	arena := game.Type{Name: "arena", Setup: setup, Schema: game.Schema{drone, name, clock, calls, bulk, count}, ReconnectGrace: time.Minute}
	arena.Version = os.Getenv("PROVING_VERSION")
	if extra := os.Getenv("PROVING_PROP"); extra != "" { // its rooms outlive it, and each name makes another schema
		arena.Schema = append(arena.Schema, game.NewProp[bool](extra))
		arena.Snapshot = game.Snapshot[struct{}]{Restore: func(r *game.Room, _ struct{}) {
			for _, p := range r.Players() {
				count.Handle(p, countCall)
			}
		}}
	}
	files["deploy.html"] = &fstest.MapFile{Data: bytes.Replace(deployPage, []byte("VERSION"), []byte(arena.Version), 1)}
	config := umpire.Config{Proxies: []string{"127.0.0.1"}}
	if dir := os.Getenv("PROVING_RECORD"); dir != "" { // with no proxy, so that a guest here can be banned
		config = umpire.Config{Recording: umpire.Recording{Dir: dir}}
	}
	if err := umpire.ListenAndServe(context.Background(), "127.0.0.1:0", files, config, arena); err != nil {
		log.Fatal(err)
	}
}
