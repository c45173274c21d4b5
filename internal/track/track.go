// Package track is a recording's state layer: every replicated entity at every
// sync, who saw it, the events, and marks such as refusals. It describes itself
// and owes nothing to the wire's version, so any later release can show it.
//
// A [Writer] follows a room's encoder. A [Recording] reads what it wrote, through
// a [Cursor] that holds the [World] at one sync. docs/formats.md describes the bytes.
package track

import (
	"fmt"

	"github.com/umpire/umpire/internal/recording"
)

// A frame is a sync's tick and early number, and then records, each of which opens with
// one of these. Those from opSteps to opView are about the entity that opEntity last named.
const (
	opEnd = iota
	opEntity
	opSteps
	opUnplaced
	opPose
	opValue
	opEdit
	opRemove
	opGroups
	opAudience
	opDestroyed
	opView
	opEvent

	// opMove plus an index is opEntity and opPose, for the living entity of that index.
	opMove = 16
)

// A pose is x, y and z of a position and x, y, z and w of a rotation, each as a count of steps.
type pose [7]int64

// steps are the sizes of a pose's steps. An entity that has no transform has zeros.
type steps struct{ position, rotation float64 }

// A Moment orders syncs: by their ticks, and then by the numbers of the early ones that follow a tick's own.
type Moment uint64

const earlyBits = 16

// At returns the moment of a tick's own sync.
func At(tick uint64) Moment { return Moment(tick << earlyBits) }

// Tick returns the moment's tick.
func (m Moment) Tick() uint64 { return uint64(m >> earlyBits) }

// Early returns the number of an early sync, or 0.
func (m Moment) Early() uint16 { return uint16(m) }

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", recording.ErrDamaged, fmt.Sprintf(format, args...))
}
