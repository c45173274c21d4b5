package host

import (
	"reflect"

	"github.com/umpire/umpire/internal/boards"
)

// A SaveKind says whose a save is.
type SaveKind uint8

// The kinds of save.
const (
	AccountSave SaveKind = iota
	RoomSave
	GameSave
)

// A Save is a checked game.Save, RoomSave or GameSave.
type Save struct {
	Kind    SaveKind
	Name    string
	Version int
	Type    reflect.Type
	// Load returns this build's encoding of a stored value, upgraded if it is older, or with no
	// data that of the initial one. It runs the game's code, on any goroutine, and recovers from its panic.
	Load func(version int, data []byte) ([]byte, error)
}

// SaveData is some saves' JSON, by name. Neither the map nor its bytes change once it is shared.
type SaveData map[string][]byte

// RoomSaves is what a room has from the store before its Setup.
type RoomSaves struct {
	Own  SaveData // nil if the room has no name
	Game SaveData
}

// A Ledger takes a room's changes to its saves, and stores them in order.
type Ledger interface {
	// Record takes one whole tick, which is stored with all before it or not at all. It keeps none of the slices, and does not block.
	Record(SaveEntry)
}

// GameKey stands for the whole game's saves where a seat's key could be.
const GameKey = "/game"

// A SaveEntry is what one tick did to a room's saves and scores.
type SaveEntry struct {
	Changes []SaveChange
	Scores  []boards.Submission
	Left    []string // the keys whose saves are to be let go once stored: of seats that have ended, and GameKey after each Loan
	Serial  uint64   // rises with each entry
	Urgent  bool     // somebody is waiting for it
	// Snapshot, unless nil, is a world as this tick left it, with no seats. The ledger keeps it.
	Snapshot []byte

	// Borrow, unless nil, asks for one Loan. That comes in the room's news if it can. If the room has
	// closed, or is stepped, the ledger calls Borrow with it, while nothing else uses the room.
	Borrow func(*Loan)
	Closed bool // the room has closed without a fault, so a loan that it asked for can still be used
}

// A SaveChange is the new JSON of a seat's save, of the game's, or with no Key of the room's own.
type SaveChange struct {
	Key, Name string
	Data      []byte
}

// A Loan is the newest of the whole game's saves, which are one room's until it records GameKey as left.
type Loan struct {
	Data SaveData
	Err  error // why they cannot be had
}

// SaveNews is what a room hears from its ledger.
type SaveNews struct {
	Stored uint64   // the entries up to this Serial are durable
	Game   SaveData // the whole game's saves that have changed
	Lent   *Loan
	// Checkpoint asks a world for a snapshot, in the entry of its next tick.
	Checkpoint bool
	Lost       bool // what is not stored never will be, and the room must close
}
