package admission_test

import (
	"testing"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

func TestTheNewSeatWins(t *testing.T) {
	inArena(t, game.NewSeatWins, func(x *arena) {
		chat := x.a.Join(bot.Options{Type: "hall"}, as("ann"))
		first := x.a.Join(toDuel, as("ann"))
		second := x.b.Join(toDuel, as("ann"))
		x.wantSame(second, first, true)
		x.wantEnded(first, "replaced")

		last := second
		for i, way := range []bot.Options{{Room: second.RoomID(), Spectate: true}, {Type: "duel", Create: true}, {Type: "duel", Create: true}} {
			next := x.seated([]*gametest.Server{x.a, x.b}[i%2].Join(way, as("ann")))
			x.wantEnded(last, "replaced")
			last = next
		}
		x.wantEvents("join ann", "resume ann", "leave ann", "join ann", "leave ann", "join ann", "leave ann", "join ann")
		x.seated(chat)
	})
}

func TestAJoinThatCannotSucceedCostsNoSeat(t *testing.T) {
	inArena(t, game.NewSeatWins, func(x *arena) {
		full := x.a.Join(toDuel, as("bo"))
		leaver := x.a.Join(toDuel, as("cy"))
		ann := x.a.Join(toDuel, as("ann"))
		x.wantEnded(x.b.Join(bot.Options{Room: full.RoomID()}, as("ann")), "full")
		leaver.Leave()
		x.a.Run(time.Second)
		x.wantEnded(x.b.Join(bot.Options{Room: full.RoomID()}, as("ann")), "locked")
		x.seated(ann)
	})
}

func TestTheOldSeatWins(t *testing.T) {
	inArena(t, game.OldSeatWins, func(x *arena) {
		ann := x.a.Join(toDuel, as("ann"))
		others := []bot.Options{{Type: "duel", Create: true}, {Room: ann.RoomID(), Spectate: true}}
		for _, server := range []*gametest.Server{x.a, x.b} {
			for _, way := range append(others, toDuel, bot.Options{Invite: ann.Invite()}, bot.Options{Type: "duel", Rejoin: true}) {
				x.wantEnded(server.Join(way, as("ann")), "already-playing")
			}
		}
		x.seated(x.b.Join(bot.Options{Type: "hall"}, as("ann")))
		x.seated(ann).Drop()
		x.wantEnded(x.b.Join(others[0], as("ann")), "already-playing")
		ann.Resume()
		x.seated(ann).Leave() // and with no wait
		x.seated(x.b.Join(others[0], as("ann")))
		x.wantEvents("join ann", "resume ann", "leave ann", "join ann")
	})
}
