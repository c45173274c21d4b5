package sqlstore

import (
	"context"
	"time"

	"github.com/umpire/umpire/internal/storage"
)

// scoresLock is held by whatever changes scores. Most changes to a board meet in its top counts, so
// they take turns anyway, and a batch's statements are few however many scores it has.
const scoresLock = "scores"

// Submit implements storage.Store.
func (db *DB) Submit(ctx context.Context, scores []storage.Score) error {
	if err := storage.CheckScores(scores); err != nil {
		return err
	}
	return db.write(ctx, []string{scoresLock}, func(t *tx) error {
		byBoard := map[storage.Board][]storage.Score{}
		for _, s := range t.uncounted(t.inherited(scores)) {
			byBoard[s.Board] = append(byBoard[s.Board], s)
		}
		for board, scores := range byBoard {
			t.add(board, scores)
		}
		return nil
	})
}

// inherited passes on or drops the scores of users who have since signed in or been deleted.
func (t *tx) inherited(scores []storage.Score) (kept []storage.Score) {
	digests := make([]string, len(scores))
	for i, s := range scores {
		digests[i] = digest(s.User)
	}
	heirs := map[string]storage.Heir{}
	for marks, args := range lists("?", digests) {
		var key, heir string
		var ends int64
		for range t.query(`SELECT digest, heir, ends FROM umpire_heirs WHERE digest IN (`+marks+`)`, args...).each(&key, &heir, &ends) {
			heirs[key] = storage.Heir{User: heir, Until: time.UnixMicro(ends)}
		}
	}
	for i, s := range scores {
		s.User = heirs[digests[i]].Of(s)
		if s.User != "" {
			kept = append(kept, s)
		}
	}
	return kept
}

// uncounted returns the scores that had no receipt, and gives each one.
func (t *tx) uncounted(scores []storage.Score) (fresh []storage.Score) {
	var values []string
	for _, s := range scores {
		values = append(values, s.User, s.Board.Name, s.ID)
	}
	added := map[[3]string]bool{}
	for rows, args := range lists("(?, ?, ?, NOW)", values) {
		var r [3]string
		q := t.query(`INSERT INTO umpire_receipts (account, board, id, written) VALUES `+rows+` ON CONFLICT DO NOTHING RETURNING account, board, id`, args...)
		for range q.each(&r[0], &r[1], &r[2]) {
			added[r] = true
		}
	}
	for _, s := range scores {
		if receipt := [3]string{s.User, s.Board.Name, s.ID}; added[receipt] {
			fresh = append(fresh, s)
			delete(added, receipt)
		}
	}
	return fresh
}

func (t *tx) add(board storage.Board, scores []storage.Score) {
	b, exists := t.board(board)
	if !exists {
		t.query(`INSERT INTO umpire_boards (name, season, lowest_first) VALUES (?, ?, ?) RETURNING id`, board.Name, board.Season, board.LowestFirst).first(&b.id)
	}
	users := make([]string, len(scores))
	for i, s := range scores {
		users[i] = s.User
	}
	entries := map[string]storage.Entry{}
	for marks, args := range lists("?", users) {
		for _, e := range b.of(marks, args...) {
			entries[e.User] = e
		}
	}

	changes := counts{}
	for _, s := range scores {
		e := s.Entry()
		if old, ok := entries[s.User]; ok {
			e = board.Combine(s.Keep, old, e)
			changes.add(b.id, board.Key(old.Score), -1)
		}
		changes.add(b.id, board.Key(e.Score), +1)
		entries[s.User] = e
	}
	var values []any
	for _, e := range entries {
		values = append(values, e.User, b.id, board.Key(e.Score), e.At.UnixMicro(), e.Name)
	}
	for rows, args := range lists("(?, ?, ?, ?, ?)", values) {
		t.exec(`INSERT INTO umpire_scores (account, board, sort_key, reached, name) VALUES `+rows+`
			ON CONFLICT (account, board) DO UPDATE SET sort_key = excluded.sort_key, reached = excluded.reached, name = excluded.name`, args...)
	}
	changes.apply(t)
}
