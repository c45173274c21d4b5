package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/inspector"
)

var (
	rooms      = gauge("umpire_rooms", "Rooms that are running.", "type")
	players    = gauge("umpire_players", "Seated players, dropped ones included and rooms' own bots not.", "type")
	spectators = gauge("umpire_spectators", "Seated spectators.", "type")

	ticks    = prometheus.NewDesc("umpire_tick_seconds", "The time that a room's tick takes, reading and writing included.", []string{"type"}, nil)
	systems  = counter("umpire_system_seconds_total", "Time spent in each system.", "type", "system")
	skipped  = counter("umpire_skipped_seconds_total", "Time that overloaded rooms gave up.", "type")
	failures = counter("umpire_room_failures_total", "Rooms that a fault closed.", "type")
	refusals = counter("umpire_refusals_total", "What clients did and rooms did not accept.", "type", "rule", "excused")

	closes      = counter("umpire_closes_total", "Links that ended and clients that were turned away, by close code.", "code")
	bytes       = counter("umpire_bytes_total", "Bytes on WebSockets, with their framing.", "direction")
	messages    = counter("umpire_messages_total", "Messages on WebSockets.", "direction")
	ready       = gauge("umpire_ready", "1 while the server takes new players.")
	directoryUp = gauge("umpire_directory_up", "0 while the shared directory is out of reach.")
)

// A family makes one metric's samples.
type family func(value float64, labels ...string) prometheus.Metric

func gauge(name, help string, labels ...string) family {
	return newFamily(prometheus.GaugeValue, name, help, labels)
}

func counter(name, help string, labels ...string) family {
	return newFamily(prometheus.CounterValue, name, help, labels)
}

func newFamily(kind prometheus.ValueType, name, help string, labelNames []string) family {
	desc := prometheus.NewDesc(name, help, labelNames, nil)
	return func(value float64, labels ...string) prometheus.Metric {
		return prometheus.MustNewConstMetric(desc, kind, value, labels...) // the inspector keeps labels valid UTF-8
	}
}

// A collector reads a server's figures at each scrape, so a tick never calls Prometheus's client.
type collector func() inspector.Figures

// Describe names nothing in advance, since nothing shares the collector's registry.
func (collector) Describe(chan<- *prometheus.Desc) {}

// Collect sends every sample.
func (read collector) Collect(out chan<- prometheus.Metric) {
	figures := read()
	collectServer(out, figures)
	collectSaves(out, figures.Saves)
	collectRecordings(out, figures.Recordings)
	collectQueues(out, figures.Queues)
	for roomType, totals := range figures.Types {
		collectSeats(out, roomType, figures.Rooms)
		collectTotals(out, roomType, totals)
	}
}

func collectServer(out chan<- prometheus.Metric, f inspector.Figures) {
	for code, count := range f.Closes {
		out <- closes(float64(count), code)
	}
	out <- bytes(float64(f.Traffic.BytesIn), "in")
	out <- bytes(float64(f.Traffic.BytesOut), "out")
	out <- messages(float64(f.Traffic.MessagesIn), "in")
	out <- messages(float64(f.Traffic.MessagesOut), "out")
	out <- ready(oneIf(f.Ready))
	out <- directoryUp(oneIf(f.DirectoryUp))
}

func collectSeats(out chan<- prometheus.Metric, roomType string, all []directory.Room) {
	var running, playing, watching int
	for _, room := range all {
		if room.Type == roomType {
			running++
			playing += room.Players
			watching += room.Spectators
		}
	}
	out <- rooms(float64(running), roomType)
	out <- players(float64(playing), roomType)
	out <- spectators(float64(watching), roomType)
}

func collectTotals(out chan<- prometheus.Metric, roomType string, t inspector.TypeFigures) {
	buckets := map[float64]uint64{}
	for bound, count := range t.TicksWithin {
		buckets[bound.Seconds()] = count
	}
	out <- prometheus.MustNewConstHistogram(ticks, t.Ticks, t.TickTime.Seconds(), buckets, roomType)
	out <- skipped(t.Skipped.Seconds(), roomType)
	out <- failures(float64(t.Failed), roomType)
	for system, spent := range t.Systems {
		out <- systems(spent.Seconds(), roomType, system)
	}
	for rule, count := range t.Refused {
		out <- refusals(float64(count), roomType, rule, "false")
	}
	for rule, count := range t.Excused {
		out <- refusals(float64(count), roomType, rule, "true")
	}
}

func oneIf(set bool) float64 {
	if set {
		return 1
	}
	return 0
}
