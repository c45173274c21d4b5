package archive

import (
	"fmt"
	"log/slog"
	"time"

	"github.com/umpire/umpire/internal/recording"
)

const (
	// A room's earlier inputs are let go once they pass maxPast bytes, or an eighth of the retention. Once all
	// rooms hold maxHeld, each that has over its share lets go of them too, and then of its oldest minutes.
	maxPast, maxHeld = 32 << 20, 512 << 20
	// A file is ended, and the room goes on in another, once it has grown by a
	// quarter of the retention or has been open for maxOpen. So the oldest can be removed.
	maxOpen = 24 * time.Hour
)

// A Tape is one room's recording.Sink.
type Tape struct {
	archive *Archive
	header  recording.Header
	log     *slog.Logger
	reel    reel

	// Archive.mu guards these.
	queued int
	ended  bool

	// The writer's goroutine owns the rest.
	file    *output // nil while none is open
	files   int     // so far
	reason  string  // that the open file was kept for
	written uint64  // the number of seconds, from the room's start, that the open file is up to
	reached uint64  // and the tick
	failed  bool    // the log has said so
	over    bool
}

// Write implements recording.Sink.
func (t *Tape) Write(blocks []recording.Block) {
	size := jobBytes
	var err error
	for _, b := range blocks {
		size += len(b.Data)
		if len(b.Data) > recording.MaxBlock {
			err = fmt.Errorf("one second of the room has %d bytes", len(b.Data))
		}
	}
	a := t.archive
	a.mu.Lock()
	defer a.mu.Unlock()
	if t.queued > 0 && (t.queued+size > maxQueued || a.queued+size > maxAllQueued) {
		err = errSlow
	}
	switch {
	case t.ended || a.closing:
	case err != nil:
		a.stopped++
		t.close(recording.Ending{Reason: "the recording stopped: " + err.Error()})
		go t.log.Error("the room's recording has stopped, and the room plays on", "error", err) // the log may be on that disk
	default:
		a.enqueue(job{size, t, func() { t.add(blocks) }})
	}
}

// Keep implements recording.Sink.
func (t *Tape) Keep(reason string) {
	a := t.archive
	a.mu.Lock()
	defer a.mu.Unlock()
	if !t.ended && !a.closing && a.config.Last > 0 {
		a.enqueue(job{jobBytes, t, func() { t.keep(reason) }})
	}
}

// Close implements recording.Sink.
func (t *Tape) Close(e recording.Ending) {
	t.archive.mu.Lock()
	defer t.archive.mu.Unlock()
	t.close(e)
}

// close needs Archive.mu.
func (t *Tape) close(e recording.Ending) {
	if !t.ended && !t.archive.closing {
		t.ended = true
		t.archive.enqueue(job{jobBytes, t, func() { t.finish(e) }})
	}
}

// The other methods run on the writer's goroutine.

func (t *Tape) add(blocks []recording.Block) {
	if t.over {
		return
	}
	a := t.archive
	before := t.reel.bytes
	t.reel.add(blocks)
	if a.config.Last == 0 {
		t.save()
	}
	t.trim()
	a.held += t.reel.bytes - before
	if t.failed && a.config.Last == 0 {
		t.finish(recording.Ending{})
	}
}

func (t *Tape) trim() {
	a, r := t.archive, &t.reel
	span := uint64(a.config.Last.Seconds() * float64(t.header.TickRate))
	tooLarge := a.config.Last == 0 || int64(len(r.past)) > min(maxPast, a.config.MaxBytes/8)
	if a.held > maxHeld && r.bytes > maxHeld/a.rooms() {
		if r.partial {
			span = 0
		}
		tooLarge = true
	}
	r.trim(span)
	if tooLarge && len(r.past) > 0 {
		r.forgetPast()
		if a.config.Last > 0 {
			t.log.Info("the room's inputs are too many to hold, so from now on its last minutes can be watched and not run again")
		}
	}
	if t.file != nil && t.written < r.first { // what would come next in it is gone
		t.endFile(t.reason)
	}
}

func (a *Archive) rooms() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return max(len(a.tapes), 1)
}

func (t *Tape) keep(reason string) {
	if t.over || len(t.reel.window) == 0 {
		return
	}
	files := t.files
	if t.file == nil {
		t.reason = "kept: " + reason
	}
	t.save()
	if t.file != nil && t.files != files {
		t.log.Info("kept the room's last minutes", "file", t.file.path, "reason", reason)
	}
}

// save brings the room's file up to date, and begins one if none is open.
func (t *Tape) save() {
	a, r := t.archive, &t.reel
	if f := t.file; f != nil && r.first > 0 && (f.grown > a.config.MaxBytes/4 || time.Since(f.opened) > min(maxOpen, a.config.MaxAge)) {
		t.endFile("the room goes on in another file")
	}
	var err error
	if t.file != nil {
		err = t.file.write(r.appendSince(nil, t.written))
	} else {
		t.files++
		t.file, err = a.shelf.create(t.header, t.files, r.appendFile(recording.AppendHeader(nil, t.header), true))
	}
	t.written, t.reached = r.first+uint64(len(r.window)), r.tick
	if err != nil {
		t.fail(err)
	}
}

func (t *Tape) endFile(reason string) {
	err := t.file.write(recording.AppendSecond(nil, recording.EndBlock(t.reached, recording.Ending{Reason: reason})))
	if err == nil {
		err = t.file.close()
		t.file = nil
	}
	if err != nil {
		t.fail(err)
	}
}

// fail leaves the file as a crash would. A room whose last minutes are held may yet keep them in another.
func (t *Tape) fail(err error) {
	if t.file != nil {
		_ = t.file.close() // the first error is the one to tell
		t.file = nil
	}
	if t.failed {
		return
	}
	t.failed = true
	t.log.Error("the room's recording has stopped, and the room plays on", "error", err)
	t.archive.mu.Lock()
	defer t.archive.mu.Unlock()
	t.archive.stopped++
}

func (t *Tape) finish(e recording.Ending) {
	if t.over {
		return
	}
	t.over = true
	a := t.archive
	if a.config.Last > 0 {
		e.Reason = t.reason
	}
	if t.file != nil {
		t.endFile(e.Reason)
	}
	a.held -= t.reel.bytes
	t.reel.clear()
	a.mu.Lock()
	defer a.mu.Unlock()
	t.ended = true
	delete(a.tapes, t.header.ID)
}
