package gametest

import (
	"bytes"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/wire"
)

var input = guarantee{"input", "s"}

const (
	inputHold   = 0.25       // seconds for which an input stands in for those that are missing after it
	inputMemory = 2.0        // seconds, and the age of an input that nobody is known to have sent
	setRounding = 1.0 / 8192 // metres by which a sync may move a member along each axis
)

// A sentInput is one for a member of a set that has reached the room.
type sentInput struct {
	entity ecs.Entity
	due    uint64 // the tick that it is for, or that it came in if that is later
	value  []byte
}

func (l *linkRecord) noteInput(o *Oracle, op *wire.Op) {
	if op.Epoch == 0 {
		l.inputs = append(l.inputs, sentInput{op.Entity, max(op.Number, o.room.Game.Tick()), bytes.Clone(op.Data)})
	}
}

// Stepped holds a member's input to what its present owner has lately sent for this tick or an earlier one.
func (b observer) Stepped(e ecs.Entity, pressed bool, value []byte) {
	o := b.room.oracle
	if o == nil {
		return
	}
	o.members[e] = true
	now, age, silence := o.room.Game.Tick(), inputMemory, 0.0
	ageOf := func(sent sentInput) float64 { return float64(now-sent.due) * o.tick }
	if owner := o.ownerOf(e); owner != nil {
		record := o.recordOf(owner.Player)
		if record == nil { // a bot in a seat
			return
		}
		silence = record.state(o).silence
		record.inputs = slices.DeleteFunc(record.inputs, func(sent sentInput) bool { return sent.due <= now && ageOf(sent) > inputMemory })
		for _, sent := range record.inputs {
			if sent.entity == e && sent.due <= now && (value == nil || bytes.Equal(sent.value, value)) {
				age = min(age, ageOf(sent))
			}
		}
	}
	if pressed {
		o.note(input, e, age, inputHold+2*o.tick, silence)
	}
}

// member reports whether a set has stepped the entity in this tick. No link then excuses anything in its movement.
func (m *mover) member() bool { return m.oracle.members[m.entity] }

// rounded reports whether a move is no more than a set's rounding.
func (m *mover) rounded(by r3.Vec) bool {
	return m.member() && max(math.Abs(by.X), math.Abs(by.Y), math.Abs(by.Z)) <= setRounding
}
