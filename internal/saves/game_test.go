package saves_test

import (
	"errors"
	"fmt"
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

// donate pays into the fund, or with a negative number draws from it.
func donate(p *game.Player, coins int, then func(error)) {
	fund.Update(p.Room(), func(f *wallet) {
		if mine := purse.Of(p); mine.Coins >= coins && f.Coins >= -coins {
			mine.Coins -= coins
			f.Coins += coins
			gifts.Submit(p.Room(), game.Score{User: p.User, Value: coins}, nil)
		}
	}, then)
}

// wantBooks checks ann's purse, the fund and her score, as a kill would leave them.
func (r rig) wantBooks(coins, shared, score int) {
	r.Helper()
	export, err := r.memory.Export(r.Context(), "ann")
	got := [3]int{gametest.Saved(r.Store, purse, "ann").Coins, gametest.Saved(r.Store, fund, "").Coins}
	for _, s := range export.Scores {
		got[2] += int(s.Score)
	}
	if want := [3]int{coins, shared, score}; got != want || err != nil {
		r.Errorf("the purse, the fund and the score are %v, want %v (%v)", got, want, err)
	}
}

func TestAWriteWhoseAnswerIsLostCountsOnce(t *testing.T) {
	cluster(t, func(r rig) {
		ann, heard := r.open(r.Server, temple, "ann"), []error{}
		donate(ann.Player, 10, func(err error) { heard = append(heard, err) })
		fund.Update(ann.Player.Room(), func(*wallet) { r.memory.LoseAnswers(3) }, nil) // from the write that follows
		r.Run(5 * time.Second)
		r.wantBooks(90, 10, 10)
		if seen := fund.Get(ann.Player.Room()).Coins; seen != 10 || fmt.Sprint(heard) != "[<nil>]" {
			r.Errorf("the room's copy has %d, and the room heard %v", seen, heard)
		}
	})
}

func TestADonationToANewerFundChangesNothing(t *testing.T) {
	cluster(t, func(r rig) {
		ann := r.open(r.Server, temple, "ann")
		r.memory.Put(storage.Game, "fund", storage.Value{Version: 2, Data: []byte(`{"Coins":0}`)})
		var heard error
		donate(ann.Player, 10, func(err error) { heard = err })
		r.Run(3 * time.Second)
		if !errors.Is(heard, game.ErrNotUpdated) || r.row("ann") != "" || ann.Err != nil {
			r.Errorf("the room heard %v; ann has %v and the row %q", heard, ann.Err, r.row("ann"))
		}
	})
}

func TestMoreDonationsThanCanWaitLoseNoCoin(t *testing.T) {
	cluster(t, func(r rig) {
		ann, refused := r.open(r.Server, temple, "ann"), 0
		purse.Of(ann.Player).Coins = 2000
		r.Store.SetDown(true)
		for range 2000 {
			donate(ann.Player, 1, func(err error) {
				if errors.Is(err, game.ErrNotUpdated) {
					refused++
				}
			})
		}
		r.Run(10 * time.Second)
		r.Store.SetDown(false)
		r.Run(3 * time.Second)
		r.wantBooks(refused, 1024, 1024)
	})
}

func TestAWithdrawalReachesOneWhoLeftMeanwhile(t *testing.T) {
	for _, outage := range []time.Duration{0, 20 * time.Second} {
		cluster(t, func(r rig) {
			ann := r.open(r.Server, temple, "ann")
			p := ann.Player
			bob := r.Join(bot.Options{Room: p.Room().ID()}, gametest.As("bob", nil))
			r.memory.Put(storage.Game, "fund", storage.Value{Version: 1, Data: []byte(`{"Coins":50}`)})
			r.Store.SetDelay(300 * time.Millisecond)
			r.Store.SetDown(outage > 0)
			donate(p, -10, func(error) { purse.Of(p).Coins += 1000 })
			ann.Leave()
			r.Run(outage)
			r.Store.SetDown(false)
			if got := purse.Of(r.open(r.other, market, "ann").Player).Coins; got != 1110 || bob.Err != nil {
				r.Errorf("ann came back with %d coins, want 1110; bob has %v", got, bob.Err)
			}
			r.Store.SetDelay(0) // or reading the books would let time pass without a step
			r.wantBooks(1110, 40, -10)
		})
	}
}

func TestEveryRoomsUpdatesCountEvenAsItCloses(t *testing.T) {
	cluster(t, func(r rig) {
		var rooms []*game.Room
		for i := range 7 {
			rooms = append(rooms, r.open(r.Server, temple, fmt.Sprint("user", i)).Player.Room())
		}
		if len(r.Rooms(temple)) == 0 || len(r.other.Rooms(temple)) == 0 {
			r.Fatal("the rooms are all on one server")
		}
		r.Store.SetDelay(30 * time.Millisecond)
		for i, room := range rooms[1:] {
			if i%2 == 0 { // so that its loan may be on the way
				fund.Update(room, func(*wallet) {}, nil)
			}
			room.OnLeave(func(p *game.Player) { donate(p, 10, nil) })
			room.Close("")
		}
		r.Run(4 * time.Second)
		stored, seen := gametest.Saved(r.Store, fund, "").Coins, fund.Get(rooms[0]).Coins
		if stored != 60 || seen != 60 || r.row("user6") != `{"Coins":90}` || r.memory.Leases() != 1 {
			r.Errorf("the fund has %d, the room that is left sees %d, a giver has %s, and there are %d leases", stored, seen, r.row("user6"), r.memory.Leases())
		}
	})
}

func TestShutdownWaitsForTheUpdatesOfOnLeave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := gametest.Serve(t, umpire.Config{}, temple)
		r := rig{T: t, Server: s, memory: storage.MemoryOf(s.Store)}
		r.open(s, temple, "ann").Player.Room().OnLeave(func(p *game.Player) { donate(p, 10, nil) })
		r.Store.SetDown(true)
		time.AfterFunc(2*time.Second, func() { r.Store.SetDown(false) })
		if err := s.Close(); err != nil {
			t.Error(err)
		}
		r.wantBooks(90, 10, 10)
	})
}

func TestTwoServersBothUpdateOverASlowDatabase(t *testing.T) {
	cluster(t, func(r rig) {
		for i := range 2 {
			r.open(r.Server, temple, fmt.Sprint("user", i))
		}
		r.Store.SetDelay(1500 * time.Millisecond)
		for _, s := range []*gametest.Server{r.Server, r.other} {
			fund.Update(s.Rooms(temple)[0], func(f *wallet) { f.Coins++ }, nil)
			r.Run(1200 * time.Millisecond)
		}
		r.Until(30*time.Second, func() bool { return gametest.Saved(r.Store, fund, "").Coins == 2 })
	})
}

func TestAnUpdateOutwaitsADeadServersLoan(t *testing.T) {
	cluster(t, func(r rig) {
		ann := r.open(r.Server, temple, "ann")
		if _, err := r.memory.Acquire(r.Context(), storage.Claim{Owner: storage.Game, Names: []string{"fund"}, Holder: "gone/game", TTL: saves.LeaseTime}); err != nil {
			r.Fatal(err)
		}
		donate(ann.Player, 10, nil)
		r.Run(saves.LeaseTime)
		r.wantBooks(100, 0, 0)
		r.Run(4 * time.Second)
		r.wantBooks(90, 10, 10)
	})
}

func TestAScoreIsStoredWithItsPriceOrNotAtAll(t *testing.T) {
	for _, lost := range []bool{false, true} {
		cluster(t, func(r rig) {
			ann := r.open(r.Server, temple, "ann")
			if lost {
				r.steal("ann")
			}
			purse.Of(ann.Player).Coins -= 100
			gifts.Submit(ann.Player.Room(), game.Score{User: "ann", Value: 100}, nil)
			r.Run(500 * time.Millisecond)
			if lost {
				r.wantBooks(100, 0, 0)
			} else {
				r.wantBooks(0, 0, 100)
			}
		})
	}
}

func TestScoresCountOnceThroughOutagesAndLostAnswers(t *testing.T) {
	cluster(t, func(r rig) {
		room := r.open(r.Server, temple, "ann").Player.Room()
		r.Store.SetDelay(130 * time.Millisecond)
		for i := range 200 {
			if i%50 == 25 {
				r.Store.SetDown(i%100 == 25)
				r.memory.LoseAnswers(2)
			}
			gifts.Submit(room, game.Score{User: "ann", Value: 1}, nil)
			gifts.Submit(room, game.Score{User: "ann", Value: 1000, ID: fmt.Sprint(i / 10)}, nil)
			r.Run(100 * time.Millisecond)
		}
		r.Run(5 * time.Second)
		r.wantBooks(100, 0, 20200)
	})
}

func TestARoomWithTooManyScoresWaitingClosesAndLosesNone(t *testing.T) {
	cluster(t, func(r rig) {
		const many = 1<<16 + 1
		ann := r.open(r.Server, temple, "ann")
		r.Store.SetDown(true)
		for _, id := range []string{"", "again"} { // those with no ID merge
			if ann.Err != nil {
				r.Fatalf("ann has %v", ann.Err)
			}
			for range many {
				gifts.Submit(ann.Player.Room(), game.Score{User: "ann", Value: 1, ID: id}, nil)
			}
			r.Run(time.Second)
		}
		r.wantEnded(ann, "unavailable", "behind with saving")
		r.Store.SetDown(false)
		r.Run(2 * time.Second)
		r.wantBooks(100, 0, many+1)
	})
}
