package validate_test

import (
	"fmt"
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/validate"
)

// A validator amends a move, and the owner ends up with the amended position.
func Example() {
	room := gametest.Open(nil, game.Type{Name: "field", Setup: func(r *game.Room) {
		r.OnJoin(func(p *game.Player) {
			e := p.Spawn(components.MayMove, ecs.With(components.At(0, 0, 0)))
			r.On(e).ValidateMove(func(m *validate.Move) validate.Result {
				m.To.Position.Y = max(m.To.Position.Y, 0)
				return validate.Pass
			})
		})
	}})
	digger := room.Join().Controlled()[0].Control()
	digger.Position.X, digger.Position.Y = 1, -2
	room.Run(time.Second)
	fmt.Println(digger.Position)
	// Output: {1 0 0}
}
