// Package recording is the file that a recorded room leaves: a header, then
// checksummed, compressed blocks, written a second of play at a time. It knows
// the blocks' kinds and ticks, and nothing of what they hold. docs/formats.md
// describes the bytes.
package recording

import (
	"crypto/rand"
	"errors"
	"strings"
	"time"
)

// Format is the version of the files that this release writes. It reads every version up to it.
const Format = 1

// Magic begins every recording.
const Magic = "UMPREC"

// Extension ends the name of a recording's file.
const Extension = ".umprec"

// MaxBlock is the most bytes that a block holds, before compression.
const MaxBlock = 256 << 20

// The errors of a file that cannot be read wrap one of these.
var (
	ErrNotRecording = errors.New("not an Umpire recording")
	ErrNewer        = errors.New("the recording is of a later format")
	ErrDamaged      = errors.New("the recording is damaged")
)

// A Kind says what a block holds. Readers pass over kinds that they do not know.
type Kind uint8

// The kinds of block. Their numbers are part of the format.
const (
	header   Kind = 1
	Opening  Kind = 2  // what the room was made with
	Snapshot Kind = 3  // that a restored room began from
	Inputs   Kind = 4  // all that entered the room
	Outline  Kind = 5  // the names and types that the state layer uses
	Level    Kind = 6  // a level's colliders
	KeyFrame Kind = 7  // the whole state at a sync
	State    Kind = 8  // what changed at each sync
	Marks    Kind = 9  // refusals and other moments of note
	End      Kind = 10 // why the recording ends: an Ending, as JSON
)

// A Block is one kind of data about some ticks.
type Block struct {
	Kind        Kind
	First, Last uint64 // ticks, inclusive
	Data        []byte
}

// A Layer gathers blocks as a room plays. The room's goroutine uses it.
type Layer interface {
	// Cut emits what was gathered since the last cut. Emit copies the data. With keyFrame it
	// also emits a KeyFrame, from which later State blocks can be read without earlier ones.
	Cut(keyFrame bool, emit func(Block))
}

// A Sink takes one room's recording. No method blocks, and any goroutine may call Keep and Close.
type Sink interface {
	// Write takes the blocks of one cut, and keeps them.
	Write(blocks []Block)
	// Keep has the last minutes put in a file, if the whole room is not.
	Keep(reason string)
	// Close ends the recording. Later calls of any method do nothing.
	Close(Ending)
}

// A Header says which room a file is of, and what made it.
type Header struct {
	ID            string    `json:"id"` // of the recording
	Room          string    `json:"room"`
	Name          string    `json:"name,omitempty"` // of the room
	Type          string    `json:"type"`
	Version       string    `json:"version,omitempty"` // the game's own
	TickRate      int       `json:"tickRate"`
	FramesPerSync int       `json:"framesPerSync"`
	Started       time.Time `json:"started"`
	// Build is the protocol, the schema's fingerprint and the version. The inputs hold messages of that protocol.
	Build string `json:"build"`
	// Binary is the Go version, the processor and the game's revision, as far as they are known.
	Binary string `json:"binary,omitempty"`
}

// NewID returns 130 random bits, as 26 letters and digits.
func NewID() string { return strings.ToLower(rand.Text()[:26]) }

// Time returns how long after the room's start a tick is.
func (h Header) Time(tick uint64) time.Duration {
	rate := uint64(h.TickRate)
	return time.Duration(tick/rate)*time.Second + time.Duration(tick%rate)*time.Second/time.Duration(rate)
}

// An Ending says why a recording has no more.
type Ending struct {
	Reason string `json:"reason"`
}
