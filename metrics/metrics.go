// Package metrics serves a server's metrics to Prometheus, at /metrics on the
// inspector's address. Only a game that imports it links Prometheus's client.
//
// docs/inspector.md lists the metrics.
package metrics

import (
	"log/slog"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/internal/inspector"
)

// New returns the value for Config.Metrics. A server then serves its own metrics
// together with those of Prometheus's default registry, which has Go's and the
// process's, and is where a game registers its own.
func New() umpire.Metrics { return inspector.NewExporter(handler) }

func handler(read func() inspector.Figures, log *slog.Logger) http.Handler {
	// Each server has a registry of its own, since a process may run several.
	own := prometheus.NewRegistry()
	own.MustRegister(collector(read))
	return promhttp.HandlerFor(prometheus.Gatherers{own, prometheus.DefaultGatherer}, promhttp.HandlerOpts{
		// A fault in one of the game's metrics must not hide the rest.
		ErrorHandling: promhttp.ContinueOnError,
		ErrorLog:      slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	})
}
