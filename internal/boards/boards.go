// Package boards is a server's side of leaderboards: the queue of scores that
// wait for the database, and the questions that rooms ask about them.
package boards

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/grapheme"
	"github.com/umpire/umpire/internal/storage"
)

const (
	// mostEntries bounds an answer, since a client may have chosen its size.
	mostEntries = 1000
	nameBytes   = 128
)

// ErrUnavailable is the error of a database that is out of reach. The cause goes to the log.
var ErrUnavailable = &exchange.Error{Code: "unavailable", Message: "the leaderboard is unavailable"}

// What a room asks.
const (
	// Await tries to store the scores up to a ticket, and answers with the last ticket that is stored.
	Await exchange.Method[Ticket, Ticket] = "boards.await"
	Read  exchange.Method[Query, []Entry] = "boards.read"
)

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

// Serve answers rooms' questions.
func (k *Keeper) Serve(x *exchange.Exchange) {
	Read.Serve(x, k.Read)
	Await.Serve(x, func(ctx context.Context, ticket Ticket) (Ticket, error) {
		_ = k.catchUp(ctx, ticket) // the answer says how far it got
		return k.progress().stored, nil
	})
}

// Read answers a query. It counts all that was submitted on this server before it.
func (k *Keeper) Read(ctx context.Context, q Query) ([]Entry, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	board := q.Spec.At(time.Now())
	if err := storage.CheckKeys(board.Season, q.User); err != nil {
		return nil, err
	}
	if k.catchUp(ctx, k.progress().added) != nil {
		return nil, ErrUnavailable
	}
	select {
	case k.readers <- struct{}{}:
		defer func() { <-k.readers }()
	case <-ctx.Done():
		return nil, ErrUnavailable
	}
	var found []storage.Entry
	var err error
	if q.Around {
		found, err = k.store.Around(ctx, board, q.User, min(max(q.N, 0), mostEntries/2))
	} else {
		found, err = k.store.Top(ctx, board, min(max(q.N, 0), mostEntries))
	}
	if err != nil {
		if !errors.Is(ctx.Err(), context.Canceled) {
			k.warnings.Do(func() { k.log.Warn("could not read a leaderboard", "board", board.Name, "error", err) })
		}
		return nil, ErrUnavailable
	}
	entries := make([]Entry, len(found))
	for i, e := range found {
		entries[i] = Entry{Rank: e.Rank, Name: e.Name, Score: int(e.Score), Me: q.Around && e.User == q.User, User: e.User}
	}
	return entries, nil
}

// plainName makes a name one short line that cannot turn the text after it round. Markup stays as it was typed.
func plainName(name string) string {
	name = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, name)
	return strings.TrimSpace(grapheme.Cut(strings.TrimSpace(name), nameBytes))
}
