//go:build services

package cluster_test

import (
	"context"
	"sync"
	"testing"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/matchmaking"
)

func TestAQueueSpansServersAndGoesOnWithoutRedis(t *testing.T) {
	t.Parallel()
	redis := startRedis(t)
	singles, started := matchmaking.Queue{Name: "singles", Room: "match"}, game.NewProp[bool]("started")
	party := game.Type{Name: "party", Schema: matchmaking.PartySchema, Setup: func(r *game.Room) { matchmaking.NewParty(r, singles) }}
	match := game.Type{Name: "match", ServerMade: true, Schema: game.Schema{started}, Setup: func(r *game.Room) {
		matchmaking.NewMatch(r, singles).OnStart(func() { started.Set(r, true) })
	}}
	serve := func() *servertest.Server {
		return servertest.Serve(t, umpire.Config{Directory: openShared(t, redis.Addr)}, party, match)
	}
	enter := func(s *servertest.Server) *bot.Conn {
		conn, err := bot.Dial(t.Context(), s.URL, bot.Options{Type: "party", Create: true})
		check(t, err)
		t.Cleanup(conn.Drop)
		return conn
	}
	meet := func(a, b *bot.Conn) {
		t.Helper()
		ctx, cancel := context.WithTimeout(t.Context(), servertest.Patience)
		defer cancel()
		var playing sync.WaitGroup
		for _, c := range []*bot.Conn{a, b} {
			bot.Send(c.Room(), matchmaking.Find, matchmaking.SearchRequest{})
			playing.Go(func() {
				if err := c.Until(ctx, func() bool { return c.Joined() && c.RoomType() == "match" && bot.Get(c.Room(), started) }); err != nil {
					t.Error(err)
				}
			})
		}
		playing.Wait()
		if a.RoomID() != b.RoomID() {
			t.Fatalf("they are in %s and %s", a.RoomID(), b.RoomID())
		}
	}

	a := serve()
	ann := enter(a)
	b := serve() // a new server is the least loaded
	meet(ann, enter(b))
	redis.Kill()
	for _, s := range []*servertest.Server{a, b} { // one of them was not the matchmaker
		meet(enter(s), enter(s))
	}
}
