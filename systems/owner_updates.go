package systems

import (
	"time"

	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/movement"
	"github.com/umpire/umpire/internal/seat"
)

// newOwnerUpdates returns the system that reads what clients sent, and releases what is due on each timeline.
func newOwnerUpdates(room *core.Room, referee *movement.Referee) func() {
	window := func(call *seat.Entry) time.Duration {
		if handler := room.Handler(call.Entity, call.Index); handler != nil {
			return handler.Window
		}
		return 0
	}
	return func() {
		referee.Prepare()
		for _, p := range room.Players {
			p.Seat.Pull(room.Tick)
			if p.Seat.Timeline.Overflowed {
				referee.Rewind(p)
			}
			p.Seat.Release(window)
		}
	}
}
