package host

import (
	"math/rand/v2"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/recording"
)

// A Recorder records one room, or replays it. The room's goroutine uses it.
type Recorder interface {
	// ID names the recording, and cannot be guessed. It is the same in a replay.
	ID() string
	// Attach adds a layer, before the room's Setup.
	Attach(recording.Layer)
	// Mask returns some bytes, or if they have an invite a copy with its stand-in. Those of a layer's blocks that have one whole need no Mask.
	Mask(data []byte) []byte
	// Keep has the last minutes written to a file, unless the whole room is.
	Keep(reason string)

	// Watch has the room's world checksummed after its ticks. Tick returns the number of the last.
	Watch(w *ecs.World, tick func() uint64)
	// Seed notes the state of a new generator, or in a replay sets it.
	Seed(*rand.ChaCha8)
	// Admits takes the verdict of an OnAdmit hook, and returns the one that counts. A replay lacks
	// a join's passwords, so it lets in whoever was let in.
	Admits(verdict bool) bool
}
