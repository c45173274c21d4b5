package sqlstore

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/umpire/umpire/internal/storage"
)

var wins = storage.Board{Name: "wins", LowestFirst: true}

// play leaves a user a save and a score.
func play(t *testing.T, db *DB, user string, n int) {
	t.Helper()
	score := storage.Score{Board: wins, Keep: storage.Sum, User: user, Name: "007", ID: "final", Value: int64(n), At: time.Now()}
	check(t, db.Write(t.Context(), storage.Batch{Scores: []storage.Score{score}, Release: []storage.Fence{hold(t, db, user, n).Fence}}))
}

func exported(t *testing.T, db *DB, user string) storage.Export {
	t.Helper()
	export, err := db.Export(t.Context(), user)
	check(t, err)
	return export
}

func testIdleGuests(t *testing.T, db *DB) {
	ctx, guest := t.Context(), func(letter string) string { return storage.GuestPrefix + strings.Repeat(letter, 20) }
	idle, visitor, scorer, banned, account := guest("a"), guest("b"), guest("c"), guest("d"), "guest-star"
	for i, user := range []string{idle, visitor, scorer, account} {
		play(t, db, user, i)
	}
	check(t, db.PutBans(ctx, []storage.Ban{{Subject: storage.BanSubject(banned), Made: time.Now().AddDate(-2, 0, 0)}}))
	_, err := db.writer.Exec(`UPDATE umpire_saves SET written = 1; UPDATE umpire_scores SET written = 1`)
	check(t, err)
	lease, err := db.Acquire(ctx, bagOf(visitor, "first"))
	check(t, err)
	check(t, db.Write(ctx, storage.Batch{Release: []storage.Fence{lease.Fence}, Scores: []storage.Score{{Board: wins, User: scorer, Value: 99}}}))

	check(t, db.pruneGuests(ctx, time.Now().AddDate(-1, 0, 0)))
	for user, want := range map[string]int{idle: 0, banned: 0, visitor: 1, scorer: 1, account: 1} {
		if e := exported(t, db, user); len(e.Saves) != want || len(e.Scores) != want || e.Ban != nil {
			t.Errorf("what is left of %s is %+v", user, e)
		}
	}
	if rank := exported(t, db, visitor).Scores[0].Rank; rank != 1 {
		t.Errorf("the best who is left has the rank %d", rank)
	}
}

func testCopying(t *testing.T, between string) {
	ctx, first, last := t.Context(), open(t, newFile(t)), newFile(t)
	play(t, first, "guest", 5)
	_, err := first.Adopt(ctx, storage.Adoption{Guest: "guest", Account: "ann"})
	var rivals storage.Batch
	for i := range 2*rowsPerStatement + 1 {
		rivals.Scores = append(rivals.Scores, storage.Score{Board: wins, User: strconv.Itoa(i), Value: int64(i)})
	}
	check(t, errors.Join(err, first.Write(ctx, rivals), first.PutBans(ctx, []storage.Ban{{Subject: storage.BanSubject("ann"), Made: time.Now()}})))
	playing := hold(t, first, "bob", 1)
	_, err = first.copyTo(ctx, between)
	wantError(t, err, "stop the game first")
	check(t, first.Write(ctx, storage.Batch{Release: []storage.Fence{playing.Fence}}))

	_, err = first.copyTo(ctx, between)
	check(t, err)
	_, err = first.copyTo(ctx, between)
	wantError(t, err, "replaces nothing")
	_, err = open(t, between).copyTo(ctx, last)
	check(t, err)
	copied := open(t, last)
	play(t, copied, "ann", 5) // whose score was counted before
	if got, want := exported(t, copied, "ann"), exported(t, first, "ann"); !reflect.DeepEqual(got, want) || got.Former == nil || got.Scores[0].Rank != 6 {
		t.Errorf("the copy has %+v, want %+v", got, want)
	}
}

func TestWritesThatWaitShareATransactionAndFailAlone(t *testing.T) {
	t.Parallel()
	db := open(t, newFile(t))
	var writers sync.WaitGroup
	transactions, answers := map[*tx]bool{}, make([]error, 40)
	check(t, db.write(t.Context(), nil, func(*tx) error {
		var started sync.WaitGroup
		for i := range answers {
			started.Add(1)
			writers.Go(func() {
				started.Done()
				answers[i] = db.write(t.Context(), nil, func(x *tx) error {
					transactions[x] = true
					x.exec(`INSERT INTO umpire_writers VALUES (?, 1, 1)`, strconv.Itoa(i))
					if i%4 == 1 {
						x.exec(`INSERT INTO nowhere VALUES (1)`)
					}
					if i%4 == 2 {
						return storage.ErrInvalid
					}
					return nil
				})
			})
		}
		started.Wait()
		return nil
	}))
	writers.Wait()
	for i, answer := range answers {
		var stored bool
		check(t, db.reader.QueryRow(`SELECT COUNT(*) FROM umpire_writers WHERE writer = ?`, strconv.Itoa(i)).Scan(&stored))
		if want := i%4 == 0 || i%4 == 3; stored != want || (answer == nil) != want {
			t.Errorf("write %d got %v, and is stored: %v", i, answer, stored)
		}
	}
	if len(transactions) > len(answers)/2 {
		t.Errorf("%d writes took %d transactions", len(answers), len(transactions))
	}
}

func TestNothingIsConfirmedOnceTheFileHasGone(t *testing.T) {
	t.Parallel()
	path := newFile(t)
	db := open(t, path)
	batch := storage.Batch{Writes: []storage.Write{setBag("ann", hold(t, db, "ann", 1), 2)}}
	if os.Rename(path, path+".old") != nil {
		t.Skip("this system does not let an open file go")
	}
	wantError(t, db.Write(t.Context(), batch), "deleted, moved or replaced")
	check(t, os.Rename(path+".old", path))
	check(t, db.Write(t.Context(), batch))
}

func TestABackupBesideAnOldLogIsRefused(t *testing.T) {
	t.Parallel()
	path, restored := newFile(t), newFile(t)
	db := open(t, path)
	play(t, db, "ann", 90)
	check(t, db.backup(t.Context(), restored))
	hold(t, db, "ann", 70)
	log, err := os.ReadFile(path + "-wal")
	check(t, errors.Join(err, os.WriteFile(restored+"-wal", log, 0o600)))
	wantError(t, openError(t, restored, serving), "delete "+restored+"-wal")
	check(t, os.Remove(restored+"-wal"))
	if got := coins(t, open(t, restored), "ann"); got != 90 {
		t.Errorf("the backup has %d coins, want 90", got)
	}
}

// BenchmarkWriters gives the time of a batch when 50 rooms write at once.
func BenchmarkWriters(b *testing.B) {
	opened, err := Open(b.Context(), filepath.Join(b.TempDir(), "game.db"), serving)
	if err != nil {
		b.Fatal(err)
	}
	defer opened.Close()
	var rooms sync.WaitGroup
	b.ResetTimer()
	for room := range 50 {
		rooms.Go(func() {
			user := fmt.Sprint(room)
			lease, err := opened.Acquire(b.Context(), bagOf(user, "first"))
			for n := room; n < b.N && err == nil; n += 50 {
				err = opened.Write(b.Context(), storage.Batch{Writer: user, Seq: int64(n + 1), Writes: []storage.Write{setBag(user, lease, n)}})
			}
			if err != nil {
				b.Error(err)
			}
		})
	}
	rooms.Wait()
}
