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

func TestAPartyItsSearchAndItsRatedMatchGoOnThroughRestarts(t *testing.T) {
	play(t, 1, matchmaking.Queue{TeamSize: 2}, func(w *world) {
		kinds := []game.Type{restorable(w.party), restorable(w.lobby), restorable(w.match)}
		w.Restart(kinds...)
		friends := w.form("ann25", "cat25")
		w.find(friends[0], "")
		w.Run(second)
		w.Restart()
		w.Run(second)
		w.expect(0, matchmaking.Searching, "", friends...)
		code := friends[0].Invite()

		dan, eve := w.search("dan25"), w.search("eve25")
		w.meet(3*second, friends[0], friends[1], dan, eve)
		w.Restart()
		m := ecs.Resource[matchmaking.Match](dan.Player.Room().World())
		m.Win(dan.Player.Team())
		if won, lost := skill.Of(dan.Player).Mu, skill.Of(friends[0].Player).Mu; won <= 25 || lost >= 25 {
			t.Errorf("the ratings are %v and %v", won, lost)
		}
		m.Close("over")
		w.Run(5 * second)
		home := friends[0].Player.Room()
		if home != friends[1].Player.Room() || home.Type() != "party" || matchmaking.Leader.Get(home) != friends[0].Player.Entity() {
			t.Errorf("the friends are in %q and %q, and their code was %q", friends[0].Invite(), friends[1].Invite(), code)
		}
	})
}
