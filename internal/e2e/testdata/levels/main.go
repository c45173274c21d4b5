// Command levels is the game that the tests of levels play.
package main

import (
	"context"
	"log"
	"math"
	"math/rand/v2"
	"testing/fstest"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/level"
)

// city has a floor at a height, and 5,000 boxes east of the origin.
func city(floor float64) *level.Level {
	random := rand.New(rand.NewPCG(1, 1))
	colliders := []collision.Collider{{Shape: collision.Box(r3.Vec{X: 220, Y: 2, Z: 110}), Position: r3.Vec{X: 100, Y: floor - 1}}}
	for i := range 5000 {
		at := r3.Vec{X: float64(4 + i%100*2), Y: floor, Z: float64(i/100*2 - 50)}
		size := r3.Vec{X: 0.3 + random.Float64(), Y: 2, Z: 0.3 + random.Float64()}
		colliders = append(colliders, collision.Collider{Shape: collision.Box(size), Position: at, Rotation: components.Yaw(at.X / 64)})
	}
	return level.New(colliders)
}

// hills has terrain, a wall with no thickness, and a tower.
func hills() *level.Level {
	heights := make([]float64, 100*50)
	for i := range heights {
		heights[i] = 4 * math.Sin(float64(i%100)/9) * math.Cos(float64(i/100)/7)
	}
	ground, _ := collision.NewHeightField(heights, 100, 1)
	wall, _ := collision.NewMesh([]r3.Vec{{X: 10, Z: 10}, {X: 60, Z: 30}, {X: 60, Y: 9, Z: 30}}, [][3]uint32{{0, 1, 2}})
	return level.New([]collision.Collider{{Mesh: ground}, {Mesh: wall}, {Shape: collision.Capsule(4, 20), Position: r3.Vec{X: 80, Z: 12}}})
}

// flat is in pixels. Its ground is at the bottom of the screen, and a ramp rises to the right.
func flat() *level.Level {
	box := func(x, y, width, height float64) collision.Collider {
		return collision.Collider{Shape: collision.Box(r3.Vec{X: width, Y: height, Z: 1000}), Position: r3.Vec{X: x, Y: y}}
	}
	ramp := box(440, 90, 240, 12)
	ramp.Rotation = quat.Number(r3.NewRotation(-0.4, r3.Vec{Z: 1}))
	return level.New([]collision.Collider{box(320, 230, 640, 180), box(120, 60, 90, 12), ramp})
}

func spawn(r *game.Room) {
	r.OnJoin(func(p *game.Player) { p.Spawn(0, ecs.With(components.At(20, 20, 0))) })
}

func main() {
	types := []game.Type{
		{Name: "city", Level: city(0), Setup: func(r *game.Room) {
			if r.Metadata("floor") == "raised" {
				r.SetLevel(city(3))
			}
			spawn(r)
		}},
		{Name: "flat", Level: flat(), Setup: spawn, Flat: game.Flat{Unit: 16, YDown: true, Side: true}},
		{Name: "hills", Level: hills(), Setup: spawn},
	}
	files := fstest.MapFS{"index.html": {Data: []byte(`<!doctype html><link rel="icon" href="data:,"><title>Levels</title>`)}}
	config := umpire.Config{Proxies: []string{"127.0.0.1"}, Origins: []string{"*"}}
	if err := umpire.ListenAndServe(context.Background(), "127.0.0.1:0", files, config, types...); err != nil {
		log.Fatal(err)
	}
}
