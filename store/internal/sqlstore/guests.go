package sqlstore

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/storage"
)

// guestsAtOnce bounds one transaction, so that saves never wait long behind it.
const guestsAtOnce = 50

// noteVisit keeps a guest whose saves are loaded from counting as idle, whether or not they change.
func (t *tx) noteVisit(owner storage.Owner) {
	if storage.IsGuest(strings.TrimPrefix(string(owner), string(storage.Account("")))) {
		t.exec(`UPDATE umpire_saves SET written = NOW WHERE owner = ? AND written < NOW - ?`, owner, time.Hour.Microseconds())
	}
}

// guestRows lists where guests have rows: the column that names them, what comes before the id there, and the row's time.
var guestRows = []struct{ table, column, prefix, time string }{
	{"umpire_saves", "owner", string(storage.Account("")), "written"},
	{"umpire_scores", "account", "", "written"},
	{"umpire_bans", "subject", storage.BanSubject(""), "made"},
}

// pruneGuests removes all of each guest who has not played, or been banned, since a time.
func (db *DB) pruneGuests(ctx context.Context, since time.Time) error {
	for _, rows := range guestRows {
		// The three columns sort by bytes, and no id has a character after "~".
		find := `SELECT ` + rows.column + ` FROM ` + rows.table + ` WHERE ` + rows.column + ` > ? AND ` + rows.column + ` < ?
			GROUP BY 1 HAVING MAX(` + rows.time + `) < ? ORDER BY 1 LIMIT ?`
		first := rows.prefix + storage.GuestPrefix
		for after := first; after != ""; {
			var found []string
			err := db.read(ctx, func(t *tx) { found = t.query(find, after, first+"~", since.UnixMicro(), guestsAtOnce).texts() })
			after = ""
			for i, key := range found {
				found[i], after = strings.TrimPrefix(key, rows.prefix), key
			}
			guests := slices.DeleteFunc(found, func(user string) bool { return !storage.IsGuest(user) })
			if err == nil && len(guests) > 0 {
				err = db.removeIfIdle(ctx, guests, since)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (db *DB) removeIfIdle(ctx context.Context, guests []string, since time.Time) error {
	locks := []string{scoresLock, bansLock}
	for _, guest := range guests {
		locks = append(locks, string(storage.Account(guest)))
	}
	return db.write(ctx, locks, func(t *tx) error {
		for _, guest := range guests {
			active := t.held(storage.Account(guest)) != nil
			for _, rows := range guestRows {
				recent := `SELECT 1 FROM ` + rows.table + ` WHERE ` + rows.column + ` = ? AND ` + rows.time + ` >= ?`
				active = active || t.query(recent, rows.prefix+guest, since.UnixMicro()).first(new(int))
			}
			if !active {
				t.remove(guest)
				t.exec(`DELETE FROM umpire_bans WHERE subject = ?`, storage.BanSubject(guest))
			}
		}
		return nil
	})
}
