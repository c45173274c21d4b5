package load

import (
	"context"
	"log/slog"
	"math"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/scripts"
)

func serve(t *testing.T, kind game.Type) string {
	server, err := umpire.NewServer(umpire.Config{Log: slog.New(slog.DiscardHandler)}, kind)
	if err != nil {
		t.Fatal(err)
	}
	web := httptest.NewServer(server)
	t.Cleanup(func() {
		server.Close()
		web.Close()
	})
	return web.URL
}

func TestBotsMoveAndDriveAGameThatTheyDoNotKnow(t *testing.T) {
	var travelled, malformed atomic.Int32
	url := serve(t, game.Type{Name: "both", MaxPlayers: 2, Schema: game.Schema{scripts.Walk}, Setup: func(r *game.Room) {
		r.OnRefusal(func(refusal game.Refusal) {
			if !refusal.Excused {
				malformed.Add(1)
			}
		})
		r.OnJoin(func(p *game.Player) {
			for may, script := range map[components.Permission]game.Script{components.MayMove: scripts.SpeedLimit{}, 0: scripts.Character{}} {
				e := p.Spawn(may, ecs.With(components.At(0, 0, 0)))
				r.Attach(e, script)
				s := r.Attach(e)
				s.OnUpdate(0, func() {
					if at := s.Transform().Position; math.Hypot(at.X, at.Z) > 0.5 {
						travelled.Add(1)
						s.Detach()
					}
				})
			}
		})
	}})

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	r, err := Run(ctx, Options{URL: url, Bots: 3, Rate: 100, Speed: 3, Duration: time.Minute}, func(r Report) {
		if travelled.Load() == 6 && r.Latency.Count > 0 {
			stop()
		}
	})
	if err != nil || travelled.Load() != 6 || malformed.Load() != 0 {
		t.Fatalf("%d of 6 entities moved, with %d refusals: %v", travelled.Load(), malformed.Load(), err)
	}
	if r.Joined != 3 || r.Rooms != 2 || r.Failed() != 0 || r.Join.Count != 3 || r.Latency.Max == 0 || r.BytesIn == 0 || r.BytesOut == 0 {
		t.Errorf("the summary is:\n%s", r.Summary())
	}
}

func TestErrorsAreCountedByCode(t *testing.T) {
	url := serve(t, game.Type{Name: "strict", Setup: func(r *game.Room) {
		r.OnJoin(func(p *game.Player) { r.After(500*time.Millisecond, func() { p.Kick("no \x1b[2J bots") }) })
	}})
	options := Options{URL: url, Bots: 2, Rate: 100, Duration: MaxDuration} // a run ends with its last bot
	kicked, _ := Run(t.Context(), options, func(Report) {})
	if text := kicked.Summary(); kicked.Dropped != 2 || !strings.Contains(text, "2 × kicked") || strings.Contains(text, "\x1b") {
		t.Errorf("the summary is:\n%s", text)
	}
	options.Join.Type = "absent"
	if refused, _ := Run(t.Context(), options, func(Report) {}); refused.Joined != 0 || !strings.Contains(refused.Summary(), "2 × not-found") {
		t.Errorf("the summary is:\n%s", refused.Summary())
	}
}

func TestARunIsBounded(t *testing.T) {
	url := serve(t, game.Type{Name: "empty"})
	for flag, spoil := range map[string]func(*Options){
		"--bots":     func(o *Options) { o.Bots = MaxBots + 1 },
		"--duration": func(o *Options) { o.Duration = 0 },
		"--rate":     func(o *Options) { o.Rate = math.NaN() },
		"--speed":    func(o *Options) { o.Speed = math.Inf(1) },
	} {
		o := Options{URL: url, Bots: 1, Rate: 1, Duration: time.Second}
		if spoil(&o); !strings.HasPrefix(o.check().Error(), flag) {
			t.Errorf("%s: %v", flag, o.check())
		}
	}
	if r, err := Run(t.Context(), Options{URL: url, Bots: 1, Rate: 1, Duration: time.Millisecond}, func(Report) {}); err != nil || r.Joined != 1 || r.Failed() != 0 {
		t.Errorf("%v:\n%s", err, r.Summary())
	}
}

func TestAddressesAreTakenAsTyped(t *testing.T) {
	const plain = "http://localhost:8080/umpire"
	for typed, want := range map[string]string{
		"8080": plain, ":8080": plain, " localhost:8080 ": plain, "HTTP://localhost:8080/?room=1#top": plain, plain: plain,
		"wss://localhost/play": "wss://localhost/play", "[::1]:80": "http://[::1]:80/umpire", "http://": "", "a b": "",
		"localhost/play/": "http://localhost/play/umpire", "localhost/play/index.html?x": "http://localhost/play/umpire", plain + "/": plain + "/",
		"localhost/play?invite=X": "http://localhost/play/umpire", "localhost/?invite=": "",
	} {
		if got, _, err := mount(typed); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestAPastedLinkKeepsItsInvite(t *testing.T) {
	joins := make(chan string, 3)
	url := serve(t, game.Type{Name: "party", Setup: func(r *game.Room) { r.OnJoin(func(*game.Player) { joins <- r.ID() }) }})
	host, err := bot.Dial(t.Context(), url+"/umpire", bot.Options{Private: true})
	if err != nil {
		t.Fatal(err)
	}
	defer host.Leave()
	<-joins
	for _, link := range []string{url + "/?invite=" + strings.ToLower(host.Invite()) + ".", url + "#invite=" + host.Invite()} {
		r, err := Run(t.Context(), Options{URL: link, Bots: 1, Rate: 1, Duration: time.Millisecond}, func(Report) {})
		if err != nil || r.Joined != 1 || <-joins != host.RoomID() {
			t.Errorf("%s did not lead to the private room: %v\n%s", link, err, r.Summary())
		}
	}
}

func TestRandomInputsOfEveryKindDecode(t *testing.T) {
	type input struct {
		On    bool
		Small int8
		Wide  uint64
		Axis  float32
		Text  string
		Key   [3]byte
		Aim   r3.Vec
		Turn  quat.Number
		Who   ecs.Entity
		Any   []int
		Pairs [2]struct{ X float64 }
	}
	kind := wire.MustTypeFor[input]("input")
	for range 100 {
		if err := kind.Decode(appendRandom(nil, kind), new(input), &wire.DefaultValueLimits); err != nil {
			t.Fatal(err)
		}
	}
}

func TestPercentiles(t *testing.T) {
	h := histogram{}
	for ms := range 200 {
		h[bucket(time.Duration(ms+1)*time.Millisecond)]++
	}
	if got, want := h.summary(), (Times{Count: 200, P50: 100, P95: 190, P99: 198, Max: 200}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
