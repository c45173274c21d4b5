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

func (t *tx) bequeath(user string, heir storage.Heir) {
	t.exec(`INSERT INTO umpire_heirs (digest, heir, ends) VALUES (?, ?, ?) ON CONFLICT (digest) DO UPDATE SET heir = excluded.heir, ends = excluded.ends`,
		digest(user), heir.User, heir.Until.UnixMicro())
}

func (t *tx) hasAny(user string) (has bool) {
	t.query(`SELECT EXISTS (SELECT 1 FROM umpire_saves WHERE owner = ?) OR EXISTS (SELECT 1 FROM umpire_scores WHERE account = ?)`,
		storage.Account(user), user).first(&has)
	return has
}

// adoptable reports whether there is something to move and room for it, and which leases would end.
func (t *tx) adoptable(guest, account string) (ok bool, leases []storage.Held, err error) {
	if t.hasAny(account) {
		return false, nil, nil
	}
	accounts, guests := t.held(storage.Account(account)), t.held(storage.Account(guest))
	if inUse := storage.Live(accounts) != nil; inUse {
		return false, nil, nil
	}
	if err := storage.Live(guests); err != nil {
		return false, nil, err
	}
	return t.hasAny(guest), append(guests, accounts...), nil
}

// Adopt implements storage.Store.
func (db *DB) Adopt(ctx context.Context, guest, account string) (moved bool, err error) {
	from, to := storage.Account(guest), storage.Account(account)
	if err := storage.CheckKeys(string(from), string(to)); err != nil {
		return false, err
	}
	// Every sign-in asks, and few have anything to move, so look before taking the locks.
	err = db.transact(ctx, db.reader, &db.snapshot, nil, func(t *tx) (err error) {
		moved, _, err = t.adoptable(guest, account)
		return err
	})
	if err != nil || !moved {
		return false, err
	}
	err = db.write(ctx, []string{string(from), string(to), scoresLock}, func(t *tx) (err error) {
		var leases []storage.Held
		moved, leases, err = t.adoptable(guest, account)
		if !moved {
			return err
		}
		t.end(leases)
		t.exec(`UPDATE umpire_saves SET owner = ? WHERE owner = ?`, to, from)
		t.exec(`UPDATE umpire_scores SET account = ? WHERE account = ?`, account, guest)
		t.exec(`UPDATE umpire_receipts SET account = ? WHERE account = ?`, account, guest) // an account with no score has none
		t.bequeath(guest, storage.Heir{User: account, Until: time.Now()})
		return nil
	})
	return moved && err == nil, err
}

// Export implements storage.Store.
func (db *DB) Export(ctx context.Context, user string) (export storage.Export, err error) {
	if err := storage.CheckKeys(string(storage.Account(user))); err != nil {
		return export, err
	}
	err = db.read(ctx, func(t *tx) {
		export = storage.Export{User: user, Saves: t.saves(storage.Account(user)), Scores: t.standings(user)}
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
		t.exec(`DELETE FROM umpire_saves WHERE owner = ?`, owner)
		t.exec(`DELETE FROM umpire_receipts WHERE account = ?`, user)
		t.exec(`UPDATE umpire_heirs SET heir = '' WHERE heir = ?`, user)
		t.bequeath(user, storage.NoHeir(playing))
		changes := counts{}
		var board, key int64
		for range t.query(`DELETE FROM umpire_scores WHERE account = ? RETURNING board, sort_key`, user).each(&board, &key) {
			changes.add(board, key, -1)
		}
		changes.apply(t)
		return nil
	})
}
