package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/umpire/umpire/internal/storage"
)

const (
	firstPrune, pruneEvery = time.Minute, time.Hour
	// pruneRows bounds one transaction, so that saves never wait long behind it.
	pruneRows = 1000
	// mostReceipts is how many of one user's are kept.
	mostReceipts = 1000
)

// stale lists the rows that are needed only for a time, which is the condition's parameter.
var stale = []struct{ table, key, condition string }{
	{"umpire_receipts", "account, board, id", "written < ?"},
	{"umpire_writers", "writer", "written < ?"},
	{"umpire_heirs", "digest", "ends < ?"},
	{"umpire_leases", "fence", "expires < ?"},
	{"umpire_rooms", "owner", "written < ? AND (name = '' OR bytes = 0) AND owner NOT IN (SELECT owner FROM umpire_leases)"},
	{"umpire_bans", "subject", "made < ? AND ends <= NOW"},
}

func (db *DB) pruneOften(ctx context.Context, options storage.Options) {
	for wait := firstPrune; ; wait = pruneEvery {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return
		}
		err := errors.Join(db.prune(ctx, time.Now().Add(-storage.Retention)), db.pruneReceipts(ctx))
		if options.GuestIdle > 0 {
			err = errors.Join(err, db.pruneGuests(ctx, time.Now().Add(-options.GuestIdle)))
		}
		if err != nil && ctx.Err() == nil {
			options.Log.Warn("could not remove the database's stale rows", "error", err)
		}
	}
}

func (db *DB) prune(ctx context.Context, before time.Time) error {
	for _, s := range stale {
		statement := fmt.Sprintf(`DELETE FROM %[1]s WHERE (%[2]s) IN (SELECT %[2]s FROM %[1]s WHERE %[3]s LIMIT %[4]d%[5]s)`,
			s.table, s.key, s.condition, pruneRows, db.skipLocked)
		for removed := int64(pruneRows); removed == pruneRows; {
			err := db.write(ctx, nil, func(t *tx) error {
				removed = t.exec(statement, before.UnixMicro())
				return nil
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// pruneReceipts keeps each user's newest, and any that were written with the last of those.
func (db *DB) pruneReceipts(ctx context.Context) error {
	var users []string
	err := db.read(ctx, func(t *tx) {
		users = t.query(`SELECT account FROM umpire_receipts GROUP BY account HAVING COUNT(*) > ?`, mostReceipts).texts()
	})
	for i := 0; i < len(users) && err == nil; i++ {
		err = db.write(ctx, []string{scoresLock}, func(t *tx) error {
			t.exec(`DELETE FROM umpire_receipts WHERE account = ? AND written + 0 <
				(SELECT written + 0 AS at FROM umpire_receipts WHERE account = ? ORDER BY at DESC LIMIT 1 OFFSET ?)`, users[i], users[i], mostReceipts-1)
			return nil
		})
	}
	return err
}
