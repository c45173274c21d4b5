package host

import "reflect"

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

// A SaveEntry is what one tick did to a room's saves.
type SaveEntry struct {
	Changes []SaveChange
	Updates []SaveUpdate
	Left    []string // the keys of seats that have ended, whose saves are to be let go once stored
	Serial  uint64   // rises with each entry
	Urgent  bool     // somebody is waiting for it
}

// A SaveChange is the new JSON of a seat's save, or with no Key of the room's own.
type SaveChange struct {
	Key, Name string
	Data      []byte
}

// A SaveUpdate changes a save of the whole game.
type SaveUpdate struct {
	Name string
	// Apply runs the game's code, on any goroutine and perhaps more than once, and recovers from its panic.
	Apply func(data []byte) ([]byte, error)
}

// SaveNews is what a room hears from its ledger.
type SaveNews struct {
	Stored  uint64        // the entries up to this Serial are durable
	Updated []SaveOutcome // of the oldest updates that were unanswered
	Game    SaveData      // the whole game's saves that have changed
	Lost    bool          // what is not stored never will be, and the room must close
}

// A SaveOutcome is the value that an update left, or why it was not made.
type SaveOutcome struct {
	Data []byte
	Err  error
}
