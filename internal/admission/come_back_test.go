package admission_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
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

// An arena is two servers in simulated time, with what their rooms' hooks have seen.
type arena struct {
	*testing.T
	a, b   *gametest.Server
	mu     sync.Mutex // among the rooms; the test reads while they stand still
	events []string
}

func (x *arena) note(event string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.events = append(x.events, event)
}

const guestBan = 10 * time.Second

var toDuel = bot.Options{Type: "duel"}

// inArena runs a test on duels for two, which lock when they are full, and on halls that allow many seats.
func inArena(t *testing.T, rule game.OneSeat, test func(*arena)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		x := &arena{T: t}
		duel := game.Type{Name: "duel", MaxPlayers: 2, MaxSpectators: 1, OneSeat: rule, Setup: func(r *game.Room) {
			r.OnJoin(func(p *game.Player) {
				x.note("join " + p.User)
				if len(r.Players()) == 2 {
					r.SetLocked(true)
				}
			})
			r.OnResume(func(p *game.Player) { x.note("resume " + p.User) })
			r.OnLeave(func(p *game.Player) { x.note("leave " + p.User) })
		}}
		servers := gametest.Cluster(t, 2, umpire.Config{Store: gametest.NewStore(), Limits: umpire.Limits{GuestBan: guestBan}}, duel, game.Type{Name: "hall"})
		x.a, x.b = servers[0], servers[1]
		test(x)
	})
}

func as(user string) gametest.JoinOption { return gametest.As(user, nil) }

func (x *arena) seated(c *gametest.Client) *gametest.Client {
	x.Helper()
	if c.Err != nil || !c.Joined() {
		x.Fatalf("a client has no seat: %v", c.Err)
	}
	return c
}

func (x *arena) wantEnded(c *gametest.Client, code string) {
	x.Helper()
	x.a.Until(time.Second, func() bool { return c.Err != nil })
	if c.Err.Code != code {
		x.Fatalf("a client ended with %v, want %s", c.Err, code)
	}
}

func (x *arena) wantSame(now, before *gametest.Client, same bool) {
	x.Helper()
	if x.seated(now).Player == before.Player != same {
		x.Fatalf("the same Player: %t, want %t, after %q", !same, same, x.events)
	}
}

func (x *arena) wantEvents(want ...string) {
	x.Helper()
	if !slices.Equal(x.events, want) {
		x.Fatalf("the game saw %q, want %q", x.events, want)
	}
}

func TestAnAccountComesBackToItsPlayer(t *testing.T) {
	for _, rule := range []game.OneSeat{0, game.NewSeatWins, game.OldSeatWins, game.GuestPerTab} {
		t.Run(fmt.Sprint(rule), func(t *testing.T) {
			inArena(t, rule, func(x *arena) {
				ann := x.a.Join(toDuel, as("ann"))
				x.a.Join(toDuel, as("bo")) // the room is now full and locked
				ways := []bot.Options{toDuel, {Room: ann.RoomID()}, {Invite: ann.Invite()}, {Type: "duel", Rejoin: true}}
				for _, server := range []*gametest.Server{x.a, x.b} {
					for _, way := range ways {
						ann.Drop() // and with no wait
						back := server.Join(way, as("ann"))
						x.wantSame(back, ann, true)
						ann.Resume()
						x.wantEnded(ann, "replaced")
						ann = back
					}
				}
				ann.Drop()
				ann.Resume()
				x.seated(ann)
				x.wantEvents(append([]string{"join ann", "join bo"}, slices.Repeat([]string{"resume ann"}, 9)...)...)
			})
		})
	}
}

func TestOnlyAJoinThatFitsComesBack(t *testing.T) {
	inArena(t, 0, func(x *arena) {
		dunes := bot.Options{Type: "duel", Filter: map[string]string{"map": "dunes"}}
		ann, other := x.a.Join(dunes, as("ann")), x.a.Join(bot.Options{Type: "duel", Create: true})
		ann.Player.Room().SetMetadata("map", "changed")
		ann.Drop()
		for _, way := range []bot.Options{
			{Type: "hall"}, {Type: "duel", Create: true}, {Type: "duel", Filter: map[string]string{"map": "ice"}},
			{Room: other.RoomID()}, {Room: ann.RoomID(), Fresh: true}, {Room: ann.RoomID(), Spectate: true},
		} {
			c := x.b.Join(way, as("ann"))
			x.wantSame(c, ann, false)
			c.Leave()
		}
		x.wantEnded(x.b.Join(bot.Options{Type: "duel", Rejoin: true}, as("bo")), "not-found")
		x.wantEnded(x.b.Join(bot.Options{Type: "duel", Rejoin: true}), "not-found")
		x.wantSame(x.b.Join(dunes, as("ann")), ann, true)
	})
}

func TestAnAccountHasManySeatsByDefault(t *testing.T) {
	inArena(t, 0, func(x *arena) {
		hall := bot.Options{Type: "hall"}
		first, second := x.a.Join(hall, as("ann")), x.b.Join(hall, as("ann"))
		x.wantSame(second, first, false)
		second.Drop()
		x.wantSame(x.a.Join(hall, as("ann")), second, false) // clients that share an account keep their own seats
		second.Resume()
		x.seated(first)
		x.seated(second)
	})
}

func TestRejoinTakesOverALinkThatLooksAlive(t *testing.T) {
	inArena(t, 0, func(x *arena) {
		phone := x.a.Join(toDuel, as("ann"))
		x.wantSame(x.b.Join(bot.Options{Type: "duel", Rejoin: true}, as("ann")), phone, true)
		x.wantEnded(phone, "replaced")
	})
}

func TestNobodyComesBackToASeatThatEnded(t *testing.T) {
	inArena(t, game.NewSeatWins, func(x *arena) {
		for _, end := range []func(*gametest.Client){
			(*gametest.Client).Leave,
			func(c *gametest.Client) { c.Player.Kick("out") },
			func(c *gametest.Client) { c.Drop(); x.a.Run(21 * time.Second) },
		} {
			ann := x.a.Join(toDuel, as("ann"))
			end(ann)
			x.wantSame(x.b.Join(toDuel, as("ann")), ann, false)
		}
	})
}

func TestAnAccountNamedAsAPassingGuestDoesNotGetTheirSeat(t *testing.T) {
	stage := servertest.NewStage("duel", 2)
	stage.OneSeat = game.NewSeatWins
	s := servertest.Serve(t, umpire.Config{Auth: servertest.ByToken}, stage.Type)
	guest, id := s.Join(wire.Hello{}).WantSeat(), ""
	stage.As(guest, func(p *game.Player) { id = p.User })
	guest.Drop()
	if s.Join(wire.Hello{Token: id}).WantSeat().Resumed {
		t.Error("the account got the guest's seat")
	}
	s.Join(wire.Hello{Resume: guest.Resume}).WantResumed(guest)
}

func TestAnAccountComesBackDuringADrain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x := &arena{T: t, a: gametest.Serve(t, umpire.Config{}, game.Type{Name: "duel"})}
		ann := x.a.Join(toDuel, as("ann"))
		ann.Drop()
		go func() { _ = x.a.Shutdown(context.Background()) }()
		x.a.Run(time.Second)
		x.wantEnded(x.a.Join(toDuel, as("bo")), "shutdown")
		x.wantSame(x.a.Join(toDuel, as("ann")), ann, true)
	})
}
