package nav_test

import (
	"fmt"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/level"
	"github.com/umpire/umpire/nav"
)

func Example() {
	wall := collision.Collider{Shape: collision.Box(r3.Vec{X: 8, Y: 80, Z: 100}), Position: r3.Vec{X: 48, Y: 40}}
	grid := nav.Flat(level.New([]collision.Collider{wall}), 6, nav.Cell(16), nav.Within(r3.NewBox(0, 0, 0, 96, 96, 0)))
	fmt.Println(grid.Path(r3.Vec{X: 32, Y: 16}, r3.Vec{X: 64, Y: 16}))
	// Output: [{32 96 0} {64 96 0} {64 16 0}] true
}
