package saves_test

import (
	"testing"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

func TestSigningInJustAfterAnOutageCostsNobodyAnything(t *testing.T) {
	for _, after := range []time.Duration{0, 500 * time.Millisecond, 1500 * time.Millisecond} {
		for _, before := range []int{0, 1} { // so that the guest has no row yet, or has one
			cluster(t, func(r rig) {
				guest := r.Join(bot.Options{Type: "market", Create: true})
				room := guest.Player.Room()
				bob := r.Join(bot.Options{Room: room.ID()}, gametest.As("bob", nil))
				room.OnLeave(func(p *game.Player) { purse.Of(p).Note = "left" })
				purse.Of(guest.Player).Coins += before
				r.Run(3 * time.Second)
				r.Store.SetDown(true)
				purse.Of(guest.Player).Coins += 50
				purse.Of(bob.Player).Coins += 500
				r.Run(8900 * time.Millisecond)
				r.Store.SetDown(false)
				r.Run(after)
				ann := r.other.Join(bot.Options{Type: "market", Create: true, GuestKey: guest.GuestKey()}, gametest.As("ann", nil))
				r.Run(3 * time.Second)
				r.wantStored(150+before, 600)
				if ann.Err != nil || bob.Err != nil {
					r.Errorf("ann has %v, and bob %v", ann.Err, bob.Err)
				}
			})
		}
	}
}
