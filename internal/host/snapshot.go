package host

import (
	"time"

	"github.com/umpire/umpire/ecs"
)

// Portable is what puts a room away. Config.Restore brings it back.
type Portable interface {
	// Pause stops reading what clients send, so that their timelines play out. The room still steps.
	Pause()
	// Unpause undoes Pause.
	Unpause()
	// Busy names something under way that a snapshot would cut short, or returns "". A snapshot is whole all the same.
	Busy() string
	// Snapshot returns the room between two steps, and changes nothing in it. A panic of the game's hook is its error.
	// It holds the room's random state, and no credentials. Without seats it holds only the User of each player.
	Snapshot(seats bool) ([]byte, error)
	// Abandon closes the links and the room. It runs none of the game's code, records no save and tells no seat's Watcher.
	Abandon(why *CloseError)
}

// A Restore has a room open from a snapshot. One that fails closes like a failed Setup, with the Cause, and records nothing.
type Restore struct {
	Data []byte
	// Seats are those that are kept, by key. They drop in the first step, and resume as any do. The other players are gone.
	Seats map[string]RestoredSeat
	// Grace is the least time that those have to come back in.
	Grace time.Duration
}

// A RestoredSeat is what a snapshot does not hold of a seat.
type RestoredSeat struct {
	Watcher Watcher
	Saves   SaveData // with nil, they get initial values that are never stored
	// Unless nil, these replace the snapshot's, which lack those that hold credentials.
	Claims  map[string]any
	Options map[string]string
}

// A Summary is what a server needs to know of a snapshot before it opens the room.
type Summary struct {
	Type, Version string
	Tick          uint64
	Params        Values
	Status        Status
	Seats         []StoredSeat // without the room's own bots
	Expected      []Join       // those whom seats are held for
}

// A StoredSeat is a seat in a snapshot.
type StoredSeat struct {
	Join      // with no link
	Connected bool
}

// A Wire is one thing that an entity has from its scripts, such as a handler or a timer.
type Wire struct {
	Entity ecs.Entity
	What   string
	Code   string // where its function is, if that is known
}
