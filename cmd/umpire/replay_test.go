package main

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire/example_game/paint"
	"github.com/umpire/umpire/gametest"
)

func TestReplayRunsAFileThroughTheGamesOwnProgram(t *testing.T) {
	dir := t.TempDir()
	fewerBots := paint.Defaults
	fewerBots.Fill--
	for name, settings := range map[string]paint.Settings{"same": paint.Defaults, "other": fewerBots} {
		room := gametest.Open(t, paint.New(settings), gametest.WithRecording())
		room.Join(gametest.Over(gametest.WiFi()))
		room.Run(2 * time.Second)
		room.SaveRecording(filepath.Join(dir, name))
	}
	write(t, filepath.Join(dir, "notes"), "no recording")
	for name, want := range map[string]string{"same": "SAME", "other": "the replay differs at tick", "notes": "not an Umpire recording", "none": "none"} {
		out, err := umpire(t, "replay", filepath.Join(dir, name), "../../example_game")
		if err != nil {
			out += err.Error()
		}
		if (err == nil) != (name == "same") || !strings.Contains(out, want) {
			t.Errorf("%s: want %q in %s", name, want, out)
		}
	}
}
