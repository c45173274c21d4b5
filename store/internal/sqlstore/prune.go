package sqlstore

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/umpire/umpire/internal/storage"
)

const (
	firstPrune, pruneEvery = time.Minute, time.Hour
	// pruneRows bounds one transaction, so that saves never wait long behind it.
	pruneRows = 1000
)

// stale lists the rows that are needed only for a time, which is the condition's parameter.
var stale = []struct{ table, key, condition string }{
	{"umpire_receipts", "account, board, id", "written < ?"},
	{"umpire_writers", "writer", "written < ?"},
	{"umpire_heirs", "digest", "ends < ?"},
	{"umpire_leases", "fence", "expires < ?"},
	{"umpire_bans", "subject", "made < ? AND ends <= NOW"},
}

func (db *DB) pruneOften(ctx context.Context, log *slog.Logger) {
	for wait := firstPrune; ; wait = pruneEvery {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return
		}
		if err := db.prune(ctx, time.Now().Add(-storage.Retention)); err != nil && ctx.Err() == nil {
			log.Warn("could not remove the database's stale rows", "error", err)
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
