//go:build services

package cluster_test

import (
	"testing"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/wire"
)

func TestAnAccountFindsItsOneSeatThroughARedisThatIsEmptied(t *testing.T) {
	t.Parallel()
	redis := startRedis(t)
	duel := game.Type{Name: "duel", MaxPlayers: 1, OneSeat: game.OldSeatWins}
	serve := func() *servertest.Server {
		return servertest.Serve(t, umpire.Config{Auth: servertest.ByToken, Directory: openShared(t, redis.Addr)}, duel)
	}
	a, ann := serve(), wire.Hello{Token: "ann é:1"}
	seat, b := a.Join(ann), serve()
	for range 2 {
		b.Try(ann).WantClosed(wire.CloseRefused, "already playing")
		seat.Drop()
		check(t, admin(t, redis).FlushAll(t.Context()).Err())
		back := b.Join(ann).WantOn(a)
		back.WantResumed(seat)
		seat = back
	}
	seat.Leave()
	b.Join(wire.Hello{Token: ann.Token, Create: true})
}
