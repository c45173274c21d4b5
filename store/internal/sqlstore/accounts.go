package sqlstore

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/storage"
)

// digest stands for a user in umpire_heirs, so that one who was deleted is not named there.
func digest(user string) string {
	sum := sha256.Sum256([]byte(user))
	return hex.EncodeToString(sum[:16])
}

// bequeath never shortens an heir's time, so a retired guest stays so.
func (t *tx) bequeath(user string, heir storage.Heir) {
	guest := ""
	if heir.User != "" {
		guest = user
	}
	t.exec(`INSERT INTO umpire_heirs (digest, guest, heir, ends) VALUES (?, ?, ?, ?)
		ON CONFLICT (digest) DO UPDATE SET guest = excluded.guest, heir = excluded.heir, ends = excluded.ends WHERE umpire_heirs.ends < excluded.ends`,
		digest(user), guest, heir.User, heir.Until.UnixMicro())
}

func (t *tx) user(name string) (u storage.User) {
	t.query(`SELECT EXISTS (SELECT 1 FROM umpire_saves WHERE owner = ?) OR EXISTS (SELECT 1 FROM umpire_scores WHERE account = ?),
		EXISTS (SELECT 1 FROM umpire_leases WHERE owner = ? AND NOT void), EXISTS (SELECT 1 FROM umpire_heirs WHERE digest = ? AND ends + 0 = ?)`,
		storage.Account(name), name, storage.Account(name), digest(name), storage.Forever.UnixMicro()).first(&u.Progress, &u.Playing, &u.Retired)
	var guest string
	for range t.query(`SELECT guest FROM umpire_heirs WHERE heir = ?`, name).each(&guest) {
		u.Former = append(u.Former, guest)
	}
	slices.Sort(u.Former)
	return u
}

// Lookup implements storage.Store.
func (db *DB) Lookup(ctx context.Context, user string) (found storage.User, err error) {
	if err := storage.CheckKeys(string(storage.Account(user))); err != nil {
		return found, err
	}
	err = db.read(ctx, func(t *tx) { found = t.user(user) })
	return found, err
}

// Adopt implements storage.Store.
func (db *DB) Adopt(ctx context.Context, a storage.Adoption) (done bool, err error) {
	if err := a.Check(); err != nil {
		return false, err
	}
	from, to := storage.Account(a.Guest), storage.Account(a.Account)
	err = db.write(ctx, []string{string(from), string(to), scoresLock}, func(t *tx) error {
		guest := t.user(a.Guest)
		done = t.user(a.Account).MayAdopt(guest)
		if !done {
			return nil
		}
		if guest.HasAny() {
			inWay := append(t.held(from), t.held(to)...)
			if err := a.Against(inWay); err != nil {
				return err
			}
			t.end(inWay)
			t.exec(`UPDATE umpire_saves SET owner = ? WHERE owner = ?`, to, from)
			t.exec(`UPDATE umpire_scores SET account = ? WHERE account = ?`, a.Account, a.Guest)
			t.exec(`UPDATE umpire_receipts SET account = ? WHERE account = ?`, a.Account, a.Guest) // an account with no score has none
		}
		t.bequeath(a.Guest, storage.Heir{User: a.Account, Until: storage.Forever})
		return nil
	})
	return done && err == nil, err
}

// Export implements storage.Store.
func (db *DB) Export(ctx context.Context, user string) (export storage.Export, err error) {
	if err := storage.CheckKeys(string(storage.Account(user))); err != nil {
		return export, err
	}
	err = db.read(ctx, func(t *tx) {
		export = storage.Export{User: user, Former: t.user(user).Former, Saves: t.saves(storage.Account(user)), Scores: t.standings(user)}
		for _, ban := range t.bans(`WHERE subject = ?`, storage.BanSubject(user)) {
			if !ban.Over(time.Now()) {
				export.Ban = &ban
			}
		}
	})
	return export, err
}

func (t *tx) standings(user string) []storage.Standing {
	var boards []board
	b := board{t: t}
	q := t.query(`SELECT b.id, b.name, b.season, b.lowest_first FROM umpire_scores s JOIN umpire_boards b ON b.id = s.board WHERE s.account = ?`, user)
	for range q.each(&b.id, &b.Name, &b.Season, &b.LowestFirst) {
		boards = append(boards, b)
	}
	slices.SortFunc(boards, func(a, b board) int { return a.Compare(b.Board) })
	standings := []storage.Standing{}
	for _, b := range boards {
		for _, e := range b.around(user, 0) {
			standings = append(standings, storage.Standing{Board: b.Board, Entry: e})
		}
	}
	return standings
}

// Delete implements storage.Store.
func (db *DB) Delete(ctx context.Context, user string) error {
	owner := storage.Account(user)
	if err := storage.CheckKeys(string(owner)); err != nil {
		return err
	}
	return db.write(ctx, []string{string(owner), scoresLock}, func(t *tx) error {
		playing := t.exec(`UPDATE umpire_leases SET void = TRUE WHERE owner = ?`, owner) > 0
		t.exec(`UPDATE umpire_heirs SET guest = '', heir = '' WHERE heir = ?`, user)
		t.bequeath(user, storage.NoHeir(playing))
		t.remove(user)
		return nil
	})
}

// remove needs the user's lock and scoresLock.
func (t *tx) remove(user string) {
	t.exec(`DELETE FROM umpire_saves WHERE owner = ?`, storage.Account(user))
	t.exec(`DELETE FROM umpire_receipts WHERE account = ?`, user)
	changes := counts{}
	var board, key int64
	for range t.query(`DELETE FROM umpire_scores WHERE account = ? RETURNING board, sort_key`, user).each(&board, &key) {
		changes.add(board, key, -1)
	}
	changes.apply(t)
}
