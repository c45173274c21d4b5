package wire

// KindCued is followed by a Cued, as JSON. Only a client that watches a replay gets it.
const KindCued = 9

// A Replay is what a welcome says of the part of a recording that its client may watch.
type Replay struct {
	From    uint64         `json:"from"` // the tick of its first sync
	To      uint64         `json:"to"`   // and of its last
	Players []ReplayPlayer `json:"players,omitempty"`
}

// A ReplayPlayer is one through whose eyes a replay may be watched.
type ReplayPlayer struct {
	Player [2]uint32 `json:"player"` // index and generation
	Name   string    `json:"name,omitempty"`
	Bot    bool      `json:"bot,omitempty"`
	Own    bool      `json:"own,omitempty"` // it was the watcher
}

// A Cue is all that a watching client sends, as JSON. Each replaces the last.
type Cue struct {
	// Serial rises when the client wants syncs from another Tick, or of another View. It starts at 0.
	Serial uint64    `json:"serial"`
	Tick   uint64    `json:"tick"`
	View   [2]uint32 `json:"view"`  // a player, or zeros for a spectator
	Until  uint64    `json:"until"` // the tick that the server may send up to
}

// Cued says that the syncs which follow are for the Cue of a serial.
type Cued struct {
	Serial uint64 `json:"serial"`
}
