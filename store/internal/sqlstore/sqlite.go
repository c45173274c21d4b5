package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/umpire/umpire/internal/site"
	"github.com/umpire/umpire/internal/storage"
)

// Nothing here may open a database's file but through SQLite: on Unix, to close any
// descriptor of a file drops all of the process's locks on it.

const sqliteReaders = 4

// errNoLog is the error of a file that has yet to be prepared, such as a backup that was just restored.
var errNoLog = errors.New("it has no write-ahead log")

var sqlite = dialect{
	name:      "sqlite",
	now:       `CAST(unixepoch('subsec') * 1000000 AS INTEGER)`,
	hasFormat: `SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'umpire_format')`,
	snapshot:  sql.TxOptions{ReadOnly: true},
	start:     func(*tx, []string) {}, // a writer has the whole file
	passing:   isBusy,
}

func isBusy(err error) bool {
	failure, ok := errors.AsType[*driver.Error](err)
	return ok && failure.Code()&0xff == codes.SQLITE_BUSY
}

// connect returns a pool on a file that exists. SQLite's own wait for a lock ignores contexts, so callers retry instead.
func connect(path string, size int, pragmas ...string) *sql.DB {
	pool := poolOf(path, url.Values{"mode": {"rw"}, "_txlock": {"immediate"}, "_pragma": pragmas})
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	return pool
}

func poolOf(path string, settings url.Values) *sql.DB {
	name := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: settings.Encode()}
	pool, _ := sql.Open("sqlite", name.String()) // it fails only for an unknown driver
	return pool
}

func openSQLite(ctx context.Context, at location, options storage.Options) (*DB, error) {
	if options.Clustered {
		return nil, fmt.Errorf("servers that share a Directory must share a database, and %s is a SQLite file: give a postgres:// URL, to store.At or as $DATABASE_URL", at)
	}
	err := findFile(at.path, !options.Visiting)
	if err == nil {
		err = checkLog(ctx, at.path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the database %s: %w", at, err)
	}
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	var db *DB
	// Servers that start at once are in each other's way, so each pauses for a time of its own.
	again := func(err error) bool {
		return isBusy(err) || errors.Is(err, errNoLog) || errors.Is(err, errOlder) && !options.Visiting
	}
	err = retry(ctx, retryPause+rand.N(5*retryPause), again, func() (err error) {
		if !options.Visiting {
			if err := prepareAlone(ctx, at.path); err != nil && !isBusy(err) {
				return err
			}
		}
		db, err = openShared(ctx, at.path, options.Visiting)
		return err
	})
	switch {
	case err == nil:
		return db, nil
	case again(err) || errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("cannot prepare the database %s while another program has it open: stop that one first (%w)", at, err)
	}
	return nil, fmt.Errorf("cannot use the database %s: %w", at, explain(err))
}

func explain(err error) error {
	if failure, ok := errors.AsType[*driver.Error](err); ok {
		switch failure.Code() & 0xff {
		case codes.SQLITE_READONLY, codes.SQLITE_CANTOPEN:
			return fmt.Errorf("this user must be able to write both the file and its folder: %w", err)
		}
	}
	return err
}

// findFile checks that the path is a file. With create it makes a missing one, for this user's eyes alone.
func findFile(path string, create bool) error {
	info, err := os.Stat(path)
	switch {
	case err == nil && !info.Mode().IsRegular():
		return fmt.Errorf("it is not a file: name one, such as %s", filepath.Join(path, "game.db"))
	case !errors.Is(err, fs.ErrNotExist):
		return err
	case !create:
		return errors.New("there is no such file: run this in the game's folder, or give -store")
	}
	folder := filepath.Dir(path)
	if _, err := os.Stat(folder); err != nil {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return err
		}
		// The folder is ours, and nothing in it belongs in a repository.
		if err := os.WriteFile(filepath.Join(folder, ".gitignore"), []byte("*\n"), 0o600); err != nil {
			return err
		}
	}
	if err := createEmpty(path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// checkLog fails if a backup was put beside the log of the file that it replaced, which SQLite would apply to it.
// A file's header says whether it has a log, from before one is made. A backup's says that it has none.
func checkLog(ctx context.Context, path string) error {
	if log, err := os.Stat(path + "-wal"); err != nil || log.Size() == 0 {
		return nil //nolint:nilerr // there is no log to apply
	}
	pool := poolOf(path, url.Values{"mode": {"ro"}, "immutable": {"1"}}) // which ignores the log
	defer func() { _ = pool.Close() }()                                  // nothing was written
	var version []byte
	err := pool.QueryRowContext(ctx, `SELECT substr(data, 19, 1) FROM sqlite_dbpage WHERE pgno = 1`).Scan(&version)
	if err == nil && string(version) == "\x01" { // any other trouble shows as the file is opened
		return fmt.Errorf("it is a backup, and the files beside it are left from the database that it replaced: delete %[1]s-wal and %[1]s-shm", path)
	}
	return nil
}

func createEmpty(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

// prepareAlone does what needs the file to itself, and is busy if anybody has it open. It migrates, and ends
// the leases, whose holders must be dead: a server that crashed does not keep its players waiting when it returns.
func prepareAlone(ctx context.Context, path string) error {
	pool := connect(path, 1, "locking_mode(EXCLUSIVE)", "synchronous(FULL)", "fullfsync(ON)")
	defer func() { _ = pool.Close() }()                                         // all is committed by then
	if _, err := pool.ExecContext(ctx, `BEGIN EXCLUSIVE; COMMIT`); err != nil { // in this mode the lock stays
		return err
	}
	db := &DB{dialect: sqlite, writer: pool, reader: pool}
	if err := db.migrate(ctx); err != nil {
		return err
	}
	var mark int64
	if err := pool.QueryRowContext(ctx, `PRAGMA application_id`).Scan(&mark); err != nil {
		return err
	}
	if mark == 0 { // a file that has another is the game's own
		if _, err := pool.ExecContext(ctx, fmt.Sprintf(`PRAGMA application_id = %d`, site.DatabaseMark)); err != nil {
			return err
		}
	}
	_, err := pool.ExecContext(ctx, `PRAGMA journal_mode = WAL; DELETE FROM umpire_leases`)
	return err
}

func openShared(ctx context.Context, path string, visiting bool) (*DB, error) {
	db := &DB{
		dialect: sqlite,
		// A commit reaches the disk before it returns, which on macOS takes fullfsync, and what is deleted is overwritten.
		writer: connect(path, 1, "synchronous(FULL)", "fullfsync(ON)", "secure_delete(ON)", "temp_store(MEMORY)", "cache_size(-32768)", "journal_size_limit(67108864)"),
		reader: connect(path, sqliteReaders+1),
	}
	var err error
	db.pinned, err = db.reader.Conn(ctx)
	var mode string
	if err == nil { // once it has read, a connection to a file with a log holds a shared lock until it closes
		_, err = db.pinned.ExecContext(ctx, sqlite.hasFormat)
	}
	if err == nil {
		err = db.pinned.QueryRowContext(ctx, `PRAGMA journal_mode`).Scan(&mode)
	}
	if err == nil {
		err = db.checkFormat(ctx)
	}
	if err == nil && !visiting && mode != "wal" {
		err = errNoLog
	}
	if err == nil {
		db.group, err = newGroup(db, path)
	}
	if err != nil {
		_ = db.Close() // nothing was written
		return nil, err
	}
	return db, nil
}
