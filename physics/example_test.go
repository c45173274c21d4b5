package physics_test

import (
	"fmt"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/physics"
)

func ExampleStep() {
	var level collision.Level
	level.Add(collision.Collider{Shape: collision.Box(r3.Vec{X: 100, Y: 1, Z: 100}), Position: r3.Vec{Y: -0.5}})

	type piece struct {
		physics.Body
		kind physics.Kind
	}
	player := &piece{physics.Body{Position: r3.Vec{Y: 0.9}, Velocity: r3.Vec{X: 6}}, physics.Kind{Radius: 0.4, Height: 1.8, Mass: 70, Gravity: 10}}
	ball := &piece{physics.Body{Position: r3.Vec{X: 3, Y: 0.4}}, physics.Kind{Radius: 0.4, Bounce: 0.5, Gravity: 10}}

	for range 40 {
		physics.Step(&level, 1.0/60, []*piece{player, ball},
			func(p *piece) (*physics.Body, physics.Kind) { return &p.Body, p.kind },
			func(c physics.Contact) {
				if c.Speed > 0 {
					fmt.Printf("%d struck %d at %.1f m/s\n", c.A, c.B, c.Speed)
				}
			})
	}
	fmt.Printf("the ball leaves at %.1f m/s\n", ball.Velocity.X)
	// Output:
	// 0 struck 1 at 6.0 m/s
	// the ball leaves at 8.9 m/s
}
