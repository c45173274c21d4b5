package matchmaking_test

import (
	"testing"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/matchmaking"
)

func restorable(kind game.Type) game.Type {
	kind.Snapshot = game.Snapshot[struct{}]{Restore: func(r *game.Room, _ struct{}) { kind.Setup(r) }}
	return kind
}

func TestARestoredMatchKeepsItsBotsAndDoesNotStartAgain(t *testing.T) {
	starts := 0
	kind := restorable(game.Type{Name: "match", TickRate: 20, Setup: func(r *game.Room) {
		m := matchmaking.NewMatch(r, matchmaking.Queue{Name: "test", Room: "match", TeamSize: 2})
		ecs.SetResource(r.World(), m)
		m.Bots(bot.Fill{})
		m.OnStart(func() { starts++ })
	}})
	gametest.CheckSnapshots(t, kind, func(room *gametest.Room) {
		starts = 0
		c := room.Join()
		room.Run(8 * second)
		if winners := ecs.Resource[matchmaking.Match](room.Game.World()).Win(c.Player.Team()); len(winners) != 1 || starts != 1 || len(room.Game.Players()) != 4 {
			t.Errorf("%d winners, %d starts, %d players", len(winners), starts, len(room.Game.Players()))
		}
	})
}
