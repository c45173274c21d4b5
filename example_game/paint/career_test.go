package paint

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

var brainy = gametest.Before(func(c *gametest.Client) { Play(c.Client, rand.New(rand.NewPCG(1, 2))) })

func askLeaders(t *testing.T, server *gametest.Server, c *gametest.Client) Leaders {
	t.Helper()
	reply := bot.Ask(c.Room(), leaders, struct{}{})
	server.Until(time.Second, func() bool { return reply.Done })
	if reply.Err != nil {
		t.Fatal(reply.Err)
	}
	return reply.Value
}

func TestAVisitorKeepsTheirNameAndRecordAcrossARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config, kind := umpire.Config{Store: gametest.NewStore()}, New(Settings{Fill: 2, WarmUp: time.Second, Round: 2 * time.Second})
		server := gametest.Serve(t, config, kind)
		first := server.Join(bot.Options{})
		given, same := bot.Get(first.Me(), name), bot.Options{GuestKey: first.GuestKey()}
		first.Leave()

		c := server.Join(same, brainy)
		if got := bot.Get(c.Me(), name); got != given {
			t.Errorf("%q came back as %q", given, got)
		}
		bot.Set(c.Me(), name, " Ann  <b>")
		cells := func() int { return int(bot.Get(c.Me(), record).Cells) }
		server.Until(10*time.Second, func() bool { return matchOf(c).Phase == Results })
		server.Run(time.Second)
		want := Career{Name: "Ann <b>", Rounds: 1, Wins: int(matchOf(c).Wins[c.Player.Team()-1]), Splats: int(bot.Get(c.Me(), record).Splats), Cells: cells()}
		if err := server.Close(); err != nil || want.Cells == 0 {
			t.Fatalf("closing: %v, after %+v", err, want)
		}

		server = gametest.Serve(t, config, kind)
		c = server.Join(same)
		got := askLeaders(t, server, c)
		board := []game.Standing{{Rank: 1, Name: want.Name, Score: want.Cells, Me: true}} // and no bot
		if bot.Get(c.Me(), name) != want.Name || got.Career != want || !slices.Equal(got.Standings, board) {
			t.Errorf("%q came back to %+v, want %+v", bot.Get(c.Me(), name), got, want)
		}
	})
}

func TestALeaverKeepsWhatTheyPaintedAndSeesTheirPlaceBelowTheTop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := gametest.Serve(t, umpire.Config{}, New(Settings{Round: time.Hour}))
		c := server.Join(bot.Options{}, brainy)
		for i := range leadersShown + 2 {
			mostPainted.Submit(c.Player.Room(), game.Score{User: fmt.Sprint(i), Name: "Rival", Value: 1e6 + i}, nil)
		}
		server.Until(10*time.Second, func() bool { return matchOf(c).Phase == Round && bot.Get(c.Me(), record).Cells > 0 })
		c.Leave()
		got := askLeaders(t, server, server.Join(bot.Options{GuestKey: c.GuestKey()}))
		last := got.Standings[len(got.Standings)-1]
		if len(got.Standings) != leadersShown+1 || !last.Me || last.Rank != leadersShown+3 || last.Score != got.Career.Cells || got.Career.Rounds != 0 {
			t.Errorf("the leaders are %+v", got)
		}
	})
}
