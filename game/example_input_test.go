package game_test

import (
	"fmt"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/game"
)

func ExampleNewInput() {
	type Paddle struct{ Position r3.Vec }
	slide := game.NewInput("slide", func(_ *collision.Level, p *Paddle, stick float32, dt float64) {
		p.Position.X += 6 * float64(min(max(stick, -1), 1)) * dt
	})
	// A game lists slide in its Schema, and calls slide.Drive(scope, Paddle{}) for each paddle.
	var paddle Paddle
	slide.Step(nil, &paddle, 1000, 0.5)
	fmt.Println(paddle.Position.X)
	// Output: 3
}
