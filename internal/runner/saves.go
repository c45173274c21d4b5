package runner

import (
	"context"

	"github.com/umpire/umpire/internal/host"
)

// A Ledger keeps one room's saves.
type Ledger interface {
	host.Ledger
	// Open loads what the room needs before its Setup. From then on the ledger submits its news to the room.
	Open(ctx context.Context, room *Room) (host.RoomSaves, *host.CloseError)
	// Close has what was recorded stored, lets go of the saves, and ignores later entries. Any goroutine may call it, more than once.
	Close()
}

// loadSaves reports false if the room must end instead of opening.
func (r *Room) loadSaves(config *host.Config) bool {
	if r.config.Ledger == nil {
		return true
	}
	r.loading.Store(true)
	defer r.loading.Store(false)
	loaded, why := r.config.Ledger.Open(config.Context, r)
	if why != nil {
		r.Stop(why)
		return false
	}
	config.Ledger, config.Saves = r.config.Ledger, loaded
	return true
}

func (r *Room) closeLedger() {
	if r.config.Ledger != nil {
		r.config.Ledger.Close()
	}
}

// Loading reports whether the room is waiting for the store, which is bounded and no fault of the game's code.
func (r *Room) Loading() bool { return r.loading.Load() }
