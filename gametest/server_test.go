package gametest_test

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

type result struct{ Winner string }

var (
	results = game.NewTopic[result]("results")
	win     = game.NewRPC[struct{}]("win")
	news    = game.NewProp[string]("news")

	lobby = game.Type{Name: "lobby", TickRate: 10, Schema: game.Schema{news}, Setup: func(r *game.Room) {
		results.Subscribe(r, func(won result) { news.Set(r, won.Winner+" won") })
	}}
	duel = game.Type{Name: "duel", MaxPlayers: 2, MaxSpectators: 1, Schema: game.Schema{win}, Setup: func(r *game.Room) {
		r.OnJoin(func(p *game.Player) {
			win.Handle(p, func(*game.Call, struct{}) error { return results.Publish(r, result{p.User}) })
		})
	}}

	toLobby, toDuel = bot.Options{Type: "lobby"}, bot.Options{Type: "duel"}
)

// served runs a test on a server of lobbies and duels.
func served(t *testing.T, config umpire.Config, test func(*testing.T, *gametest.Server)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, gametest.Serve(t, config, lobby, duel)) })
}

func wantSeated(t *testing.T, clients ...*gametest.Client) {
	t.Helper()
	for i, c := range clients {
		if c.Err != nil || !c.Joined() || !c.Player.Connected() {
			t.Fatalf("client %d has no seat: %v", i, c.Err)
		}
	}
}

// walk gives a client a body that it moves in every step.
func walk(server *gametest.Server, c *gametest.Client) ecs.Entity {
	e := c.Player.Spawn(components.MayMoveUnchecked, ecs.With(components.At(0, 0, 0)))
	server.Until(5*time.Second, func() bool { return len(c.Controlled()) > 0 })
	c.OnStep(func(dt float64) { c.Entity(e).Control().Position.X += dt })
	return e
}

func TestALobbyHearsOfAMatch(t *testing.T) {
	served(t, umpire.Config{}, func(t *testing.T, server *gametest.Server) {
		waiting := server.Join(toLobby)
		ann := server.Join(toDuel, gametest.As("ann", nil), gametest.Over(gametest.Mobile()))
		bot.Send(ann.Me(), win, struct{}{})
		server.Until(2*time.Second, func() bool { return bot.Get(waiting.Room(), news) == "ann won" })
	})
}

func TestAServerMatchesInvitesAndRefuses(t *testing.T) {
	served(t, umpire.Config{}, func(t *testing.T, server *gametest.Server) {
		a, b, c := server.Join(toDuel), server.Join(toDuel), server.Join(toDuel)
		host := server.Join(bot.Options{BuiltFor: &duel, Private: true})
		friend := server.Join(bot.Options{Invite: host.Invite()}, gametest.WithOptions(map[string]string{"name": "Bo"}))
		watcher := server.Join(bot.Options{Room: a.RoomID()}, gametest.Spectating())
		wantSeated(t, a, b, c, host, friend, watcher)

		rooms := server.Rooms(duel)
		for i, client := range []*gametest.Client{a, b, c, host, friend, watcher} {
			if want := []int{0, 0, 1, 2, 2, 0}[i]; client.Player.Room() != rooms[want] {
				t.Errorf("client %d is not in room %d", i, want)
			}
		}
		if friend.Player.Options["name"] != "Bo" || !watcher.Player.Spectator || len(server.Rooms(lobby)) != 0 {
			t.Errorf("the options are %v, and the watcher spectates: %t", friend.Player.Options, watcher.Player.Spectator)
		}

		stale := duel
		stale.Version = "old"
		wantEnded(t, server.Join(bot.Options{BuiltFor: &stale}), "incompatible")
		wantEnded(t, server.Join(bot.Options{Invite: host.Invite()}), "full")
		wantEnded(t, server.Join(bot.Options{Type: "chess"}), "not-found")
		foreign := server.Join(bot.Options{Type: "duel", Header: http.Header{"Origin": {"https://other.test"}}})
		if foreign.Err == nil || !strings.Contains(foreign.Err.Message, "403") || foreign.Player != nil {
			t.Errorf("a page of another site got %v", foreign.Err)
		}
	})
}

func TestAuthRunsInSimulatedTime(t *testing.T) {
	slow := func(ctx context.Context, login umpire.Login) (umpire.Identity, error) {
		time.Sleep(3 * time.Second)
		if login.Token != "secret" {
			return umpire.Identity{}, umpire.Deny("wrong password")
		}
		return umpire.Identity{User: "ann@" + login.Address.String()}, nil
	}
	served(t, umpire.Config{Auth: slow}, func(t *testing.T, server *gametest.Server) {
		ann := server.Join(bot.Options{Type: "duel", Token: "secret"}, gametest.From("203.0.113.7"))
		if took := server.Elapsed(); ann.Player.User != "ann@203.0.113.7" || took < 3*time.Second || took > 3100*time.Millisecond {
			t.Errorf("%q joined after %v", ann.Player.User, took)
		}
		if got := fmt.Sprint(server.Join(toDuel).Err); got != "unauthorized: wrong password" {
			t.Errorf("a stranger got %q", got)
		}
		if bob := server.Join(toDuel, gametest.As("bob", map[string]any{"admin": true})); bob.Player.User != "bob" || bob.Player.Claims["admin"] != true {
			t.Errorf("As gave %+v", bob.Player.Applicant)
		}
	})
}

func TestBansLastTheirTime(t *testing.T) {
	served(t, umpire.Config{}, func(t *testing.T, server *gametest.Server) {
		school := gametest.From("203.0.113.7")
		ann, guest := server.Join(toLobby, gametest.As("ann", nil)), server.Join(toLobby, school)
		server.Ban("ann", "rude", time.Minute)
		guest.Player.Ban("rude", time.Minute)
		server.Run(time.Second)
		for _, c := range []*gametest.Client{ann, guest, server.Join(toDuel, gametest.As("ann", nil)), server.Join(toDuel, school)} {
			wantEnded(t, c, "banned")
		}
		wantSeated(t, server.Join(toLobby))
		server.Run(time.Minute)
		wantSeated(t, server.Join(toDuel, gametest.As("ann", nil)), server.Join(toDuel, school))
	})
}

func TestASeatIsKeptAndAnEmptyRoomEnds(t *testing.T) {
	served(t, umpire.Config{EmptyRoomTimeout: 10 * time.Second}, func(t *testing.T, server *gametest.Server) {
		c := server.Join(toDuel, gametest.Over(gametest.WiFi()))
		player := c.Player
		c.Drop()
		server.Run(5 * time.Second)
		if player.Connected() {
			t.Error("the room did not notice the drop")
		}
		c.Resume()
		c.Resume() // with the old link still up
		wantSeated(t, c)
		if c.Player != player {
			t.Error("the resume gave another player")
		}

		c.Leave()
		server.Run(9 * time.Second)
		if rooms := server.Rooms(duel); len(rooms) != 1 || len(rooms[0].Players()) != 0 {
			t.Fatalf("before the timeout there are %d rooms, or the player is still there", len(rooms))
		}
		server.Run(2 * time.Second)
		if len(server.Rooms(duel)) != 0 {
			t.Error("the empty room is still open")
		}
		c.Resume()
		wantEnded(t, c, "expired")
	})
}

func TestAKickReachesAClientThatMissedIt(t *testing.T) {
	served(t, umpire.Config{}, func(t *testing.T, server *gametest.Server) {
		c := server.Join(toLobby)
		c.Stall(time.Minute)
		news.Set(c.Player.Room(), "goodbye")
		c.Player.Kick("idle")
		server.Run(time.Second)
		c.Drop()
		c.Stall(0)
		c.Resume()
		wantEnded(t, c, "kicked")
		if got := bot.Get(c.Room(), news); got != "goodbye" {
			t.Errorf("the last state has %q", got)
		}
	})
}

func TestTheTransportsLimitsApplyOnAServer(t *testing.T) {
	served(t, umpire.Config{Limits: umpire.Limits{PerAddress: 1}}, func(t *testing.T, server *gametest.Server) {
		stalled, frozen, large := server.Join(toLobby), server.Join(toLobby), server.Join(toLobby, gametest.From("203.0.113.7"))
		wantEnded(t, server.Join(toLobby, gametest.From("203.0.113.7")), "limit")
		stalled.Stall(time.Minute)
		frozen.Paused = true
		large.SendRaw(make([]byte, 64<<10+1))
		server.Run(19 * time.Second)
		wantEnded(t, large, "limit")
		wantSeated(t, stalled)
		server.Run(2 * time.Second)
		if stalled.Player.Connected() || !frozen.Player.Connected() {
			t.Errorf("after the silence, the stalled link counts: %t, and the frozen page's: %t", stalled.Player.Connected(), frozen.Player.Connected())
		}
	})
}

func TestALargeStateCrossesASlowLink(t *testing.T) {
	served(t, umpire.Config{}, func(t *testing.T, server *gametest.Server) {
		room, text := server.Join(toLobby).Player.Room(), strings.Repeat("x", 2<<20)
		news.Set(room, text)
		c := server.Join(toLobby, gametest.Over(gametest.Link{BytesPerSecond: 1 << 20}))
		wantSeated(t, c)
		if took := server.Elapsed(); bot.Get(c.Room(), news) != text || took < 2*time.Second || took > 3*time.Second {
			t.Errorf("%d bytes took %v", len(bot.Get(c.Room(), news)), took)
		}
	})
}

func TestAHostileClientReachesAServer(t *testing.T) {
	served(t, umpire.Config{}, func(t *testing.T, server *gametest.Server) {
		waiting, c := server.Join(toLobby), server.Join(toDuel, gametest.As("eve", nil))
		c.Hostile().Send(gametest.Call{Entity: c.Me().ID(), Name: "win"})
		server.Until(time.Second, func() bool { return bot.Get(waiting.Room(), news) == "eve won" })
	})
}

func TestAServerDrains(t *testing.T) {
	served(t, umpire.Config{DrainTimeout: time.Minute}, func(t *testing.T, server *gametest.Server) {
		c, notice := server.Join(toDuel), ""
		c.OnNotice(func(kind, _ string) { notice = kind })
		stopped := make(chan error, 1)
		go func() { stopped <- server.Shutdown(t.Context()) }()
		server.Run(59 * time.Second)
		wantEnded(t, server.Join(toDuel), "shutdown")
		if notice != "drain" || c.Err != nil || len(stopped) > 0 {
			t.Errorf("before the deadline the notice is %q, and the client has %v", notice, c.Err)
		}
		server.Run(2 * time.Second)
		wantEnded(t, c, "shutdown")
		if len(stopped) == 0 || <-stopped != nil {
			t.Error("the server did not stop cleanly")
		}
	})
}

func TestTimeInWhichATestWaitsCounts(t *testing.T) {
	served(t, umpire.Config{}, func(t *testing.T, server *gametest.Server) {
		c := server.Join(toDuel)
		joined := server.Elapsed()
		time.Sleep(2 * time.Second)
		server.Run(time.Second)
		server.Step()
		if ran, took := c.Player.Room().Now(), server.Elapsed(); (ran-took).Abs() > time.Millisecond || (took-joined).Round(time.Second) != 3*time.Second {
			t.Errorf("the room ran for %v of %v", ran, took)
		}
		wantSeated(t, c)
	})
}

func TestServersShareADirectory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		servers := gametest.Cluster(t, 2, umpire.Config{}, lobby, duel)
		waiting := servers[0].Join(toLobby)
		ann := servers[0].Join(toDuel, gametest.As("ann", nil)) // on the idler server
		here, there := servers[0], servers[1]
		if len(here.Rooms(lobby)) == 0 {
			here, there = there, here
		}
		bob := here.Join(bot.Options{Invite: ann.Invite()}, gametest.Over(gametest.WiFi()))
		bob.Drop()
		bob.Resume()
		wantSeated(t, waiting, ann, bob)
		if rooms := there.Rooms(duel); len(rooms) != 1 || bob.Player.Room() != rooms[0] {
			t.Fatalf("the other server has %d duels, or Bob is elsewhere", len(rooms))
		}
		bot.Send(ann.Me(), win, struct{}{})
		here.Until(time.Second, func() bool { return bot.Get(waiting.Room(), news) == "ann won" })

		bob.Drop()
		if err := there.Close(); err != nil {
			t.Fatal(err)
		}
		bob.Resume()
		wantEnded(t, bob, "expired")
	})
}

func TestASeedRepeatsAServersPlay(t *testing.T) {
	rolls := game.NewTopic[uint64]("rolls")
	play := func(seed uint64) (story []string) {
		var mu sync.Mutex
		tell := func(what ...any) {
			mu.Lock()
			defer mu.Unlock()
			story = append(story, fmt.Sprint(what...))
		}
		dice := game.Type{Name: "dice", MaxPlayers: 2, Setup: func(r *game.Room) {
			rolls.Subscribe(r, func(roll uint64) { tell(r.Tick(), roll) })
			r.Every(100*time.Millisecond, func() { _ = rolls.Publish(r, r.Rand().Uint64()) })
		}}
		synctest.Test(t, func(t *testing.T) {
			server := gametest.Serve(t, umpire.Config{}, dice)
			server.Seed = seed
			for range 6 {
				c := server.Join(bot.Options{}, gametest.Over(gametest.Mobile()))
				e, world := walk(server, c), c.Player.Room().World()
				c.OnStep(func(float64) { tell(ecs.Get[components.Transform](world, e).Position.X) })
			}
			server.Run(3 * time.Second)
		})
		return story
	}
	first := play(1)
	if len(first) < 1000 || !slices.Equal(first, play(1)) || slices.Equal(first, play(2)) {
		t.Errorf("%d events did not follow from the seed", len(first))
	}
}

// A fatal test keeps its first failure to itself.
type fatal struct {
	*testing.T
	message string
}

func (f *fatal) Fatalf(format string, args ...any) {
	f.message = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

// failure returns what a test of a server fails with.
func failure(t *testing.T, test func(gametest.TB)) string {
	f, done := &fatal{T: t}, make(chan struct{})
	go func() {
		defer close(done)
		test(f)
	}()
	<-done
	return f.message
}

func explode() { panic("boom") }

func TestAPanicFailsTheTestWithItsStack(t *testing.T) {
	auth := func(context.Context, umpire.Login) (identity umpire.Identity, err error) { explode(); return }
	for name, c := range map[string]struct {
		auth  umpire.Auth
		setup func(*game.Room)
	}{
		"Auth":  {auth: auth},
		"Setup": {setup: func(*game.Room) { explode() }},
		"timer": {setup: func(r *game.Room) { r.After(time.Second, explode) }},
		"Go":    {setup: func(r *game.Room) { r.Go(func(context.Context) func() { explode(); return nil }) }},
	} {
		synctest.Test(t, func(t *testing.T) {
			got := failure(t, func(t gametest.TB) {
				server := gametest.Serve(t, umpire.Config{Auth: c.auth}, game.Type{Name: "bomb", Setup: c.setup})
				server.Join(bot.Options{})
				server.Run(2 * time.Second)
			})
			if !strings.Contains(got, "panicked: boom") || !strings.Contains(got, "gametest_test.explode") {
				t.Errorf("a panic in %s gave %q", name, got)
			}
		})
	}
}

func TestAServerNeedsSimulatedTime(t *testing.T) {
	if got := failure(t, func(t gametest.TB) { gametest.Serve(t, umpire.Config{}, duel) }); !strings.Contains(got, "synctest.Test") {
		t.Errorf("outside a bubble: %q", got)
	}
}

func TestAServerOpensNoInspector(t *testing.T) {
	t.Setenv("UMPIRE_INSPECT", "localhost:0")
	served(t, umpire.Config{}, func(t *testing.T, server *gametest.Server) {
		if url := server.InspectorURL(); url != "" {
			t.Errorf("it listens at %s", url)
		}
	})
}

var span = flag.Duration("span", 15*time.Second, "how long TestFourMatches plays")

func TestFourMatches(t *testing.T) {
	served(t, umpire.Config{}, func(t *testing.T, server *gametest.Server) {
		server.Join(toLobby)
		bodies := map[*gametest.Client]ecs.Entity{}
		for range 8 {
			c := server.Join(toDuel, gametest.Over(gametest.WiFi()))
			bodies[c] = walk(server, c)
		}
		server.Run(*span)
		for c, e := range bodies {
			wantSeated(t, c)
			if x := ecs.Get[components.Transform](c.Player.Room().World(), e).Position.X; x < span.Seconds()-1 || x > span.Seconds()+5 || c.Desyncs() > 0 {
				t.Errorf("a player walked %.1f m, with %d desyncs", x, c.Desyncs())
			}
		}
	})
}
