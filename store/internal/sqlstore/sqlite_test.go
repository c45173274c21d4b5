package sqlstore

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/internal/storage/storagetest"
)

var serving, visiting = storage.Options{Log: slog.Default()}, storage.Options{Visiting: true}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

func open(t *testing.T, location string) *DB {
	t.Helper()
	opened, err := Open(t.Context(), location, serving)
	check(t, err)
	t.Cleanup(func() { check(t, opened.Close()) })
	return opened.Store.(*DB)
}

func openError(t *testing.T, location string, options storage.Options) error {
	opened, err := Open(t.Context(), location, options)
	if err == nil {
		check(t, opened.Close())
	}
	return err
}

func newFile(t *testing.T) string { return filepath.Join(t.TempDir(), "game.db") }

func bagOf(user, holder string) storage.Claim {
	return storage.Claim{Owner: storage.Account(user), Names: []string{"bag"}, Holder: holder, TTL: time.Hour}
}

func setBag(user string, lease storage.Lease, coins int) storage.Write {
	return storage.Write{Owner: storage.Account(user), Name: "bag", Fence: lease.Fence, Value: storage.Value{Version: 1, Data: []byte(strconv.Itoa(coins))}}
}

// hold gives a user some coins, and keeps the lease.
func hold(t *testing.T, db storage.Store, user string, coins int) storage.Lease {
	t.Helper()
	lease, err := db.Acquire(t.Context(), bagOf(user, "first"))
	check(t, err)
	check(t, db.Write(t.Context(), storage.Batch{Writes: []storage.Write{setBag(user, lease, coins)}}))
	return lease
}

func coins(t *testing.T, db storage.Store, user string) int {
	t.Helper()
	saves, err := db.Read(t.Context(), storage.Account(user))
	check(t, err)
	n, err := strconv.Atoi(string(saves["bag"].Data))
	check(t, err)
	return n
}

func TestContractOnSQLite(t *testing.T) {
	t.Parallel()
	storagetest.Run(t, func(t *testing.T) (a, b storage.Store) {
		path := newFile(t)
		return open(t, path), open(t, path)
	})
}

func TestOpeningOnSQLite(t *testing.T) {
	t.Parallel()
	testOpening(t, newFile)
}

// testOpening has what both databases do besides the contract.
func testOpening(t *testing.T, empty func(*testing.T) string) {
	t.Run("servers start at once", func(t *testing.T) {
		location := empty(t)
		var servers sync.WaitGroup
		for i := range 6 {
			servers.Go(func() {
				opened, err := Open(t.Context(), location, serving)
				if err != nil {
					t.Error(err)
					return
				}
				t.Cleanup(func() { check(t, opened.Close()) })
				if _, err := opened.Acquire(t.Context(), bagOf(strconv.Itoa(i), "first")); err != nil {
					t.Error(err)
				}
			})
		}
		servers.Wait()
	})
	t.Run("a later format is refused", func(t *testing.T) {
		location := empty(t)
		db := open(t, location)
		_, err := db.writer.Exec(`INSERT INTO umpire_format (version_id, is_applied) VALUES (` + strconv.Itoa(format+1) + `, TRUE)`)
		check(t, err)
		wantError(t, openError(t, location, serving), "from a later release")
		check(t, db.Close())
		wantError(t, openError(t, location, serving), "from a later release")
		wantError(t, openError(t, location, visiting), "from a later release")
	})
	t.Run("an operator's command makes nothing", func(t *testing.T) {
		wantError(t, openError(t, empty(t), visiting), " no ")
	})
	t.Run("stale rows are pruned", func(t *testing.T) { testPruning(t, open(t, empty(t))) })
	t.Run("idle guests are removed", func(t *testing.T) { testIdleGuests(t, open(t, empty(t))) })
	t.Run("a copy has all, there and back", func(t *testing.T) { testCopying(t, empty(t)) })
}

func testPruning(t *testing.T, db *DB) {
	ctx, now := t.Context(), time.Now()
	check(t, db.Write(ctx, storage.Batch{Writer: "room", Seq: 1, Writes: []storage.Write{setBag("ann", hold(t, db, "ann", 1), 2)}}))
	var scores []storage.Score
	for i := range pruneRows + 1 {
		scores = append(scores, storage.Score{Board: storage.Board{Name: "wins"}, Keep: storage.Sum, User: "ann", ID: strconv.Itoa(i), Value: 1, At: now})
	}
	check(t, errors.Join(db.Write(ctx, storage.Batch{Scores: scores}), db.Delete(ctx, "bob"), db.PutBans(ctx, []storage.Ban{
		{Subject: "for ever", Made: now}, {Subject: "for a year", Made: now, Until: now.AddDate(1, 0, 0)}, {Subject: "lifted", Made: now, Until: time.Unix(0, 0)},
	})))
	wantRows := func(want string) {
		t.Helper()
		var got []string
		for _, table := range []string{"receipts", "writers", "heirs", "leases", "bans", "saves", "scores", "counts"} {
			var n string
			check(t, db.reader.QueryRow(`SELECT COUNT(*) FROM umpire_`+table).Scan(&n))
			got = append(got, n)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("the tables have %v rows, want %s", got, want)
		}
	}
	check(t, db.prune(ctx, now.Add(-time.Minute)))
	wantRows("1001 1 1 1 3 1 1 5")
	_, err := db.writer.Exec(`UPDATE umpire_receipts SET written = written - 1000000 WHERE id = '7'`)
	unnamed := slices.Repeat([]storage.Score{{Board: scores[0].Board, User: "ann", At: now}}, 100)
	check(t, errors.Join(err, db.pruneReceipts(ctx), db.Write(ctx, storage.Batch{Scores: unnamed})))
	wantRows("1000 1 1 1 3 1 1 5")
	check(t, db.prune(ctx, now.Add(2*time.Hour)))
	wantRows("0 0 0 0 2 1 1 5")
}

func TestPathsAsTheyAreTyped(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("HOME", filepath.Join(dir, "home"))
	for typed, want := range map[string]string{
		"game.db":                  "game.db",
		" \"my games/a b.db\"\r\n": "my games/a b.db",
		"what?mode=ro#1/100%41.db": "what?mode=ro#1/100%41.db",
		"./deep/er/../Zoë's.db":    "deep/Zoë's.db",
		"~/game.db":                "home/game.db",
	} {
		hold(t, open(t, typed), "ann", 1)
		if info, err := os.Stat(want); err != nil || info.Size() == 0 || info.Mode().Perm() != 0o600 {
			t.Errorf("%q did not make a private %s: %v", typed, want, err)
		}
	}
	ignored, _ := filepath.Glob("*/.gitignore")
	if _, err := os.Stat(".gitignore"); err == nil || len(ignored) != 4 {
		t.Errorf("only the new folders should be ignored by git, and these are: %v", ignored)
	}

	const notes = "These are my notes, and they are long enough to be taken for the header of a database.\n"
	check(t, os.WriteFile("notes.txt", []byte(notes), 0o600))
	for typed, words := range map[string]string{
		"deep": "not a file", "data/": "must end in a file's name", "notes.txt": "not a database", "notes.txt/game.db": "not a directory",
	} {
		wantError(t, openError(t, typed, serving), words)
	}
	if now, _ := os.ReadFile("notes.txt"); string(now) != notes {
		t.Error("a file that is no database was changed")
	}
	wantError(t, openError(t, "shared.db", storage.Options{Clustered: true}), "postgres://")
	if _, err := os.Stat("shared.db"); err == nil {
		t.Error("a cluster's server made a file")
	}
}

func TestLeasesEndOnlyWhenNoServerHasTheFile(t *testing.T) {
	t.Parallel()
	path := newFile(t)
	first := open(t, path)
	old := hold(t, first, "ann", 5)
	second := open(t, path)
	_, err := second.Acquire(t.Context(), bagOf("ann", "second"))
	wantError(t, err, "held by first")

	check(t, errors.Join(first.Close(), second.Close()))
	lease, err := open(t, path).Acquire(t.Context(), bagOf("ann", "third"))
	check(t, err)
	if lease.Fence <= old.Fence || string(lease.Values["bag"].Data) != "5" {
		t.Errorf("after the lease %d came %+v", old.Fence, lease)
	}
}

func TestACallThatWaitsForTheFileEndsWithItsContext(t *testing.T) {
	t.Parallel()
	path := newFile(t)
	db, other := open(t, path), open(t, path)
	lock, err := other.writer.Begin()
	check(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := db.Acquire(ctx, bagOf("ann", "first")); err == nil {
		t.Error("it wrote while another had the file")
	}
	check(t, lock.Rollback())
	hold(t, db, "ann", 1)
}

func TestABackupIsOneMomentOfARunningGame(t *testing.T) {
	t.Parallel()
	path := newFile(t)
	game := open(t, path)
	ann, bob := hold(t, game, "ann", 100), hold(t, game, "bob", 0)
	operator, err := Open(t.Context(), path, visiting)
	check(t, err)
	defer func() { check(t, operator.Close()) }()

	ctx, stop := context.WithCancel(t.Context())
	var trading sync.WaitGroup
	defer trading.Wait()
	defer stop()
	trading.Go(func() {
		for n := 1; ctx.Err() == nil; n++ {
			if err := game.Write(t.Context(), storage.Batch{Writes: []storage.Write{setBag("ann", ann, 100-n), setBag("bob", bob, n)}}); err != nil {
				t.Error(err)
				return
			}
		}
	})
	folder := filepath.Join(t.TempDir(), "new folder?")
	for i := range 3 {
		to := filepath.Join(folder, "it's #"+strconv.Itoa(i))
		check(t, operator.Backup(ctx, to))
		wantError(t, operator.Backup(ctx, to), "replaces nothing")
		restored := open(t, to)
		if sum := coins(t, restored, "ann") + coins(t, restored, "bob"); sum != 100 {
			t.Errorf("the backup has %d coins", sum)
		}
		_, err := restored.Acquire(ctx, bagOf("ann", "restored"))
		check(t, errors.Join(err, restored.Close()))
	}
	if left, _ := os.ReadDir(folder); len(left) != 3 {
		t.Errorf("three backups left %v", left)
	}
}

func TestWhatIsDeletedLeavesTheFile(t *testing.T) {
	t.Parallel()
	path, user := newFile(t), "ann@example.com"
	db := open(t, path)
	check(t, db.Write(t.Context(), storage.Batch{Release: []storage.Fence{hold(t, db, user, 1).Fence}}))
	check(t, db.Write(t.Context(), storage.Batch{Scores: []storage.Score{{Board: storage.Board{Name: "wins"}, User: user, Name: user, ID: "1"}}}))
	check(t, errors.Join(db.Delete(t.Context(), user), db.Close()))
	if data, err := os.ReadFile(path); err != nil || bytes.Contains(data, []byte(user)) {
		t.Errorf("the file still names the user: %v", err)
	}
}
