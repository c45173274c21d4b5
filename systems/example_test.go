package systems_test

import (
	"fmt"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/systems"
)

func Example() {
	room := gametest.Open(nil, game.Type{Name: "clockwork", Setup: func(r *game.Room) {
		r.AddSystem("before clients are told", systems.Replication-1, func(r *game.Room) { fmt.Println("sync", r.Tick()) }, game.SyncOnly)
		r.AddSystem("rules", systems.Gameplay, func(r *game.Room) { fmt.Println("tick", r.Tick()) })
	}})
	room.Sync()
	// Output:
	// tick 1
	// tick 2
	// sync 2
}
