package review

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/archive"
)

const (
	// settleFor lets the second of a ban reach the disk, and bans that come together share one search.
	settleFor = 3 * time.Second
	// stopWithin bounds a search once the server is stopping. The newest files come first.
	stopWithin = time.Second
	// maxHeld is how many files one ban holds.
	maxHeld = 5
)

// Evidence has an archive hold the recordings of those who are banned. A nil one does nothing.
type Evidence struct {
	library *Library
	archive *archive.Archive
	log     *slog.Logger
	woken   chan struct{}

	mu     sync.Mutex
	banned map[string]bool // users whose files have yet to be found
}

// NewEvidence takes the archive that is the library's shelf.
func NewEvidence(library *Library, a *archive.Archive, log *slog.Logger) *Evidence {
	return &Evidence{library: library, archive: a, log: log, woken: make(chan struct{}, 1), banned: map[string]bool{}}
}

// Banned notes a ban on a user. It never blocks.
func (e *Evidence) Banned(user string) {
	if e == nil || user == "" {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.banned[user] = true
	select {
	case e.woken <- struct{}{}:
	default:
	}
}

// Run holds files until ctx ends.
func (e *Evidence) Run(ctx context.Context) {
	for {
		select {
		case <-e.woken:
		case <-ctx.Done():
			return
		}
		select {
		case <-time.After(settleFor):
			e.hold(func() bool { return ctx.Err() != nil })
		case <-ctx.Done():
			return
		}
	}
}

// Finish sees to the last bans, since the next run will not hear of them. It comes once the archive has closed.
func (e *Evidence) Finish() {
	if e != nil {
		e.hold(func() bool { return true })
	}
}

// hold takes each user's newest file, and then the newest that have something against them.
func (e *Evidence) hold(stopping func() bool) {
	e.mu.Lock()
	banned := e.banned
	e.banned = map[string]bool{}
	select {
	case <-e.woken: // for bans that this search takes
	default:
	}
	e.mu.Unlock()
	if len(banned) == 0 {
		return
	}
	held, began := map[string]int{}, time.Now()
	for _, f := range e.library.files() {
		if stopping() && time.Since(began) > stopWithin {
			return
		}
		wanted := false
		for id, u := range e.library.summarise(f, true).index.users {
			if banned[id] && held[id] < maxHeld && (held[id] == 0 || u.tally.blamed()) {
				held[id]++
				wanted = true
			}
		}
		if !wanted || f.Held {
			continue
		}
		if err := e.archive.Hold(f.Name); err != nil {
			e.log.Warn("a banned player's recording is held only until the server restarts", "file", f.Name, "error", err)
		}
	}
}
