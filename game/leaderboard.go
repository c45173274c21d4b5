package game

import (
	"errors"
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/boards"
	"github.com/umpire/umpire/internal/storage"
)

// Keep says what a leaderboard makes of one user's scores.
type Keep int

// The ways to keep scores.
const (
	Best   = Keep(storage.Best)
	Sum    = Keep(storage.Sum)
	Latest = Keep(storage.Latest)
)

// Seasons says how often a leaderboard starts afresh.
type Seasons int

// Seasons turn at midnight UTC, and are named like "2027-03-01", "2027-W09" and "2027-03".
const (
	AllTime = Seasons(boards.AllTime)
	Daily   = Seasons(boards.Daily)
	Weekly  = Seasons(boards.Weekly) // from Monday
	Monthly = Seasons(boards.Monthly)
)

// A Ranking is a leaderboard's rules. The zero value keeps each user's highest score for all time.
type Ranking struct {
	Keep Keep
	// LowestFirst is for times and strokes. To change it is to start an empty board.
	LowestFirst bool
	Seasons     Seasons
}

// A Score is one result for a leaderboard.
type Score struct {
	// User is whose it is, such as Player.User.
	User string
	// Name is shown beside it; if empty, the user's last stays. It is kept as one line of plain
	// text, of at most 128 bytes and with no control characters. A page must not treat it as HTML.
	Name string
	// Value is within ±2^53. Give a time in milliseconds.
	Value int
	// ID names the result, as a match's id does. For a week, or that user's next 1,000 IDs, the board
	// ignores another of theirs with the same ID, so the game may submit it again. The server's own retries need none.
	ID string
}

// A Standing is a user's place on a leaderboard. It can go in a [Prop] or a reply.
type Standing struct {
	// Rank starts at 1. Equal scores share one, as in 1, 2, 2, 4, and the first to reach it is listed first.
	Rank  int
	Name  string
	Score int
	// Me marks the user whom Around was asked about.
	Me bool
	// User stays on the server.
	User string `umpire:"-"`
}

// A Leaderboard ranks users, across all rooms and servers. List it in the Leaderboards of each
// [Type] that uses it. Clients cannot reach it: the game submits scores, and sends pages what they may see.
//
// Its methods never wait. A callback runs on the room's goroutine before a later tick, if the room
// is still open. While the database is out of reach, a read gets an [Error] with the code "unavailable".
type Leaderboard struct {
	spec boards.Spec
	root *Leaderboard // the one that was declared
}

// NewLeaderboard declares a leaderboard. Its name is its key in the database.
func NewLeaderboard(name string, rules Ranking) *Leaderboard {
	switch {
	case !validName(name):
		panic(fmt.Sprintf("umpire: the name %q must be %s", name, nameRule))
	case rules.Keep < Best || rules.Keep > Latest || rules.Seasons < AllTime || rules.Seasons > Monthly:
		panic(fmt.Sprintf("umpire: the leaderboard %q has the rules %+v: use constants such as game.Sum and game.Weekly", name, rules))
	}
	b := &Leaderboard{spec: boards.Spec{
		Board: storage.Board{Name: name, LowestFirst: rules.LowestFirst}, Keep: storage.Keep(rules.Keep), Period: boards.Period(rules.Seasons),
	}}
	b.root = b
	return b
}

// Season returns the board in one season, whatever the date: a past one, or one that the game names itself, such as "spring".
func (b *Leaderboard) Season(name string) *Leaderboard {
	season := *b.root
	season.spec.Season = name
	return &season
}

// Previous returns the board in the season before. It needs daily, weekly or monthly Seasons.
func (b *Leaderboard) Previous() *Leaderboard {
	if b.spec.Period == boards.AllTime || b.spec.Season != "" {
		panic(fmt.Sprintf("umpire: the leaderboard %q has no previous season: give it Seasons, or name one with Season", b.spec.Name))
	}
	previous := *b
	previous.spec.Back++
	return &previous
}

// Submit counts a score, once, in the same transaction as this tick's changes to saves. It waits
// with them for as long as the database is down. One for a room's own bot, whose User starts with "bot:", is ignored.
//
// Then, unless nil, is as for [Room.Commit], or gets the reason why no database could take the score.
func (b *Leaderboard) Submit(r *Room, score Score, then func(error)) {
	b.mustBeListed(r)
	s, submission := &r.saves, boards.Submission{Spec: b.spec, Score: boards.Score(score)}
	if err := submission.Check(); err != nil {
		s.logDropped("a score was refused", b.spec.Name, err)
		if then != nil {
			finish := r.chargeWork()
			r.host.Later(func() { finish(func() { then(err) }) })
		}
		return
	}
	if !submission.Ignored() {
		s.entry.Scores, s.scored = append(s.entry.Scores, submission), s.entry.Serial+1
	}
	r.Commit(then)
}

// Top reads the first n standings, and at most 1,000. They include all that this room has submitted, and may be a second behind other servers.
func (b *Leaderboard) Top(r *Room, n int, then func([]Standing, error)) {
	b.read(r, boards.Query{N: n}, then)
}

// Around reads a user's standing, between up to n on each side and at most 500. It finds none if the user has no score.
func (b *Leaderboard) Around(r *Room, user string, n int, then func([]Standing, error)) {
	b.read(r, boards.Query{N: n, Around: true, User: user}, then)
}

func (b *Leaderboard) read(r *Room, q boards.Query, then func([]Standing, error)) {
	b.mustBeListed(r)
	q.Spec = b.spec
	send := func() {
		done := r.keepCallersSaves()
		ask(r, boards.Read, q, func(entries []boards.Entry, err error) {
			done()
			then(standings(entries, err))
		})
	}
	if r.saves.scored <= r.saves.stored {
		send()
		return
	}
	answered := false
	giveUp := func() {
		answered = true
		then(standings(nil, boards.ErrUnavailable))
	}
	timeout := r.After(boards.Timeout, giveUp)
	r.Commit(func(err error) {
		timeout.Stop()
		switch {
		case answered:
		case err != nil:
			giveUp()
		default:
			send()
		}
	})
}

func standings(entries []boards.Entry, err error) ([]Standing, error) {
	var all []Standing
	for _, e := range entries {
		all = append(all, Standing(e))
	}
	return all, boardError(err)
}

func boardError(err error) error {
	if errors.Is(err, boards.ErrUnavailable) {
		return &Error{Code: boards.ErrUnavailable.Code, Message: boards.ErrUnavailable.Message}
	}
	return err
}

func (b *Leaderboard) mustBeListed(r *Room) {
	if !slices.ContainsFunc(r.kind.Leaderboards, func(listed *Leaderboard) bool { return listed.root == b.root }) {
		panic(fmt.Sprintf("umpire: the leaderboard %q is not in the room type's Leaderboards: add it there", b.spec.Name))
	}
}

func (t *Type) checkLeaderboards() error {
	declared := map[string]*Leaderboard{}
	for _, b := range t.Leaderboards {
		if b == nil || b.root == nil {
			return errors.New("one of its Leaderboards was not made by NewLeaderboard")
		}
		if other := declared[b.spec.Name]; other != nil && other != b.root {
			return fmt.Errorf("two Leaderboards have the name %q", b.spec.Name)
		}
		declared[b.spec.Name] = b.root
	}
	return nil
}
