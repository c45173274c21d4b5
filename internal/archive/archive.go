// Package archive is a server's directory of recordings. One goroutine compresses and writes
// for all rooms, from a bounded queue, so that no tick waits for a disk.
package archive

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/recording"
)

const (
	// The bytes that may wait for the disk, of one room and of all. A room may always have one cut waiting.
	maxQueued, maxAllQueued = 16 << 20, 256 << 20
	// jobBytes is what a job counts as, besides its blocks.
	jobBytes = 256
	// sweepGap is the longest time between two looks at the directory.
	sweepGap = time.Minute
)

// ErrNotFound says that this server has no recording of that id or name.
var ErrNotFound = errors.New("there is no such recording")

var errSlow = errors.New("the disk is not keeping up")

// Config is umpire.Recording with its defaults filled in.
type Config struct {
	Dir      string
	Last     time.Duration // 0 writes whole rooms
	MaxBytes int64
	MaxAge   time.Duration

	// Wrap, unless nil, stands between the archive and each file, as a test's disk.
	Wrap func(io.Writer) io.Writer
}

// Figures are what an archive holds, and what it has done since it opened.
type Figures struct {
	Bytes   int64 // on disk
	Files   int
	Stopped uint64 // recordings that a slow or full disk cut short
}

// An Archive is safe for concurrent use. A nil one records nothing and has no recordings.
type Archive struct {
	config Config
	shelf  *shelf
	woken  chan struct{}
	done   chan struct{}
	held   int // bytes in all rooms' reels; the writer's goroutine owns it

	mu      sync.Mutex // guards the rest, and the fields of tapes that say so; never held over the disk
	jobs    []job
	queued  int
	tapes   map[string]*Tape // that have not ended, by id
	stopped uint64
	closing bool
}

// A job is a call of one of a tape's methods, on its way to the writer.
type job struct {
	bytes int
	tape  *Tape
	run   func()
}

// New makes the directory if need be, and removes what is past its retention.
func New(config Config) (*Archive, error) {
	s, err := openShelf(config)
	if err != nil {
		return nil, err
	}
	a := &Archive{config: config, shelf: s, woken: make(chan struct{}, 1), done: make(chan struct{}), tapes: map[string]*Tape{}}
	go a.write()
	return a, nil
}

// ForRunner returns Begin, or nil for a nil archive.
func (a *Archive) ForRunner() func(recording.Header, *slog.Logger) recording.Sink {
	if a == nil {
		return nil
	}
	return a.Begin
}

// Begin starts a room's recording. The header's ID must come from recording.NewID.
func (a *Archive) Begin(h recording.Header, log *slog.Logger) recording.Sink {
	t := &Tape{archive: a, header: h, log: log}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.tapes[h.ID] = t
	return t
}

// enqueue needs a.mu.
func (a *Archive) enqueue(j job) {
	j.tape.queued += j.bytes
	a.queued += j.bytes
	a.jobs = append(a.jobs, j)
	a.wake()
}

func (a *Archive) wake() {
	select {
	case a.woken <- struct{}{}:
	default:
	}
}

func (a *Archive) write() {
	defer close(a.done)
	sweeps := time.NewTicker(min(sweepGap, max(a.config.MaxAge/4, time.Millisecond)))
	defer sweeps.Stop()
	for {
		select {
		case <-sweeps.C:
			a.shelf.sweep()
		case <-a.woken:
		}
		a.mu.Lock()
		jobs, closing := a.jobs, a.closing
		a.jobs = nil
		a.mu.Unlock()
		for i, j := range jobs {
			j.run()
			jobs[i] = job{}
			a.mu.Lock()
			j.tape.queued -= j.bytes
			a.queued -= j.bytes
			a.mu.Unlock()
		}
		if closing {
			return
		}
	}
}

// Open opens a file by the name that List gives. Given a recording's id, it opens that room's newest file, or if the
// room is running and only its last minutes are recorded, those, without their inputs. The caller closes it.
func (a *Archive) Open(id string) (*recording.File, error) {
	if a == nil {
		return nil, ErrNotFound
	}
	a.mu.Lock()
	t := a.tapes[id]
	a.mu.Unlock()
	if t != nil && a.config.Last > 0 {
		return recording.OpenBytes(t.reel.appendFile(recording.AppendHeader(nil, t.header), false))
	}
	return a.shelf.open(id)
}

// Names returns the files of a recording, newest first, and whether its room may still add to them.
func (a *Archive) Names(id string) (names []string, running bool) {
	if a == nil {
		return nil, false
	}
	a.mu.Lock()
	running = a.tapes[id] != nil
	a.mu.Unlock()
	return a.shelf.names(id), running
}

// List returns the files, oldest first.
func (a *Archive) List() []File {
	if a == nil {
		return nil
	}
	return a.shelf.list()
}

// Figures returns nil for a nil archive.
func (a *Archive) Figures() *Figures {
	if a == nil {
		return nil
	}
	f := new(Figures)
	f.Bytes, f.Files = a.shelf.usage()
	a.mu.Lock()
	defer a.mu.Unlock()
	f.Stopped = a.stopped
	return f
}

// Close ends the recordings that are left, and waits for a time until all is written.
func (a *Archive) Close(patience time.Duration) error {
	if a == nil {
		return nil
	}
	a.mu.Lock()
	for _, t := range a.tapes {
		t.close(recording.Ending{Reason: "the server stopped"})
	}
	a.closing = true
	a.wake()
	a.mu.Unlock()
	select {
	case <-a.done:
		return nil
	case <-time.After(patience):
		return fmt.Errorf("umpire: recordings were still being written to %s", a.config.Dir)
	}
}
