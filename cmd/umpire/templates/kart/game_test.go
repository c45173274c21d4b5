package main

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/cmd/umpire/templates/kart/rules"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/matchmaking"
)

// A club is a server in simulated time.
type club struct{ *gametest.Server }

func inClub(t *testing.T, test func(*testing.T, club)) {
	playTime, extraTime = 5, 10
	synctest.Test(t, func(t *testing.T) { test(t, club{gametest.Serve(t, umpire.Config{}, partyRoom, matchRoom)}) })
}

func (s club) arrive(user string) *gametest.Client {
	return s.Join(bot.Options{Type: "party"}, gametest.As(user, nil))
}

// search has each party's leader look for a match, and waits for its countdown.
func (s club) search(leaders ...*gametest.Client) {
	for _, c := range leaders {
		bot.Send(c.Room(), matchmaking.Find, matchmaking.SearchRequest{})
	}
	s.await(leaders[0], kickOff)
}

// fullMatch starts a match with no bots, in which nothing moves by itself. Ann and Bob are a party.
func (s club) fullMatch() (ann, bob, cat *gametest.Client) {
	ann, cat = s.arrive("ann"), s.arrive("cat")
	bob = s.Join(bot.Options{Invite: ann.Invite()}, gametest.As("bob", nil))
	bot.Set(ann.Me(), name, "<b>Ann</b>")
	s.search(ann, cat, s.arrive("dan"))
	return ann, bob, cat
}

func (s club) await(c *gametest.Client, want phase) Scoreboard {
	s.Until(2*time.Minute, func() bool {
		return c.Joined() && c.RoomType() == "match" && bot.Get(c.Room(), status).Phase == want
	})
	return bot.Get(c.Room(), status)
}

// score puts the ball in the goal that a client attacks.
func (s club) score(c *gametest.Client) Scoreboard {
	s.await(c, playing)
	r, towards := c.Player.Room(), 3-2*float64(c.Me().Team())
	r.Teleport(ball.Get(r), r3.Vec{Y: rules.BallRadius, Z: towards * (rules.Length/2 + 2)})
	return s.await(c, goal)
}

func kartOf(c *gametest.Client) *bot.Entity { return c.Entity(bot.Get(c.Me(), kart)) }

func TestFromAPartyThroughAMatchToTheLeaderboard(t *testing.T) {
	inClub(t, func(t *testing.T, s club) {
		ann, bob, cat := s.fullMatch()
		if ann.Me().Team() != bob.Me().Team() {
			t.Fatal("the party was split")
		}
		var want [2]int32
		want[ann.Me().Team()-1] = 1
		s.score(ann)
		s.await(ann, kickOff)
		if at := ann.Entity(bot.Get(ann.Room(), ball)).Latest().Position; at.X != 0 || at.Z != 0 {
			t.Errorf("at the kick-off the ball is at %v", at)
		}
		if end := s.await(ann, over); end.Goals != want || end.Extra {
			t.Errorf("the match ended as %+v", end)
		}
		s.await(cat, over)
		won, lost := bot.Get(ann.Me(), change), bot.Get(cat.Me(), change)
		if won <= 0 || lost != -won {
			t.Errorf("the winner's rating changed by %d, and the loser's by %d", won, lost)
		}

		s.Run((resultsTime + 2) * time.Second)
		if ann.RoomType() != "party" || ann.RoomID() != bob.RoomID() || bot.Get(ann.Me(), points) != 1000+won {
			t.Errorf("Ann is in a %s with %d points, and Bob in a %s", ann.RoomType(), bot.Get(ann.Me(), points), bob.RoomType())
		}
		top := bot.Get(cat.Room(), leaders)
		if len(top) != 2 || !slices.Contains(top, game.Standing{Rank: 1, Name: "<b>Ann</b>", Score: 1}) {
			t.Errorf("the leaderboard is %+v", top)
		}
	})
}

func TestLevelScoresGoToExtraTime(t *testing.T) {
	for name, golden := range map[string]bool{"a goal ends it": true, "none is a draw": false} {
		t.Run(name, func(t *testing.T) {
			inClub(t, func(t *testing.T, s club) {
				ann, _, _ := s.fullMatch()
				s.await(ann, playing)
				if next := s.await(ann, kickOff); !next.Extra {
					t.Fatalf("after 0-0 the status is %+v", next)
				}
				want := time.Duration(extraTime+pauseTime) * time.Second
				if golden {
					s.score(ann)
					want = pauseTime * time.Second
				}
				from := s.Elapsed()
				s.await(ann, over)
				if took, gain := s.Elapsed()-from, bot.Get(ann.Me(), change); (took-want).Abs() > time.Second || (gain > 0) != golden {
					t.Errorf("it ended after %v, with a gain of %d", took, gain)
				}
			})
		})
	}
}

func TestBotsFillTheMatchAndScore(t *testing.T) {
	inClub(t, func(t *testing.T, s club) {
		playTime = 120
		ann := s.arrive("ann")
		s.search(ann)
		if n := len(ann.Player.Room().Players()); n != 2*teamSize {
			t.Errorf("the match has %d players", n)
		}
		s.await(ann, goal)
	})
}

func TestAKartWaitsForTheWhistle(t *testing.T) {
	inClub(t, func(t *testing.T, s club) {
		ann, _, _ := s.fullMatch()
		bot.PredictSet(ann.Client, play, func(*bot.Entity, rules.State) rules.Input { return rules.Input{Throttle: 1} })
		start := kartOf(ann).Latest().Position
		moved := func() float64 { return r3.Norm(r3.Sub(kartOf(ann).Latest().Position, start)) }
		s.await(ann, playing)
		early := moved()
		s.Run(time.Second)
		if early > 0.1 || moved() < 5 {
			t.Errorf("it went %.2f m before the whistle, and %.2f m in a second after it", early, moved())
		}
	})
}

func TestALatecomerWaitsForTheWhistleToo(t *testing.T) {
	inClub(t, func(t *testing.T, s club) {
		ann, _, cat := s.fullMatch()
		r := ann.Player.Room()
		cat.Leave()
		isBot := func(p *game.Player) bool { return p.Bot }
		s.Until(time.Minute, func() bool { return slices.ContainsFunc(r.Players(), isBot) })
		if now := status.Get(r).Phase; now != kickOff {
			t.Fatalf("the bot came in phase %d", now)
		}
		late := play.State(r.On(kart.Get(r.Players()[slices.IndexFunc(r.Players(), isBot)])))
		start := late.Position
		s.Until(time.Minute, func() bool { return status.Get(r).Phase == playing })
		early := r3.Norm(r3.Sub(late.Position, start))
		s.Run(time.Second)
		if moved := r3.Norm(r3.Sub(late.Position, start)); early > 0.1 || moved < 3 {
			t.Errorf("it went %.2f m before the whistle, and %.2f m in a second after it", early, moved)
		}
	})
}

func TestAClosedTabKeepsItsKartAndALeaverGivesWayToABot(t *testing.T) {
	inClub(t, func(t *testing.T, s club) {
		playTime = 120
		ann, bob, cat := s.fullMatch()
		hers, team := kartOf(ann).ID(), cat.Me().Team()
		ann.Drop()
		cat.Leave()
		s.Run(40 * time.Second)
		ann = s.Join(bot.Options{Type: "match", Rejoin: true}, gametest.As("ann", nil))
		if ann.Err != nil || kartOf(ann).ID() != hers {
			t.Errorf("Ann did not get her kart back: %v", ann.Err)
		}
		if !slices.ContainsFunc(bob.Player.Room().Players(), func(p *game.Player) bool { return p.Bot && p.Team() == team }) {
			t.Error("no bot took Cat's seat")
		}
	})
}
