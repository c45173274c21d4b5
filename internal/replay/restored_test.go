package replay_test

import (
	"bytes"
	"fmt"
	"net/netip"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/recording"
)

func TestARestoredRoomReplaysFromItsSnapshot(t *testing.T) {
	rules := func(r *game.Room) {
		act.Handle(r, func(c *game.Call, _ string) error {
			door, _ := doorway.Of(r)
			*visits.Of(c.Player) += r.Rand().IntN(9)
			story.Set(r, fmt.Sprint(*visits.Of(c.Player), door.Map, door.Password == c.Player.Options["password"], c.Player.Claims["rank"]))
			return nil
		})
		r.Every(time.Second/3, func() { score.Set(r, score.Get(r)+1) })
	}
	kind := game.Type{
		Name: "yard", Schema: game.Schema{score, story, act}, Saves: []game.AnySave{visits}, Setup: rules,
		Snapshot: game.Snapshot[struct{}]{Restore: func(r *game.Room, _ struct{}) { rules(r) }},
	}
	room := gametest.Open(t, kind, gametest.WithRecording(), gametest.WithMetadata(map[string]string{"password": password}),
		gametest.WithParams(doorway.With(struct{ Password, Map string }{password, "cave"})))
	ann := room.Join(gametest.As("ann", map[string]any{"rank": 3, "oauth": map[string]any{"access_token": token}}), gametest.Over(gametest.WiFi()))
	for i := range 4 {
		if i == 2 {
			room.Restart()
		}
		bot.Send(ann.Room(), act, "")
		room.Run(time.Second)
	}
	path := filepath.Join(t.TempDir(), "file")
	room.SaveRecording(path)

	match := gametest.OpenRecording(t, kind, path)
	began := match.Game.Tick()
	match.Finish()
	if began < 120 || match.Difference() != nil || story.Get(match.Game) != story.Get(room.Game) || score.Get(match.Game) < 12 {
		t.Errorf("from tick %d it came to %q, want %q: %v", began, story.Get(match.Game), story.Get(room.Game), match.Difference())
	}
	file := open(t, path)
	for _, block := range blocksOf(t, file) {
		if bytes.Contains(block.Data, []byte(password)) || bytes.Contains(block.Data, []byte(token)) || len(file.Entries(recording.Snapshot)) != 1 {
			t.Errorf("a block of kind %d has a secret: %q", block.Kind, block.Data)
		}
	}
}

func TestAWorldReplaysOnBothSidesOfARestart(t *testing.T) {
	rules := func(r *game.Room) {
		act.Handle(r, func(c *game.Call, _ string) error {
			*visits.Of(c.Player) += 1 + r.Rand().IntN(9)
			story.Set(r, fmt.Sprint(r.Invite(), *visits.Of(c.Player), c.Player.Options["password"] != "", story.Get(r)))
			r.Commit(func(error) { score.Set(r, int(r.Tick())) })
			return nil
		})
	}
	kind := game.Type{
		Name: "yard", Schema: game.Schema{score, story, act}, Saves: []game.AnySave{visits}, Setup: rules, Persist: time.Second,
		Snapshot: game.Snapshot[struct{}]{Restore: func(r *game.Room, _ struct{}) { rules(r) }},
	}
	config := umpire.Config{Recording: umpire.Recording{Dir: t.TempDir()}}
	secrets := []string{password, annAddress}
	synctest.Test(t, func(t *testing.T) {
		server := gametest.Serve(t, config, kind)
		world, err := server.OpenRoom(t.Context(), game.Destination{Type: "yard", Name: "home"})
		if err != nil {
			t.Fatal(err)
		}
		secrets = append(secrets, world.Invite)
		ann := server.Join(bot.Options{Room: world.ID, Options: map[string]string{"password": password}}, gametest.As("ann", nil), gametest.From(annAddress), gametest.Over(gametest.WiFi()))
		for i := range 4 {
			if i == 2 {
				server.Restart()
			}
			bot.Send(ann.Room(), act, "")
			server.Run(1500 * time.Millisecond)
		}
	})
	restored := 0
	for _, path := range files(t, config.Recording.Dir) {
		file, p := open(t, path), rerun(t, path, kind)
		restored += len(file.Entries(recording.Snapshot))
		if p.Difference != nil || p.Digests < 180 || !file.Complete {
			t.Errorf("%q, after %d digests: %v", file.Ending.Reason, p.Digests, p.Difference)
		}
		for _, block := range blocksOf(t, file) {
			for _, secret := range append(secrets, string(netip.MustParseAddr(annAddress).AsSlice())) {
				if bytes.Contains(block.Data, []byte(secret)) {
					t.Errorf("a block of kind %d has %q", block.Kind, secret)
				}
			}
		}
	}
	if n := len(files(t, config.Recording.Dir)); n != 2 || restored != 1 {
		t.Errorf("%d of %d files begin with a snapshot", restored, n)
	}
}
