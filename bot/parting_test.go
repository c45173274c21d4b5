package bot_test

import (
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
)

func TestAResumeAfterTheEndBringsTheLastSync(t *testing.T) {
	winner, told, finish := game.NewProp[string]("winner"), game.NewEvent[string]("told"), game.NewRPC[string]("finish")
	final := game.Type{Name: "final", Schema: game.Schema{winner, told, finish}, Setup: func(r *game.Room) {
		r.OnJoin(func(p *game.Player) { told.SendTo(r, "welcome", p) })
		finish.Handle(r, func(_ *game.Call, how string) error {
			winner.Set(r, "red")
			told.Send(r, "it is over")
			if how == "room-closed" {
				r.Close("the end")
				return nil
			}
			for _, p := range r.Players() {
				p.Kick("the end")
			}
			return nil
		})
	}}
	server, err := umpire.NewServer(umpire.Config{Log: unheard}, final)
	if err != nil {
		t.Fatal(err)
	}
	web := httptest.NewServer(server)
	t.Cleanup(func() { _ = server.Close(); web.Close() })

	for _, how := range []string{"room-closed", "kicked"} {
		present := dial(t, web.URL+umpire.Mount, bot.Options{Create: true})
		away := dial(t, web.URL+umpire.Mount, bot.Options{Room: present.RoomID()})
		var heard []string
		bot.On(&away.Client, told, func(_ *bot.Entity, text string) { heard = append(heard, text) })
		away.Drop() // before it has acknowledged its welcome
		reply := bot.Call(present.Room(), finish, how)
		wantCode(t, present.Run(patiently(t)), how, "the end")
		for range 2 {
			wantCode(t, away.Resume(patiently(t)), how, "the end")
		}
		if !slices.Equal(heard, []string{"it is over"}) || reply.Err != nil || bot.Get(away.Room(), winner)+bot.Get(present.Room(), winner) != "redred" {
			t.Errorf("with %s the bot that was away heard %q, and the other's call got %v", how, heard, reply.Err)
		}
	}
}
