package store_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/store"
)

// Every release must pass these tests on the files in testdata as they are.

func TestFormat1OnSQLite(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata")))
	playOnFormat1(t, filepath.Join(dir, "format1.db"))
}

// playOnFormat1 finds all that the database has, as its players would, and adds to it.
func playOnFormat1(t *testing.T, location string) {
	const guestKey, annsOldKey = "ZIF7KQOUELQXSDKGAI5FATIK3J", "QW4NT5XKDM2HB7RCVJ3ZLPYA6E"
	kind, setups := inn, make(chan string, 1)
	kind.Setup = func(r *game.Room) {
		inn.Setup(r)
		setups <- fmt.Sprint(*opened.Of(r), " ", total.Get(r))
	}
	s := servertest.Serve(t, umpire.Config{Store: store.At(location), Auth: servertest.ByToken}, kind)
	hall, err := s.OpenRoom(t.Context(), game.Destination{Type: "inn", Name: "hall"})
	check(t, err)
	if got := <-setups; got != "2 3" {
		t.Errorf("the room's save and the game's are %s", got)
	}
	wantVisit(t, s.URL, bot.Options{Room: hall.ID, Token: "ann"}, "", "{3 Zoë 🎲}")
	wantVisit(t, s.URL, bot.Options{Room: hall.ID, GuestKey: guestKey}, "", "{2 Guest}")
	wantVisit(t, s.URL, bot.Options{Room: hall.ID, Token: "bob"}, "Bob", "{1 Bob}")           // his ban was lifted
	wantVisit(t, s.URL, bot.Options{Room: hall.ID, GuestKey: annsOldKey}, "Next", "{1 Next}") // a new guest, whose score is not hers
	_, err = bot.Dial(t.Context(), s.URL, bot.Options{Room: hall.ID, Token: "eve"})
	if refusal, _ := errors.AsType[*bot.Error](err); refusal == nil || refusal.Code != "banned" || !strings.Contains(refusal.Message, "cheating") {
		t.Errorf("eve got %v", err)
	}

	for board, want := range map[*game.Leaderboard]string{
		visits:                 "1 Zoë 🎲 3, 2 Guest 2, 3 Bob 1, 3 Next 1",
		laps.Season("2026-12"): "1 003 -5, 2 001 59900, 3 000 61250, 3 002 61250, 5 004 1099511627776",
	} {
		top, err := s.Leaderboard(board).Top(t.Context(), 10)
		check(t, err)
		var rows []string
		for _, row := range top {
			own, err := s.Leaderboard(board).Around(t.Context(), row.User, 0)
			check(t, err)
			rows = append(rows, fmt.Sprintf("%d %s %d", own[0].Rank, row.Name, row.Score))
		}
		if got := strings.Join(rows, ", "); got != want {
			t.Errorf("a board has %s, want %s", got, want)
		}
	}
}
