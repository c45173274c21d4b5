package gametest_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

var (
	goals    = game.NewLeaderboard("goals", game.Ranking{Keep: game.Sum, Seasons: game.Daily})
	shots    = game.NewSave[int]("shots")
	shoot    = game.NewRequest[string, struct{}]("shoot")
	standing = game.NewRequest[int32, []game.Standing]("standing")

	// Each player on the pitch also scores as they leave.
	pitch = game.Type{Name: "pitch", TickRate: 20, Schema: game.Schema{shoot, standing}, Saves: []game.AnySave{shots}, Leaderboards: []*game.Leaderboard{goals},
		Setup: func(r *game.Room) {
			shoot.HandleLater(r, func(c *game.Call, name string, reply func(struct{}, error)) {
				*shots.Of(c.Player)++
				goals.Submit(r, game.Score{User: c.Player.User, Name: name, Value: 1}, func(err error) { reply(struct{}{}, err) })
			})
			standing.HandleLater(r, func(c *game.Call, n int32, reply func([]game.Standing, error)) {
				goals.Around(r, c.Player.User, int(n), reply)
			})
			r.OnLeave(func(p *game.Player) { goals.Submit(r, game.Score{User: p.User, Value: 100}, nil) })
		}}
	toPitch = bot.Options{Type: "pitch"}
)

func wantGoals(t *testing.T, s *gametest.Server, board *game.Leaderboard, want string) {
	t.Helper()
	top, err := s.Leaderboard(board).Top(t.Context(), 10)
	var rows []string
	for _, row := range top {
		rows = append(rows, fmt.Sprint(row.User, " ", row.Score))
	}
	if got := strings.Join(rows, ", "); err != nil || got != want {
		t.Errorf("the board has %q and %v, want %q", got, err, want)
	}
}

func TestAPageSeesStandingsAndNobodysAccount(t *testing.T) {
	room := gametest.Open(t, pitch)
	ann, bob := room.Join(gametest.As("ann", nil)), room.Join(gametest.As("bob", nil))
	bot.Seat(room.Game, nil)
	room.Sync()
	goals.Submit(room.Game, game.Score{User: room.Game.Players()[2].User, Value: 9}, nil)
	bot.Ask(ann.Room(), shoot, "<b>Ann</b>")
	bot.Ask(ann.Room(), shoot, "")
	bot.Ask(bob.Room(), shoot, "007")
	room.Sync()
	for n, want := range map[int32]string{1 << 30: "[{1 <b>Ann</b> 2 false } {2 007 1 true }]", -1: "[{2 007 1 true }]"} {
		reply := bot.Ask(bob.Room(), standing, n)
		room.Until(time.Second, func() bool { return reply.Done })
		if got := fmt.Sprint(reply.Value); reply.Err != nil || got != want {
			t.Errorf("with %d on each side bob sees %s and %v", n, got, reply.Err)
		}
	}
}

func TestAScoreWaitsOutAnOutage(t *testing.T) {
	type stage interface{ Run(time.Duration) }
	test := func(t *testing.T, s stage, store *gametest.Store, ann *gametest.Client) {
		store.SetDown(true)
		first, second := bot.Ask(ann.Room(), shoot, "Ann"), bot.Ask(ann.Room(), shoot, "Ann")
		read := bot.Ask(ann.Room(), standing, 0)
		s.Run(10 * time.Second)
		if refusal, _ := errors.AsType[*bot.Error](read.Err); first.Done || refusal == nil || refusal.Code != "unavailable" {
			t.Fatalf("with no database a score is done: %v, and a read gave %v", first.Done, read.Err)
		}
		store.SetDown(false)
		s.Run(2 * time.Second)
		read = bot.Ask(ann.Room(), standing, 0)
		s.Run(time.Second)
		if !first.Done || !second.Done || first.Err != nil || second.Err != nil || fmt.Sprint(read.Value) != "[{1 Ann 2 true }]" {
			t.Errorf("afterwards the scores are %+v and %+v, and the board %+v", first, second, read)
		}
	}
	room := gametest.Open(t, pitch)
	test(t, room, room.Store, room.Join())
	synctest.Test(t, func(t *testing.T) {
		s := gametest.Serve(t, umpire.Config{}, pitch)
		test(t, s, s.Store, s.Join(toPitch))
	})
}

func TestALeaderboardMustBeListedAndNeedsAStore(t *testing.T) {
	if _, err := umpire.NewServer(umpire.Config{}, game.Type{Name: "a", Leaderboards: pitch.Leaderboards}); err == nil || !strings.Contains(err.Error(), "store.At(") {
		t.Errorf("a server with no store gave %v", err)
	}
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, `"goals" is not in the room type's Leaderboards`) {
			t.Errorf("a board that is not listed gave %s", cause)
		}
	}()
	goals.Previous().Top(gametest.Open(t, duel).Game, 1, nil)
}

func TestASeasonTurnsAtMidnight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := gametest.Serve(t, umpire.Config{}, pitch)
		submit := func(board *game.Leaderboard, user string) {
			if err := s.Leaderboard(board).Submit(t.Context(), game.Score{User: user, Value: 1, ID: "the final"}); err != nil {
				t.Fatal(err)
			}
		}
		submit(goals, "ann")
		time.Sleep(24 * time.Hour)
		submit(goals, "ann")
		submit(goals, "bob")
		submit(goals.Season("spring"), "cy")
		wantGoals(t, s, goals, "bob 1")
		wantGoals(t, s, goals.Previous(), "ann 1")
		wantGoals(t, s, goals.Season("2000-01-01"), "ann 1")
		wantGoals(t, s, goals.Season("spring"), "cy 1")
	})
}

func TestBansAndTheLastScoresOutlastARestartDuringAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := umpire.Config{Store: gametest.NewStore()}
		first := gametest.Serve(t, config, pitch)
		first.Join(toPitch, gametest.As("ann", nil))
		first.Ban("lifted", "", 0)
		first.Ban("brief", "", time.Second)
		first.Run(time.Second)
		first.Store.SetDown(true)
		first.Ban("eve", "cheating", 0)
		first.Unban("lifted")
		time.AfterFunc(3*time.Second, func() { first.Store.SetDown(false) })
		if err := first.Close(); err != nil {
			t.Fatal(err)
		}

		for _, second := range gametest.Cluster(t, 2, config, pitch) {
			wantGoals(t, second, goals, "ann 100")
			if refusal, _ := errors.AsType[*bot.Error](second.Join(toPitch, gametest.As("eve", nil)).Err); refusal == nil || refusal.Code != "banned" || !strings.Contains(refusal.Message, "cheating") {
				t.Errorf("eve got %v", refusal)
			}
		}
		third := gametest.Serve(t, config, pitch)
		wantSeated(t, third.Join(toPitch, gametest.As("lifted", nil)), third.Join(toPitch, gametest.As("brief", nil)))
	})
}

func TestAnAccountIsDeletedWhileItPlaysOnAnotherServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		servers := gametest.Cluster(t, 2, umpire.Config{}, pitch)
		s := servers[0]
		ann, bob := s.Join(toPitch, gametest.As("ann", nil)), s.Join(toPitch, gametest.As("bob", nil))
		operator := servers[1]
		if len(operator.Rooms(pitch)) > 0 {
			operator = s
		}
		for range 2 {
			bot.Ask(ann.Room(), shoot, "Ann")
			bot.Ask(bob.Room(), shoot, "Bob")
			s.Run(3 * time.Second)
		}
		if export, err := operator.ExportAccount(t.Context(), "ann"); err != nil || !strings.Contains(string(export), `"data": 2`) || !strings.Contains(string(export), `"name": "Ann"`) {
			t.Errorf("the export is %s and %v", export, err)
		}
		if err := operator.DeleteAccount(t.Context(), "ann"); err != nil {
			t.Fatal(err)
		}
		bot.Ask(ann.Room(), shoot, "Ann")
		bot.Ask(bob.Room(), shoot, "Bob")
		s.Run(5 * time.Second)
		wantSeated(t, bob)
		wantGoals(t, operator, goals, "bob 3")
		if anns, bobs := gametest.Saved(s.Store, shots, "ann"), gametest.Saved(s.Store, shots, "bob"); !ann.Player.Left() || anns != 0 || bobs != 3 {
			t.Errorf("ann has left: %v; she has %d shots and bob %d", ann.Player.Left(), anns, bobs)
		}
	})
}
