package store_test

import (
	"errors"
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/store"
)

func TestAMatchOutlivesItsServerAndACopyOfItsFile(t *testing.T) {
	t.Parallel()
	motto := game.NewProp[string]("motto")
	kind := game.Type{
		Name: "camp", Schema: game.Schema{motto},
		Setup:    func(r *game.Room) { motto.Set(r, "Be prepared") },
		Snapshot: game.Snapshot[struct{}]{Restore: func(*game.Room, struct{}) {}},
	}
	dir := t.TempDir()
	file, copied := filepath.Join(dir, "game.db"), filepath.Join(dir, "copy.db")
	old := servertest.Serve(t, umpire.Config{Store: store.At(file), Auth: servertest.ByToken}, kind)
	ann, err := bot.Dial(t.Context(), old.URL, bot.Options{Token: "ann"})
	check(t, err)
	room, me := ann.RoomID(), ann.Me().ID()
	played := make(chan error, 1)
	go func() { played <- ann.Run(t.Context()) }()
	check(t, old.Close()) // even with no time to drain
	if why, _ := errors.AsType[*bot.Error](<-played); why == nil || why.Code != "lost" {
		t.Fatalf("the link ended with %v", why)
	}

	opened, err := storage.Open(t.Context(), store.At(file), storage.Options{Visiting: true, Log: slog.Default()})
	check(t, err)
	_, err = opened.Copy(t.Context(), copied)
	check(t, err)
	check(t, opened.Close())

	s := servertest.Serve(t, umpire.Config{Store: store.At(copied), Auth: servertest.ByToken}, kind)
	back, err := bot.Dial(t.Context(), s.URL, bot.Options{Token: "ann"})
	check(t, err)
	defer back.Leave()
	if back.RoomID() != room || back.Me().ID() != me || bot.Get(back.Room(), motto) != "Be prepared" {
		t.Fatalf("ann is %v in %s, and was %v in %s", back.Me().ID(), back.RoomID(), me, room)
	}
}
