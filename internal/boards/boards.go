// Package boards is a server's side of leaderboards: their seasons, what a score is
// in the store's terms, and the questions that rooms ask. Package saves writes the scores.
package boards

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/grapheme"
	"github.com/umpire/umpire/internal/storage"
)

const (
	nameBytes = 128
	// mostMarks is how many combining marks one letter keeps.
	mostMarks = 8
)

// ErrUnavailable is the error of a database that is out of reach. The cause goes to the log.
var ErrUnavailable = &exchange.Error{Code: "unavailable", Message: "the leaderboard is unavailable"}

// Read is what a room asks.
const Read exchange.Method[Query, []Entry] = "boards.read"

// A Period is the length of a board's seasons.
type Period int

// The periods follow UTC, and a week starts on Monday.
const (
	AllTime Period = iota
	Daily
	Weekly
	Monthly
)

// A Spec is a board as a game declares it. Rooms have no wall clock, so the server works out its season.
type Spec struct {
	storage.Board // with a Season, that one whatever the time
	Keep          storage.Keep
	Period        Period
	Back          int // seasons before the current one
}

// At returns the board that the spec means at a time.
func (s Spec) At(now time.Time) storage.Board {
	if s.Season != "" {
		return s.Board
	}
	now = now.UTC()
	switch s.Period {
	case AllTime:
	case Daily:
		s.Season = now.AddDate(0, 0, -s.Back).Format(time.DateOnly)
	case Weekly:
		year, week := now.AddDate(0, 0, -7*s.Back).ISOWeek()
		s.Season = fmt.Sprintf("%d-W%02d", year, week)
	case Monthly:
		s.Season = time.Date(now.Year(), now.Month()-time.Month(s.Back), 1, 0, 0, 0, 0, time.UTC).Format("2006-01")
	}
	return s.Board
}

// A Score is game.Score.
type Score struct {
	User, Name string
	Value      int
	ID         string
}

// A Submission is a score with its board.
type Submission struct {
	Spec Spec
	Score
}

// Ignored reports whether the score is a bot's. Each has a new id, so they would fill the board.
func (s Submission) Ignored() bool { return strings.HasPrefix(s.User, "bot:") }

// Check fails for a score that no database takes.
func (s Submission) Check() error { return s.At(time.Time{}).Check() }

// At returns the score as made at a time.
func (s Submission) At(now time.Time) storage.Score {
	return storage.Score{Board: s.Spec.At(now), Keep: s.Spec.Keep, User: s.User, ID: s.ID, Name: plainName(s.Name), Value: int64(s.Value), At: now}
}

// An Entry is game.Standing.
type Entry struct {
	Rank  int
	Name  string
	Score int
	Me    bool
	User  string
}

// A Query asks for the first N entries, or with Around for N on each side of User's.
type Query struct {
	Spec   Spec
	N      int
	Around bool
	User   string
}

// plainName makes a name one short line that cannot turn the text after it round. Markup stays
// as it was typed. A name that would show as blank becomes empty, so the user's last one stays.
func plainName(name string) string {
	marks := 0 // in a row
	name = strings.Map(func(r rune) rune {
		marks++
		if !unicode.Is(unicode.M, r) {
			marks = 0
		}
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r), marks > mostMarks:
			return -1
		}
		return r
	}, name)
	name = strings.TrimSpace(grapheme.Cut(strings.TrimSpace(name), nameBytes))
	if !strings.ContainsFunc(name, visible) {
		return ""
	}
	return name
}

func visible(r rune) bool {
	const blankBraille = '\u2800'
	return r != ' ' && r != blankBraille && !unicode.In(r, unicode.Cf, unicode.M, unicode.Other_Default_Ignorable_Code_Point)
}
