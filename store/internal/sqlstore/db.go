// Package sqlstore implements storage.Store on SQLite and on Postgres, with one set of statements for both.
package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/storage"
)

// retryPause is the time between tries of what the database turned away for a moment.
const retryPause = 10 * time.Millisecond

// A dialect is what differs between the databases.
type dialect struct {
	name              string // of its folder of migrations
	now               string // an expression for the database's time, in microseconds
	skipLocked        string // what makes a SELECT lock the rows that it can, and pass over the rest
	hasFormat         string // a query for whether the table of formats exists
	numbered          bool   // parameters are $1, $2 and not ?
	snapshot, writing sql.TxOptions
	// start is a transaction's first step. Until it ends, it keeps out each other that names any of the same locks.
	start func(t *tx, locks []string)
	// passing reports whether an error undid its transaction, and trying again at once may work.
	passing func(error) bool
}

// A DB is an open database.
type DB struct {
	dialect
	writer, reader *sql.DB
	group          *group    // SQLite's, through which all writes go
	pinned         *sql.Conn // SQLite's sign to other processes that this one is alive
	stop           context.CancelFunc
	tasks          sync.WaitGroup
}

// Open opens the database at a path or a URL, and makes or migrates its tables. No error quotes a password.
func Open(ctx context.Context, typed string, options storage.Options) (storage.Opened, error) {
	at, err := parseLocation(typed)
	if err != nil {
		return storage.Opened{}, err
	}
	open := openPostgres
	if at.path != "" {
		open = openSQLite
	}
	db, err := open(ctx, at, options)
	if err != nil {
		return storage.Opened{}, err
	}
	tasks, stop := context.WithCancel(context.Background())
	db.stop = stop
	if !options.Visiting {
		db.tasks.Go(func() { db.pruneOften(tasks, options) })
	}
	return storage.Opened{Store: db, Where: at.String(), Backup: db.backup, Copy: db.copyTo}, nil
}

// Close implements storage.Store. It may be called again.
func (db *DB) Close() error {
	if db.stop != nil {
		db.stop()
	}
	db.tasks.Wait()
	if db.pinned != nil {
		_ = db.pinned.Close() // it fails only the second time
	}
	return errors.Join(db.reader.Close(), db.writer.Close())
}

// write runs f in a transaction that holds the locks. F may run more than once.
func (db *DB) write(ctx context.Context, locks []string, f func(*tx) error) error {
	if db.group != nil {
		return db.group.write(ctx, f)
	}
	return db.transact(ctx, db.writer, &db.writing, locks, f)
}

// read runs f on one moment of the database. F may run more than once.
func (db *DB) read(ctx context.Context, f func(*tx)) error {
	return db.transact(ctx, db.reader, &db.snapshot, nil, func(t *tx) error {
		f(t)
		return nil
	})
}

func (db *DB) transact(ctx context.Context, pool *sql.DB, options *sql.TxOptions, locks []string, f func(*tx) error) error {
	return retry(ctx, retryPause, db.passing, func() error { return db.attempt(ctx, pool, options, locks, f) })
}

func (db *DB) attempt(ctx context.Context, pool *sql.DB, options *sql.TxOptions, locks []string, f func(*tx) error) error {
	begun, err := db.begin(ctx, pool, options)
	if err != nil {
		return err
	}
	defer func() { _ = begun.Rollback() }() // it does nothing after a commit
	t := &tx{ctx: ctx, sql: begun, dialect: &db.dialect}
	db.start(t, locks)
	err = f(t)
	switch {
	case t.err != nil: // first, since f's answer may rest on rows that it never got
		return t.err
	case err != nil:
		return err
	}
	return begun.Commit()
}

// begin passes over the connections that died in the pool, so that the first call after an outage works.
func (db *DB) begin(ctx context.Context, pool *sql.DB, options *sql.TxOptions) (*sql.Tx, error) {
	for open := pool.Stats().OpenConnections; ; open-- {
		begun, err := pool.BeginTx(ctx, options)
		if err == nil || open == 0 || db.passing(err) {
			return begun, err
		}
	}
}

// retry calls try until it ends in another way than a passing error, or ctx ends.
func retry(ctx context.Context, pause time.Duration, passing func(error) bool, try func() error) error {
	for {
		err := try()
		if err == nil || !passing(err) {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return err
		}
	}
}
