package inspector_test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/metrics"
	"github.com/umpire/umpire/systems"
)

const inspectToken = "sixteen-letters-or-more"

var inspecting = umpire.Config{Inspect: "127.0.0.1:0", Metrics: metrics.New()}

// metric returns a series' value, or -1.
func metric(r *servertest.Server, series string) float64 {
	_, page := servertest.Get(r.T, r.InspectorURL()+"/metrics")
	found := regexp.MustCompile("(?m)^" + regexp.QuoteMeta(series) + " (.*)$").FindStringSubmatch(page)
	if found == nil {
		return -1
	}
	value, _ := strconv.ParseFloat(found[1], 64)
	return value
}

type inspection struct {
	host.Inspection
	BytesOut uint64
	Refusals []struct {
		Rule, Claimed, Allowed string
		Count                  int
	}
}

func inspect(r *servertest.Server, room, entity string) (in inspection) {
	r.T.Helper()
	if _, body := servertest.Get(r.T, r.InspectorURL()+"/api/rooms/"+room+"?entity="+entity); json.Unmarshal([]byte(body), &in) != nil {
		r.T.Fatalf("the room is %q", body)
	}
	return in
}

func TestNothingIsExposedUntilAskedFor(t *testing.T) {
	s := servertest.Serve(t, umpire.Config{}, servertest.NewStage("duel", 2).Type)
	if _, pattern := http.DefaultServeMux.Handler(httptest.NewRequest(http.MethodGet, "/debug/pprof/", nil)); s.InspectorURL() != "" || pattern != "" {
		t.Errorf("the inspector is at %q, and the default mux serves %q", s.InspectorURL(), pattern)
	}

	t.Setenv("UMPIRE_INSPECT", " 0\n")
	t.Setenv("UMPIRE_INSPECT_TOKEN", inspectToken+"\r\n")
	s = servertest.Serve(t, umpire.Config{Metrics: metrics.New()}, servertest.NewStage("duel", 2).Type)
	for url, want := range map[string]int{s.InspectorURL() + "/metrics": 200, s.URL + "/metrics": 404, s.URL + "/debug/pprof/heap": 404} {
		if response, _ := servertest.Get(t, url, "Authorization", "Bearer "+inspectToken); response.StatusCode != want {
			t.Errorf("%s gave %s", url, response.Status)
		}
	}
}

func TestWrongInspectorSettingsAreNamed(t *testing.T) {
	taken := strings.TrimPrefix(servertest.Serve(t, inspecting, servertest.NewStage("duel", 2).Type).InspectorURL(), "http://")
	for _, c := range []struct{ addr, token, want string }{
		{":0", "", "needs a token"},
		{"0.0.0.0:0", "", "needs a token"},
		{"127.0.0.1:0", "short-secret", "at least 16"},
		{"127.0.0.1:0", "a long secret with spaces", "no spaces"},
		{"http://127.0.0.1:0", "", `like "localhost:9090"`},
		{"true", "", `like "localhost:9090"`},
		{taken, "", "in use"},
	} {
		_, err := umpire.NewServer(umpire.Config{Inspect: c.addr, InspectToken: c.token}, game.Type{Name: "duel"})
		if text := fmt.Sprint(err); !strings.Contains(text, "Config.Inspect") || !strings.Contains(text, c.want) || strings.Contains(text, "secret") {
			t.Errorf("%q gave %v", c.addr, err)
		}
	}
}

func TestWhoTheInspectorAnswers(t *testing.T) {
	open := servertest.Serve(t, inspecting, servertest.NewStage("duel", 2).Type)
	guarded := servertest.Serve(t, umpire.Config{Inspect: "127.0.0.1:0", InspectToken: inspectToken, Metrics: metrics.New()}, servertest.NewStage("duel", 2).Type)
	const bearer = "Bearer " + inspectToken
	for _, c := range []struct {
		server *servertest.Server
		header map[string]string
		want   int
	}{
		{open, nil, 200},
		{open, map[string]string{"Host": "LOCALHOST:1"}, 200},
		{open, map[string]string{"Host": "[::1]:1"}, 200},
		{open, map[string]string{"Origin": open.InspectorURL()}, 200},
		{open, map[string]string{"Host": "rebound.example", "Sec-Fetch-Site": "same-origin"}, 403},
		{open, map[string]string{"Host": "127.0.0.1.rebound.example"}, 403},
		{open, map[string]string{"Sec-Fetch-Site": "cross-site"}, 403},
		{open, map[string]string{"Sec-Fetch-Site": "same-site"}, 403},
		{open, map[string]string{"Origin": "http://127.0.0.1:1"}, 403},
		{open, map[string]string{"Origin": "null"}, 403},
		{open, map[string]string{"X-Forwarded-For": "192.0.2.1"}, 403},
		{open, map[string]string{"Forwarded": "for=192.0.2.1"}, 403},
		{guarded, nil, 401},
		{guarded, map[string]string{"Authorization": "Basic " + inspectToken}, 401},
		{guarded, map[string]string{"Authorization": bearer + "x"}, 401},
		{guarded, map[string]string{"Host": "rebound.example"}, 401},
		{guarded, map[string]string{"Authorization": bearer, "Sec-Fetch-Site": "cross-site"}, 403},
		{guarded, map[string]string{"Authorization": bearer, "Host": "game-1.internal:9090"}, 200},
	} {
		for route, allowed := range map[string]int{
			"GET /metrics": 200, "GET /api/server": 200, "GET /api/cluster": 200, "GET /debug/pprof/": 200, "GET /debug/pprof/goroutine": 200,
			"GET /api/rooms/none": 404, "POST /api/rooms/none/kick": 404,
			"GET /api/recordings": 404, "GET /api/recordings/none": 404, "GET /api/recordings/none/scene": 404,
			"GET /api/players": 200, "GET /api/suspicion": 200, "GET /api/bans": 200,
			"POST /api/bans/reach": 400, "POST /api/bans/add": 400, "POST /api/bans/lift": 400,
		} {
			method, path, _ := strings.Cut(route, " ")
			request, _ := http.NewRequest(method, c.server.InspectorURL()+path+"?token="+inspectToken, strings.NewReader("{}"))
			request.Host, request.Close = c.header["Host"], true
			for name, value := range c.header {
				request.Header.Set(name, value)
			}
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			if c.want != 200 {
				allowed = c.want
			}
			if response.Body.Close(); response.StatusCode != allowed {
				t.Errorf("%s with %v gave %s, want %d", route, c.header, response.Status, allowed)
			}
		}
	}
}

func TestMetricsFollowWhatHappens(t *testing.T) {
	duel := servertest.NewStage("duel", 1, func(r *game.Room) { r.AddSystem("say \"hi\"\\\n", systems.Gameplay, func(*game.Room) {}) })
	s := servertest.Serve(t, inspecting, duel.Type)
	p, doomed := s.Join(wire.Hello{}), s.Join(wire.Hello{})
	s.Try(wire.Hello{Room: p.Room}).WantClosed(wire.CloseFull, "")
	duel.As(p, func(player *game.Player) {
		for _, excused := range []bool{false, false, true} {
			player.Room().Refuse(game.Refusal{Player: player, Rule: "offside", Excused: excused})
		}
	})
	duel.In(doomed, func(*game.Room) { panic("a fault") })
	for series, want := range map[string]float64{
		`umpire_rooms{type="duel"}`: 1, `umpire_players{type="duel"}`: 1, `umpire_room_failures_total{type="duel"}`: 1, `umpire_ready`: 1,
		`umpire_refusals_total{excused="false",rule="offside",type="duel"}`: 2, `umpire_closes_total{code="full"}`: 1,
		`umpire_refusals_total{excused="true",rule="offside",type="duel"}`: 1, `umpire_closes_total{code="room-failed"}`: 1,
		`umpire_messages_total{direction="in"}`: 3,
	} {
		servertest.Eventually(t, fmt.Sprint(series, " is ", want), func() bool { return metric(s, series) == want })
	}
	for _, series := range []string{
		`umpire_system_seconds_total{system="say \"hi\"\\\n",type="duel"}`, `umpire_system_seconds_total{system="(send)",type="duel"}`,
		`umpire_tick_seconds_sum{type="duel"}`, `umpire_tick_seconds_bucket{type="duel",le="0.25"}`, `umpire_bytes_total{direction="out"}`,
	} {
		servertest.Eventually(t, series+" is positive", func() bool { return metric(s, series) > 0 })
	}
}

func TestFiguresThatDifferNeverPrintAlike(t *testing.T) {
	duel := servertest.NewStage("duel", 2)
	s := servertest.Serve(t, inspecting, duel.Type)
	ann := s.Join(wire.Hello{})
	for want, claimed := range map[string]float64{"0.1300004": 0.13000041, "2.718": math.E, "0.13": 0.13} {
		duel.As(ann, func(p *game.Player) {
			p.Room().Refuse(game.Refusal{Player: p, Rule: want, Claimed: claimed, Allowed: 0.13})
		})
		servertest.Eventually(t, "the inspector shows "+want, func() bool {
			kept := inspect(s, ann.Room, "").Refusals
			return len(kept) > 0 && kept[0].Claimed == want && kept[0].Allowed == "0.13"
		})
	}
}

func TestInventedNamesAndFloodsStayBounded(t *testing.T) {
	duel := servertest.NewStage("duel", 2)
	s := servertest.Serve(t, inspecting, duel.Type)
	quiet, loud := s.Join(wire.Hello{}), s.Join(wire.Hello{})
	duel.As(quiet, func(p *game.Player) {
		for range 3 {
			p.Room().Refuse(game.Refusal{Player: p, Rule: "early", Claimed: math.NaN()})
		}
	})
	duel.As(loud, func(p *game.Player) {
		for i := range 1000 {
			name := fmt.Sprint(i, strings.Repeat("€", 100))
			p.Room().AddSystem(name, systems.Gameplay, func(*game.Room) {})
			p.Room().Refuse(game.Refusal{Player: p, Rule: name})
		}
	})
	servertest.Eventually(t, "the rest are added up", func() bool {
		return metric(s, `umpire_refusals_total{excused="false",rule="(other)",type="duel"}`) == 1001-64 &&
			metric(s, `umpire_system_seconds_total{system="(other)",type="duel"}`) > 0
	})
	_, page := servertest.Get(t, s.InspectorURL()+"/metrics")
	if strings.Count(page, "\numpire_") > 170 || len(page) > 30_000 || page != strings.ToValidUTF8(page, "") {
		t.Errorf("the metrics are %s", page)
	}
	if kept := inspect(s, quiet.Room, "").Refusals; len(kept) != 51 || kept[50].Rule != "early" || kept[50].Count != 3 || kept[50].Claimed != "NaN" {
		t.Errorf("the room remembers %+v", kept)
	}
}

func TestBytesAreCountedForEachPlayerWhoGetsThem(t *testing.T) {
	shared, secret := game.NewProp[float64]("shared"), game.NewProp[float64]("secret", game.OwnerOnly)
	trio := servertest.NewStage("trio", 3)
	trio.Schema = game.Schema{shared, secret}
	s := servertest.Serve(t, inspecting, trio.Type)
	p, _, _ := s.Join(wire.Hello{}), s.Join(wire.Hello{}), s.Join(wire.Hello{})
	var body ecs.Entity
	trio.As(p, func(player *game.Player) { body = player.Spawn(0, ecs.With(components.At(0, 0, 0))) })
	spawned := inspect(s, p.Room, "").Tick
	servertest.Eventually(t, "everyone has the entity", func() bool { return inspect(s, p.Room, "").Tick >= spawned+2 })

	trio.In(p, func(r *game.Room) {
		shared.Set(r.On(body), 1)
		secret.Set(r.On(body), 2)
		r.On(body).Transform().Position.X = 7
	})
	var in inspection
	servertest.Eventually(t, "the changes are sent", func() bool { in = inspect(s, p.Room, body.String()); return in.Bytes["shared"] > 0 })
	const change = 1 + 8 // a header and a float64
	if in.Bytes["shared"] != 3*change || in.Bytes["secret"] != change || in.Bytes["$transform"] == 0 || in.Bytes["$transform"]%3 != 0 {
		t.Errorf("the bytes are %v", in.Bytes)
	}
	if len(in.Markers) != 1 || in.Markers[0].X != 7 || in.Markers[0].Owner != in.Players[0].Entity || !strings.Contains(fmt.Sprint(in.Focus), "{secret 2 []}") {
		t.Errorf("the room is %+v", in)
	}
}

func TestARoomWithWildNumbersOrThatIsStuck(t *testing.T) {
	duel := servertest.NewStage("duel", 2, func(r *game.Room) {
		r.AddSystem("wild", systems.Replication+1, func(r *game.Room) { *r.Transform() = components.At(math.NaN(), 0, 1e300) })
		r.AddSystem("tame", systems.Joins-1, func(r *game.Room) { ecs.Set(r.World(), r.Entity(), components.At(0, 0, 0)) })
	})
	s := servertest.Serve(t, inspecting, duel.Type)
	p := s.Join(wire.Hello{})
	if in := inspect(s, p.Room, "999v9"); len(in.Markers) != 1 || in.Focus != nil {
		t.Errorf("the room is %+v", in)
	}
	release := make(chan struct{})
	defer close(release)
	duel.In(p, func(r *game.Room) { r.Post(func() { <-release }) })
	if response, body := servertest.Get(t, s.InspectorURL()+"/api/rooms/"+p.Room); response.StatusCode != 503 || !strings.Contains(body, "not ticking") || metric(s, `umpire_rooms{type="duel"}`) != 1 {
		t.Errorf("a stuck room gave %s: %s", response.Status, body)
	}
}

func TestTheInspectorListsTheClusterWithoutItsSecrets(t *testing.T) {
	config := inspecting
	config.Directory = directory.Share(new(directory.Memory))
	p := servertest.Serve(t, config, servertest.NewStage("duel", 2).Type).Join(wire.Hello{Private: true})
	other := servertest.Serve(t, config, servertest.NewStage("lobby", 2).Type)
	var body string
	servertest.Eventually(t, "the other server's room is listed", func() bool {
		_, body = servertest.Get(t, other.InspectorURL()+"/api/cluster")
		return strings.Contains(body, p.Room)
	})
	if strings.Count(body, `"url":"ws://`) != 2 || strings.Contains(strings.ToLower(body), `"key"`) || strings.Contains(body, p.Invite) {
		t.Errorf("the cluster is %s", body)
	}
}

func TestProfiles(t *testing.T) {
	url := servertest.Serve(t, inspecting, servertest.NewStage("duel", 2).Type).InspectorURL() + "/debug/pprof/"
	for path, want := range map[string]string{"profile?seconds=0.05": "cpu", "heap?gc=1": "inuse_space"} {
		_, body := servertest.Get(t, url+path)
		unzipped, err := gzip.NewReader(strings.NewReader(body))
		if err != nil {
			t.Fatalf("%s gave %.80q", path, body)
		}
		if profile, _ := io.ReadAll(unzipped); !strings.Contains(string(profile), want) {
			t.Errorf("%s has no %s", path, want)
		}
	}
	for path, want := range map[string]string{
		"": "mutex", "goroutine?debug=2": "TestProfiles", "trace?seconds=0.01": "go 1.", "profile?seconds=9999": "up to 300", "nothing": "no such",
	} {
		if _, body := servertest.Get(t, url+path); !strings.Contains(body, want) {
			t.Errorf("%q gave %.80q", path, body)
		}
	}
}
