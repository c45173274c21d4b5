package rooms

import (
	"log/slog"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/fault"
	"github.com/umpire/umpire/internal/host"
)

// The watchdog looks at each room this often in Limits.StuckRoom. It counts its
// own looks rather than time, so that a process which was suspended, or stopped
// in a debugger, loses no room.
const (
	looksToFail   = 20
	looksToReport = looksToFail / 4
)

// progress is what the watchdog knows of a room.
type progress struct {
	turns  uint64 // as last seen
	missed int    // looks since they last rose
	stuck  bool   // the room is unlisted, and takes no players
}

// watch runs the watchdog until the table has drained.
func (t *Table) watch() {
	looks := time.NewTicker(t.config.Limits.StuckRoom / looksToFail)
	defer looks.Stop()
	for {
		select {
		case <-looks.C:
		case <-t.drained:
			return
		}
		snapshot := sync.OnceValue(fault.Snapshot) // one serves all the rooms that stuck together
		t.mu.Lock()
		for _, r := range t.rooms {
			r.look(snapshot)
		}
		t.mu.Unlock()
	}
}

// The methods here need Table.mu.

func (r *room) look(snapshot func() fault.Goroutines) {
	if r.noticeProgress() || r.runner.Loading() {
		return
	}
	r.progress.missed++
	switch r.progress.missed {
	case looksToReport:
		r.markStuck(snapshot)
	case looksToFail:
		r.abandon()
	}
}

// noticeProgress reports whether the room has ticked since it was last asked, and lists it again if so.
func (r *room) noticeProgress() bool {
	turns, wasStuck := r.runner.Turns(), r.progress.stuck
	if turns == r.progress.turns {
		return false
	}
	r.progress = progress{turns: turns}
	if wasStuck {
		r.table.mu.log(r.log, slog.LevelInfo, "the room is ticking again")
		r.publish()
	}
	return true
}

func (r *room) markStuck(snapshot func() fault.Goroutines) {
	if r.progress.stuck {
		return
	}
	id := r.listing.ID
	r.table.mu.later(func() {
		const advice = "Is its code blocked, or in a loop?"
		fault.Report{What: "the room is not ticking, and takes no players until it does", Cause: advice, Stack: snapshot().Stack(id)}.Log(r.log, "hint", advice)
	})
	r.progress.turns, r.progress.stuck = r.runner.Turns(), true
	r.publish()
}

// abandon gives up on a room. Its goroutine cannot be stopped; if that ever
// returns to the runner, the room closes there and its last hooks run.
func (r *room) abandon() {
	r.table.mu.log(r.log, slog.LevelError, "the room is stuck, so it has failed; its goroutine is still running", "for", r.table.config.Limits.StuckRoom)
	r.runner.GiveUp()
	for _, s := range r.seats {
		if s.socket != nil {
			host.ErrRoomFailed.Close(s.socket)
		}
	}
	r.forget()
}
