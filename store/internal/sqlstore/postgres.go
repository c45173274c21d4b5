package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"hash/fnv"
	"net"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/umpire/umpire/internal/storage"
)

// startPatience is how long a server waits for a Postgres that is starting beside it.
const startPatience = 10 * time.Second

// Postgres's error codes.
const deadlock, shutDown, startingUp = "40P01", "57P01", "57P03"

var postgres = dialect{
	name:       "postgres",
	now:        `CAST(EXTRACT(EPOCH FROM statement_timestamp()) * 1000000 AS BIGINT)`,
	skipLocked: ` FOR UPDATE SKIP LOCKED`,
	hasFormat:  `SELECT EXISTS (SELECT 1 FROM pg_tables WHERE tablename = 'umpire_format' AND schemaname = ANY (current_schemas(false)))`,
	numbered:   true,
	snapshot:   sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true},
	// Each statement must see what the last holder of a lock committed, whatever the server's default.
	writing: sql.TxOptions{Isolation: sql.LevelReadCommitted},
	start:   startInPostgres,
	passing: func(err error) bool { return hasCode(err, deadlock, shutDown) },
}

func hasCode(err error, codes ...string) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.Contains(codes, failure.Code)
}

// startInPostgres takes the locks in one order, so that no two transactions wait for each other. It also has
// Postgres drop this connection if it falls silent, or a server that froze here would hold them for ever.
// A commit waits for the disk, even where the database's default is not to.
//
// Every statement has an index made for it. The planner is told to use that, since it would otherwise
// keep the plan that suited an empty table until the next ANALYZE, however fast the table grows.
func startInPostgres(t *tx, keys []string) {
	ids := make([]int64, len(keys))
	for i, key := range keys {
		ids[i] = lockID(key)
	}
	slices.Sort(ids)
	t.exec(`SELECT set_config('idle_in_transaction_session_timeout', '5s', true), set_config('jit', 'off', true),
		set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true), set_config('enable_sort', 'off', true),
		set_config('synchronous_commit', REPLACE(current_setting('synchronous_commit'), 'off', 'on'), true),
		(SELECT COUNT(pg_advisory_xact_lock(id)) FROM unnest(CAST(? AS BIGINT[])) AS id)`, slices.Compact(ids))
}

func lockID(key string) int64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte("umpire:" + key)) // it never fails
	return int64(h.Sum64())
}

func openPostgres(ctx context.Context, at location, options storage.Options) (*DB, error) {
	pool := stdlib.OpenDB(*at.postgres)
	pool.SetMaxOpenConns(at.connections)
	pool.SetMaxIdleConns(at.connections)
	db := &DB{dialect: postgres, writer: pool, reader: pool}
	err := db.reach(ctx)
	if err == nil {
		err = db.checkFormat(ctx)
	}
	if errors.Is(err, errOlder) && !options.Visiting {
		err = db.migrateInTurn(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot use the database at %s: %w", at, err), db.Close())
	}
	return db, nil
}

// reach waits for Postgres to answer. Its error is the first, and not that the wait ran out.
func (db *DB) reach(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	notYet := func(err error) bool {
		_, unreachable := errors.AsType[*net.OpError](err)
		return unreachable || hasCode(err, startingUp)
	}
	var first error
	err := retry(ctx, 200*time.Millisecond, notYet, func() error {
		err := db.writer.PingContext(ctx)
		first = cmp.Or(first, err)
		return err
	})
	if err != nil && ctx.Err() != nil {
		err = first
	}
	if answer, ok := errors.AsType[*pgconn.PgError](err); ok { // without the tries before it, such as one with TLS
		return answer
	}
	return err
}

// migrateInTurn holds a lock on one connection while it migrates on another. The lock is a
// transaction's and not a session's, so that it works through a pooler too.
func (db *DB) migrateInTurn(ctx context.Context) error {
	turn, err := db.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = turn.Rollback() }() // it changed nothing
	const wait = `SELECT set_config('idle_in_transaction_session_timeout', '0', true), pg_advisory_xact_lock($1)`
	if _, err := turn.ExecContext(ctx, wait, lockID("format")); err != nil {
		return err
	}
	return db.migrate(ctx)
}
