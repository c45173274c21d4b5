package metrics_test

import (
	"errors"
	"net/http"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/metrics"
)

func serve(t *testing.T, kind game.Type) *servertest.Server {
	return servertest.Serve(t, umpire.Config{Inspect: "127.0.0.1:0", Metrics: metrics.New()}, kind)
}

func scrape(s *servertest.Server) string {
	_, page := servertest.Get(s.T, s.InspectorURL()+"/metrics")
	return page
}

func register(t *testing.T, c prometheus.Collector) {
	prometheus.MustRegister(c)
	t.Cleanup(func() { prometheus.Unregister(c) })
}

func TestReleasedNamesTypesAndLabels(t *testing.T) {
	duel := servertest.NewStage("duel", 1)
	s := serve(t, duel.Type)
	p := s.Join(wire.Hello{})
	s.Try(wire.Hello{Room: p.Room}).WantClosed(wire.CloseFull, "")
	duel.As(p, func(p *game.Player) { p.Room().Refuse(game.Refusal{Player: p, Rule: "offside"}) })
	released := map[string]string{ // a family, and how one of its samples starts
		"umpire_rooms gauge":                   `umpire_rooms{type="duel"} 1`,
		"umpire_players gauge":                 `umpire_players{type="duel"} 1`,
		"umpire_spectators gauge":              `umpire_spectators{type="duel"} 0`,
		"umpire_tick_seconds histogram":        `umpire_tick_seconds_bucket{type="duel",le="0.016"} `,
		"umpire_system_seconds_total counter":  `umpire_system_seconds_total{system="(send)",type="duel"} `,
		"umpire_skipped_seconds_total counter": `umpire_skipped_seconds_total{type="duel"} `,
		"umpire_room_failures_total counter":   `umpire_room_failures_total{type="duel"} 0`,
		"umpire_refusals_total counter":        `umpire_refusals_total{excused="false",rule="offside",type="duel"} 1`,
		"umpire_closes_total counter":          `umpire_closes_total{code="full"} 1`,
		"umpire_bytes_total counter":           `umpire_bytes_total{direction="in"} `,
		"umpire_messages_total counter":        `umpire_messages_total{direction="out"} `,
		"umpire_ready gauge":                   "umpire_ready 1",
		"umpire_directory_up gauge":            "umpire_directory_up 1",
		"go_goroutines gauge":                  "go_goroutines ",
		"go_memstats_heap_alloc_bytes gauge":   "go_memstats_heap_alloc_bytes ",
	}
	if runtime.GOOS == "linux" {
		released["process_resident_memory_bytes gauge"] = "process_resident_memory_bytes "
	}
	for family, sample := range released {
		servertest.Eventually(t, family+" has "+sample, func() bool {
			page := scrape(s)
			return strings.Contains(page, "\n# TYPE "+family+"\n") && strings.Contains(page, "\n"+sample)
		})
	}
	buckets := regexp.MustCompile(`(?m)^umpire_tick_seconds_bucket\S* (\d+)$`).FindAllStringSubmatch(scrape(s), -1)
	if len(buckets) != 20 || buckets[18][1] == "0" {
		t.Errorf("the histogram has %v", buckets)
	}
}

func TestTheBacklogOfSavesShowsAnOutage(t *testing.T) {
	coins, store := game.NewSave[int]("coins"), gametest.NewStore()
	sales := game.NewLeaderboard("sales", game.Ranking{})
	shop := game.Type{Name: "shop", Leaderboards: []*game.Leaderboard{sales}, Saves: []game.AnySave{coins}, Setup: func(r *game.Room) {
		r.OnJoin(func(p *game.Player) {
			store.SetDown(true)
			*coins.Of(p) = 125
			r.Commit(nil)
			sales.Submit(r, game.Score{User: p.User}, nil)
		})
	}}
	s := servertest.Serve(t, umpire.Config{Inspect: "127.0.0.1:0", Metrics: metrics.New(), Store: store}, shop)
	s.Join(wire.Hello{})
	await := func(samples ...string) {
		for _, sample := range samples {
			servertest.Eventually(t, sample, func() bool { return strings.Contains(scrape(s), "\n"+sample+"\n") })
		}
	}
	await("umpire_store_up 0", "umpire_saves_held 1", "umpire_saves_waiting 1", "umpire_saves_waiting_bytes 3", "umpire_saves_writes_total 0")
	await("umpire_scores_waiting 1")
	store.SetDown(false)
	await("umpire_scores_waiting 0", "umpire_scores_refused_total 0")
	await("umpire_store_up 1", "umpire_saves_waiting 0", "umpire_saves_oldest_seconds 0", "umpire_saves_writes_total 1", "umpire_saves_lost_total 0")
}

func TestAGameAddsItsOwnAndEachServerKeepsItsFigures(t *testing.T) {
	joins := prometheus.NewCounter(prometheus.CounterOpts{Name: "duel_joins_total"})
	register(t, joins)
	duel := game.Type{Name: "duel", Setup: func(r *game.Room) { r.OnJoin(func(*game.Player) { joins.Inc() }) }}
	busy, idle := serve(t, duel), serve(t, duel)
	busy.Join(wire.Hello{})
	for s, want := range map[*servertest.Server]string{busy: `umpire_rooms{type="duel"} 1`, idle: `umpire_rooms{type="duel"} 0`} {
		servertest.Eventually(t, want+" is served with the game's counter", func() bool {
			page := scrape(s)
			return strings.Contains(page, want) && strings.Contains(page, "\nduel_joins_total 1\n")
		})
	}
}

func TestAGamesFaultyMetricIsLoggedAndHidesNoOther(t *testing.T) {
	register(t, prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		out <- prometheus.NewInvalidMetric(prometheus.NewDesc("duel_gold", "", nil, nil), errors.New("the bank is shut"))
	}))
	s := serve(t, game.Type{Name: "duel"})
	if page := scrape(s); !strings.Contains(page, "\numpire_ready 1\n") || !strings.Contains(s.Log.String(), "the bank is shut") {
		t.Errorf("the metrics are %s", page)
	}
}

func TestWithoutThePackageTheScraperAndTheLogAreToldWhatToAdd(t *testing.T) {
	const step = "set Config.Metrics to metrics.New()"
	s := servertest.Serve(t, umpire.Config{Inspect: "127.0.0.1:0"}, game.Type{Name: "duel"})
	for range 2 {
		if response, page := servertest.Get(t, s.InspectorURL()+"/metrics"); response.StatusCode != http.StatusNotImplemented || !strings.Contains(page, step) {
			t.Errorf("/metrics gave %s: %s", response.Status, page)
		}
	}
	if count := strings.Count(s.Log.String(), step); count != 1 {
		t.Errorf("the log names the step %d times", count)
	}
	if response, _ := servertest.Get(t, s.InspectorURL()+"/api/server"); response.StatusCode != http.StatusOK {
		t.Errorf("the inspector gave %s", response.Status)
	}
}

func TestOnlyThisPackageLinksPrometheus(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "../...").Output()
	if err != nil {
		t.Fatal(err)
	}
	const module = "github.com/umpire/umpire"
	var linking []string
	for line := range strings.Lines(string(out)) {
		pkg, deps, _ := strings.Cut(line, " ")
		if strings.Contains(deps, "github.com/prometheus/") && !strings.HasPrefix(pkg, module+"/bench") {
			linking = append(linking, strings.TrimPrefix(pkg, module))
		}
	}
	if got := strings.Join(linking, " "); got != "/example_game /metrics" {
		t.Errorf("Prometheus's client is linked by %q", got)
	}
}
