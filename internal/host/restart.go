package host

import (
	"time"

	"github.com/umpire/umpire/internal/wire"
)

// RestartTime is how long, at least, the clients of a room that can outlive its process try to resume.
const RestartTime = 2 * time.Minute

// RestoredGrace is how long, at least, a restored room keeps a seat for a client that was connected.
const RestoredGrace = 15 * time.Second

// ErrRestarting ends a room that is in the store, with none of the game's hooks. Its clients take it for a lost link, and resume.
var ErrRestarting = &CloseError{Code: wire.CloseGoingAway, Reason: "the server is restarting"}

// What a room may be busy with, that its host treats in a way of its own.
const (
	BusyMove     = "a move"
	BusyTimeline = "a player's timeline"
)
