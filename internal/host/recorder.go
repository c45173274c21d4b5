package host

import "github.com/umpire/umpire/internal/recording"

// A Recorder records one room, or checks a replay of it. The room's goroutine uses it.
type Recorder interface {
	// ID names the recording, and cannot be guessed.
	ID() string
	// Attach adds a layer, before the room's Setup.
	Attach(recording.Layer)
	// Keep has the last minutes written to a file, unless the whole room is.
	Keep(reason string)
}
