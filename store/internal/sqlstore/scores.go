package sqlstore

import (
	"time"

	"github.com/umpire/umpire/internal/storage"
)

// scoresLock is held by whatever changes scores. Most changes to a board meet in its top counts, so
// they take turns anyway, and a batch's statements are few however many scores it has.
const scoresLock = "scores"

// count needs scoresLock, unless there are no scores.
func (t *tx) count(scores []storage.Score) {
	byBoard := map[storage.Board][]storage.Score{}
	for _, s := range t.uncounted(t.inherited(scores)) {
		byBoard[s.Board] = append(byBoard[s.Board], s)
	}
	for board, scores := range byBoard {
		t.add(board, scores)
	}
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

// uncounted returns the scores that had no receipt, and gives one to each that has an id.
func (t *tx) uncounted(scores []storage.Score) (fresh []storage.Score) {
	var values []string
	for _, s := range scores {
		if s.ID != "" {
			values = append(values, s.User, s.Board.Name, s.ID)
		}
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
		if receipt := [3]string{s.User, s.Board.Name, s.ID}; added[receipt] || s.ID == "" {
			fresh = append(fresh, s)
			delete(added, receipt)
		}
	}
	return fresh
}

// makeBoard returns a board, which it adds if it is new.
func (t *tx) makeBoard(key storage.Board) board {
	b, exists := t.board(key)
	if !exists {
		t.query(`INSERT INTO umpire_boards (name, season, lowest_first) VALUES (?, ?, ?) RETURNING id`, key.Name, key.Season, key.LowestFirst).first(&b.id)
	}
	return b
}

func (t *tx) add(board storage.Board, scores []storage.Score) {
	b := t.makeBoard(board)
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
	for rows, args := range lists("(?, ?, ?, ?, ?, NOW)", values) {
		t.exec(`INSERT INTO umpire_scores (account, board, sort_key, reached, name, written) VALUES `+rows+`
			ON CONFLICT (account, board) DO UPDATE SET sort_key = excluded.sort_key, reached = excluded.reached, name = excluded.name, written = excluded.written`, args...)
	}
	changes.apply(t)
}
