package systems

import (
	"time"

	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/movement"
	"github.com/umpire/umpire/internal/seat"
)

// newOwnerUpdates returns the system that reads what clients sent, and releases what is due on each timeline.
func newOwnerUpdates(room *core.Room, referee *movement.Referee) func() {
	release := releaser(room)
	return func() {
		referee.Prepare()
		for _, p := range room.Players {
			p.Seat.Pull(room.Tick)
			if p.Seat.Timeline.Overflowed {
				referee.Rewind(p)
			}
			release(p)
		}
	}
}

// newEarlyUpdates is newOwnerUpdates between two ticks, once the room has read what clients sent. No move is due then.
func newEarlyUpdates(room *core.Room) func() {
	release := releaser(room)
	return func() {
		for _, p := range room.Players {
			if p.Seat.Timeline.Acting() {
				release(p)
			}
		}
	}
}

// releaser returns the function that plays a tick of a player's timeline.
func releaser(room *core.Room) func(*core.Player) {
	var caller *core.Player
	window := func(call *seat.Entry) time.Duration {
		if handler := room.HandlerInView(caller, call); handler != nil {
			return handler.Window
		}
		return 0
	}
	return func(p *core.Player) {
		caller = p
		p.Seat.Release(window)
	}
}
