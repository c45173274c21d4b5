package playback_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/playback"
	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/step"
)

func TestASoundIsHeardOnceByWhoeverMayHearIt(t *testing.T) {
	steps := game.NewSound("steps", 10, 2)
	kind := game.Type{Name: "hall", Schema: game.Schema{steps}, Level: wall, Sight: game.Sight{Range: 50}}
	room := gametest.Open(t, kind, gametest.WithRecording())
	r := room.Game
	var bodies []ecs.Entity
	for i, x := range []float64{-3, 3, 40} { // the wall is between the first two
		room.Join(gametest.As(fmt.Sprint(i), nil))
		bodies = append(bodies, r.Players()[i].Spawn(0, ecs.With(components.At(x, 0, 0)), ecs.With(components.Standing(0.4, 1.8)), ecs.With(components.Hidden{})))
	}
	for _, body := range []ecs.Entity{bodies[0], bodies[2], r.Spawn(ecs.With(components.At(500, 0, 0)))} {
		room.Run(time.Second)
		steps.Play(r.On(body))
	}
	room.Run(time.Second)
	eyes := r.OpenReplay(game.Replay{Anyone: true, AnyPlayer: true})
	overview := r.OpenReplay(game.Replay{Anyone: true, Overview: true, Private: true})
	path := save(t, room)

	for _, c := range []struct {
		name, id string
		view     ecs.Entity
		want     []ecs.Entity
	}{
		{"its maker", eyes, r.Players()[0].Entity(), bodies[:1]},
		{"a player behind the wall", eyes, r.Players()[1].Entity(), []ecs.Entity{{}}},
		{"a spectator", eyes, ecs.Entity{}, nil},
		{"an overview", overview, ecs.Entity{}, []ecs.Entity{bodies[0], bodies[2]}},
	} {
		s := open(t, path, c.id, kind)
		var heard []ecs.Entity
		bot.On(s.Client, steps.Heard, func(_ *bot.Entity, n game.Noise) { heard = append(heard, n.Entity) })
		for s.seek(0, c.view); s.next(); {
		}
		if !slices.Equal(heard, c.want) {
			t.Errorf("%s heard %v, want %v", c.name, heard, c.want)
		}
	}
}

func TestARestoredRoomIsWatchedFromItsRestart(t *testing.T) {
	last := 0 // the tick that the room was restored at, and then the last event
	rules := func(r *game.Room) {
		last = int(r.Tick())
		r.OnUpdate(0, func() { shout.Send(r, int(r.Tick())) })
	}
	kind := game.Type{Name: "hall", Schema: schema, Setup: rules, Snapshot: game.Snapshot[struct{}]{Restore: func(r *game.Room, _ struct{}) { rules(r) }}}
	room := gametest.Open(t, kind, gametest.WithRecording())
	room.Join(gametest.As("ann", nil))
	ann := room.Game.Players()[0]
	hand := ann.Spawn(0, ecs.With(components.At(7, 0, 0)), ecs.With(components.Groups{}))
	ammo.Set(room.Game.On(hand), 5)
	room.Run(2 * time.Second)
	room.Restart()
	room.Run(12 * time.Second)
	id := room.Game.OpenReplay(game.Replay{})

	s := open(t, save(t, room), id, kind, "ann")
	if s == nil {
		t.Fatal("a player who kept her seat may not watch")
	}
	if from := s.welcome.Replay.From; from < 120 || from > 130 {
		t.Errorf("it starts at tick %d", from)
	}
	s.seek(0, ann.Entity())
	bot.On(s.Client, shout, func(_ *bot.Entity, n int) {
		if n != last+1 {
			t.Fatalf("event %d came after %d", n, last)
		}
		last = n
	})
	for more := true; more; more = s.next() {
		if e := s.Entity(hand); e == nil || bot.Get(e, ammo) != 5 || math.Abs(e.Latest().Position.X-7) > 0.01 {
			t.Fatalf("at tick %d her own entity is %v", s.Tick(), e)
		}
	}
	if last != int(s.welcome.Replay.To) || last < 840 {
		t.Errorf("the last event is %d, and the last tick %d", last, s.welcome.Replay.To)
	}
}

func TestASetsMembersArePlayed(t *testing.T) {
	type Stick struct{ X float32 }
	type Piece struct{ Position, Velocity r3.Vec }
	drift := game.NewSet("drift", func(t *step.Tick[Stick, Piece]) {
		for _, m := range t.Members {
			m.State.Position.X += m.State.Velocity.X * t.Delta
		}
	})
	kind := game.Type{Name: "rink", Schema: game.Schema{drift}}
	room := gametest.Open(t, kind, gametest.WithRecording())
	room.Join()
	r := room.Game
	ball, skater := r.Spawn(ecs.With(components.At(0, 0, 0))), r.Players()[0].Spawn(0, ecs.With(components.At(0, 0, 5)))
	drift.Add(r.On(ball), Piece{Velocity: r3.Vec{X: 1}})
	drift.Drive(r.On(skater), Piece{Velocity: r3.Vec{X: -2}})
	places := map[uint64][2]r3.Vec{}
	for range 720 {
		room.Step()
		places[r.Tick()] = [2]r3.Vec{ecs.Get[components.Transform](r.World(), ball).Position, ecs.Get[components.Transform](r.World(), skater).Position}
	}
	path := save(t, room)

	s := open(t, path, whole, kind)
	for _, view := range []ecs.Entity{{}, r.Players()[0].Entity()} {
		for s.seek(500, view); s.next(); {
			for i, id := range []ecs.Entity{ball, skater} {
				if got, want := s.Entity(id).Latest().Position, places[s.Tick()][i]; r3.Norm(r3.Sub(got, want)) > 0.02 || math.Abs(want.X) < 7 {
					t.Fatalf("as %v at tick %d, %v is at %v and was at %v", view, s.Tick(), id, got, want)
				}
			}
		}
	}
}

// manyFiles is a library of one recording's files, newest first.
type manyFiles []string

func (f manyFiles) Names(string) ([]string, bool)           { return f, false }
func (manyFiles) Open(name string) (*recording.File, error) { return recording.OpenFile(name) }

// tailOf writes the file that a room would go on in from its last key frame.
func tailOf(t *testing.T, path string) string {
	file, err := recording.OpenFile(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	keys := file.Entries(recording.KeyFrame)
	var blocks []recording.Block
	for _, kind := range []recording.Kind{recording.Outline, recording.KeyFrame, recording.State, recording.Marks} {
		for _, e := range file.Entries(kind) {
			if kind == recording.Outline || e.First >= keys[len(keys)-1].First {
				data, _ := file.Read(e)
				blocks = append(blocks, recording.Block{Kind: kind, First: e.First, Last: e.Last, Data: data})
			}
		}
	}
	if err := os.WriteFile(path+"2", recording.AppendSecond(recording.AppendHeader(nil, file.Header), blocks...), 0o600); err != nil {
		t.Fatal(err)
	}
	return path + "2"
}

func TestAPartIsShownFromTheFileThatHasMostOfIt(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "plain"}, gametest.WithRecording())
	room.Join()
	room.Run(13 * time.Second)
	id := room.Game.OpenReplay(game.Replay{Since: time.Second})
	first := save(t, room)
	second := tailOf(t, first)
	for want, files := range map[uint64]manyFiles{2: {second, first}, 600: {second, "removed"}} {
		showing, err := playback.NewTheatre(playback.Config{Library: files}).Find(t.Context(), id)
		if err != nil {
			t.Fatal(err)
		}
		if showing.First != want {
			t.Errorf("of %q, the file that was chosen begins at tick %d, want %d", files, showing.First, want)
		}
		showing.Close()
	}
}
