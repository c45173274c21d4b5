package queue

import "github.com/umpire/umpire/internal/exchange"

// Withdrawn is the code with which a match refuses players whom it no longer has seats for.
const Withdrawn = "seat-withdrawn"

// A Fault says what it was that kept players out of a room.
type Fault int

// The faults.
const (
	// Players would be refused again, or did not come.
	Players Fault = iota
	// Room has gone or has no seats, and another may do.
	Room
	// Outage is of a server, the directory or the database, and will pass.
	Outage
)

// FaultOf takes the code that a booking or a move failed with.
func FaultOf(code string) Fault {
	switch code {
	case Withdrawn, "not-found", "full", "room-closed", "room-failed":
		return Room
	case "unavailable", exchange.ErrNoAnswer.Code:
		return Outage
	}
	return Players
}
