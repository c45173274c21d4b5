package game_test

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/storage"
)

type wallet struct {
	Coins int
	Luck  float64
	Note  string
	Items map[string]int
}

type treasury struct{ Coins int }

var (
	purse = game.NewSave[wallet]("purse", game.Initial(wallet{Coins: 100, Items: map[string]int{"stick": 1}}))
	pot   = game.NewGameSave[treasury]("pot")
)

func market(setup func(*game.Room)) game.Type {
	return game.Type{Name: "market", Saves: []game.AnySave{purse, pot}, Setup: setup, MaxSpectators: 1}
}

func wantCoins(t *testing.T, store *gametest.Store, want map[string]int) {
	t.Helper()
	for user, coins := range want {
		if got := gametest.Saved(store, purse, user).Coins; got != coins {
			t.Errorf("%s has %d coins in the store, want %d", user, got, coins)
		}
	}
}

// faultOf runs a room until the game's panic reaches the test, and then to its end.
func faultOf(room *gametest.Room) (fault string) {
	for range 3 {
		func() {
			defer func() {
				if cause := recover(); cause != nil {
					fault = fmt.Sprint(cause)
				}
			}()
			room.Step()
		}()
	}
	return fault
}

func TestASaveIsThereInOnJoinAndKeepsWhatOnLeaveDid(t *testing.T) {
	var atJoin []wallet
	room := gametest.Open(t, market(func(r *game.Room) {
		r.OnJoin(func(p *game.Player) { atJoin = append(atJoin, *purse.Of(p)) })
		r.OnLeave(func(p *game.Player) {
			purse.Of(p).Coins++
			purse.Of(p).Items = nil
		})
	}))
	room.Join(gametest.As("ann", nil)).Leave()
	room.Run(100 * time.Millisecond)
	ann := room.Join(gametest.As("ann", nil), gametest.Spectating())
	if got := fmt.Sprint(atJoin); got != "[{100 0  map[stick:1]} {101 0  map[]}]" {
		t.Errorf("the joins saw %s; what was taken from the initial value must not come back", got)
	}
	purse.Of(ann.Player).Items["cup"] = 1 // a map is never nil
	room.Game.Close("")
	room.Run(100 * time.Millisecond)
	wantCoins(t, room.Store, map[string]int{"ann": 102})
}

func TestAFailedRoomStoresItsLastWholeTick(t *testing.T) {
	faults := map[string]func(r *game.Room, ann *wallet){
		"boom":                   func(*game.Room, *wallet) { panic("boom") },
		"unsupported value: NaN": func(_ *game.Room, ann *wallet) { ann.Luck = math.NaN() },
	}
	for want, fault := range faults {
		t.Run(want, func(t *testing.T) {
			room := gametest.Open(t, market(func(r *game.Room) {
				r.OnLeave(func(p *game.Player) { purse.Of(p).Coins = -1 })
			}))
			// Pointers that were kept, so that nothing tells the room of a change.
			bob := purse.Of(room.Join(gametest.As("bob", nil)).Player)
			ann := purse.Of(room.Join(gametest.As("ann", nil)).Player)
			room.Store.SetDown(true) // so that nothing is written before the fault
			ann.Coins, bob.Coins = 90, 110
			ann.Items["stick"]++
			room.Step()
			room.Game.After(0, func() {
				bob.Coins += 50
				ann.Items["stick"]++
				pot.Update(room.Game, func(t *treasury) { t.Coins++ }, nil)
				fault(room.Game, ann)
				ann.Coins -= 50
			})
			if got := faultOf(room); !strings.Contains(got, want) {
				t.Fatalf("the room's fault is %q, want %q", got, want)
			}
			room.Store.SetDown(false)
			room.Step()
			wantCoins(t, room.Store, map[string]int{"ann": 90, "bob": 110})
			if sticks, coins := gametest.Saved(room.Store, purse, "ann").Items["stick"], gametest.Saved(room.Store, pot, "").Coins; sticks != 2 || coins != 0 {
				t.Errorf("ann has %d sticks and the pot %d coins, want 2 and 0", sticks, coins)
			}
		})
	}
}

func TestAFullSaveEndsOnlyItsOwnSeat(t *testing.T) {
	room := gametest.Open(t, market(nil))
	ann, bob := room.Join(gametest.As("ann", nil)), room.Join(gametest.As("bob", nil))
	fill := func(size int) {
		purse.Of(ann.Player).Note = strings.Repeat("<", size)
		purse.Of(ann.Player).Coins++
		purse.Of(bob.Player).Coins--
		room.Run(200 * time.Millisecond)
	}
	wantEnd := func(want string) {
		t.Helper()
		if got := fmt.Sprint(ann.Err); !strings.Contains(got, want) || bob.Err != nil {
			t.Fatalf("ann has %s, want %s; bob has %v", got, want, bob.Err)
		}
	}
	fill(250 << 10)
	wantEnd("<nil>")
	fill(300 << 10)
	wantEnd("progress is full")
	ann = room.Join(gametest.As("ann", nil))
	fill(290 << 10)
	wantEnd("<nil>")
	fill(600 << 10)
	wantCoins(t, room.Store, map[string]int{"ann": 104, "bob": 96})
	ann = room.Join(gametest.As("ann", nil))
	wantEnd("too large to load")
}

func TestAPanicInOnLeaveStoresNothingOfTheClosing(t *testing.T) {
	store := gametest.NewStore()
	t.Run("the room", func(t *testing.T) {
		room := gametest.Open(t, market(func(r *game.Room) {
			r.OnLeave(func(p *game.Player) {
				purse.Of(p).Coins++
				if p.User == "bob" {
					panic("boom")
				}
			})
		}), gametest.WithStore(store))
		room.Join(gametest.As("ann", nil))
		room.Join(gametest.As("bob", nil))
		room.Game.Close("")
		expectEqual(t, "the fault", faultOf(room), "boom")
	})
	wantCoins(t, store, map[string]int{"ann": 100, "bob": 100})
}

func TestABotsSaveIsNeverStored(t *testing.T) {
	room := gametest.Open(t, market(func(r *game.Room) {
		r.OnJoin(func(p *game.Player) { purse.Of(p).Coins++ })
		r.Attach(r.Entity(), bot.Fill{Players: 2})
	}))
	room.Join(gametest.As("ann", nil))
	room.Until(5*time.Second, func() bool { return len(room.Game.Players()) == 2 })
	room.Step()
	for _, p := range room.Game.Players() {
		expectEqual(t, "the coins in the room", purse.Of(p).Coins, 101)
		expectEqual(t, "whether they are stored", gametest.Saved(room.Store, purse, p.User).Coins == 101, !p.Bot)
	}
}

func TestATradeWithSomeoneWhoHasLeftIsNotHalfStored(t *testing.T) {
	for _, kept := range []bool{true, false} {
		t.Run(fmt.Sprint("a kept pointer: ", kept), func(t *testing.T) {
			room := gametest.Open(t, market(nil))
			ann, bob := room.Join(gametest.As("ann", nil)), room.Join(gametest.As("bob", nil))
			var anns *wallet
			if kept {
				anns = purse.Of(ann.Player)
			}
			ann.Leave()
			room.Until(time.Second, ann.Player.Left)
			if !kept {
				anns = purse.Of(ann.Player)
			}
			room.Run(time.Second) // to read it is no fault
			anns.Coins -= 10
			purse.Of(bob.Player).Coins += 10
			if got := faultOf(room); !strings.Contains(got, `"ann" was changed after they left`) {
				t.Errorf("the room's fault is %q", got)
			}
			wantCoins(t, room.Store, map[string]int{"ann": 100, "bob": 100})
		})
	}
}

func TestACommitWaitsUntilItsTickIsDurable(t *testing.T) {
	room := gametest.Open(t, market(nil))
	ann := room.Join(gametest.As("ann", nil))
	room.Store.SetDown(true)
	var seen []int
	room.Game.Commit(func(err error) {
		if err != nil {
			t.Error(err)
		}
		seen = append(seen, gametest.Saved(room.Store, purse, "ann").Coins)
	})
	purse.Of(ann.Player).Coins = 70 // later in the same tick
	room.Run(time.Minute)
	if late := room.Join(gametest.As("bob", nil)); late.Err == nil || !strings.Contains(late.Err.Error(), "cannot be reached") {
		t.Errorf("a join during the outage got %v", late.Err)
	}
	if seen != nil {
		t.Fatal("the commit was confirmed while the database was down")
	}
	room.Store.SetDown(false)
	room.Sync()
	room.Sync()
	if fmt.Sprint(seen) != "[70]" {
		t.Errorf("the commit found %v coins in the store, want 70, once", seen)
	}
}

func TestASaveFollowsItsAccountToAnotherRoom(t *testing.T) {
	kind := market(func(r *game.Room) { r.OnLeave(func(p *game.Player) { purse.Of(p).Coins++ }) })
	first := gametest.Open(t, kind)
	old := first.Join(gametest.As("ann", nil))
	purse.Of(old.Player).Coins = 7
	ann := gametest.Open(t, kind, gametest.WithStore(first.Store)).Join(gametest.As("ann", nil))
	if got := purse.Of(ann.Player).Coins; got != 8 || !old.Player.Left() {
		t.Errorf("the second seat has %d coins, want 8; the first has left: %v", got, old.Player.Left())
	}
}

func TestARoomsSaveIsThereInSetupAndOnlyANamedOnesIsStored(t *testing.T) {
	opened, store := game.NewRoomSave[int]("opened"), gametest.NewStore()
	hall := game.Type{Name: "hall", Saves: []game.AnySave{opened}, Setup: func(r *game.Room) {
		*opened.Of(r)++
		r.Close("")
	}}
	for _, name := range []string{"oak", "oak", ""} {
		gametest.Open(t, hall, gametest.WithStore(store), gametest.WithName(name)).Sync()
	}
	expectList(t, "what is stored", []int{gametest.Saved(store, opened, "hall/oak"), gametest.Saved(store, opened, "hall/")}, 2, 0)
}

func TestOldSavesAreUpgradedInOrder(t *testing.T) {
	type v1 struct{ Gold int }
	type v2 struct{ Silver int }
	first := game.Upgrade(func(old v1) v2 { return v2{Silver: old.Gold * 10} })
	second := game.Upgrade(func(old v2) wallet { return wallet{Coins: 1000 / old.Silver} })
	newest := game.NewSave[wallet]("purse", first, second)

	room := gametest.Open(t, game.Type{Name: "market", Saves: []game.AnySave{newest}})
	gametest.PutSave(room.Store, game.NewSave[v1]("purse"), "ann", v1{Gold: 5})
	gametest.PutSave(room.Store, game.NewSave[v2]("purse", first), "bob", v2{Silver: 4})
	gametest.PutSave(room.Store, game.NewSave[v1]("purse"), "cat", v1{Gold: 0})
	for user, want := range map[string]int{"ann": 20, "bob": 250} {
		p := room.Join(gametest.As(user, nil)).Player
		newest.Of(p).Coins++
		room.Step()
		if got := gametest.Saved(room.Store, newest, user).Coins; got != want+1 {
			t.Errorf("%s has %d coins, want %d", user, got, want+1)
		}
	}
	if cat := room.Join(gametest.As("cat", nil)); cat.Err == nil || !strings.Contains(cat.Err.Error(), "could not be read") {
		t.Errorf("a join whose upgrade panics got %v", cat.Err)
	}
}

func TestRoomsThatShareAStoreUpdateInTurn(t *testing.T) {
	first := gametest.Open(t, market(nil))
	second := gametest.Open(t, market(nil), gametest.WithStore(first.Store))
	var heard []int
	for _, room := range []*gametest.Room{first, second} {
		pot.Update(room.Game, func(t *treasury) { t.Coins += 5 }, func(err error) {
			if err == nil {
				heard = append(heard, pot.Get(room.Game).Coins)
			}
		})
		room.Step()
	}
	first.Step()
	second.Step()
	expectList(t, "what the rooms saw once it was stored", heard, 5, 10)
}

func TestAnUpdateThatFailsStoresNothingOfItself(t *testing.T) {
	for want, fault := range map[string]func(*wallet){
		"boom":                 func(*wallet) { panic("boom") },
		"the limit is 4194304": func(w *wallet) { w.Note = strings.Repeat("a", 4<<20) },
	} {
		chest, board := game.NewGameSave[wallet]("chest"), game.NewLeaderboard("gifts", game.Ranking{})
		room := gametest.Open(t, game.Type{Name: "market", Saves: []game.AnySave{purse, chest}, Leaderboards: []*game.Leaderboard{board}})
		ann := room.Join(gametest.As("ann", nil)).Player
		chest.Update(room.Game, func(w *wallet) {
			purse.Of(ann).Coins -= 10
			w.Coins += 10
			board.Submit(room.Game, game.Score{User: "ann", Value: 10}, nil)
			fault(w)
		}, nil)
		if got := faultOf(room); !strings.Contains(got, want) {
			t.Errorf("the room's fault is %q, want %q", got, want)
		}
		memory := storage.MemoryOf(room.Store)
		if known, _ := memory.Lookup(t.Context(), "ann"); known.Progress || gametest.Saved(room.Store, chest, "").Coins != 0 || memory.Leases() != 0 {
			t.Errorf("something was stored, or %d leases are left", memory.Leases())
		}
	}
}

func TestALeaversSaveWaitsForTheWorkOfTheirCall(t *testing.T) {
	claim := game.NewRPC[struct{}]("claim")
	kind := market(func(r *game.Room) {
		claim.Handle(r, func(c *game.Call, _ struct{}) error {
			p := c.Player
			r.Go(func(context.Context) func() {
				time.Sleep(time.Second)
				return func() { purse.Of(p).Coins += 5 }
			})
			return nil
		})
	})
	kind.Schema = game.Schema{claim}
	synctest.Test(t, func(t *testing.T) {
		s, to := gametest.Serve(t, umpire.Config{}, kind), bot.Options{Type: "market"}
		ann, bob := s.Join(to, gametest.As("ann", nil)), s.Join(to, gametest.As("bob", nil))
		bot.Send(ann.Room(), claim, struct{}{})
		s.Run(200 * time.Millisecond)
		ann.Leave()
		if got := purse.Of(s.Join(to, gametest.As("ann", nil)).Player).Coins; got != 105 || bob.Err != nil {
			t.Errorf("ann came back with %d coins, want 105; bob has %v", got, bob.Err)
		}
	})
}

func TestAWrongSaveFailsAtStartUp(t *testing.T) {
	type hidden struct{ coins int } //nolint:unused // that is the mistake
	for want, saves := range map[string][]game.AnySave{
		"hidden.coins is not exported":    {game.NewSave[hidden]("a")},
		"its name must be":                {game.NewRoomSave[int]("a b")},
		"listed twice":                    {purse, purse},
		"Saves[0] is nil":                 {(*game.Save[int])(nil)},
		"its Initial is a string":         {game.NewSave[int]("a", game.Initial("one"))},
		"unsupported value: +Inf":         {game.NewGameSave[float64]("a", game.Initial(math.Inf(1)))},
		"from version 1 returns a string": {game.NewSave[int]("a", game.Upgrade(func(bool) string { return "" }))},
	} {
		if _, err := game.Internals(host.Door{}).Compile(game.Type{Name: "market", Saves: saves}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
