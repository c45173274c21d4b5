package rooms_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/roomdata"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/scripts"
)

var (
	beat   = game.NewEvent[uint32]("beat")
	chest  = game.NewProp[int32]("chest")
	loot   = game.NewRequest[int32, int32]("loot") // moves coins from the chest to the caller's bag, and says what is there
	bag    = game.NewSave[int32]("bag")
	visits = game.NewSave[int32]("visits") // that have ended
)

const treasure = 1000

// vault is a type whose rooms outlive their server. It notes each of the game's hooks that runs.
func vault(hooks *[]string) game.Type {
	attach := func(r *game.Room, beats uint32) {
		ecs.SetResource(r.World(), &beats)
		govern := func(e ecs.Entity) { r.Attach(e, scripts.SpeedLimit{Max: 5}) }
		ecs.NewQuery[components.Transform](r.World()).Each(func(e ecs.Entity, _ *components.Transform) { govern(e) })
		note := func(what string) { *hooks = append(*hooks, what) }
		r.OnJoin(func(p *game.Player) {
			note("join " + p.User)
			govern(p.Spawn(components.MayMove, ecs.With(components.At(0, 0, 0))))
		})
		r.OnLeave(func(p *game.Player) {
			note("leave " + p.User)
			*visits.Of(p)++
		})
		r.OnDrain(func(time.Duration) { note("drain") })
		r.OnRefusal(func(refusal game.Refusal) { note("refusal " + refusal.Rule) })
		r.Every(50*time.Millisecond, func() {
			beats++
			beat.Send(r, beats)
		})
		loot.Handle(r, func(c *game.Call, coins int32) (int32, error) {
			chest.Set(r, chest.Get(r)-coins)
			*bag.Of(c.Player) += coins
			return *bag.Of(c.Player), nil
		})
	}
	return game.Type{
		Name: "vault", Schema: game.Schema{beat, chest, loot}, Saves: []game.AnySave{bag, visits},
		Setup: func(r *game.Room) {
			chest.Set(r, treasure)
			attach(r, 0)
		},
		Snapshot: game.Snapshot[uint32]{Take: func(r *game.Room) uint32 { return *ecs.Resource[uint32](r.World()) }, Restore: attach},
	}
}

// rehook returns a type whose snapshot's hooks have been changed.
func rehook(kind game.Type, change func(*game.Snapshot[uint32])) game.Type {
	hooks := kind.Snapshot.(game.Snapshot[uint32])
	change(&hooks)
	kind.Snapshot = hooks
	return kind
}

func as(user string) gametest.JoinOption { return gametest.As(user, nil) }

func logged(config umpire.Config) (umpire.Config, *servertest.Log) {
	log := new(servertest.Log)
	config.Log = slog.New(slog.NewTextHandler(log, nil))
	return config, log
}

func stored(s *gametest.Server) []storage.StoredRoom { return storage.MemoryOf(s.Store).AllRooms() }

// stop shuts a server down, while its clients play.
func stop(t *testing.T, s *gametest.Server) {
	t.Helper()
	done := make(chan error, 1)
	go func() { done <- s.Shutdown(context.Background()) }()
	s.Until(time.Minute, func() bool { return len(done) > 0 })
	if err := <-done; err != nil {
		t.Fatal(err)
	}
	s.Step()
}

func same[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func ending(c *gametest.Client) string {
	if c.Err == nil {
		return "playing"
	}
	return c.Err.Code
}

// A walker runs at the speed limit, loots a coin at a time, and checks that it hears each beat once.
type walker struct {
	*gametest.Client
	beat   uint32
	call   *bot.Reply[int32]
	coins  int32
	faults []string
}

func walk(c *gametest.Client) *walker {
	w := &walker{Client: c}
	bot.On(c.Client, beat, func(_ *bot.Entity, n uint32) {
		if w.beat != 0 && n != w.beat+1 {
			w.faults = append(w.faults, fmt.Sprint("beat ", n, " after ", w.beat))
		}
		w.beat = n
	})
	c.OnCorrection(func(*bot.Entity, bot.Correction) { w.faults = append(w.faults, "corrected") })
	c.OnStep(func(dt float64) {
		for _, e := range c.Controlled() {
			e.Control().Position.X += 4.99 * dt
		}
		if w.call != nil && w.call.Done {
			w.coins++
			if w.call.Err != nil || w.call.Value != w.coins {
				w.faults = append(w.faults, fmt.Sprint("call ", w.coins, " gave ", w.call.Value, w.call.Err))
			}
		}
		if w.call == nil || w.call.Done {
			w.call = bot.Ask(c.Room(), loot, 1)
		}
	})
	return w
}

func TestARestartDropsNobody(t *testing.T) {
	for name, size := range map[string]int{"a lone server": 1, "a cluster": 3} {
		for _, rate := range []int{60, 4} {
			t.Run(fmt.Sprint(name, " at ", rate, " Hz"), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) { restartUnderWalkers(t, size, rate) })
			})
		}
	}
}

func restartUnderWalkers(t *testing.T, size, rate int) {
	var hooks []string
	kind := vault(&hooks)
	kind.TickRate = rate
	servers := []*gametest.Server{gametest.Serve(t, umpire.Config{}, kind)}
	if size > 1 {
		servers = gametest.Cluster(t, size, umpire.Config{}, kind)
	}
	ann := walk(servers[0].Join(bot.Options{}, as("ann")))
	bob := walk(servers[0].Join(bot.Options{}, as("bob"), gametest.Over(gametest.Link{Delay: 80 * time.Millisecond, Jitter: 30 * time.Millisecond})))
	room, body := ann.RoomID(), ann.Controlled()[0].ID()
	for i := range 3 {
		servers[0].Run(time.Second)
		s := servers[slices.IndexFunc(servers, func(s *gametest.Server) bool { return len(s.Rooms(kind)) > 0 })]
		was, heard, had := ann.Player.Room(), bob.beat, bob.coins
		s.Restart()
		s.Run(time.Second)
		if ann.Err != nil || bob.Err != nil || ann.Player.Room() == was || bob.beat <= heard || bob.coins <= had {
			t.Fatalf("after restart %d: %v, %v, %d beats, %d coins", i, ann.Err, bob.Err, bob.beat-heard, bob.coins-had)
		}
	}
	same(t, "the room", ann.RoomID(), room)
	same(t, "ann's entity", ann.Controlled()[0].ID(), body)
	same(t, "what went wrong", fmt.Sprint(ann.faults, bob.faults), "[] []")
	same(t, "the hooks", fmt.Sprint(hooks), "[join ann join bob]")
	same(t, "the coins", chest.Get(ann.Player.Room())+*bag.Of(ann.Player)+*bag.Of(bob.Player), treasure)
	late := servers[size-1].Join(bot.Options{Invite: ann.Invite()}, as("cy"))
	same(t, "the invite's room", late.RoomID(), room)

	for _, c := range []*gametest.Client{ann.Client, bob.Client, late} {
		c.Leave()
	}
	servers[0].Run(31 * time.Second)
	same(t, "rooms in the store", len(stored(servers[0])), 0)
	same(t, "leases", storage.MemoryOf(servers[0].Store).Leases(), 0)
}

// The pause is the calls of the store and a few ticks, with no wait for a sweep.
func TestAClustersPauseIsShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		kind := vault(new([]string))
		servers := gametest.Cluster(t, 2, umpire.Config{}, kind)
		servers[0].Store.SetDelay(10 * time.Millisecond)
		ann := servers[0].Join(bot.Options{}, as("ann"))
		var last, longest time.Duration
		bot.On(ann.Client, beat, func(*bot.Entity, uint32) {
			if last > 0 {
				longest = max(longest, servers[0].Elapsed()-last)
			}
			last = servers[0].Elapsed()
		})
		for _, s := range slices.Concat(servers, servers) {
			s.Run(time.Second)
			s.Restart()
		}
		if ann.Err != nil || longest <= 50*time.Millisecond || longest >= 250*time.Millisecond {
			t.Fatalf("the longest pause was %v: %v", longest, ann.Err)
		}
	})
}

func TestTheRulesOfSeatsHoldAfterARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hooks []string
		kind := vault(&hooks)
		kind.MaxPlayers, kind.OneSeat = 4, game.OldSeatWins
		config := umpire.Config{Store: gametest.NewStore(), Limits: umpire.Limits{PerAddress: 2}}
		old := gametest.Serve(t, config, kind)
		const school = "203.0.113.7"
		ann := old.Join(bot.Options{}, as("ann"), gametest.From(school))
		old.Join(bot.Options{}, as("bob"), gametest.From(school))
		old.Join(bot.Options{}, as("eve"))
		room := ann.RoomID()
		if _, err := old.Reserve(t.Context(), game.Destination{ID: room}, game.Reservation{User: "cy"}); err != nil {
			t.Fatal(err)
		}
		stop(t, old)
		same(t, "ann", ending(ann), "lost")
		if err := storage.MemoryOf(old.Store).PutBans(t.Context(), []storage.Ban{{Subject: storage.BanSubject("eve"), Made: time.Now()}}); err != nil {
			t.Fatal(err)
		}

		s := gametest.Serve(t, config, kind)
		s.Run(time.Second)
		same(t, "a third from one address", ending(s.Join(bot.Options{}, as("dan"), gametest.From(school))), "limit")
		same(t, "ann, who asks for a second seat", ending(s.Join(bot.Options{Create: true}, as("ann"))), "already-playing")
		same(t, "ann, with no token", s.Join(bot.Options{}, as("ann")).RoomID(), room)
		same(t, "fay, in eve's place", s.Join(bot.Options{Room: room}, as("fay")).RoomID(), room)
		same(t, "gus, while cy's seat is held", ending(s.Join(bot.Options{Room: room}, as("gus"))), "full")
		same(t, "cy's reservation", s.Join(bot.Options{Room: room}, as("cy")).Player.Reserved, true)
		same(t, "the hooks", fmt.Sprint(hooks), "[join ann join bob join eve leave eve join fay join cy]")
	})
}

func TestTheStoreHasNoToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := gametest.Serve(t, umpire.Config{}, vault(new([]string)))
		var secret string
		ann := s.Join(bot.Options{}, gametest.Before(func(c *gametest.Client) {
			c.OnReceive = func(msg []byte) {
				if _, token, found := strings.Cut(string(msg), `"resume":"`); found {
					secret = token[13:39]
				}
			}
		}))
		stop(t, s)
		data, err := roomdata.Decode(stored(s)[0].Data)
		all := slices.Concat(data.Seats, data.Snapshot)
		if err != nil || len(secret) != 26 || bytes.Contains(all, []byte(secret)) || bytes.Contains(all, []byte(ann.GuestKey())) {
			t.Fatalf("the store has %s: %v", data.Seats, err)
		}
	})
}

func TestPlayersWhoNeverComeBackStillLeave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hooks []string
		s := gametest.Serve(t, umpire.Config{}, vault(&hooks))
		s.Join(bot.Options{}, as("ann")).Paused = true
		s.Restart()
		s.Run(14 * time.Second)
		same(t, "the hooks", fmt.Sprint(hooks), "[join ann]")
		s.Run(time.Minute)
		same(t, "the hooks", fmt.Sprint(hooks), "[join ann leave ann]")
		same(t, "her visits", gametest.Saved(s.Store, visits, "ann"), 1)
		same(t, "rooms in the store", len(stored(s)), 0)
	})
}

func TestANewSchemaRefusesTheOldClientAndKeepsItsSeat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hooks []string
		kind := vault(&hooks)
		s := gametest.Serve(t, umpire.Config{}, kind)
		ann := s.Join(bot.Options{}, as("ann"))
		body := ann.Controlled()[0].ID()
		kind.Schema = append(game.Schema{game.NewProp[string]("motto")}, kind.Schema...)
		s.Restart(kind)
		same(t, "the old client", ending(ann), "incompatible")
		reloaded := s.Join(bot.Options{BuiltFor: &kind}, as("ann"))
		same(t, "her entity", reloaded.Controlled()[0].ID(), body)
		same(t, "the chest", bot.Get(reloaded.Room(), chest), treasure)
		same(t, "the hooks", fmt.Sprint(hooks), "[join ann]")
	})
}

func TestARoomStaysWithItsBuildWhileAServerHasThat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		old := vault(new([]string))
		next := old
		next.Version = "2"
		servers := gametest.Cluster(t, 3, umpire.Config{}, old)
		ann := servers[0].Join(bot.Options{}, as("ann"))
		for range 2 {
			at := slices.IndexFunc(servers, func(s *gametest.Server) bool { return len(s.Rooms(old)) > 0 })
			servers[at].Restart(next)
			same(t, "ann", ending(ann), "playing")
		}
	})
}

func TestARoomThatCannotBePutAwayDrains(t *testing.T) {
	cases := map[string]struct {
		spoil func(*game.Type, *gametest.Store)
		log   string
	}{
		"the hook panics": {func(kind *game.Type, _ *gametest.Store) {
			*kind = rehook(*kind, func(s *game.Snapshot[uint32]) { s.Take = func(*game.Room) uint32 { panic("no pen") } })
		}, "no pen"},
		"the store is down": {func(kind *game.Type, store *gametest.Store) {
			setup := kind.Setup
			kind.Setup = func(r *game.Room) {
				setup(r)
				r.OnJoin(func(*game.Player) { store.SetDown(true) })
			}
		}, "no lease"},
		"the write is stored, and never answered": {func(kind *game.Type, store *gametest.Store) {
			*kind = rehook(*kind, func(s *game.Snapshot[uint32]) {
				s.Take = func(*game.Room) uint32 {
					storage.MemoryOf(store).LoseAnswers(1 << 20)
					return 0
				}
			})
		}, "did not take it"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var hooks []string
				kind, store := vault(&hooks), gametest.NewStore()
				c.spoil(&kind, store)
				config, log := logged(umpire.Config{Store: store, DrainTimeout: 10 * time.Second})
				s := gametest.Serve(t, config, kind)
				ann := walk(s.Join(bot.Options{}, as("ann")))
				time.AfterFunc(5*time.Second, func() {
					store.SetDown(false)
					storage.MemoryOf(store).LoseAnswers(0)
				})
				stop(t, s)
				same(t, "ann", ending(ann.Client), "shutdown")
				same(t, "the hooks", fmt.Sprint(slices.DeleteFunc(hooks, func(h string) bool { return strings.HasPrefix(h, "refusal") })), "[join ann drain leave ann]")
				same(t, "rooms in the store", len(stored(s)), 0)
				if saved := gametest.Saved(store, bag, "ann"); saved < ann.coins || !strings.Contains(log.String(), c.log) {
					t.Fatalf("%d of %d coins were saved, and the log has %s", saved, ann.coins, log)
				}
			})
		})
	}
}

func TestARestartWaitsForAMove(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hooks []string
		kind := vault(&hooks)
		servers := gametest.Cluster(t, 2, umpire.Config{}, kind)
		ann := servers[0].Join(bot.Options{}, as("ann"), gametest.Over(gametest.Link{Delay: 300 * time.Millisecond}))
		bob := servers[0].Join(bot.Options{}, as("bob"))
		from := slices.IndexFunc(servers, func(s *gametest.Server) bool { return len(s.Rooms(kind)) > 0 })
		outcome := "under way"
		ann.Player.Move(game.Destination{Type: "vault"}, func(err error) { outcome = fmt.Sprint(err) })
		servers[0].Run(100 * time.Millisecond)
		servers[from].Restart()
		servers[0].Run(time.Second)
		same(t, "the move", outcome, "<nil>")
		same(t, "both", ending(ann)+" "+ending(bob), "playing playing")
		same(t, "they are apart", ann.RoomID() != bob.RoomID(), true)
	})
}

func TestARoomWaitsInTheStoreForABuildThatLoadsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		kind := vault(new([]string))
		config, log := logged(umpire.Config{})
		s := gametest.Serve(t, config, kind)
		ann := s.Join(bot.Options{}, as("ann"))
		room := ann.RoomID()
		s.Restart(rehook(kind, func(s *game.Snapshot[uint32]) {
			s.Restore = func(r *game.Room, _ uint32) { r.Fail(fmt.Errorf("no map")) }
		}))
		same(t, "ann", ending(ann), "room-failed")
		s.Run(9 * time.Second)
		same(t, "lines that say why", strings.Count(log.String(), "cannot be restored; it is kept"), 1)
		s.Restart(kind)
		same(t, "her room", s.Join(bot.Options{}, as("ann")).RoomID(), room)
	})
}
