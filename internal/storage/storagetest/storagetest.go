// Package storagetest holds an implementation of storage.Store to its contract.
package storagetest

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire/internal/storage"
)

// Run runs every case. Empty returns two servers' handles to one empty database.
func Run(t *testing.T, empty func(*testing.T) (a, b storage.Store)) {
	cases := []struct {
		name string
		run  func(a, b server)
	}{
		{"a save comes back as it was written", roundTrip},
		{"a save has one holder", oneHolder},
		{"a lease that ran out stands until it is taken over", takeover},
		{"a batch is stored whole or not at all", wholeBatch},
		{"a batch takes effect once and in order", retriedBatch},
		{"a batch may be large", largeBatch},
		{"servers that take leases from each other lose no coin", contendedTrades},
		{"what no database takes is refused", invalid},
		{"boards keep the best, the sum or the latest", keeping},
		{"a score counts once", scoresOnce},
		{"scores are stored with their batch or not at all", scoresInABatch},
		{"ties share a rank", ties},
		{"ranks are right at every magnitude", randomRanks},
		{"servers that submit at once lose no score", contendedScores},
		{"an account adopts a guest's progress", adoption},
		{"an account with progress adopts nothing", noAdoption},
		{"a guest with nothing is remembered once", emptyAdoption},
		{"a user is exported and deleted", deletion},
		{"a room is found by its key, id, invite and players", storedRooms},
		{"a room is stored with its players' saves or not at all", roomWithSaves},
		{"the newest record of a ban stays", bans},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			a, b := empty(t)
			c.run(server{t, a}, server{t, b})
		})
	}
}

// A server is a store whose helpers fail the test on an error.
type server struct {
	t *testing.T
	storage.Store
}

func (s server) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// want compares by what a value prints as.
func (s server) want(what string, got any, want string) {
	s.t.Helper()
	if text := fmt.Sprint(got); text != want {
		s.t.Fatalf("%s:\n got %s\nwant %s", what, text, want)
	}
}

// A hold is a lease with its owner.
type hold struct {
	owner storage.Owner
	storage.Lease
}

func claim(user, holder string, names ...string) storage.Claim {
	return storage.Claim{Owner: storage.Account(user), Names: names, Holder: holder, TTL: time.Hour}
}

func (s server) take(c storage.Claim) hold {
	s.t.Helper()
	lease, err := s.Acquire(s.t.Context(), c)
	s.check(err)
	return hold{c.Owner, lease}
}

func (s server) refused(c storage.Claim) []storage.Held {
	s.t.Helper()
	_, err := s.Acquire(s.t.Context(), c)
	held, ok := errors.AsType[*storage.HeldError](err)
	if !ok {
		s.t.Fatalf("a claim on a save that is held gave %v", err)
	}
	return held.By
}

func (h hold) set(name, data string) storage.Write {
	return storage.Write{Owner: h.owner, Name: name, Fence: h.Fence, Value: storage.Value{Version: 1, Data: []byte(data)}}
}

func (s server) write(writes ...storage.Write) error {
	return s.Write(s.t.Context(), storage.Batch{Writes: writes})
}

func (s server) release(h hold) {
	s.t.Helper()
	s.check(s.Write(s.t.Context(), storage.Batch{Release: []storage.Fence{h.Fence}}))
}

func (s server) save(user, name, data string) {
	s.t.Helper()
	h := s.take(claim(user, "filler", name))
	s.check(s.write(h.set(name, data)))
	s.release(h)
}

func (s server) lost(holds ...hold) []storage.Fence {
	s.t.Helper()
	var fences []storage.Fence
	for _, h := range holds {
		fences = append(fences, h.Fence)
	}
	lost, err := s.Renew(s.t.Context(), fences, time.Hour)
	s.check(err)
	return lost
}

func (s server) wantLost(err error, h hold) {
	s.t.Helper()
	lost, ok := errors.AsType[*storage.LostError](err)
	if !ok {
		s.t.Fatalf("a write without its lease gave %v", err)
	}
	s.want("the lost leases", lost.Fences, fmt.Sprint([]storage.Fence{h.Fence}))
}

func texts(values map[string]storage.Value) map[string]string {
	data := map[string]string{}
	for name, v := range values {
		data[name] = string(v.Data)
	}
	return data
}

func (s server) saved(user string) map[string]string {
	s.t.Helper()
	values, err := s.Read(s.t.Context(), storage.Account(user))
	s.check(err)
	return texts(values)
}

var (
	points = storage.Board{Name: "points"}
	laps   = storage.Board{Name: "laps", LowestFirst: true}
	// longAgo is when scores are made, unless a case says otherwise.
	longAgo = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
)

// score makes one at a second after longAgo, which is its id too.
func score(board storage.Board, keep storage.Keep, user string, value int64, second int) storage.Score {
	return storage.Score{Board: board, Keep: keep, User: user, Value: value, ID: fmt.Sprint(second), At: longAgo.Add(time.Duration(second) * time.Second)}
}

func (s server) count(scores ...storage.Score) error {
	return s.Write(s.t.Context(), storage.Batch{Scores: scores})
}

func (s server) submit(scores ...storage.Score) {
	s.t.Helper()
	s.check(s.count(scores...))
}

func (s server) list(entries []storage.Entry, err error) string {
	s.t.Helper()
	s.check(err)
	var rows []string
	for _, e := range entries {
		rows = append(rows, fmt.Sprintf("%d %s %d", e.Rank, e.User, e.Score))
	}
	return strings.Join(rows, ", ")
}

func (s server) top(board storage.Board, n int) string {
	s.t.Helper()
	return s.list(s.Top(s.t.Context(), board, n))
}

func (s server) around(board storage.Board, user string, n int) string {
	s.t.Helper()
	return s.list(s.Around(s.t.Context(), board, user, n))
}
