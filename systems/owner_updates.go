package systems

import (
	"time"

	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/movement"
	"github.com/umpire/umpire/internal/seat"
)

// newOwnerUpdates returns the system that reads what clients sent, and releases what is due on each timeline.
func newOwnerUpdates(room *core.Room, referee *movement.Referee) func() {
	window := windowIn(room)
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

// newEarlyUpdates is newOwnerUpdates between two ticks, once the room has read what clients sent. No move is due then.
func newEarlyUpdates(room *core.Room) func() {
	window := windowIn(room)
	return func() {
		for _, p := range room.Players {
			if p.Seat.Timeline.Acting() {
				p.Seat.Release(window)
			}
		}
	}
}

func windowIn(room *core.Room) seat.Window {
	return func(call *seat.Entry) time.Duration {
		if handler := room.Handler(call.Entity, call.Index); handler != nil {
			return handler.Window
		}
		return 0
	}
}
