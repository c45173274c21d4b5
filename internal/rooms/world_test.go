package rooms_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/operator"
	"github.com/umpire/umpire/internal/storage"
)

var north, south = game.Destination{Type: "vault", Name: "north"}, game.Destination{Type: "vault", Name: "south"}

func world(hooks *[]string) game.Type {
	kind := vault(hooks)
	kind.Persist = 10 * time.Second
	return kind
}

func openWorld(t *testing.T, s *gametest.Server, to game.Destination) game.RoomInfo {
	t.Helper()
	info, err := s.OpenRoom(t.Context(), to)
	if err != nil {
		t.Fatal(err)
	}
	return info
}

func take(s *gametest.Server, c *gametest.Client, coins int32) {
	reply := bot.Ask(c.Room(), loot, coins)
	s.Until(time.Second, func() bool { return reply.Done })
}

// crashed returns the database as a crash at this moment would leave it.
func crashed(s *gametest.Server, users ...string) *gametest.Store {
	left := gametest.NewStore()
	for _, r := range stored(s) {
		storage.MemoryOf(left).PutRoom(r)
	}
	for _, user := range users {
		gametest.PutSave(left, bag, user, gametest.Saved(s.Store, bag, user))
	}
	return left
}

// coinsIn brings a world back, and returns what its chest has.
func coinsIn(t *testing.T, s *gametest.Server, to game.Destination) int32 {
	t.Helper()
	return bot.Get(s.Join(bot.Options{Room: openWorld(t, s, to).ID}).Room(), chest)
}

func TestAWorldComesBackByItsNameIDOrInvite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		kind := world(new([]string))
		servers := gametest.Cluster(t, 2, umpire.Config{EmptyRoomTimeout: time.Second}, kind)
		first := openWorld(t, servers[0], north)
		for i, find := range []func(*gametest.Server) bot.Options{
			func(*gametest.Server) bot.Options { return bot.Options{Room: first.ID} },
			func(s *gametest.Server) bot.Options { return bot.Options{Room: openWorld(t, s, north).ID} },
			func(*gametest.Server) bot.Options { return bot.Options{Room: first.ID} },
			func(*gametest.Server) bot.Options { return bot.Options{Invite: first.Invite} },
			func(s *gametest.Server) bot.Options {
				return bot.Options{Room: openWorld(t, s, game.Destination{ID: first.ID}).ID}
			},
		} {
			s := servers[i%2]
			ann := s.Join(find(s), as("ann"))
			same(t, fmt.Sprint("visit ", i), ending(ann)+" in "+ann.RoomID(), "playing in "+first.ID)
			same(t, "the chest", bot.Get(ann.Room(), chest), int32(treasure-10*i))
			same(t, "the players", len(ann.Player.Room().Players()), 1)
			take(s, ann, 10)
			ann.Leave()
			s.Run(2 * time.Second)
			same(t, "rooms that run", len(servers[0].Rooms(kind))+len(servers[1].Rooms(kind)), 0)
		}
	})
}

func TestAWorldIsStoredAtIntervalsAndWhenItEmpties(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		kind := world(new([]string))
		kind.Saves, kind.Setup = nil, func(*game.Room) {}
		kind.Snapshot = game.Snapshot[struct{}]{Restore: func(*game.Room, struct{}) {}}
		s := gametest.Serve(t, umpire.Config{}, kind)
		ann := s.Join(bot.Options{Room: openWorld(t, s, north).ID})
		afterCrash := func() int32 { return coinsIn(t, gametest.Serve(t, umpire.Config{Store: crashed(s)}, kind), north) }
		chest.Set(ann.Player.Room(), 1)
		s.Run(kind.Persist + 100*time.Millisecond)
		chest.Set(ann.Player.Room(), 2)
		s.Run(time.Second)
		same(t, "the chest after an interval", afterCrash(), 1)
		ann.Leave()
		s.Run(200 * time.Millisecond)
		same(t, "the chest once the world is empty", afterCrash(), 2)
	})
}

// Each moment at which the database differs from the last stands for a crash, since a write is whole or absent.
func TestNoCrashDuplicatesOrLosesACoin(t *testing.T) {
	users := []string{"ann", "bob", "cy"}
	var crashes []*gametest.Store
	kind := world(new([]string))
	synctest.Test(t, func(t *testing.T) {
		s, random := gametest.Serve(t, umpire.Config{EmptyRoomTimeout: time.Second}, kind), rand.New(rand.NewPCG(1, 2))
		s.Store.SetDelay(20 * time.Millisecond) // so that ticks pass during each write
		var last string
		watching := time.NewTicker(time.Millisecond)
		var watcher sync.WaitGroup
		done := make(chan struct{})
		watcher.Go(func() {
			for {
				var state []string
				for _, r := range stored(s) {
					state = append(state, r.Key()+r.Written.String())
				}
				for _, user := range users {
					state = append(state, fmt.Sprint(user, gametest.Saved(s.Store, bag, user)))
				}
				slices.Sort(state)
				if now := fmt.Sprint(state); now != last {
					last, crashes = now, append(crashes, crashed(s, users...))
				}
				select {
				case <-watching.C:
				case <-done:
					return
				}
			}
		})
		time.Sleep(time.Millisecond / 2) // no write falls on the instant of a look
		clients := map[string]*gametest.Client{}
		for turn := range 60 {
			user, to := users[random.IntN(len(users))], []game.Destination{north, south}[random.IntN(2)]
			c := clients[user]
			switch act := random.IntN(6); {
			case turn == 30:
				s.Restart()
			case c == nil || c.Err != nil:
				c = s.Join(bot.Options{Room: openWorld(t, s, to).ID}, as(user))
				c.OnStep(func(float64) { bot.Ask(c.Room(), loot, int32(random.IntN(7)-3)) })
				clients[user] = c
			case act == 0:
				c.Leave()
			case act == 1:
				c.Player.Move(to, func(error) {})
			case act == 2:
				storage.MemoryOf(s.Store).LoseAnswers(1)
				fallthrough
			case act == 3:
				c.Player.Room().Commit(nil)
			}
			s.Run(time.Duration(random.IntN(400)) * time.Millisecond)
		}
		close(done)
		watcher.Wait()
	})
	if len(crashes) < 25 {
		t.Fatalf("there were only %d writes", len(crashes))
	}
	for i, store := range crashes {
		synctest.Test(t, func(t *testing.T) {
			var coins int32
			for _, user := range users {
				coins += gametest.Saved(store, bag, user)
			}
			s := gametest.Serve(t, umpire.Config{Store: store}, kind)
			same(t, fmt.Sprint("the coins after write ", i), coins+coinsIn(t, s, north)+coinsIn(t, s, south), 2*treasure)
		})
	}
}

func TestAWorldThatFailsLosesTheSameFromItselfAndItsSaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		kind := world(new([]string))
		s := gametest.Serve(t, umpire.Config{Limits: umpire.Limits{StuckRoom: time.Second}}, kind)
		ann := s.Join(bot.Options{Room: openWorld(t, s, north).ID}, as("ann"))
		take(s, ann, 5)
		s.Run(2100 * time.Millisecond)
		take(s, ann, 7)
		ann.Player.Room().After(0, func() { time.Sleep(2 * time.Second) })
		s.Run(3 * time.Second)
		same(t, "ann", ending(ann), "room-failed")
		same(t, "her bag", gametest.Saved(s.Store, bag, "ann"), 5)
		same(t, "the chest", coinsIn(t, s, north), treasure-5)
	})
}

func TestAWorldThatTheGameClosesHasSeenItsPlayersLeave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hooks []string
		kind := rehook(world(&hooks), func(s *game.Snapshot[uint32]) {
			s.Gone = func(p *game.Player) { hooks = append(hooks, "gone "+p.User) }
		})
		s := gametest.Serve(t, umpire.Config{}, kind)
		ann := s.Join(bot.Options{Room: openWorld(t, s, north).ID}, as("ann"))
		take(s, ann, 5)
		ann.Player.Room().Close("Night falls.")
		s.Run(time.Second)
		bob := s.Join(bot.Options{Room: ann.RoomID()}, as("bob"))
		s.Run(time.Second)
		same(t, "bob", ending(bob), "playing")
		same(t, "the chest", bot.Get(bob.Room(), chest), treasure-5)
		same(t, "the hooks", fmt.Sprint(hooks), "[join ann leave ann join bob]")
	})
}

func TestACopyThatHasLostItsLeaseStopsAndWritesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := gametest.Serve(t, umpire.Config{}, world(new([]string)))
		ann := s.Join(bot.Options{Room: openWorld(t, s, north).ID}, as("ann"))
		memory := storage.MemoryOf(s.Store)
		records, _ := memory.Rooms(t.Context(), storage.RoomQuery{})
		claim := records[0].Claim()
		claim.Holder, claim.TTL, claim.Replace = "another/server", time.Hour, []storage.Fence{records[0].Held.Fence}
		if _, err := memory.Acquire(t.Context(), claim); err != nil {
			t.Fatal(err)
		}
		take(s, ann, 5)
		s.Run(2100 * time.Millisecond)
		same(t, "ann", ending(ann), "room-failed")
		same(t, "her bag", gametest.Saved(s.Store, bag, "ann"), 0)
		same(t, "the snapshot's bytes", stored(s)[0].Bytes, 0)
	})
}

func TestASnapshotThatDoesNotLoadIsKept(t *testing.T) {
	good := world(new([]string))
	for name, spoil := range map[string]func(*storage.StoredRoom) game.Type{
		"it is damaged": func(r *storage.StoredRoom) game.Type {
			r.Data = r.Data[:len(r.Data)/2]
			return good
		},
		"Restore fails": func(*storage.StoredRoom) game.Type {
			return rehook(good, func(s *game.Snapshot[uint32]) {
				s.Restore = func(r *game.Room, _ uint32) { r.Fail(fmt.Errorf("no map")) }
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				config, log := logged(umpire.Config{})
				s := gametest.Serve(t, config, good)
				ann := s.Join(bot.Options{Room: openWorld(t, s, north).ID}, as("ann"))
				take(s, ann, 5)
				ann.Leave()
				s.Run(time.Second)
				s.Restart()
				data := func(words ...string) string {
					var out bytes.Buffer
					command, err := operator.Parse(words)
					if err == nil {
						err = command(t.Context(), storage.Opened{Store: storage.MemoryOf(s.Store)}, &out)
					}
					return fmt.Sprint(out.String(), err)
				}
				record := stored(s)[0]
				kind := spoil(&record)
				storage.MemoryOf(s.Store).PutRoom(record)
				s.Restart(kind)

				_, err := s.OpenRoom(t.Context(), north)
				same(t, "server code is told", strings.Contains(fmt.Sprint(err), "could not be restored"), true)
				same(t, "a join", ending(s.Join(bot.Options{Room: record.ID})), "unavailable")
				s.Run(time.Minute)
				same(t, "it is as it was", bytes.Equal(stored(s)[0].Data, record.Data), true)
				for text, want := range map[string]string{
					log.String(): "cannot be restored; it is kept as it is", data("rooms"): "vault/north  vault  " + record.ID + "  stored",
					data("room", "vault/north"): `"key": "vault/north"`,
				} {
					if !strings.Contains(text, want) {
						t.Errorf("%q is not in %s", want, text)
					}
				}
				data("delete-room", "vault/north")
				same(t, "a fresh chest", coinsIn(t, s, north), treasure)
				same(t, "deleting one that runs is refused", strings.Contains(data("delete-room", "vault/north"), "nothing was changed"), true)
			})
		})
	}
}
