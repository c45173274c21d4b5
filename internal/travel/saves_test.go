package travel_test

import (
	"testing"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

type purse struct{ Coins int }

var (
	wallet   = game.NewSave[purse]("wallet")
	treasury = game.NewRoomSave[purse]("treasury")
)

func TestASaveGoesWithItsPlayer(t *testing.T) {
	each(t, func(r *rig, start func()) {
		r.lobby.Saves, r.match.Saves = []game.AnySave{wallet}, []game.AnySave{wallet}
		r.lobby.OneSeat = game.OldSeatWins
		start()
		ann, guest := r.join("ann"), r.Join(bot.Options{Type: "lobby"})
		ann.Player.Room().OnLeave(func(p *game.Player) { wallet.Of(p).Coins++ })
		wallet.Of(guest.Player).Coins = 10

		r.Store.SetDown(true)
		r.move(newMatch, "unavailable", ann, guest)
		r.wantIn("lobby", ann, guest)
		r.Store.SetDown(false)

		r.move(newMatch, "", ann, guest)
		r.wantIn("match", ann, guest)
		if a, g := wallet.Of(ann.Player).Coins, wallet.Of(guest.Player).Coins; a != 1 || g != 11 || !r.left["ann"] {
			r.Errorf("ann has %d coins, and the guest %d", a, g)
		}
		guest.Drop()
		r.run(time.Second)
		if back := r.Join(bot.Options{Type: "match", Rejoin: true, GuestKey: guest.GuestKey()}); back.Player != guest.Player {
			r.Errorf("the guest did not get their seat back: %v", back.Err)
		}
	})
}

func TestANamedRoomOpensAgainWithItsSave(t *testing.T) {
	each(t, func(r *rig, start func()) {
		r.match.Saves = []game.AnySave{treasury}
		r.onMatch = func(room *game.Room) { treasury.Of(room).Coins++ }
		start()
		bank := game.Destination{Type: "match", Name: "bank"}
		r.reserve(bank)
		r.matches()[0].Close("for the night")
		r.Store.SetDelay(200 * time.Millisecond)
		if again := r.reserve(bank); !again.Created || treasury.Of(r.matches()[0]).Coins != 2 {
			r.Errorf("the room came back as %+v, with %d coins", again, treasury.Of(r.matches()[0]).Coins)
		}
		r.Step() // between using a room and a call that waits, for the race detector
		r.Store.SetDown(true)
		_, err := r.OpenRoom(r.Context(), game.Destination{Type: "match", Name: "other"})
		r.wantCode(err, "unavailable")
		r.Store.SetDown(false)
		if coins := gametest.Saved(r.Store, treasury, "match/other").Coins; coins != 0 {
			r.Errorf("a room that did not open saved %d coins", coins)
		}
	})
}
