package systems

import "github.com/umpire/umpire/internal/core"

// newHistory gives a room its history, and returns the system that fills it.
// Clients draw straight lines between syncs, so the ticks between are not kept.
func newHistory(room *core.Room) func() {
	room.History = core.NewHistory(room)
	record := room.History.Record
	return func() { room.History.Targets.Each(record) }
}

// newSentHistory returns the system that notes the targets as clients got them, for the server to repeat their guesses from.
func newSentHistory(room *core.Room) func() {
	record := room.History.RecordSent
	return func() { room.History.Targets.Each(record) }
}
