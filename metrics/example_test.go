package metrics_test

import (
	"context"
	"log"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/metrics"
)

// A game counts something of its own, which http://localhost:9090/metrics serves with the server's figures.
func Example() {
	joins := promauto.NewCounter(prometheus.CounterOpts{Name: "duel_joins_total", Help: "Players who joined a duel."})
	duel := game.Type{Name: "duel", Setup: func(r *game.Room) {
		r.OnJoin(func(*game.Player) { joins.Inc() })
	}}
	config := umpire.Config{Inspect: "localhost:9090", Metrics: metrics.New()}
	log.Fatal(umpire.ListenAndServe(context.Background(), "localhost:8080", nil, config, duel))
}
