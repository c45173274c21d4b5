package scripts_test

import (
	"testing"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

func TestTeamsSpreadPeopleAndLevelWithBots(t *testing.T) {
	var teams scripts.Teams
	room := gametest.Open(t, game.Type{Name: "teams", MaxSpectators: 1, Setup: func(r *game.Room) {
		r.Attach(r.Entity(), teams, bot.Fill{Players: 6, Yield: teams.Yield})
	}})
	watcher := room.Join(gametest.Spectating())
	expect := func(when string, wantPeople [3]int) {
		t.Helper()
		room.Run(time.Second)
		var people, all [3]int
		for _, e := range watcher.Entities() {
			if p, ok := e.Player(); ok {
				if all[e.Team()]++; !p.Bot {
					people[e.Team()]++
				}
			}
		}
		if people != wantPeople || all != [3]int{1, 3, 3} {
			t.Fatalf("%s: by team there are %v people of %v players, want %v of [1 3 3]", when, people, all, wantPeople)
		}
	}
	expect("with only bots", [3]int{1, 0, 0})

	var clients []*gametest.Client
	for _, want := range [][3]int{{1, 1, 0}, {1, 1, 1}, {1, 2, 1}, {1, 2, 2}} {
		clients = append(clients, room.Join())
		expect("after a join", want)
	}
	clients[1].Leave()
	clients[3].Leave()
	expect("after one team's people leave", [3]int{1, 2, 0})

	teams.Balance(room.Game)
	expect("after balancing", [3]int{1, 1, 1})
	if clients[0].Me().Team() != 1 {
		t.Error("balancing moved the player who joined first")
	}
}
