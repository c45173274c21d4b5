package bot_test

import (
	"encoding/json"
	"io"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/wire"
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
		if !slices.Equal(heard, []string{"welcome", "it is over"}) || reply.Err != nil || bot.Get(away.Room(), winner)+bot.Get(present.Room(), winner) != "redred" {
			t.Errorf("with %s the bot that was away heard %q, and the other's call got %v", how, heard, reply.Err)
		}
	}
}

func TestALastSyncIsSentOnlyAFewTimes(t *testing.T) {
	const size = 100 << 10
	told := game.NewEvent[string]("told")
	final := game.Type{Name: "final", Schema: game.Schema{told}, Setup: func(r *game.Room) {
		r.OnJoin(func(p *game.Player) {
			r.After(200*time.Millisecond, func() {
				told.Send(r, strings.Repeat("x", size))
				p.Kick("out")
			})
		})
	}}
	server, err := umpire.NewServer(umpire.Config{Log: unheard}, final)
	if err != nil {
		t.Fatal(err)
	}
	web := httptest.NewServer(server)
	t.Cleanup(func() { _ = server.Close(); web.Close() })

	// visit reads a link to its end, and reports whether it brought the event.
	var token string
	visit := func(hello wire.Hello, answersClose bool) bool {
		url := "ws" + strings.TrimPrefix(web.URL, "http") + strings.TrimSuffix(umpire.Mount, "/") + "/ws"
		socket, response, err := (&websocket.Dialer{Subprotocols: []string{wire.Subprotocol}}).Dial(url, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _, _ = socket.Close(), response.Body.Close() }()
		if !answersClose {
			socket.SetCloseHandler(func(int, string) error { return nil })
		}
		hello.Protocol = wire.Version
		text, _ := json.Marshal(hello)
		_ = socket.WriteMessage(websocket.BinaryMessage, text)
		for bytes := 0; ; {
			_, msg, err := socket.ReadMessage()
			if err != nil {
				if answersClose { // until the server lets go
					_, _ = io.Copy(io.Discard, socket.NetConn())
				}
				return bytes > size
			}
			bytes += len(msg)
			if msg[0] == wire.KindWelcome && hello.Resume == "" {
				var welcome wire.Welcome
				_ = json.Unmarshal(msg[1:], &welcome)
				token = welcome.Resume
			}
		}
	}
	// A resume can overtake the release that follows a clean close, but only just.
	for answersClose, allowed := range map[bool][]int{false: {3}, true: {0, 1}} {
		if !visit(wire.Hello{}, answersClose) {
			t.Fatal("the first link brought no last sync")
		}
		replays := 0
		for range 6 {
			if visit(wire.Hello{Resume: token, Progress: wire.Progress{Tick: 1, NextCall: 1}}, answersClose) {
				replays++
			}
		}
		if !slices.Contains(allowed, replays) {
			t.Errorf("a client that answers closes (%v) got its last sync %d more times, want %v", answersClose, replays, allowed)
		}
	}
}
