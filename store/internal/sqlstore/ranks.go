package sqlstore

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/storage"
)

// A rank is one more than the number of keys below one's own, and counting them would read the whole
// board. So umpire_counts is a tree: level 0 counts each key, and each level above counts the buckets
// of 2^11 of the one below. A rank adds up part of one such bucket on each level, however many
// entries there are and however many of them tie. These two numbers are part of the format.
const levels, levelBits = 5, 11

// counts are changes to umpire_counts, by board, level and bucket.
type counts map[[3]int64]int64

func (c counts) add(board, key, n int64) {
	for level := range int64(levels) {
		c[[3]int64{board, level, key >> (level * levelBits)}] += n
	}
}

func (c counts) apply(t *tx) {
	var values []int64
	for at, n := range c {
		if n != 0 {
			values = append(values, at[0], at[1], at[2], n)
		}
	}
	for rows, args := range lists("(?, ?, ?, ?)", values) {
		t.exec(`INSERT INTO umpire_counts (board, level, bucket, entries) VALUES `+rows+`
			ON CONFLICT (board, level, bucket) DO UPDATE SET entries = umpire_counts.entries + excluded.entries`, args...)
	}
	t.exec(`DELETE FROM umpire_counts WHERE entries = 0`)
}

// A board is one as a transaction sees it.
type board struct {
	storage.Board
	t  *tx
	id int64
}

func (t *tx) board(key storage.Board) (b board, exists bool) {
	b = board{Board: key, t: t}
	exists = t.query(`SELECT id FROM umpire_boards WHERE name = ? AND season = ? AND lowest_first = ?`, key.Name, key.Season, key.LowestFirst).first(&b.id)
	return b, exists
}

// of returns the entries of a statement's worth of users. Adding 0 keeps the planner from searching the board's order for them.
func (b board) of(marks string, users ...any) []storage.Entry {
	return b.entries(`board + 0 = ? AND account IN (`+marks+`)`, users...)
}

// entries returns those that the end of a statement picks, without their ranks. Its first parameter is the board.
func (b board) entries(rest string, args ...any) (entries []storage.Entry) {
	var e storage.Entry
	var key, reached int64
	q := b.t.query(`SELECT account, name, sort_key, reached FROM umpire_scores WHERE `+rest, append([]any{b.id}, args...)...)
	for range q.each(&e.User, &e.Name, &key, &reached) {
		e.Score, e.At = b.Key(key), time.UnixMicro(reached).UTC()
		entries = append(entries, e)
	}
	return entries
}

func (b board) rank(score int64) (rank int) {
	const part = `(SELECT COALESCE(SUM(entries), 0) FROM umpire_counts WHERE board = ? AND level = ? AND bucket >= ? AND bucket < ?)`
	var args []any
	for level := range levels {
		bucket := b.Key(score) >> (level * levelBits)
		from := bucket >> levelBits << levelBits
		if level == levels-1 {
			from = math.MinInt64
		}
		args = append(args, b.id, level, from, bucket)
	}
	b.t.query(`SELECT CAST(1`+strings.Repeat(" + "+part, levels)+` AS BIGINT)`, args...).first(&rank)
	return rank
}

// ranked fills in the ranks of a run of entries. The run may start amid a tie, so
// the first two scores' ranks are looked up, and the rest follow from the second's.
func (b board) ranked(run []storage.Entry) []storage.Entry {
	second := 0 // where the second score starts
	for i := range run {
		switch {
		case i > 0 && run[i].Score == run[i-1].Score:
			run[i].Rank = run[i-1].Rank
		case second == 0:
			run[i].Rank, second = b.rank(run[i].Score), i
		default:
			run[i].Rank = run[second].Rank + i - second
		}
	}
	return run
}

func (b board) around(user string, n int) []storage.Entry {
	own := b.of("?", user)
	if own == nil || n <= 0 {
		return b.ranked(own)
	}
	place := []any{b.Key(own[0].Score), own[0].At.UnixMicro(), user, n}
	above := b.entries(`board = ? AND (sort_key, reached, account) < (?, ?, ?) ORDER BY sort_key DESC, reached DESC, account DESC LIMIT ?`, place...)
	below := b.entries(`board = ? AND (sort_key, reached, account) > (?, ?, ?) ORDER BY sort_key, reached, account LIMIT ?`, place...)
	slices.Reverse(above)
	return b.ranked(slices.Concat(above, own, below))
}

// Top implements storage.Store.
func (db *DB) Top(ctx context.Context, key storage.Board, n int) ([]storage.Entry, error) {
	return db.readBoard(ctx, key, func(b board) []storage.Entry {
		return storage.RankFromTop(b.entries(`board = ? ORDER BY sort_key, reached, account LIMIT ?`, n))
	})
}

// Around implements storage.Store.
func (db *DB) Around(ctx context.Context, key storage.Board, user string, n int) ([]storage.Entry, error) {
	if err := storage.CheckKeys(user); err != nil {
		return nil, err
	}
	return db.readBoard(ctx, key, func(b board) []storage.Entry { return b.around(user, n) })
}

func (db *DB) readBoard(ctx context.Context, key storage.Board, pick func(board) []storage.Entry) (entries []storage.Entry, err error) {
	if err := storage.CheckKeys(key.Name, key.Season); err != nil {
		return nil, err
	}
	err = db.read(ctx, func(t *tx) {
		if b, exists := t.board(key); exists {
			entries = pick(b)
		}
	})
	if err != nil {
		return nil, err
	}
	return entries, nil
}
