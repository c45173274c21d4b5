package saves_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/saves"
	"github.com/umpire/umpire/internal/storage"
)

type wallet struct {
	Coins int
	Note  string `json:",omitempty"`
}

var (
	purse = game.NewSave[wallet]("purse", game.Initial(wallet{Coins: 100}))
	fund  = game.NewGameSave[wallet]("fund")
	gifts = game.NewLeaderboard("gifts", game.Ranking{Keep: game.Sum})

	market = game.Type{Name: "market", TickRate: 10, FramesPerSync: 1, Saves: []game.AnySave{purse}}
	temple = game.Type{Name: "temple", TickRate: 10, FramesPerSync: 1, Saves: []game.AnySave{purse, fund}, Leaderboards: []*game.Leaderboard{gifts}}
)

// A rig is two servers of a cluster, and their database.
type rig struct {
	*testing.T
	*gametest.Server
	other  *gametest.Server
	memory *storage.Memory
}

func cluster(t *testing.T, test func(rig)) {
	synctest.Test(t, func(t *testing.T) {
		servers := gametest.Cluster(t, 2, umpire.Config{}, market, temple)
		test(rig{t, servers[0], servers[1], storage.MemoryOf(servers[0].Store)})
	})
}

func (r rig) Run(d time.Duration) { r.Server.Run(d) }

// try asks a server for a new room.
func try(s *gametest.Server, kind game.Type, user string) *gametest.Client {
	return s.Join(bot.Options{Type: kind.Name, Create: true}, gametest.As(user, nil))
}

func (r rig) open(s *gametest.Server, kind game.Type, user string) *gametest.Client {
	r.Helper()
	c := try(s, kind, user)
	if c.Err != nil {
		r.Fatalf("%s could not join: %v", user, c.Err)
	}
	return c
}

// pair seats ann and bob in one room.
func (r rig) pair() (ann, bob *gametest.Client) {
	ann = r.open(r.Server, market, "ann")
	return ann, r.Join(bot.Options{Room: ann.Player.Room().ID()}, gametest.As("bob", nil))
}

func pay(from, to *gametest.Client, coins int) {
	purse.Of(from.Player).Coins -= coins
	purse.Of(to.Player).Coins += coins
}

func (r rig) wantStored(ann, bob int) {
	r.Helper()
	if a, b := gametest.Saved(r.Store, purse, "ann").Coins, gametest.Saved(r.Store, purse, "bob").Coins; a != ann || b != bob {
		r.Errorf("the store has %d for ann and %d for bob, want %d and %d", a, b, ann, bob)
	}
}

func (r rig) wantEnded(c *gametest.Client, code, mentions string) {
	r.Helper()
	if err, _ := errors.AsType[*bot.Error](c.Err); err == nil || err.Code != code || !strings.Contains(err.Message, mentions) {
		r.Errorf("the client has %v, want %s and %q", c.Err, code, mentions)
	}
}

// steal takes a user's lease, as another server would from a frozen one.
func (r rig) steal(user string) {
	r.Helper()
	claim := storage.Claim{Owner: storage.Account(user), Names: []string{"purse"}, Holder: "gone/seat", TTL: saves.LeaseTime}
	_, err := r.memory.Acquire(r.Context(), claim)
	if held, ok := errors.AsType[*storage.HeldError](err); ok {
		claim.Replace = []storage.Fence{held.By[0].Fence}
		_, err = r.memory.Acquire(r.Context(), claim)
	}
	if err != nil {
		r.Fatal(err)
	}
}

func (r rig) row(user string) string {
	value, _ := r.memory.Get(storage.Account(user), "purse")
	return string(value.Data)
}

func TestAChangeIsWrittenWithinFiveSecondsAndADefaultNever(t *testing.T) {
	cluster(t, func(r rig) {
		ann, bob := r.pair()
		purse.Of(bob.Player).Coins += 0
		ann.Player.Room().Every(100*time.Millisecond, func() { purse.Of(ann.Player).Coins++ }) // which must not put the write off
		r.Until(5*time.Second, func() bool { return r.row("ann") != "" })
		ann.Player.Room().Close("")
		r.Run(time.Second)
		if r.row("bob") != "" || r.memory.Leases() != 0 {
			r.Errorf("bob's row is %q, and %d leases are left", r.row("bob"), r.memory.Leases())
		}
	})
}

func TestATradeIsWholeBeforeEitherSaveMovesOn(t *testing.T) {
	for _, leaves := range []bool{true, false} {
		cluster(t, func(r rig) {
			ann, bob := r.pair()
			r.Store.SetDelay(700 * time.Millisecond)
			ann.Player.Room().Commit(nil)
			pay(ann, bob, 10)
			r.Step()
			pay(ann, bob, 20) // while the first is on its way
			if leaves {
				ann.Leave()
			}
			again := r.open(r.other, temple, "ann")
			if got := purse.Of(again.Player).Coins; got != 70 {
				r.Errorf("ann arrived with %d coins, want 70", got)
			}
			r.wantStored(70, 130)
		})
	}
}

func TestALostLeaseStopsTheWholeBatchAndAllAfterIt(t *testing.T) {
	cluster(t, func(r rig) {
		ann, bob := r.pair()
		room, heard := ann.Player.Room(), []error{}
		room.OnLeave(func(p *game.Player) { purse.Of(p).Coins += 1000 })
		pay(ann, bob, 10)
		room.Commit(func(err error) { heard = append(heard, err) })
		r.Run(time.Second)

		r.steal("ann")
		r.Store.SetDelay(500 * time.Millisecond)
		pay(ann, bob, 20)
		room.Commit(func(err error) { heard = append(heard, err) })
		r.Step()
		purse.Of(bob.Player).Coins++ // a later tick, of bob's alone, which has ann's 20 in it
		r.Run(3 * time.Second)
		r.wantStored(90, 110)
		r.wantEnded(bob, "room-failed", "")
		if len(heard) != 2 || heard[0] != nil || !errors.Is(heard[1], game.ErrSavesLost) || r.memory.Leases() != 1 {
			r.Errorf("the commits heard %v, and there are %d leases", heard, r.memory.Leases())
		}
	})
}

func TestALostLeaseOnAnUnchangedSaveEndsOnlyItsSeat(t *testing.T) {
	cluster(t, func(r rig) {
		ann, bob := r.pair()
		r.steal("ann")
		purse.Of(bob.Player).Coins++
		r.Run(5 * time.Second)
		r.wantEnded(ann, "replaced", "taken over")
		r.wantStored(100, 101)
		if bob.Err != nil {
			r.Errorf("bob has %v", bob.Err)
		}
	})
}

func TestADeletedAccountCostsOthersNothing(t *testing.T) {
	cluster(t, func(r rig) {
		ann, bob := r.pair()
		pay(ann, bob, 10)
		if err := r.memory.Delete(r.Context(), "ann"); err != nil {
			r.Fatal(err)
		}
		r.Run(5 * time.Second)
		r.wantEnded(ann, "replaced", "deleted")
		if r.row("ann") != "" || r.row("bob") != `{"Coins":110}` || bob.Err != nil {
			r.Errorf("the rows are %q and %q, and bob has %v", r.row("ann"), r.row("bob"), bob.Err)
		}
	})
}

func TestACommitThatWasStoredIsConfirmedAfterItsLeaseIsLost(t *testing.T) {
	cluster(t, func(r rig) {
		ann, bob := r.pair()
		var heard []error
		r.memory.LoseAnswers(1000)
		pay(ann, bob, 10)
		ann.Player.Room().Commit(func(err error) { heard = append(heard, err) })
		r.Run(time.Second)
		r.memory.LoseAnswers(0)
		r.steal("ann")
		r.Run(2 * time.Second)
		r.wantStored(90, 110)
		if fmt.Sprint(heard) != "[<nil>]" {
			r.Errorf("the commit heard %v", heard)
		}
	})
}

func TestAnOutageLongerThanALeaseLosesNothing(t *testing.T) {
	// Two lone servers cannot ask each other, as in a cluster whose Redis is down too.
	for _, lone := range []bool{false, true} {
		cluster(t, func(r rig) {
			if lone {
				r.other = gametest.Serve(r.T, umpire.Config{Store: r.Store}, market, temple)
			}
			ann, bob := r.pair()
			r.Store.SetDown(true)
			pay(ann, bob, 10)
			ann.Leave()
			r.Run(5 * saves.LeaseTime)
			r.wantEnded(try(r.other, market, "cat"), "unavailable", "saved progress cannot be reached")
			r.wantEnded(try(r.other, temple, "cat"), "unavailable", "saved progress cannot be reached")
			purse.Of(bob.Player).Coins++
			r.Step()

			r.Store.SetDown(false)
			if got := purse.Of(r.open(r.other, market, "ann").Player).Coins; got != 90 || bob.Err != nil {
				r.Errorf("ann came back with %d coins, want 90; bob has %v", got, bob.Err)
			}
			r.other.Step() // a lone one is not stepped with the first
			r.Run(3 * time.Second)
			r.wantStored(90, 111)
		})
	}
}

func TestAJoinIsRefusedInTimeWhenTheDatabaseHangs(t *testing.T) {
	cluster(t, func(r rig) {
		r.Store.SetDelay(time.Hour)
		began := time.Now()
		r.wantEnded(try(r.Server, market, "ann"), "unavailable", "cannot be reached")
		if waited := time.Since(began); waited > 5*time.Second {
			r.Errorf("that took %v", waited)
		}
		r.Store.SetDelay(0)
	})
}

func TestAJoinOutwaitsADeadHolderAndNeverALiveOne(t *testing.T) {
	cluster(t, func(r rig) {
		r.steal("ann")
		began := time.Now()
		r.open(r.Server, market, "ann")
		if waited := time.Since(began); waited < saves.LeaseTime {
			r.Errorf("the lease was taken after %v", waited)
		}
		stranger := gametest.Serve(r.T, umpire.Config{Store: r.Store}, market)
		r.wantEnded(try(stranger, market, "ann"), "unavailable", "still in use")
	})
}

func TestAJoinThatIsRefusedLeavesNoLease(t *testing.T) {
	cluster(t, func(r rig) {
		room := r.open(r.Server, market, "ann").Player.Room()
		room.OnAdmit(func(*game.Applicant) error { return errors.New("no") })
		r.wantEnded(r.Join(bot.Options{Room: room.ID()}, gametest.As("bob", nil)), "refused", "")
		r.Step()
		if n := r.memory.Leases(); n != 1 {
			r.Errorf("there are %d leases, want ann's alone", n)
		}
	})
}

func TestARowThatCannotBeReadIsRefusedAndKept(t *testing.T) {
	cluster(t, func(r rig) {
		for want, row := range map[string]storage.Value{
			"newer version":     {Version: 2, Data: []byte(`{"Coins":5}`)},
			"could not be read": {Version: 1, Data: []byte(`{"Coins":"five"}`)},
		} {
			r.memory.Put(storage.Account("ann"), "purse", row)
			r.wantEnded(try(r.Server, market, "ann"), "unavailable", want)
			r.Run(3 * time.Second)
			if r.row("ann") != string(row.Data) || r.memory.Leases() != 0 {
				r.Errorf("the row is now %s, and there are %d leases", r.row("ann"), r.memory.Leases())
			}
		}
	})
}

func TestANewerBuildsFieldsOutlastThisOnesWrites(t *testing.T) {
	cluster(t, func(r rig) {
		newer := storage.Value{Version: 1, Data: []byte(`{"Coins":5,"Gems":9007199254740993}`)}
		r.memory.Put(storage.Account("ann"), "purse", newer)
		r.memory.Put(storage.Game, "fund", newer)
		ann := r.open(r.Server, temple, "ann")
		purse.Of(ann.Player).Coins++
		fund.Update(ann.Player.Room(), func(f *wallet) { f.Coins++ }, nil)
		r.Run(3 * time.Second)
		shared, _ := r.memory.Get(storage.Game, "fund")
		if want := `{"Coins":6,"Gems":9007199254740993}`; r.row("ann") != want || string(shared.Data) != want {
			r.Errorf("the rows are %s and %s", r.row("ann"), shared.Data)
		}
	})
}

func TestShutdownWaitsForTheStoreAndSaysWhatIsLeft(t *testing.T) {
	for outage, want := range map[time.Duration]string{20 * time.Second: "<nil>", time.Hour: "stopped with 2 changes"} {
		synctest.Test(t, func(t *testing.T) {
			r := rig{T: t, Server: gametest.Serve(t, umpire.Config{DrainTimeout: time.Minute}, market)}
			ann, bob := r.pair()
			r.Store.SetDown(true)
			defer time.AfterFunc(outage, func() { r.Store.SetDown(false) }).Stop()
			pay(ann, bob, 10)
			ann.Player.Room().Close("")
			if err := r.Shutdown(context.Background()); !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("Shutdown returned %v, want %s", err, want)
			} else if err == nil {
				r.wantStored(90, 110)
			}
		})
	}
}

func TestADrainWritesAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := rig{T: t, Server: gametest.Serve(t, umpire.Config{}, market)}
		ann, bob := r.pair()
		pay(ann, bob, 10)
		go func() { _ = r.Shutdown(t.Context()) }() // the test's end brings it forward
		r.Run(300 * time.Millisecond)
		r.wantStored(90, 110)
	})
}

func TestAHungRoomStoresItsLastWholeTickAndNothingWhenItWakes(t *testing.T) {
	cluster(t, func(r rig) {
		ann, bob := r.pair()
		room := ann.Player.Room()
		pay(ann, bob, 10)
		r.Step()
		room.Post(func() {
			purse.Of(bob.Player).Coins += 20
			time.Sleep(time.Minute)
			purse.Of(ann.Player).Coins -= 20
		})
		r.Run(30 * time.Second)
		again := r.open(r.other, market, "ann")
		purse.Of(again.Player).Coins++
		r.Run(time.Minute)
		r.wantStored(91, 110)
	})
}

func TestAFullBacklogRefusesJoinsAndDropsNothing(t *testing.T) {
	hoard, note := game.Type{Name: "hoard", TickRate: 4}, strings.Repeat("a", 250<<10)
	for i := range 270 {
		hoard.Saves = append(hoard.Saves, game.NewSave[wallet](fmt.Sprint("chest", i)))
	}
	synctest.Test(t, func(t *testing.T) {
		r := rig{T: t, Server: gametest.Serve(t, umpire.Config{}, hoard, market)}
		ann := r.open(r.Server, hoard, "ann")
		r.Store.SetDelay(3 * time.Second)
		for _, chest := range hoard.Saves {
			chest.(*game.Save[wallet]).Of(ann.Player).Note = note
		}
		r.Run(time.Second)
		r.wantEnded(try(r.Server, market, "bob"), "unavailable", "behind with saving")
		r.Store.SetDelay(0)
		r.Run(2 * time.Second)
		r.open(r.Server, market, "bob")
		if gametest.Saved(r.Store, hoard.Saves[269].(*game.Save[wallet]), "ann").Note != note {
			t.Error("the last chest was not stored")
		}
	})
}

func TestTwoTypesCannotDisagreeOnASave(t *testing.T) {
	other := game.Type{Name: "other", Saves: []game.AnySave{game.NewSave[int]("purse")}}
	if _, err := umpire.NewServer(umpire.Config{Store: gametest.NewStore()}, market, other); !strings.Contains(fmt.Sprint(err), `two different saves have the name "purse"`) {
		t.Errorf("got %v", err)
	}
}
