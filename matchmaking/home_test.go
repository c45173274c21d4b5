package matchmaking_test

import (
	"slices"
	"testing"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/matchmaking"
)

// againstBots is a queue in which a party of up to three soon plays.
var againstBots = matchmaking.Queue{TeamSize: 3, BotsAfter: second}

// start has a party play, and returns its match and its code.
func (w *world) start(members []*client) (m *matchmaking.Match, code string) {
	w.t.Helper()
	code = members[0].Invite()
	w.find(members[0], "")
	return w.meet(4*second, members...), code
}

// expectHome waits until the clients are idle in the party of a code, and checks that the first leads.
func (w *world) expectHome(within time.Duration, code string, clients ...*client) {
	w.t.Helper()
	w.expect(within, matchmaking.Idle, "", clients...)
	w.Run(second / 4)
	for _, c := range clients {
		if c.Invite() != code {
			w.t.Fatalf("%s has the code %s, want %s", c.Player.User, c.Invite(), code)
		}
	}
	if bot.Get(clients[0].Room(), matchmaking.Leader) != clients[0].Me().ID() {
		w.t.Errorf("%s does not lead", clients[0].Player.User)
	}
}

func (w *world) expectRefusal(c *client, code string) {
	w.t.Helper()
	if c.Err == nil || c.Err.Code != code {
		w.t.Fatalf("the join gave %v, want the code %q", c.Err, code)
	}
}

func (w *world) count(kind game.Type) (rooms int) {
	for _, s := range w.servers {
		rooms += len(s.Rooms(kind))
	}
	return rooms
}

func TestAPartyKeepsItsCodeItsSeatsAndItsLeaderThroughAMatch(t *testing.T) {
	play(t, 3, againstBots, func(w *world) {
		friends := w.form("ann", "bob")
		ann, bob := friends[0], friends[1]
		w.await(bot.Call(ann.Room(), matchmaking.Promote, bob.Me().ID()), "")
		m, code := w.start([]*client{bob, ann})
		w.Run(70 * second)
		cat := w.join("cat", bot.Options{Invite: code})
		w.expectRefusal(w.Join(bot.Options{Invite: code}, gametest.As("dan", nil)), "full")
		m.Finish(1, 1)
		m.Return(ann.Player, nil)
		w.expect(2*second, matchmaking.Idle, "", ann)
		m.Close("over")
		w.expectHome(2*second, code, bob, ann, cat)
	})
}

func TestWhoeverQuitsAMatchCanGoHomeOrGivesUpTheirSeat(t *testing.T) {
	play(t, 2, againstBots, func(w *world) {
		friends := w.form("ann", "bob", "cat")
		m, code := w.start(friends)
		friends[1].Leave()
		friends[2].Leave()
		w.Run(second)
		bob := w.join("bob", bot.Options{Invite: code})
		w.Run(second)
		dan := w.join("dan", bot.Options{Invite: code})
		m.Close("over")
		w.expectHome(2*second, code, friends[0], bob, dan)
	})
}

func TestAPartyClosesOnceNobodyIsLeftInItsMatch(t *testing.T) {
	playWith(t, 2, umpire.Config{EmptyRoomTimeout: second}, againstBots, func(w *world) {
		friends := w.form("ann")
		w.start(friends)
		w.Run(5 * second)
		friends[0].Leave()
		held := w.count(w.party)
		w.Run(30 * second)
		if held != 1 || w.count(w.party) != 0 {
			w.t.Errorf("there were %d parties during the match, and are %d after it", held, w.count(w.party))
		}
	})
}

func TestAPartyWhoseRoomHasGoneMeetsInOneLikeIt(t *testing.T) {
	play(t, 3, againstBots, func(w *world) {
		ann := w.join("ann", bot.Options{Type: "party", Filter: map[string]string{"mode": "ice"}})
		bob, home := w.join("bob", bot.Options{Invite: ann.Invite()}), ann.Player.Room()
		m, _ := w.start([]*client{ann, bob})
		home.Close("gone")
		w.Run(second)
		m.Close("over")
		w.expect(2*second, matchmaking.Idle, "", ann)
		w.expectHome(second, ann.Invite(), ann, bob)
		if r := ann.Player.Room(); r.Name() != "" || r.Metadata("mode") != "ice" || w.count(w.party) != 1 {
			w.t.Errorf("the room is named %q, has the mode %q, and is one of %d", r.Name(), r.Metadata("mode"), w.count(w.party))
		}
	})
}

func TestAPartyThatIsAwayDoesNotHoldUpADrain(t *testing.T) {
	play(t, 2, againstBots, func(w *world) {
		friends := w.form("ann", "bob")
		draining, stopped := w.serverOf(friends[0]), make(chan error, 1)
		m, _ := w.start(friends)
		if w.serverOf(friends[0]) == draining {
			w.t.Fatal("the match is on the party's server")
		}
		go func() { stopped <- draining.Shutdown(w.t.Context()) }()
		w.Until(second, func() bool { return len(stopped) > 0 })
		m.Close("over")
		w.expect(2*second, matchmaking.Idle, "", friends[0])
		w.expectHome(second, friends[0].Invite(), friends...)
	})
}

func TestThoseFromAPublicLobbyThatHasClosedJoinAnother(t *testing.T) {
	playWith(t, 1, umpire.Config{EmptyRoomTimeout: second}, matchmaking.Queue{}, func(w *world) {
		ann, bob := w.join("ann", bot.Options{Type: "lobby"}), w.join("bob", bot.Options{Type: "lobby"})
		w.find(ann, "")
		w.find(bob, "")
		m := w.meet(2*second, ann, bob)
		w.Until(3*second, func() bool { return w.count(w.lobby) == 0 })
		cat := w.join("cat", bot.Options{Type: "lobby"})
		m.Close("over")
		w.expect(2*second, matchmaking.Idle, "", ann, bob)
		if ann.RoomID() != cat.RoomID() || bob.RoomID() != cat.RoomID() {
			w.t.Errorf("they are in %s and %s, and the open lobby is %s", ann.RoomID(), bob.RoomID(), cat.RoomID())
		}
	})
}

// The lobby is listed with free seats and has none on arrival, as happens again and again in a rush.
func TestThoseWhoseLobbyKeepsFillingUpGoToAnother(t *testing.T) {
	play(t, 1, matchmaking.Queue{}, func(w *world) {
		ann, bob, cat := w.join("ann", bot.Options{Type: "lobby"}), w.join("bob", bot.Options{Type: "lobby"}), w.join("cat", bot.Options{Type: "lobby"})
		w.find(ann, "")
		w.find(bob, "")
		m := w.meet(2*second, ann, bob)
		cat.Player.Room().OnAdmit(func(*game.Applicant) error { return &game.Error{Code: "full", Message: "Just filled."} })
		m.Close("over")
		w.expect(2*second, matchmaking.Idle, "", ann, bob)
	})
}

func TestAnOutageAtFullTimeOnlyDelaysTheReturn(t *testing.T) {
	play(t, 2, againstBots, func(w *world) {
		friends := w.form("ann", "bob")
		m, code := w.start(friends)
		w.Store.SetDown(true)
		m.Close("over")
		w.Run(45 * second)
		if slices.ContainsFunc(friends, func(c *client) bool { return !playing(c) }) {
			w.t.Fatal("they did not wait in the match")
		}
		w.Store.SetDown(false)
		w.expectHome(6*second, code, friends...)
		w.Until(second, func() bool { return w.count(w.match) == 0 })
	})
}

func TestOneWhoIsDroppedAtFullTimeGoesHomeOnResuming(t *testing.T) {
	play(t, 1, againstBots, func(w *world) {
		friends := w.form("ann", "bob")
		m, code := w.start(friends)
		friends[1].Drop()
		m.Close("over")
		w.expectHome(2*second, code, friends[0])
		w.Run(13 * second)
		friends[1].Resume()
		w.expectHome(2*second, code, friends...)
	})
}

func TestAnOutageEndsNoSearch(t *testing.T) {
	play(t, 2, matchmaking.Queue{}, func(w *world) {
		ann, bob := w.search("ann"), w.form("bob")[0]
		w.Run(10 * second)
		w.Store.SetDown(true)
		w.find(bob, "")
		w.Run(40 * second)
		w.expect(15*second, matchmaking.Paused, "unavailable", ann)
		if p := progress(ann); p.Waited < 10 || !p.Front {
			w.t.Errorf("in the outage: %+v", p)
		}
		w.Store.SetDown(false)
		w.meet(12*second, ann, bob)
	})
}

// The database goes down as a player leaves a room, and stays down for longer than a move waits.
func TestAnOutageHalfWayLosesNeitherTheSearchNorTheWayHome(t *testing.T) {
	play(t, 1, againstBots, func(w *world) {
		ann := w.form("ann")[0]
		code := ann.Invite()
		interrupt := func() {
			first := ann.Player
			first.Room().OnLeave(func(p *game.Player) {
				if p == first {
					w.Store.SetDown(true)
					time.AfterFunc(20*second, func() { w.Store.SetDown(false) })
				}
			})
		}
		interrupt()
		w.find(ann, "")
		m := w.meet(40*second, ann)
		interrupt()
		m.Close("over")
		w.expectHome(40*second, code, ann)
	})
}

func TestADismissedGuestCannotComeBackAsAnother(t *testing.T) {
	play(t, 1, matchmaking.Queue{}, func(w *world) {
		ann, school := w.form("ann")[0], gametest.From("198.18.5.5")
		code := bot.Options{Invite: ann.Invite()}
		troll := w.Join(code, school)
		w.await(bot.Call(ann.Room(), matchmaking.Dismiss, troll.Me().ID()), "")
		w.Run(second)
		w.expectRefusal(w.Join(code, school), "dismissed")
		if account, other := w.Join(code, school, gametest.As("bob", nil)), w.Join(code); account.Err != nil || other.Err != nil {
			w.t.Errorf("an account at that address got %v, and a guest at another %v", account.Err, other.Err)
		}
	})
}
