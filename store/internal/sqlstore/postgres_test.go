//go:build services

package sqlstore

import (
	"errors"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/umpire/umpire/internal/pgtest"
	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/internal/storage/storagetest"
)

func TestPostgres(t *testing.T) {
	t.Parallel()
	// A host may have chosen another isolation than the default, which the store must not rely on.
	server, err := pgtest.Start(0, "fsync=off", "default_transaction_isolation='repeatable read'")
	check(t, err)
	t.Cleanup(func() { check(t, server.Close()) })
	database, err := server.NewDatabase()
	check(t, err)
	admin := open(t, database)
	var schemas atomic.Int32
	empty := func(t *testing.T) string { // a schema is quicker to make than a database
		name := "schema" + strconv.Itoa(int(schemas.Add(1)))
		_, err := admin.writer.Exec("CREATE SCHEMA " + name)
		check(t, err)
		return database + "?search_path=" + name
	}

	// This one mostly waits, so it runs beside the others.
	var frozen sync.WaitGroup
	frozen.Go(func() {
		t.Run("a server that freezes in a transaction holds nobody up for ever", func(t *testing.T) { testFreezing(t, empty(t)) })
	})
	t.Run("contract", func(t *testing.T) {
		storagetest.Run(t, func(t *testing.T) (a, b storage.Store) {
			location := empty(t)
			return open(t, location), open(t, location)
		})
	})
	t.Run("opening", func(t *testing.T) { testOpening(t, empty) })

	t.Run("a password may hold anything, and no error shows it", func(t *testing.T) {
		const password = "hunter/2?#@ %"
		_, err := admin.writer.Exec(`CREATE ROLE reader LOGIN PASSWORD '` + password + `'; CREATE SCHEMA bare; GRANT USAGE ON SCHEMA bare TO reader`)
		check(t, err)
		at := "@" + server.Addr
		for typed, words := range map[string]string{
			"postgresql://reader:" + password + at + "/game1?search_path=bare": "permission denied",
			"postgres://reader:" + url.PathEscape(password) + at + "/missing":  `"missing" does not exist`,
			"postgres://reader:hunter3" + at + "/game1":                        "authentication failed",
		} {
			err := openError(t, typed, serving)
			wantError(t, err, words)
			if err != nil && strings.Contains(err.Error(), "hunter") {
				t.Errorf("an error shows the password: %v", err)
			}
		}
		wantError(t, admin.backup(t.Context(), newFile(t)), "pg_dump")
	})

	frozen.Wait()
	t.Run("a crash loses nothing that was stored, and a server waits for the start", func(t *testing.T) {
		location := empty(t)
		db := open(t, location)
		batch := storage.Batch{Writer: "room", Seq: 1, Writes: []storage.Write{setBag("ann", hold(t, db, "ann", 1), 2)}}
		check(t, server.Kill())
		err := db.Write(t.Context(), batch)
		if _, lost := errors.AsType[*storage.LostError](err); err == nil || lost || strings.Contains(err.Error(), server.Password) {
			t.Errorf("a write with no database gave %v", err)
		}
		var starting sync.WaitGroup
		var early error
		starting.Go(func() { early = openError(t, location, serving) })
		check(t, server.Restart())
		starting.Wait()
		check(t, early)
		if got := coins(t, db, "ann"); got != 1 {
			t.Errorf("after the crash ann has %d coins", got)
		}
		check(t, db.Write(t.Context(), batch))
		if got := coins(t, db, "ann"); got != 2 {
			t.Errorf("after the retry ann has %d coins", got)
		}
	})
}

func testFreezing(t *testing.T, location string) {
	frozen, other := open(t, location), open(t, location)
	lease := hold(t, frozen, "ann", 1)
	claim := bagOf("ann", "other")
	claim.Replace = []storage.Fence{lease.Fence}
	var takeover error
	err := frozen.write(t.Context(), []string{string(claim.Owner)}, func(tx *tx) error {
		tx.store([]storage.Write{setBag("ann", lease, 2)})
		_, takeover = other.Acquire(t.Context(), claim)
		return nil
	})
	if takeover != nil || err == nil || coins(t, other, "ann") != 1 {
		t.Errorf("the takeover gave %v, and the frozen write %v", takeover, err)
	}
}
