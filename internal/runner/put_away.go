package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/umpire/umpire/internal/host"
)

// playOutTime is how long a room stops reading its clients, for what they have sent to play out.
const playOutTime = 300 * time.Millisecond

// ErrBusy says that a room may yet be put away, once it has finished something.
var ErrBusy = errors.New("the room is busy")

// Keeping is a room's side of its record in the store. Both methods run on the room's goroutine, and may wait.
type Keeping interface {
	// Load returns what the room opens from, or nil for its Setup.
	Load(ctx context.Context) (*host.Restore, *host.CloseError)
	// Opened is told how that went, and returns why the room must not play, or nil.
	Opened(ctx context.Context, failure *host.CloseError) *host.CloseError
}

// A Rest asks a room to stop between two ticks.
type Rest struct {
	// Insist cuts short whatever is under way, but for a move, which another room has a part in.
	Insist bool
	// Patience is how long the room may take to begin.
	Patience time.Duration
	// Keep stores the snapshot. The room stands still meanwhile, and plays on if it fails.
	Keep func(snapshot []byte) error
}

// resting is a Rest that the room has begun.
type resting struct {
	Rest
	ticks   int // that are left to play out in
	outcome chan error
}

// PutAway has the room stored, and then ends it with host.ErrRestarting. On an error it plays on.
func (r *Room) PutAway(rest Rest) error {
	kind := r.config.Type
	state := &resting{Rest: rest, ticks: int(playOutTime.Seconds() * float64(kind.TickRate)), outcome: make(chan error, 1)}
	ctx, cancel := context.WithTimeout(context.Background(), rest.Patience)
	defer cancel()
	begun := r.Visit(ctx, func(Visitor) {
		if busy := r.game.Busy(); busy == host.BusyMove {
			state.outcome <- fmt.Errorf("%w with %s", ErrBusy, busy)
			return
		}
		r.game.Pause()
		r.resting, r.awake = state, state.ticks+1
	})
	if begun {
		select {
		case err := <-state.outcome:
			return err
		case <-r.done:
		case <-time.After(3 * rest.Patience): // for its last ticks and the store, so it is stuck in one of those
		}
	}
	return errors.New("the room is not ticking")
}

// tryRest follows each step of a room that is to be put away.
func (r *Room) tryRest() {
	if r.game.Status().Over { // it only plays out its spectators' delays, which a drain would end too
		r.Stop(host.ErrShutdown)
		return
	}
	state, busy := r.resting, r.game.Busy()
	state.ticks--
	r.awake = max(r.awake, 1)
	if busy != "" && state.ticks > 0 {
		return
	}
	r.resting = nil
	err := fmt.Errorf("%w with %s", ErrBusy, busy)
	if busy == "" || busy == host.BusyTimeline || state.Insist && busy != host.BusyMove {
		err = r.keep(state.Keep)
	}
	if err == nil {
		r.away = true
		r.Stop(host.ErrRestarting)
	} else {
		r.game.Unpause()
	}
	state.outcome <- err
}

func (r *Room) keep(store func([]byte) error) error {
	snapshot, err := r.game.Snapshot(true)
	if err != nil {
		return err
	}
	r.loading.Store(true)
	defer r.loading.Store(false)
	return store(snapshot)
}

// loadSnapshot reports false if the room must end instead of opening.
func (r *Room) loadSnapshot(config *host.Config) bool {
	if r.config.Keeping == nil {
		return true
	}
	r.loading.Store(true)
	defer r.loading.Store(false)
	var why *host.CloseError
	config.Restore, why = r.config.Keeping.Load(config.Context)
	if why != nil {
		r.Stop(why)
	}
	return why == nil
}

// opened returns why the room must not play, or nil. A restored one that must not is still in the store,
// so its players have not left, and nothing that it did may be saved.
func (r *Room) opened(config *host.Config, failure *host.CloseError) *host.CloseError {
	if r.config.Keeping == nil {
		return failure
	}
	r.loading.Store(true)
	defer r.loading.Store(false)
	why := r.config.Keeping.Opened(config.Context, failure)
	if why != nil && failure == nil {
		r.closeLedger()
		r.away = config.Restore != nil
	}
	return why
}
