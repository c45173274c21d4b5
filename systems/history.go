package systems

import "github.com/umpire/umpire/internal/core"

// newHistory gives a room its history, and returns the system that fills it.
// Clients draw straight lines between syncs, so the ticks between are not kept.
func newHistory(room *core.Room) func() {
	room.History = core.NewHistory(room)
	record := room.History.Record
	return func() { room.History.Targets.Each(record) }
}
