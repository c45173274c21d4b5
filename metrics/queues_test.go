package metrics_test

import (
	"strings"
	"testing"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/matchmaking"
	"github.com/umpire/umpire/metrics"
)

func TestAQueueShowsWhoWaitsAndWhoWasMatched(t *testing.T) {
	duel := matchmaking.Queue{Name: "duel", Room: "match"}
	lobby := game.Type{Name: "lobby", Schema: matchmaking.LobbySchema, Setup: func(r *game.Room) {
		l := matchmaking.NewLobby(r, duel)
		r.OnJoin(func(p *game.Player) {
			if err := l.Search(matchmaking.Search{Players: []*game.Player{p}}); err != nil {
				t.Error(err)
			}
		})
	}}
	match := game.Type{Name: "match", Setup: func(r *game.Room) { matchmaking.NewMatch(r, duel) }}
	s := servertest.Serve(t, umpire.Config{Inspect: "127.0.0.1:0", Metrics: metrics.New()}, lobby, match)
	await := func(samples ...string) {
		for _, sample := range samples {
			servertest.Eventually(t, sample, func() bool { return strings.Contains(scrape(s), "\numpire_queue_"+sample) })
		}
	}
	s.Join(wire.Hello{Type: "lobby"})
	await(`players{queue="duel"} 1`, `matched_total{queue="duel"} 0`, `longest_wait_seconds{queue="duel"} `, `free_seats{queue="duel"} 0`)
	s.Join(wire.Hello{Type: "lobby"})
	await(`matched_total{queue="duel"} 2`, `matches_total{queue="duel"} 1`, `players{queue="duel"} 0`, `wait_seconds_total{queue="duel"} `, `pass_seconds_bucket{le="0.1"} `)
}
