//go:build services

package cluster_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/servertest"
)

func TestANamedRoomIsOneRoomOnRedis(t *testing.T) {
	t.Parallel()
	var made atomic.Int32
	harbour := game.Destination{Type: "town", Name: "harbour"}
	town := game.Type{Name: "town", TickRate: 20, Setup: func(*game.Room) { made.Add(1) }}
	gate := game.Type{Name: "gate", TickRate: 20, Setup: func(r *game.Room) {
		r.OnJoin(func(p *game.Player) { p.Move(harbour, nil) })
	}}
	redis := startRedis(t)
	serve := func() *servertest.Server {
		return servertest.Serve(t, umpire.Config{Directory: openShared(t, redis.Addr)}, town, gate)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	// Each comes through a gate of their own, and the gates are on all the servers.
	servers, players := []*servertest.Server{serve(), serve(), serve()}, make([]*bot.Conn, 6)
	var coming sync.WaitGroup
	for i := range players {
		coming.Go(func() {
			c, err := bot.Dial(ctx, servers[i%3].URL, bot.Options{Type: "gate", Create: true})
			if err == nil {
				t.Cleanup(c.Drop)
				err = c.Until(ctx, func() bool { return c.Joined() && c.RoomType() == "town" })
			}
			if err != nil {
				t.Error(err)
			}
			players[i] = c
		})
	}
	coming.Wait()
	if t.Failed() {
		return
	}

	check(t, admin(t, redis).FlushAll(ctx).Err())
	found, err := serve().OpenRoom(ctx, harbour)
	check(t, err)
	for _, c := range players {
		if c.RoomID() != found.ID || made.Load() != 1 {
			t.Errorf("a player is in %s, the name leads to %s, and %d rooms were made", c.RoomID(), found.ID, made.Load())
		}
	}
}
