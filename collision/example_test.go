package collision_test

import (
	"fmt"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

func Example() {
	var level collision.Level
	wall := level.Add(collision.Collider{Shape: collision.Box(r3.Vec{X: 1, Y: 4, Z: 10}), Position: r3.Vec{X: 5.5}})

	if hit, ok := level.Ray(r3.Vec{}, r3.Vec{X: 10}); ok {
		fmt.Println("the shot strikes the wall:", hit.ID == wall, "at", hit.Point)
	}
	ball := collision.Collider{Shape: collision.Sphere(1)}
	if hit, ok := level.Sweep(ball, r3.Vec{X: 10}); ok {
		fmt.Printf("the ball gets %.0f%% of the way\n", 100*hit.Fraction)
	}
	// Output:
	// the shot strikes the wall: true at {5 0 0}
	// the ball gets 40% of the way
}
