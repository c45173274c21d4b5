package matchmaking_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/matchmaking"
	"github.com/umpire/umpire/rating"
)

func TestBotsFillAMatchAfterTheSetTimeAndEarnNobodyARating(t *testing.T) {
	play(t, 1, matchmaking.Queue{TeamSize: 3, BotsAfter: 10 * second}, func(w *world) {
		var atStart int
		w.onMatch = func(r *game.Room, m *matchmaking.Match) { m.OnStart(func() { atStart = len(r.Players()) }) }
		friends := w.form("ann25", "cat25")
		w.find(friends[0], "")
		w.Run(9 * second)
		w.expect(0, matchmaking.Searching, "", friends...)
		m := w.meet(3*second, friends...)
		w.expectTeams(friends[0], "ann25+bot+cat25 v bot+bot+bot")
		if winners := m.Win(friends[0].Player.Team()); len(winners) != 2 || atStart != 6 || skill.Of(winners[0]).Mu != 25 {
			w.t.Errorf("%d were there at the start, and %d won", atStart, len(winners))
		}
	})
}

func TestALeaversSeatGoesToABotAndThenToTheQueue(t *testing.T) {
	play(t, 3, matchmaking.Queue{TeamSize: 2, Backfill: true}, func(w *world) {
		friends := w.form("ann25", "cat25")
		w.find(friends[0], "")
		dan, eve := w.search("dan25"), w.search("eve25")
		m := w.meet(3*second, friends[0], friends[1], dan, eve)
		eve.Leave()
		w.Run(second)
		w.expectTeams(dan, "ann25+cat25 v bot+dan25")

		pair := w.form("gus", "hal")
		w.find(pair[0], "")
		eve = w.Join(bot.Options{Type: "party"}, gametest.As("eve25", nil))
		w.find(eve, "")
		if outsider := w.Join(bot.Options{Invite: dan.Invite()}); outsider.Err == nil || outsider.Err.Code != "locked" {
			w.t.Errorf("a join by the match's invite gave %v", outsider.Err)
		}
		w.Run(3 * second)
		w.expect(0, matchmaking.Searching, "", pair[0], eve) // too many, and the one who left
		w.await(bot.Call(eve.Room(), matchmaking.Cancel, struct{}{}), "")
		fay := w.search("fay26")
		w.meet(2*second, dan, fay)
		w.Run(second)
		w.expectTeams(dan, "ann25+cat25 v dan25+fay26")

		old := rating.Rating{Mu: 25, Sigma: 5}
		before := [][]rating.Rating{{old, old}, {old, old}}
		want, _ := rating.Update(before, []int{1, 2})
		m.Win(dan.Player.Team())
		m.Win(friends[0].Player.Team()) // too late
		got := []rating.Rating{*skill.Of(dan.Player), *skill.Of(friends[0].Player), *skill.Of(eve.Player), *skill.Of(fay.Player)}
		if !slices.Equal(got, []rating.Rating{want[0][0], want[1][0], want[1][0], {Mu: 26, Sigma: 5}}) {
			w.t.Errorf("a winner, a loser, the leaver and the latecomer have %v", got)
		}

		fay.Leave()
		ida := w.search("ida")
		w.Run(5 * second)
		w.expect(0, matchmaking.Searching, "", ida)
	})
}

// freezeWhenFound stops a client as it is offered its match.
func (w *world) freezeWhenFound(c *client) {
	w.onMatch = func(r *game.Room, _ *matchmaking.Match) {
		w.onMatch = nil
		r.OnStart(func() { c.Paused = true })
	}
}

func TestANoShowPutsTheOthersBackAtTheFront(t *testing.T) {
	play(t, 3, matchmaking.Queue{TeamSize: 2, Widen: 0.01}, func(w *world) {
		friends, sleepers := w.form("ann25", "bob25"), w.form("cat25", "dan25")
		older := w.form("eve30", "fay30")
		w.find(older[0], "")
		w.Run(20 * second)
		w.find(friends[0], "")
		w.Run(5 * second)
		w.freezeWhenFound(sleepers[1])
		w.find(sleepers[0], "")
		w.Until(2*second, func() bool { return friends[1].RoomType() == "match" })
		w.expect(12*second, matchmaking.Searching, "", friends...)
		w.expect(second, matchmaking.Idle, "missed", sleepers[0])
		if p := progress(friends[1]); !p.Front || p.Waited < 5 || friends[0].RoomID() != friends[1].RoomID() {
			w.t.Errorf("they are back with %+v", p)
		}
		next := w.form("gus28", "hal27")
		w.find(next[0], "") // nearer to the party that has waited longer
		w.meet(2*second, friends[0], friends[1], next[0], next[1])
		if matches := slices.Concat(w.servers[0].Rooms(w.match), w.servers[1].Rooms(w.match), w.servers[2].Rooms(w.match)); len(matches) != 1 || skill.Of(friends[0].Player).Mu != 25 {
			w.t.Errorf("there are %d matches, and a rating of %v", len(matches), skill.Of(friends[0].Player))
		}
	})
}

func TestAPlayerWhomTheMatchRefusesSpoilsOnlyOne(t *testing.T) {
	play(t, 1, matchmaking.Queue{}, func(w *world) {
		w.onMatch = func(r *game.Room, _ *matchmaking.Match) {
			r.OnAdmit(func(a *game.Applicant) error {
				if a.User == "bob" {
					return &game.Error{Code: "no-licence", Message: "Pass the tutorial first."}
				}
				return nil
			})
		}
		ann, bob := w.search("ann"), w.search("bob")
		w.expect(2*second, matchmaking.Idle, "no-licence", bob)
		w.expect(2*second, matchmaking.Searching, "", ann)
		w.meet(3*second, ann, w.search("cat"))
	})
}

func TestAMatchWhoseSetupFailsEndsItsSearches(t *testing.T) {
	play(t, 1, matchmaking.Queue{}, func(w *world) {
		w.onMatch = func(r *game.Room, _ *matchmaking.Match) { r.Fail(errors.New("the map is missing")) }
		w.expect(2*second, matchmaking.Idle, "room-failed", w.search("ann"), w.search("bob"))
	})
}

func TestAMatchThatClosesBeforeItsPlayersComeLosesNobody(t *testing.T) {
	play(t, 2, matchmaking.Queue{}, func(w *world) {
		w.onMatch = func(r *game.Room, _ *matchmaking.Match) {
			w.onMatch = nil
			r.Close("gone")
		}
		w.meet(6*second, w.search("ann"), w.search("bob"))
	})
}

func TestThoseWhoWaitOnADrainingServerAreMatchedOnAnother(t *testing.T) {
	play(t, 2, matchmaking.Queue{}, func(w *world) {
		ann := w.search("ann")
		draining, stopped := w.serverOf(ann), make(chan error, 1)
		go func() { stopped <- draining.Shutdown(w.t.Context()) }()
		w.Run(3 * second)
		w.Server = w.servers[1-slices.Index(w.servers, draining)]
		w.meet(3*second, ann, w.search("bob"))
		w.Until(3*second, func() bool { return len(stopped) > 0 })
	})
	play(t, 1, matchmaking.Queue{}, func(w *world) {
		ann := w.search("ann")
		go func() { _ = w.Shutdown(w.t.Context()) }()
		w.expect(2*second, matchmaking.Idle, "unavailable", ann)
	})
}

func TestAMatchThatNoQueueMadeStartsWithItsFirstPlayer(t *testing.T) {
	r := gametest.Open(t, match)
	ann := r.Join(gametest.As("ann", nil))
	r.Run(second)
	r.Join(gametest.As("cat", nil))
	r.Run(second)
	if got := teams(ann); got != "ann+bot v bot+cat" {
		t.Errorf("the teams are %s", got)
	}
}

func TestALatecomerWhoFindsTheMatchOverGoesBackToTheFront(t *testing.T) {
	play(t, 1, matchmaking.Queue{Backfill: true, BotsAfter: 2 * second}, func(w *world) {
		ann := w.search("ann")
		m, room := w.meet(4*second, ann), ann.Player.Room()
		bob := w.search("bob")
		w.Until(second, func() bool { return len(room.Expected()) > 0 })
		m.Close("over")
		w.Until(2*second, func() bool { return progress(bob).Front && progress(bob).State == matchmaking.Searching })
		w.expect(0, matchmaking.Idle, "", ann)
	})
}

func TestADrainCallsOffAMatchThatHasNotStarted(t *testing.T) {
	play(t, 3, matchmaking.Queue{}, func(w *world) {
		ann, bob := w.search("ann"), w.form("bob")[0]
		w.freezeWhenFound(bob)
		w.find(bob, "")
		w.Until(2*second, func() bool { return ann.RoomType() == "match" })
		draining := w.serverOf(ann)
		go func() { _ = draining.Shutdown(w.t.Context()) }()
		w.expect(2*second, matchmaking.Searching, "", ann)
		bob.Paused = false
		w.meet(5*second, ann, bob)
	})
}
