package admission_test

import (
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/wire"
)

func withKey(c *gametest.Client) bot.Options {
	return bot.Options{Type: "duel", GuestKey: c.GuestKey()}
}

func TestAGuestStaysAcrossVisitsServersAndRestarts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log servertest.Log
		duel := game.Type{Name: "duel"}
		config := umpire.Config{Store: gametest.NewStore(), Log: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))}
		servers := gametest.Cluster(t, 2, config, duel)
		first, other := servers[0].Join(toDuel), servers[1].Join(toDuel) // one of them is redirected
		for _, guest := range []*gametest.Client{first, other} {
			guest.Drop()
			guest.Resume()
			guest.Leave()
			for _, server := range append(servers, gametest.Serve(t, config, duel)) {
				again := server.Join(withKey(guest))
				if again.Player.User != guest.Player.User || again.GuestKey() != guest.GuestKey() {
					t.Errorf("%s came back as %s", guest.Player.User, again.Player.User)
				}
				again.Leave()
			}
		}
		if first.Player.User == other.Player.User || strings.Contains(log.String(), first.GuestKey()) {
			t.Errorf("two guests are both %s, or a key is in the log", first.Player.User)
		}
	})
}

func TestOnlyItsOwnKeyMakesAGuest(t *testing.T) {
	inArena(t, 0, func(x *arena) {
		guest := x.a.Join(toDuel)
		key, id := guest.GuestKey(), guest.Player.User
		guest.Drop()
		for _, malformed := range []string{key[:25], key + "A", strings.ToLower(key), id, strings.Repeat("A", 5000)} {
			c := x.seated(x.a.Join(bot.Options{Type: "duel", GuestKey: malformed}))
			if c.Player.User == id || len(c.GuestKey()) != len(key) || c.GuestKey() == key {
				t.Errorf("%.40q made the guest %s, with the key %.40q", malformed, c.Player.User, c.GuestKey())
			}
		}
		x.wantSame(x.a.Join(bot.Options{Type: "duel", GuestKey: strings.Repeat("A", len(key))}), guest, false)
		x.wantEnded(x.a.Join(toDuel, as(id)), "unauthorized")
		x.wantSame(x.b.Join(withKey(guest)), guest, true)
	})
}

func TestAGameWithNoStoreGivesNoKey(t *testing.T) {
	s := servertest.Serve(t, umpire.Config{}, game.Type{Name: "duel", OneSeat: game.OldSeatWins})
	for range 2 {
		if p := s.Join(wire.Hello{Guest: strings.Repeat("A", 26)}).WantSeat(); p.Guest != "" {
			t.Errorf("the welcome has the key %q", p.Guest)
		}
	}
}

func TestAGuestsTabsAreGuestsOfTheirOwn(t *testing.T) {
	inArena(t, game.GuestPerTab, func(x *arena) {
		tabs := []*gametest.Client{x.a.Join(toDuel)}
		users := map[string]bool{tabs[0].Player.User: true}
		for i := range 7 {
			tab := x.seated([]*gametest.Server{x.a, x.b}[i%2].Join(withKey(tabs[0])))
			tabs, users[tab.Player.User] = append(tabs, tab), true
		}
		x.wantEnded(x.a.Join(withKey(tabs[0])), "already-playing")
		if len(users) != 8 {
			t.Fatalf("eight tabs are %v", users)
		}
		for _, server := range []*gametest.Server{x.a, x.b} {
			tabs[2].Drop()
			back := server.Join(withKey(tabs[0]))
			x.wantSame(back, tabs[2], true)
			tabs[2] = back
		}
		tabs[1].Leave()
		if next := x.seated(x.b.Join(withKey(tabs[0]))); next.Player.User != tabs[1].Player.User {
			t.Errorf("the second tab was %s, and is now %s", tabs[1].Player.User, next.Player.User)
		}
		x.seated(tabs[0])

		ann := x.a.Join(toDuel, as("ann"))
		x.wantSame(x.b.Join(toDuel, as("ann")), ann, true)
	})
}

func TestABanOnAGuestWhoStaysOutlastsTheOneOnTheirAddress(t *testing.T) {
	bans := map[string]func(*arena, *game.Player){
		"by the game":   func(_ *arena, p *game.Player) { p.Ban("cheating", 0) },
		"by the server": func(x *arena, p *game.Player) { x.b.Ban(p.User, "cheating", 0) },
	}
	for name, ban := range bans {
		t.Run(name, func(t *testing.T) {
			inArena(t, 0, func(x *arena) {
				home, cafe := gametest.From("203.0.113.1"), gametest.From("203.0.113.2")
				cheat := x.a.Join(toDuel, home)
				ban(x, cheat.Player)
				x.wantEnded(cheat, "banned")
				x.wantEnded(x.b.Join(toDuel, home), "banned")
				x.wantEnded(x.b.Join(withKey(cheat), cafe), "banned")
				x.seated(x.a.Join(toDuel, cafe))

				x.a.Run(guestBan)
				x.seated(x.b.Join(toDuel, home))
				x.wantEnded(x.a.Join(withKey(cheat), home), "banned")
				x.a.Unban(cheat.Player.User)
				x.seated(x.a.Join(withKey(cheat), home))
			})
		})
	}
}

func TestANeighboursBanDoesNotStopAGuestsMove(t *testing.T) {
	inArena(t, game.NewSeatWins, func(x *arena) {
		school := gametest.From("203.0.113.1")
		cheat, honest := x.a.Join(toDuel, school), x.a.Join(toDuel, school)
		cheat.Player.Ban("cheating", 0)
		x.wantEnded(cheat, "banned")
		before := honest.Player
		before.Move(game.Destination{Type: "duel"}, func(err error) {
			if err != nil {
				t.Error(err)
			}
		})
		x.a.Until(time.Second, func() bool { return honest.Player != before && honest.Joined() })
		honest.Drop() // and they can come back to where they were sent
		x.wantSame(x.b.Join(withKey(honest), gametest.From("203.0.113.2")), honest, true)
	})
}
