package components_test

import (
	"fmt"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

func ExampleGroups() {
	room := gametest.Open(nil, game.Type{Name: "manor"})
	ghost := room.Game.Spawn(ecs.With(components.At(0, 0, 0)), ecs.With(components.Groups{"mediums"}))
	medium, sceptic := room.Join(), room.Join()
	medium.Player.Subscribe("mediums")
	room.Sync()
	fmt.Println(medium.Entity(ghost) != nil, sceptic.Entity(ghost) != nil)
	// Output: true false
}
