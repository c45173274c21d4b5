package admission_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire"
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
				x.earn(x.wantCoins(x.a.Join(withKey(guest)), 0), 1).Leave()
				x.wantCoins(x.b.Join(withKey(guest), as("bo")), 1)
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
