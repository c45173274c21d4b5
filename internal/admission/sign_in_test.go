package admission_test

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

type purse struct{ Coins int }

var coins = game.NewSave[purse]("coins")

func inShop(t *testing.T, rule game.OneSeat, test func(*arena)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		servers := gametest.Cluster(t, 2, umpire.Config{}, game.Type{Name: "duel", OneSeat: rule, Saves: []game.AnySave{coins}})
		test(&arena{T: t, a: servers[0], b: servers[1]})
	})
}

func (x *arena) earn(c *gametest.Client, n int) *gametest.Client {
	coins.Of(c.Player).Coins += n
	x.a.Step()
	return c
}

func (x *arena) wantCoins(c *gametest.Client, want int) *gametest.Client {
	x.Helper()
	if got := coins.Of(x.seated(c).Player).Coins; got != want {
		x.Fatalf("%s has %d coins, want %d", c.Player.User, got, want)
	}
	return c
}

func TestAGuestWhoSignsInKeepsTheirProgress(t *testing.T) {
	seats := map[string]func(*gametest.Client){
		"has left": (*gametest.Client).Leave, "is kept": (*gametest.Client).Drop, "is in use": func(*gametest.Client) {},
	}
	for name, then := range seats {
		t.Run("whose seat "+name, func(t *testing.T) {
			inShop(t, game.OldSeatWins, func(x *arena) {
				guest := x.earn(x.a.Join(toDuel), 7) // which is not yet written
				then(guest)
				ann := x.wantCoins(x.b.Join(withKey(guest), as("ann")), 7)
				ann.Leave()
				x.wantCoins(x.a.Join(toDuel, as("ann")), 7)

				// The next person at that computer has none of it, and none of theirs goes to her.
				next := x.earn(x.wantCoins(x.a.Join(withKey(ann)), 0), 1)
				next.Leave()
				x.wantCoins(x.b.Join(withKey(next), as("bo")), 1)
			})
		})
	}
}

func TestAnAccountThatHasProgressKeepsItAndSoDoesTheGuest(t *testing.T) {
	inShop(t, 0, func(x *arena) {
		x.earn(x.a.Join(toDuel, as("ann")), 100).Leave()
		guest := x.earn(x.a.Join(toDuel), 7)
		x.wantCoins(x.b.Join(withKey(guest), as("ann")), 100)
		x.seated(guest).Leave()
		x.wantCoins(x.b.Join(withKey(guest)), 7)
	})
}

func TestSigningInWaitsForTheDatabase(t *testing.T) {
	inShop(t, 0, func(x *arena) {
		guest := x.earn(x.a.Join(toDuel), 7)
		x.a.Store.SetDown(true)
		x.wantEnded(x.b.Join(withKey(guest), as("ann")), "unavailable")
		x.seated(guest).Drop()
		back := x.b.Join(withKey(guest)) // coming back needs no database
		x.wantSame(back, guest, true)
		x.a.Store.SetDown(false)
		x.wantCoins(x.b.Join(withKey(guest), as("ann")), 7)
		x.wantEnded(back, "replaced")
	})
}

func TestABannedGuestsProgressGoesToNoAccount(t *testing.T) {
	inShop(t, 0, func(x *arena) {
		cheat := x.earn(x.a.Join(toDuel), 1e6)
		cheat.Player.Ban("cheating", 0)
		x.a.Run(time.Second)
		x.wantCoins(x.b.Join(withKey(cheat), as("ann")), 0)
	})
}

func TestAGuestsIDPassesToTheirAccountAndToNobodyElse(t *testing.T) {
	for _, earned := range []int{0, 7} {
		inShop(t, 0, func(x *arena) {
			guest := x.earn(x.a.Join(toDuel), earned)
			id := guest.Player.User
			ann := x.seated(x.b.Join(withKey(guest), as("ann")))
			ann.Leave()
			for _, c := range []*gametest.Client{ann, x.seated(x.a.Join(toDuel, as("ann")))} {
				if !slices.Equal(c.Player.FormerUsers, []string{id}) {
					x.Errorf("ann was %v, want %s", c.Player.FormerUsers, id)
				}
			}
			// The old key is retired too, in case her welcome was lost.
			if stale := x.seated(x.a.Join(withKey(guest))); stale.Player.User == id || stale.GuestKey() == guest.GuestKey() || ann.GuestKey() == guest.GuestKey() {
				x.Errorf("the next person is %s, or a key was not replaced", stale.Player.User)
			}
			x.a.Ban(id, "cheating", 0)
			x.a.Run(time.Second)
			x.wantEnded(x.b.Join(bot.Options{Type: "duel", Fresh: true}, as("ann")), "banned")
		})
	}
}

func TestASecondTabSignsInWithItsOwnProgress(t *testing.T) {
	inShop(t, game.GuestPerTab, func(x *arena) {
		first := x.earn(x.a.Join(toDuel), 1)
		second := x.earn(x.a.Join(withKey(first)), 2)
		second.Leave()
		x.wantCoins(x.b.Join(withKey(first), as("ann")), 2)
		x.wantCoins(first, 1)
		if next := x.wantCoins(x.a.Join(withKey(first)), 0); next.Player.User == second.Player.User {
			x.Error("the next tab has the id that ann had")
		}
	})
}

func TestARoomWithNoSavesNeedsNoDatabaseAndLeavesTheSignInToTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := gametest.Serve(t, umpire.Config{}, game.Type{Name: "duel", Saves: []game.AnySave{coins}}, game.Type{Name: "lobby"})
		x := &arena{T: t, a: s, b: s}
		guest := x.earn(s.Join(toDuel), 7)
		guest.Leave()
		s.Store.SetDown(true)
		ann := x.seated(s.Join(bot.Options{Type: "lobby", GuestKey: guest.GuestKey()}, as("ann")))
		s.Store.SetDown(false)
		before := ann.Player
		before.Move(game.Destination{Type: "duel"}, nil)
		s.Until(5*time.Second, func() bool { return ann.Player != before && ann.Joined() })
		x.wantCoins(ann, 7)
	})
}

func TestAnAddressHasSoManyNewGuestsADay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := gametest.Serve(t, umpire.Config{Limits: umpire.Limits{GuestsPerDay: 2}}, game.Type{Name: "duel", Saves: []game.AnySave{coins}})
		x, school := &arena{T: t, a: s, b: s}, gametest.From("203.0.113.1")
		old := x.earn(s.Join(toDuel, gametest.From("203.0.113.2")), 7)
		first, second := x.seated(s.Join(toDuel, school)), x.seated(s.Join(toDuel, school))
		for _, c := range []*gametest.Client{old, first, second} {
			c.Leave()
		}
		s.Run(time.Second)
		x.wantEnded(s.Join(toDuel, school), "limit")
		x.wantEnded(s.Join(bot.Options{Type: "duel", GuestKey: strings.Repeat("A", 26)}, school), "limit")
		x.wantCoins(s.Join(withKey(old), school), 7)
		x.seated(s.Join(withKey(first), school))
		x.seated(s.Join(toDuel, school, as("ann")))
	})
}
