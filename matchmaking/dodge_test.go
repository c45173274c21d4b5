package matchmaking_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/matchmaking"
)

// dodge has a client search, and leave as it is offered its match.
func (w *world) dodge(c *client) {
	w.t.Helper()
	w.freezeWhenFound(c)
	w.find(c, "")
	w.Until(time.Minute, func() bool { return c.Player.Moving() })
	c.Paused = false
	c.Leave()
	w.Run(second)
}

func (w *world) expectPenalty(c *client, seconds int) {
	w.t.Helper()
	w.expect(2*second, matchmaking.Paused, "penalty", c)
	var left int
	_, _ = fmt.Sscanf(progress(c).Message, "A match was missed, so this search must wait. It goes on in %d s.", &left) // or it stays 0
	if left > seconds || left < seconds-3 {
		w.t.Fatalf("%s is told %q, want about %d s", c.Player.User, progress(c).Message, seconds)
	}
}

func TestEachDodgeCostsALongerWait(t *testing.T) {
	play(t, 3, matchmaking.Queue{}, func(w *world) {
		ann := w.search("ann")
		w.dodge(w.form("mal")[0])
		mal := w.search("mal")
		w.expectPenalty(mal, 5)
		w.await(bot.Call(mal.Room(), matchmaking.Cancel, struct{}{}), "")
		w.dodge(mal)
		mal = w.search("mal")
		w.expectPenalty(mal, 15)
		w.meet(2*second, ann, w.search("bob"))
		cat := w.search("cat")
		w.Run(8 * second)
		w.expect(0, matchmaking.Searching, "", cat)
		w.meet(8*second, cat, mal)
	})
}

func TestLeavingBeforeTheStartCostsTheLeaverAndNotTheirParty(t *testing.T) {
	play(t, 1, matchmaking.Queue{TeamSize: 2, BotsAfter: 5 * second}, func(w *world) {
		friends, slow := w.form("ann", "mal"), w.form("bob", "cat")
		w.find(friends[0], "")
		w.freezeWhenFound(slow[1])
		w.find(slow[0], "")
		w.Until(2*second, func() bool { return friends[1].RoomType() == "match" })
		friends[1].Leave()
		w.expect(2*second, matchmaking.Idle, "missed", friends[0])
		w.expectPenalty(w.search("mal"), 5)
		w.find(friends[0], "")
		w.Run(second)
		w.expect(0, matchmaking.Searching, "", friends[0])
	})
}

func TestAPartyThatDoesNotComeWaitsOnlyWhileItStaysTogether(t *testing.T) {
	play(t, 1, matchmaking.Queue{TeamSize: 2, BotsAfter: 2 * second}, func(w *world) {
		friends := w.form("ann", "mal")
		w.freezeWhenFound(friends[1])
		w.find(friends[0], "")
		w.expect(15*second, matchmaking.Idle, "missed", friends[0])
		friends[1].Paused = false
		w.Run(second / 2)
		w.find(friends[0], "")
		w.expectPenalty(friends[0], 5)
		w.await(bot.Call(friends[0].Room(), matchmaking.Dismiss, friends[1].Me().ID()), "")
		w.Run(second / 4)
		w.find(friends[0], "")
		w.Run(second)
		w.expect(0, matchmaking.Searching, "", friends[0])
	})
}

func TestNewGuestsFromOneAddressWaitAfterItsFourthDodge(t *testing.T) {
	play(t, 1, matchmaking.Queue{}, func(w *world) {
		guest := func() *client { return w.Join(bot.Options{Type: "party"}, gametest.From("198.18.5.5")) }
		ann := w.search("ann")
		for range 4 {
			began := w.Elapsed()
			w.dodge(guest())
			if took := w.Elapsed() - began; took > 3*second {
				w.t.Fatalf("an early search was held up for %v", took)
			}
		}
		classmate := guest()
		w.find(classmate, "")
		w.expectPenalty(classmate, 5)
		w.meet(7*second, ann, classmate)
	})
}

func TestAQueuesRoomsCountAgainstAnAddress(t *testing.T) {
	limits := umpire.Config{Limits: umpire.Limits{PerAddress: 4, AbandonedRooms: 1}}
	playWith(t, 1, limits, matchmaking.Queue{BotsAfter: time.Millisecond}, func(w *world) {
		w.onMatch = func(r *game.Room, m *matchmaking.Match) {
			m.OnStart(func() { m.Return(r.Players()[0], nil) }) // which leaves the room to its bots
		}
		mal, most := w.Join(bot.Options{Type: "party"}, gametest.From("198.18.5.5")), 0
		for range 10 {
			w.find(mal, "")
			w.Until(2*second, func() bool { return mal.RoomType() == "match" })
			w.expect(2*second, matchmaking.Idle, "", mal)
			w.Run(second / 2)
			most = max(most, w.count(w.match)+w.count(w.party))
		}
		if most > 4 {
			w.t.Errorf("one address had %d rooms", most)
		}
	})
}

func TestASearchWhoseAddressCanOpenNoRoomStandsAside(t *testing.T) {
	playWith(t, 1, umpire.Config{Limits: umpire.Limits{PerAddress: 2}}, matchmaking.Queue{}, func(w *world) {
		school := gametest.From("198.18.5.5")
		first, _ := w.Join(bot.Options{Type: "party"}, school), w.Join(bot.Options{Type: "party"}, school)
		w.find(first, "")
		ann := w.search("ann")
		w.expect(2*second, matchmaking.Paused, "limit", first)
		w.meet(4*second, ann, w.search("bob"))
	})
}
