package inspector

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"os"
	"runtime"
	"runtime/metrics"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/directory"
)

// An exposition is a page in Prometheus's text format, version 0.0.4.
type exposition struct {
	bytes.Buffer
	name string // of the family being written
}

func (e *exposition) family(name, kind, help string) {
	e.name = name
	fmt.Fprintf(e, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, kind)
}

// sample writes a line of the family. Labels come in pairs of name and value.
func (e *exposition) sample(suffix string, value float64, labels ...string) {
	e.WriteString(e.name + suffix)
	var pairs []string
	for pair := range slices.Chunk(labels, 2) {
		escaped := strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(pair[1], `\`, `\\`), `"`, `\"`), "\n", `\n`)
		pairs = append(pairs, pair[0]+`="`+escaped+`"`)
	}
	if len(pairs) > 0 {
		e.WriteString("{" + strings.Join(pairs, ",") + "}")
	}
	e.WriteString(" " + strconv.FormatFloat(value, 'f', -1, 64) + "\n")
}

func (e *exposition) gauge(name, help string, value float64) {
	e.family(name, "gauge", help)
	e.sample("", value)
}

func seconds(nanoseconds uint64) float64 { return time.Duration(nanoseconds).Seconds() }

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}

func (in *Inspector) serveMetrics(w http.ResponseWriter, _ *http.Request) {
	e, state := new(exposition), in.source.State()
	in.exposeTypes(e, state.Rooms)

	e.family("umpire_closes_total", "counter", "Links that ended and clients that were turned away, by close code.")
	for code, count := range in.closes.all() {
		e.sample("", float64(count), "code", code)
	}
	e.family("umpire_bytes_total", "counter", "Bytes on WebSockets, with their framing.")
	e.sample("", float64(state.Traffic.BytesIn), "direction", "in")
	e.sample("", float64(state.Traffic.BytesOut), "direction", "out")
	e.family("umpire_messages_total", "counter", "Messages on WebSockets.")
	e.sample("", float64(state.Traffic.MessagesIn), "direction", "in")
	e.sample("", float64(state.Traffic.MessagesOut), "direction", "out")
	e.gauge("umpire_ready", "1 while the server takes new players.", flag(state.Ready))
	e.gauge("umpire_directory_up", "0 while the shared directory is out of reach.", flag(state.DirectoryUp))
	exposeProcess(e)

	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = e.WriteTo(w) // a failed write means that the client has gone
}

func (in *Inspector) exposeTypes(e *exposition, rooms []directory.Room) {
	byType := func(name, kind, help string, write func(roomType string, t *totals)) {
		e.family(name, kind, help)
		for _, roomType := range slices.Sorted(maps.Keys(in.types)) {
			write(roomType, in.types[roomType])
		}
	}
	sum := func(of func(directory.Room) int) func(string, *totals) {
		return func(roomType string, _ *totals) {
			total := 0
			for _, room := range rooms {
				if room.Type == roomType {
					total += of(room)
				}
			}
			e.sample("", float64(total), "type", roomType)
		}
	}
	byType("umpire_rooms", "gauge", "Rooms that are running.", sum(func(directory.Room) int { return 1 }))
	byType("umpire_players", "gauge", "Seated players, dropped ones included and rooms' own bots not.", sum(func(r directory.Room) int { return r.Players }))
	byType("umpire_spectators", "gauge", "Seated spectators.", sum(func(r directory.Room) int { return r.Spectators }))

	byType("umpire_tick_seconds", "histogram", "The time that a room's tick takes, reading and writing included.", func(roomType string, t *totals) {
		var count uint64
		for i := range t.ticks {
			bound := "+Inf"
			if i < len(tickBounds) {
				bound = strconv.FormatFloat(float64(tickBounds[i])/1e6, 'f', -1, 64)
			}
			count += t.ticks[i].Load()
			e.sample("_bucket", float64(count), "type", roomType, "le", bound)
		}
		e.sample("_sum", seconds(t.tickTime.Load()), "type", roomType)
		e.sample("_count", float64(count), "type", roomType)
	})
	byType("umpire_system_seconds_total", "counter", "Time spent in each system.", func(roomType string, t *totals) {
		for system, spent := range t.systems.all() {
			e.sample("", seconds(spent), "type", roomType, "system", system)
		}
	})
	byType("umpire_skipped_seconds_total", "counter", "Time that overloaded rooms gave up.", func(roomType string, t *totals) {
		e.sample("", seconds(t.skipped.Load()), "type", roomType)
	})
	byType("umpire_room_failures_total", "counter", "Rooms that a fault closed.", func(roomType string, t *totals) {
		e.sample("", float64(t.failed.Load()), "type", roomType)
	})
	byType("umpire_refusals_total", "counter", "What clients did and rooms did not accept.", func(roomType string, t *totals) {
		for rule, count := range t.refused.all() {
			e.sample("", float64(count), "type", roomType, "rule", rule, "excused", "false")
		}
		for rule, count := range t.excused.all() {
			e.sample("", float64(count), "type", roomType, "rule", rule, "excused", "true")
		}
	})
}

// exposeProcess uses the names that Prometheus's own client does, which dashboards expect.
func exposeProcess(e *exposition) {
	e.gauge("go_goroutines", "Goroutines that exist.", float64(runtime.NumGoroutine()))
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	e.gauge("go_memstats_heap_alloc_bytes", "Heap objects that have not been freed.", float64(heap[0].Value.Uint64()))

	var size, resident int
	statm, _ := os.ReadFile("/proc/self/statm") // only Linux has it
	if _, err := fmt.Sscan(string(statm), &size, &resident); err == nil {
		e.gauge("process_resident_memory_bytes", "Resident memory.", float64(resident*os.Getpagesize()))
	}
}
