package sqlstore

import (
	"context"
	"database/sql"
	"time"

	"github.com/umpire/umpire/internal/storage"
)

// bansLock is held by whatever changes bans.
const bansLock = "bans"

// PutBans implements storage.Store.
func (db *DB) PutBans(ctx context.Context, bans []storage.Ban) error {
	if err := storage.CheckBans(bans); err != nil {
		return err
	}
	return db.write(ctx, []string{bansLock}, func(t *tx) error {
		for _, ban := range bans {
			ends := sql.NullInt64{Int64: ban.Until.UnixMicro(), Valid: !ban.Until.IsZero()}
			t.exec(`INSERT INTO umpire_bans (subject, guest, reason, ends, made) VALUES (?, ?, ?, ?, ?)
				ON CONFLICT (subject) DO UPDATE SET guest = excluded.guest, reason = excluded.reason, ends = excluded.ends, made = excluded.made
				WHERE umpire_bans.made < excluded.made`, ban.Subject, storage.Text(ban.Guest), storage.Text(ban.Reason), ends, ban.Made.UnixMicro())
		}
		return nil
	})
}

// Bans implements storage.Store.
func (db *DB) Bans(ctx context.Context) (bans []storage.Ban, err error) {
	err = db.read(ctx, func(t *tx) { bans = t.bans(``) })
	return bans, err
}

func (t *tx) bans(where string, args ...any) (bans []storage.Ban) {
	var ban storage.Ban
	var ends sql.NullInt64
	var made int64
	for range t.query(`SELECT subject, guest, reason, ends, made FROM umpire_bans `+where, args...).each(&ban.Subject, &ban.Guest, &ban.Reason, &ends, &made) {
		ban.Made, ban.Until = time.UnixMicro(made).UTC(), time.Time{}
		if ends.Valid {
			ban.Until = time.UnixMicro(ends.Int64).UTC()
		}
		bans = append(bans, ban)
	}
	return bans
}
