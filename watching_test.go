package umpire_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/playback"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/level"
)

var (
	lastRound = game.NewProp[string]("lastRound")
	chimed    = game.NewEvent[uint64]("chimed")
)

// sprint has one round of 40 ticks, in which its first player runs a metre a tick, and then plays on.
var sprint = game.Type{
	Name: "sprint", Schema: game.Schema{lastRound, chimed}, Level: level.New([]collision.Collider{{Shape: collision.Box(r3.Vec{X: 1, Y: 1, Z: 1})}}),
	Setup: func(r *game.Room) {
		r.OnJoin(func(p *game.Player) {
			began, start := r.Now(), r.Tick()
			runner := p.Spawn(0, ecs.With(components.At(0, 0, 0)), ecs.With(components.Groups{}))
			r.On(runner).Every(time.Second/60, func() {
				ecs.Get[components.Transform](r.World(), runner).Position.X = float64(r.Tick())
				if r.Tick()%10 == 0 {
					chimed.Send(r, r.Tick())
				}
				if r.Tick() == start+40 {
					lastRound.Set(r, r.OpenReplay(game.Replay{Since: began}))
				}
			})
		})
	},
}

// runRound plays as ann until the round is open, and returns its id.
func runRound(t *testing.T, s *servertest.Server) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	c, err := bot.Dial(ctx, s.URL, bot.Options{Token: "ann"})
	if err == nil {
		t.Cleanup(c.Leave)
		err = c.Until(ctx, func() bool { return bot.Has(c.Room(), lastRound) })
	}
	if err != nil {
		t.Fatal(err)
	}
	return bot.Get(c.Room(), lastRound)
}

func watchAs(t *testing.T, s *servertest.Server, id, user string) (*bot.Replay, string) {
	t.Helper()
	replay, err := bot.Watch(t.Context(), s.URL, id, bot.Options{Token: user})
	if refusal, ok := errors.AsType[*bot.Error](err); ok {
		return nil, refusal.Code
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(replay.Leave)
	return replay, ""
}

// playThrough watches as the first player, and checks where they are at the start, in the middle and at the end.
func playThrough(t *testing.T, replay *bot.Replay) {
	t.Helper()
	check := func(err error) {
		t.Helper()
		i := slices.IndexFunc(replay.Entities(), func(e *bot.Entity) bool { return e.HasTransform() && e.Mine() })
		if err != nil || i < 0 || r3.Norm(r3.Sub(replay.Entities()[i].Drawn().Position, r3.Vec{X: float64(replay.Tick())})) > 0.02 {
			t.Fatalf("at %v, in tick %d, the runner is missing or misplaced: %v", replay.Time(), replay.Tick(), err)
		}
	}
	chimes := 0
	bot.On(replay.Client, chimed, func(*bot.Entity, uint64) { chimes++ })
	if err := replay.View(t.Context(), replay.Players()[0].ID); err != nil || replay.Me().ID() != replay.Players()[0].ID {
		t.Fatalf("the view is %v: %v", replay.Me().ID(), err)
	}
	check(replay.Seek(t.Context(), time.Hour))
	end := replay.Tick()
	check(replay.Seek(t.Context(), 100*time.Millisecond))
	from := replay.Tick()
	check(replay.Play(t.Context(), 200*time.Millisecond, 4))
	check(replay.Play(t.Context(), time.Hour, 0))
	if want := int(end/10 - from/10); replay.Tick() != end || replay.Time() != replay.Length() || chimes != want {
		t.Errorf("it ends at tick %d of %d, and at %v of %v, after %d chimes of %d", replay.Tick(), end, replay.Time(), replay.Length(), chimes, want)
	}
}

func TestARoundIsWatchedWhileItsRoomPlaysOn(t *testing.T) {
	t.Parallel()
	config := umpire.Config{Auth: servertest.ByToken, Limits: umpire.Limits{Watchers: 2}, Recording: umpire.Recording{Dir: t.TempDir(), Last: time.Minute}}
	s := servertest.Serve(t, config, sprint)
	id := runRound(t, s)
	replay, refusal := watchAs(t, s, id, "ann")
	if refusal != "" {
		t.Fatal(refusal)
	}
	if length := replay.Length(); length < 600*time.Millisecond || length > 667*time.Millisecond || len(replay.Players()) != 1 || !replay.Players()[0].Own {
		t.Errorf("a round of 40 ticks lasts %v, and has the players %v", length, replay.Players())
	}
	if _, hit := replay.Level().Ray(r3.Vec{Y: 5}, r3.Vec{}); !hit {
		t.Error("the level is missing")
	}
	playThrough(t, replay)

	wantRefusal := func(id, user, want string) {
		t.Helper()
		if _, got := watchAs(t, s, id, user); got != want {
			t.Errorf("%q, as %s: %q, want %q", id, user, got, want)
		}
	}
	wantRefusal(id, "bob", "refused")
	wantRefusal(id[:len(id)-4]+"0000", "ann", "not-found")
	wantRefusal("../"+id, "ann", "not-found")
	chatty := s.Try(wire.Hello{Replay: id, Token: "ann"}).WantSeat()
	wantRefusal(id, "ann", "full")
	if err := chatty.Conn.WriteMessage(websocket.BinaryMessage, []byte{byte(wire.OpResync)}); err != nil {
		t.Fatal(err)
	}
	chatty.WantClosed(wire.CloseProtocol, "only cues")

	s.Ban("ann", "cheating", time.Hour)
	if why, _ := errors.AsType[*bot.Error](replay.Seek(t.Context(), 0)); why == nil || why.Code != "banned" {
		t.Errorf("one who was banned while watching got %v", why)
	}
	servertest.Eventually(t, "a place is free, and she is still banned", func() bool {
		_, refusal := watchAs(t, s, id, "ann")
		return refusal == "banned"
	})
}

func TestAReplayIsFoundInAClusterAndAfterARestart(t *testing.T) {
	t.Parallel()
	shared := directory.Share(new(directory.Memory))
	config := umpire.Config{Auth: servertest.ByToken, Directory: shared, Recording: umpire.Recording{Dir: t.TempDir()}}
	first := servertest.Serve(t, config, sprint)
	id := runRound(t, first)
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	servertest.Serve(t, config, sprint)
	other := servertest.Serve(t, umpire.Config{Auth: servertest.ByToken, Directory: shared}, sprint)
	var replay *bot.Replay
	servertest.Eventually(t, "the other server sends ann to the file", func() bool {
		replay, _ = watchAs(t, other, id, "ann")
		return replay != nil
	})
	playThrough(t, replay)
	if _, refusal := watchAs(t, other, id, "bob"); refusal != "refused" {
		t.Errorf("bob got %q", refusal)
	}
}

func TestAServerThatShowsAFileDoesNothingElse(t *testing.T) {
	room := gametest.Open(t, sprint, gametest.WithRecording())
	room.Join()
	room.Run(2 * time.Second)
	path, recordings := filepath.Join(t.TempDir(), "a match"), filepath.Join(t.TempDir(), "unused")
	room.SaveRecording(path)

	t.Setenv(playback.Variable, "key "+path)
	nobody := func(context.Context, umpire.Login) (umpire.Identity, error) {
		return umpire.Identity{}, errors.New("no")
	}
	s := servertest.Serve(t, umpire.Config{Auth: nobody, Recording: umpire.Recording{Dir: recordings}}, sprint)
	replay, refusal := watchAs(t, s, "key", "")
	if refusal != "" || replay.Length() < 1900*time.Millisecond {
		t.Fatalf("refused as %q, or too short", refusal)
	}
	playThrough(t, replay)
	if _, refusal := watchAs(t, s, "guess", ""); refusal != "not-found" {
		t.Errorf("another id got %q", refusal)
	}
	s.Try(wire.Hello{}).WantClosed(wire.CloseRefused, "only shows a recording")
	if _, err := os.Stat(recordings); err == nil {
		t.Error("it records")
	}
}
