package travel_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/servertest"
)

func TestABotOnASocketGoesBackOrSaysWhyNot(t *testing.T) {
	for name, welcome := range map[string]bool{"taken back": true, "turned away": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			store, opened := gametest.NewStore(), make(chan *game.Room, 1)
			store.SetDelay(100 * time.Millisecond)
			match := game.Type{Name: "match", Saves: []game.AnySave{wallet}, Setup: func(r *game.Room) { opened <- r }}
			lobby := game.Type{Name: "lobby", Saves: match.Saves, Setup: func(r *game.Room) {
				r.OnAdmit(func(a *game.Applicant) error {
					if a.Reserved && !welcome {
						return &game.Error{Code: "no-return"}
					}
					return nil
				})
				r.OnJoin(func(p *game.Player) {
					if wallet.Of(p).Coins == 0 {
						p.Move(newMatch, nil)
					}
				})
				r.OnLeave(func(p *game.Player) {
					wallet.Of(p).Coins++
					if p.Moving() {
						next, closed := <-opened, make(chan struct{})
						next.Post(func() {
							next.OnDetach(func() { close(closed) })
							next.Close("no referee")
						})
						<-closed
					}
				})
			}}
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
			defer cancel()
			c, err := bot.Dial(ctx, servertest.Serve(t, umpire.Config{Store: store}, lobby, match).URL, bot.Options{Type: "lobby"})
			if err != nil {
				t.Fatal(err)
			}
			defer c.Leave()
			from, moved := c.RoomID(), false
			c.OnMove(func() { moved = true })
			err = c.Until(ctx, func() bool { return moved })
			if why, _ := errors.AsType[*bot.Error](err); welcome && (err != nil || c.RoomID() != from) || !welcome && (why == nil || why.Code != "not-found") {
				t.Errorf("the bot is in a %s, with the error %#v", c.RoomType(), err)
			}
		})
	}
}
