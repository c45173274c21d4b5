package storage

import (
	"cmp"
	"fmt"
	"time"
)

// MaxScore bounds a score's size, so that a page's numbers hold it exactly. A sum stops there.
const MaxScore = 1<<53 - 1

// Keep says what a board makes of a user's scores.
type Keep int

// The ways to keep scores.
const (
	Best Keep = iota
	Sum
	Latest
	Restore // is for an operator: the score replaces the entry, even of a user who was just deleted
)

// A Board is one season of a leaderboard. Boards that differ in any field share no entries.
type Board struct {
	Name        string `json:"board"`
	Season      string `json:"season,omitempty"`
	LowestFirst bool   `json:"lowestFirst,omitempty"`
}

// A Score is one submission.
type Score struct {
	Board Board
	Keep  Keep
	User  string
	// ID, unless empty, makes it count once: for [Retention], another with the same board's name, user and ID is ignored, whatever its season.
	ID    string
	Name  string // to show; if empty, the entry keeps the one that it has
	Value int64
	At    time.Time // when it was made, which is kept to the microsecond
}

// An Entry is a user's place on a board. Equal scores share a rank, as in 1, 2, 2, 4, and are listed by At and then by user.
type Entry struct {
	Rank  int       `json:"rank"`
	User  string    `json:"-"`
	Name  string    `json:"name"`
	Score int64     `json:"score"`
	At    time.Time `json:"at"` // when the score was reached
}

// RankFromTop fills in the ranks of a board's first entries.
func RankFromTop(entries []Entry) []Entry {
	for i := range entries {
		entries[i].Rank = i + 1
		if i > 0 && entries[i].Score == entries[i-1].Score {
			entries[i].Rank = entries[i-1].Rank
		}
	}
	return entries
}

// A Standing is an entry with its board.
type Standing struct {
	Board
	Entry
}

// Check returns an [ErrInvalid] if the score is one that no store takes.
func (s Score) Check() error {
	switch {
	case s.User == "":
		return fmt.Errorf("a score has no user, so %w", ErrInvalid)
	case s.Value > MaxScore || s.Value < -MaxScore:
		return fmt.Errorf("the score %d is beyond ±2^53, so %w", s.Value, ErrInvalid)
	}
	return CheckKeys(s.Board.Name, s.Board.Season, s.User, s.ID)
}

// Entry returns what the score is on a board where its user has none.
func (s Score) Entry() Entry {
	return Entry{User: s.User, Name: Text(s.Name), Score: s.Value, At: time.UnixMicro(s.At.UnixMicro()).UTC()}
}

// Key returns what a score sorts by: the lowest comes first. It is its own inverse.
func (b Board) Key(score int64) int64 {
	if b.LowestFirst {
		return score
	}
	return -score
}

// Combine returns a user's entry after another is added to it.
func (b Board) Combine(keep Keep, old, added Entry) Entry {
	e := old
	if added.Name != "" {
		e.Name = added.Name
	}
	switch {
	case keep == Sum && added.Score != 0:
		e.Score = min(max(old.Score+added.Score, -MaxScore), MaxScore)
		if added.At.After(old.At) {
			e.At = added.At
		}
	case keep == Restore, keep == Best && b.Key(added.Score) < b.Key(old.Score),
		keep == Latest && !added.At.Before(old.At): // one that waited in a queue must not undo a later one
		e.Score, e.At = added.Score, added.At
	}
	return e
}

// Compare orders boards by name and then by season.
func (b Board) Compare(other Board) int {
	return cmp.Or(cmp.Compare(b.Name, other.Name), cmp.Compare(b.Season, other.Season), cmp.Compare(b.Key(1), other.Key(1)))
}

// An Heir gets the scores that a user made up to a time and that arrive later, as from a
// room's backlog, after the user has signed in or been deleted. The zero value gets none.
type Heir struct {
	User  string // or "" to drop them
	Until time.Time
}

// Forever is the Until of a retired guest's heir.
var Forever = time.Date(9000, 1, 1, 0, 0, 0, 0, time.UTC)

// NoHeir drops a deleted user's scores. If they are playing it also drops the next minute's, which their seat makes as it ends.
func NoHeir(playing bool) Heir {
	if playing {
		return Heir{Until: time.Now().Add(time.Minute)}
	}
	return Heir{Until: time.Now()}
}

// Of returns whose the score is, or "" for nobody's.
func (h Heir) Of(s Score) string {
	if s.At.Before(h.Until) && s.Keep != Restore {
		return h.User
	}
	return s.User
}
