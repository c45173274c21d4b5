package main

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

const arenaRadius = 48 // metres; heroes stay inside, and enemies come and go

// A Stone stands in everyone's way.
type Stone struct{ Radius float32 }

var stones = game.Replicate[Stone]("stone")

func buildArena(r *game.Room) {
	floor := collision.Box(r3.Vec{X: 3 * arenaRadius, Y: 1, Z: 3 * arenaRadius})
	r.Spawn(ecs.With(components.At(0, -0.5, 0)), ecs.With(components.Solid{Shape: floor}))

	const count, goldenAngle = 26, 2.39996 // which spreads points evenly over a disc
	for i := range count {
		at := around(r3.Vec{}, float64(i)*goldenAngle, (arenaRadius-4)*math.Sqrt((float64(i)+1.2)/count))
		radius := 0.8 + 0.6*r.Rand().Float64()
		r.Spawn(
			ecs.With(components.Transform{Position: at}),
			ecs.With(components.Solid{Shape: collision.Capsule(radius, 12)}),
			ecs.With(Stone{Radius: float32(radius)}),
		)
	}
}

// around returns the point at an angle and a distance from a centre.
func around(centre r3.Vec, angle, distance float64) r3.Vec {
	sin, cos := math.Sincos(angle)
	return r3.Vec{X: centre.X + distance*cos, Z: centre.Z + distance*sin}
}

// toward returns the direction and the distance from one point to another, along the ground.
func toward(from, to r3.Vec) (direction r3.Vec, distance float64) {
	x, z := to.X-from.X, to.Z-from.Z
	distance = math.Sqrt(x*x + z*z)
	if distance == 0 {
		return r3.Vec{X: 1}, 0
	}
	return r3.Vec{X: x / distance, Z: z / distance}, distance
}
