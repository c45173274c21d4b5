package dev

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire/internal/link"
)

func TestWatcherSeesSourcesAndNothingElse(t *testing.T) {
	root := t.TempDir()
	write := func(text string, names ...string) {
		for _, name := range names {
			writeFile(t, filepath.Join(root, name), text)
		}
	}
	write("old", "main.go", "gone.go", "web/bundle.js")
	w := newWatcher(root, filepath.Join(root, "web/gen"))

	write("old", "web/bundle.js")
	write("newer", ".git/index.lock", ".main.go.swp", "main.go~", "#main.go#", "4913", "game", "game.log", "scores.db-wal",
		"game_test.go", "README.md", "node_modules/three/index.js", "web/dist/index.html", "web/gen/gems.js")
	if changed := w.changes(); changed != nil {
		t.Errorf("these would cause a rebuild: %v", changed)
	}

	want := []string{"gone.go", "main.go", "maps/arena.glb", "maps/cave.tmx", "node_modules/.package-lock.json", "web/art/hero.png"}
	write("newer", want[1:]...)
	os.Remove(filepath.Join(root, "gone.go"))
	if changed := w.changes(); !slices.Equal(changed, want) {
		t.Errorf("got %v, want %v", changed, want)
	}
}

func TestDelayKeepsOrderAndPassesOnTheClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, end := net.Pipe()
		client := delay(end, link.Profile{Delay: 75 * time.Millisecond})
		go func() {
			defer server.Close()
			_, _ = io.CopyN(server, server, 3)
		}()
		start := time.Now()
		for _, letter := range []byte("abc") {
			_, _ = client.Write([]byte{letter})
		}
		echo, err := io.ReadAll(client)
		if took := time.Since(start); err != nil || string(echo) != "abc" || took != 150*time.Millisecond {
			t.Errorf("got %q after %v: %v", echo, took, err)
		}
	})
}
