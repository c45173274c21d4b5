package paint

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

// The arena runs from the origin to (width, depth) in x and z. Lengths are in metres.
const (
	width, depth = 40, 24
	baseRadius   = 2.0
	// A jump is 1.62 m high. Whoever could jump to look over a wall is sent what is behind it,
	// so walls are far higher than that, and the page draws only their feet.
	platformHeight, wallHeight = 1.0, 12.0
)

// A block is a box that stands on the floor.
type block struct{ x, z, width, depth, height float64 }

// blocks has the same layout from either end, so neither team has the better side.
var blocks = append(mirrored([]block{
	{10, 2, 1, 8, wallHeight},
	{11, 9, 3, 1, wallHeight},
	{6, 14, 6, 1, wallHeight},
	{12, 14, 1, 8, wallHeight},
	{16, 5, 9, 1, wallHeight},
	{24, 6, 1, 3, wallHeight},
	{6, 3, 3, 3, platformHeight},
	{6, 19, 4, 3, platformHeight},
}), block{17, 9, 6, 6, platformHeight})

// bases are where each team starts, by team.
var bases = [...]r3.Vec{orange: {X: 3, Z: depth / 2}, blue: {X: width - 3, Z: depth / 2}}

func mirrored(half []block) []block {
	for _, b := range half {
		half = append(half, block{width - b.x - b.width, depth - b.z - b.depth, b.width, b.depth, b.height})
	}
	return half
}

// heightAt returns the height of the surface at a point.
func heightAt(x, z float64) float64 {
	for _, b := range blocks {
		if x >= b.x && x < b.x+b.width && z >= b.z && z < b.z+b.depth {
			return b.height
		}
	}
	return 0
}

// buildArena spawns the level. Pages and bots are sent the solids, and collide with the same ones as the server.
func buildArena(r *game.Room) {
	solid := func(b block, bottom float64, stops collision.Layers) *game.Scope {
		return r.On(r.Spawn(
			ecs.With(components.At(b.x+b.width/2, bottom+b.height/2, b.z+b.depth/2)),
			ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: b.width, Y: b.height, Z: b.depth}), Blocks: stops}),
		))
	}
	const seeThrough = collision.Walkers | collision.Shots // the page looks down from above, so only walls hide anything
	kind.Set(solid(block{0, 0, width, depth, 1}, -1, seeThrough), "floor")
	for _, fence := range mirrored([]block{{-1, -1, width + 2, 1, wallHeight}, {-1, 0, 1, depth, wallHeight}}) {
		solid(fence, -1, seeThrough)
	}
	for _, b := range blocks {
		if b.height == wallHeight {
			kind.Set(solid(b, 0, collision.AllLayers), "wall")
		} else {
			kind.Set(solid(b, 0, seeThrough), "platform")
		}
	}
	for _, team := range []components.Team{orange, blue} {
		kind.Set(r.On(r.Spawn(ecs.With(components.Transform{Position: bases[team]}), ecs.With(team))), "base")
	}
}

// apart returns the distance between two points as seen from above.
func apart(a, b r3.Vec) float64 { return r3.Norm(r3.Vec{X: a.X - b.X, Z: a.Z - b.Z}) }
