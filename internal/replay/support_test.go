package replay_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/internal/replay"
	"github.com/umpire/umpire/scripts"
)

var (
	score = game.NewProp[int]("score")
	story = game.NewProp[string]("story")
	act   = game.NewRPC[string]("act")
	ping  = game.NewEvent[int]("ping")
)

// temper is only on the server.
type temper struct{ Anger, Patience float64 }

// yard is a small game. Each tick it also runs what a test gives it, with the first player's body.
func yard(each func(r *game.Room, body *game.Scope)) game.Type {
	return game.Type{Name: "yard", Schema: game.Schema{score, story, act, ping}, Setup: func(r *game.Room) {
		var first *game.Scope
		r.OnJoin(func(p *game.Player) {
			body := r.Attach(p.Spawn(components.MayMove, ecs.With(components.At(r.Rand().Float64(), 0, 0)), ecs.With(temper{})), scripts.SpeedLimit{})
			score.Set(body, 0)
			act.Handle(body, func(_ *game.Call, what string) error {
				score.Set(body, score.Get(body)+r.Rand().IntN(100))
				story.Set(body, what)
				return nil
			})
			if first == nil {
				first = body
			}
		})
		r.OnUpdate(0, func() {
			if first != nil && each != nil {
				each(r, first)
			}
		})
	}}
}

// run has a client walk at a speed, and call now and then.
func run(c *gametest.Client, speed float64) {
	steps := 0
	c.OnStep(func(dt float64) {
		for _, e := range c.Controlled() {
			e.Control().Position.Z += speed * dt
			if steps%40 == 0 {
				bot.Send(e, act, "hello")
			}
		}
		steps++
	})
}

// record plays four seconds with an honest player and one who is too fast. It returns the file, and the first one's body.
func record(t testing.TB, kind game.Type) (path string, body ecs.Entity) {
	room := gametest.Open(t, kind, gametest.WithRecording())
	ann := room.Join(gametest.As("ann", nil), gametest.Over(gametest.WiFi()))
	run(ann, 3)
	run(room.Join(gametest.As("bob", nil), gametest.Over(gametest.Broadband())), 12)
	body = ann.Controlled()[0].ID()
	path = filepath.Join(t.TempDir(), "yard"+recording.Extension)
	func() {
		defer func() { _ = recover() }() // some of these games are meant to
		room.Run(4 * time.Second)
	}()
	room.SaveRecording(path)
	return path, body
}

func compile(t testing.TB, kinds ...game.Type) map[string]*host.Type {
	types := map[string]*host.Type{}
	for _, kind := range kinds {
		compiled, err := game.Internals(host.Door{}).Compile(kind)
		if err != nil {
			t.Fatal(err)
		}
		types[kind.Name] = compiled
	}
	return types
}

func open(t testing.TB, path string) *recording.File {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	file, err := recording.OpenBytes(data)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func rerun(t testing.TB, path string, kinds ...game.Type) *replay.Replay {
	t.Helper()
	p, err := replay.Run(open(t, path), compile(t, kinds...))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// blocksOf returns all of a file's blocks but its header.
func blocksOf(t testing.TB, file *recording.File) (blocks []recording.Block) {
	for kind := recording.Opening; kind <= recording.End; kind++ {
		for _, e := range file.Entries(kind) {
			data, err := file.Read(e)
			if err != nil {
				t.Fatal(err)
			}
			blocks = append(blocks, recording.Block{Kind: kind, First: e.First, Last: e.Last, Data: data})
		}
	}
	return blocks
}
