package inspector

import (
	"log/slog"
	"maps"
	"net/http"
	"sync"
	"time"
)

// An Exporter serves /metrics. Only package metrics makes one, so a game that
// does not import that links no Prometheus client. The zero value serves none.
type Exporter struct {
	handler func(read func() Figures, log *slog.Logger) http.Handler
}

// NewExporter returns an Exporter that calls handler once for each server. read is safe for concurrent use.
func NewExporter(handler func(read func() Figures, log *slog.Logger) http.Handler) Exporter {
	return Exporter{handler}
}

// Figures are what a server has counted since it started. They are read only for a scrape.
type Figures struct {
	State
	Types  map[string]TypeFigures // by the room type's name
	Closes map[string]uint64      // by the code's name
	Queues Queues
}

// TypeFigures are the totals of one room type.
type TypeFigures struct {
	Ticks             uint64
	TicksWithin       map[time.Duration]uint64 // how many took no longer
	TickTime, Skipped time.Duration
	Failed            uint64
	Systems           map[string]time.Duration
	Refused, Excused  map[string]uint64 // by rule
}

func (in *Inspector) figures() Figures {
	all := Figures{State: in.source.State(), Types: map[string]TypeFigures{}, Closes: maps.Collect(in.closes.all())}
	all.Queues = in.queues()
	for name, t := range in.types {
		all.Types[name] = t.figures()
	}
	return all
}

func (t *totals) figures() TypeFigures {
	f := TypeFigures{
		TicksWithin: map[time.Duration]uint64{}, Systems: map[string]time.Duration{},
		TickTime: time.Duration(t.tickTime.Load()), Skipped: time.Duration(t.skipped.Load()), Failed: t.failed.Load(),
		Refused: maps.Collect(t.refused.all()), Excused: maps.Collect(t.excused.all()),
	}
	for i, bound := range tickBounds {
		f.Ticks += t.ticks[i].Load()
		f.TicksWithin[time.Duration(bound)*time.Microsecond] = f.Ticks
	}
	f.Ticks += t.ticks[len(tickBounds)].Load()
	for system, spent := range t.systems.all() {
		f.Systems[system] = time.Duration(spent)
	}
	return f
}

const noMetrics = `this game serves no metrics: import "github.com/umpire/umpire/metrics", and set Config.Metrics to metrics.New()`

// metricsHandler returns the exporter's handler, or else one that tells the scraper, and once the log, what is missing.
func (in *Inspector) metricsHandler(exporter Exporter) http.HandlerFunc {
	if exporter.handler != nil {
		return exporter.handler(in.figures, in.log).ServeHTTP
	}
	warn := sync.OnceFunc(func() { in.log.Warn("/metrics was asked for, but " + noMetrics) })
	return func(w http.ResponseWriter, _ *http.Request) {
		warn()
		http.Error(w, noMetrics, http.StatusNotImplemented)
	}
}
