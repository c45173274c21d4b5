package matchmaking_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/matchmaking"
	"github.com/umpire/umpire/rating"
)

// This is the game of docs/matchmaking.md, and its test.

var (
	skill = game.NewSave[rating.Rating]("skill")
	wins  = game.NewLeaderboard("wins", game.Ranking{Keep: game.Sum})
	score = game.NewRPC[struct{}]("score")
)

var ranked = matchmaking.Queue{Name: "ranked", Room: "match", TeamSize: 2, Rating: skill.Of, BotsAfter: 20 * time.Second}

var party = game.Type{
	Name: "party", MaxPlayers: 2, Schema: matchmaking.PartySchema, Saves: []game.AnySave{skill},
	Setup: func(r *game.Room) { matchmaking.NewParty(r, ranked) },
}

var match = game.Type{
	Name: "match", ServerMade: true, Schema: game.Schema{score},
	Saves: []game.AnySave{skill}, Leaderboards: []*game.Leaderboard{wins},
	Setup: func(r *game.Room) {
		m := matchmaking.NewMatch(r, ranked)
		m.Bots(bot.Fill{})
		m.OnStart(func() {
			score.Handle(r, func(c *game.Call, _ struct{}) error { // the first goal wins
				for _, p := range m.Win(c.Player.Team()) {
					wins.Submit(r, game.Score{User: p.User, Value: 1}, nil)
				}
				m.Close("Full time.")
				return nil
			})
		})
	},
}

func TestFromPartyToMatchToLeaderboard(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := gametest.Serve(t, umpire.Config{}, party, match)
		ann := s.Join(bot.Options{Type: "party"}, gametest.As("ann", nil))
		bob := s.Join(bot.Options{Invite: ann.Invite()}, gametest.As("bob", nil))
		cat := s.Join(bot.Options{Type: "party"}, gametest.As("cat", nil))
		bot.Send(ann.Room(), matchmaking.Find, matchmaking.SearchRequest{})
		bot.Send(cat.Room(), matchmaking.Find, matchmaking.SearchRequest{})
		s.Run(25 * time.Second) // Cat gets a bot for a partner

		bot.Send(bob.Room(), score, struct{}{})
		s.Run(5 * time.Second)
		top, _ := s.Leaderboard(wins).Top(t.Context(), 10)
		if len(top) != 2 || top[0].User == "cat" || top[1].User == "cat" { // ann and bob tie, in either order
			t.Errorf("the board is %+v", top)
		}
		if ann.RoomID() != bob.RoomID() || skill.Of(ann.Player).Mu <= skill.Of(cat.Player).Mu {
			t.Error("the winners are not back together, with a higher rating")
		}
	})
}
