package wire

import (
	"encoding/binary"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
)

// An OpKind is the first byte of an op. After the hello, each of a client's
// messages is an update: a run of ops.
type OpKind uint8

// The ops.
const (
	OpAck OpKind = iota + 1
	OpStep
	OpMove
	OpInput
	OpWrite
	OpCall
	OpDestroy
	OpPing
	OpResync

	OpGuess OpKind = 12
)

// What a move or a correction carries.
const (
	HasPosition = 1 << iota
	HasRotation
	HasScale
	HasProgress // a move: corrections applied
	HasMode     // a move: the movement mode claimed from here on
	Wide        // a move: the position is in double precision
	Flat        // a move: it has no z, and its rotation no x or y

	HasImpulse = HasProgress // a correction: velocity to add
)

const (
	// ProgressUnit is one whole correction in a move's Progress.
	ProgressUnit = 256
	// MaxStep is the most client time that one move may claim.
	MaxStep = 250 * time.Millisecond
	// MaxMode is the length of the longest mode's name, in bytes.
	MaxMode = 32
	// maxMicros keeps sums of claimed times far from overflow.
	maxMicros = int64(24 * time.Hour / time.Microsecond)
)

// An Op is one thing that a client did. Its kind decides which fields count.
type Op struct {
	Kind   OpKind
	Has    uint8      // Move
	Entity ecs.Entity // Move, Input, Write, Call, Destroy
	Epoch  uint32     // Move, Input. An input for a set has none, and its Number is the tick that it is for.
	Index  uint32     // Write: the slot. Call: the RPC.
	// Number is an Ack's tick, a Move's progress, an Input's number, a Ping's
	// token, a Guess's first tick, or a Call's id, where 0 asks for no reply.
	Number uint64
	// Time is a Step's length, how far behind the acknowledged sync an Ack's client draws, or how far past its first tick a Guess is drawn.
	Time     time.Duration
	Position r3.Vec
	Rotation quat.Number
	Scale    r3.Vec
	Data     []byte // Move: the mode. Input, Write, Call: the value. Guess: the terms.
}

// Append encodes the op in its long form, which depends on no other. A [Packer] writes shorter ones.
func (op *Op) Append(dst []byte) []byte {
	dst = append(dst, byte(op.Kind))
	switch op.Kind {
	case OpAck:
		dst = appendTime(AppendUint(dst, op.Number), op.Time)
	case OpStep:
		dst = appendTime(dst, op.Time)
	case OpMove:
		dst = op.appendMove(dst)
	case OpInput:
		dst = AppendBytes(AppendUint(AppendUint(AppendEntity(dst, op.Entity), op.Epoch), op.Number), op.Data)
	case OpWrite:
		dst = AppendBytes(AppendUint(AppendEntity(dst, op.Entity), op.Index), op.Data)
	case OpCall:
		dst = AppendBytes(AppendUint(AppendUint(AppendEntity(dst, op.Entity), op.Index), op.Number), op.Data)
	case OpDestroy:
		dst = AppendEntity(dst, op.Entity)
	case OpPing:
		dst = AppendUint(dst, op.Number)
	case OpGuess:
		dst = AppendBytes(appendTime(AppendUint(dst, op.Number), op.Time), op.Data)
	case OpResync:
	}
	return dst
}

func (op *Op) appendMove(dst []byte) []byte {
	dst = append(AppendUint(AppendEntity(dst, op.Entity), op.Epoch), op.Has)
	flat := op.Has&Flat != 0
	switch op.Has & (HasPosition | Wide) {
	case HasPosition | Wide:
		dst = appendVec64(dst, op.Position, flat)
	case HasPosition:
		dst = appendVec32(dst, op.Position, flat)
	}
	if op.Has&HasRotation != 0 {
		dst = appendQuat32(dst, op.Rotation, flat)
	}
	if op.Has&HasScale != 0 {
		dst = appendVec64(dst, op.Scale, flat)
	}
	if op.Has&HasProgress != 0 {
		dst = AppendUint(dst, op.Number)
	}
	if op.Has&HasMode != 0 {
		dst = AppendBytes(dst, op.Data)
	}
	return dst
}

// Read decodes an op in its long form. An [OpReader] reads every form. Data aliases the message.
func (op *Op) Read(r *Reader) {
	*op = Op{Kind: OpKind(r.Byte())}
	switch op.Kind {
	case OpAck:
		op.Number, op.Time = r.Uint(), readTime(r)
	case OpStep:
		op.Time = readTime(r)
	case OpMove:
		op.readMove(r)
	case OpInput:
		op.Entity, op.Epoch, op.Number, op.Data = r.Entity(), r.Uint32(), r.Uint(), r.Bytes()
	case OpWrite:
		op.Entity, op.Index, op.Data = r.Entity(), r.Uint32(), r.Bytes()
	case OpCall:
		op.Entity, op.Index, op.Number, op.Data = r.Entity(), r.Uint32(), r.Uint(), r.Bytes()
	case OpDestroy:
		op.Entity = r.Entity()
	case OpPing:
		op.Number = r.Uint()
	case OpGuess:
		op.Number, op.Time, op.Data = r.Uint(), readTime(r), r.Bytes()
	case OpResync:
	default:
		r.Failf("unknown op %d", op.Kind)
	}
}

func (op *Op) readMove(r *Reader) {
	op.Entity, op.Epoch, op.Has = r.Entity(), r.Uint32(), r.Byte()
	if op.Has >= Flat<<1 {
		r.Failf("a move has unknown flags %#x", op.Has)
	}
	flat := op.Has&Flat != 0
	switch op.Has & (HasPosition | Wide) {
	case HasPosition | Wide:
		op.Position = r.vec64(flat)
	case HasPosition:
		op.Position = r.vec32(flat)
	}
	if op.Has&HasRotation != 0 {
		op.Rotation = r.quat32(flat)
	}
	if op.Has&HasScale != 0 {
		op.Scale = r.Scale(flat)
	}
	if op.Has&HasProgress != 0 {
		op.Number = r.Uint()
	}
	if op.Has&HasMode != 0 {
		if op.Data = r.Bytes(); len(op.Data) > MaxMode {
			r.Failf("a mode's name of %d bytes is %w of %d", len(op.Data), ErrLimit, MaxMode)
		}
	}
}

func appendTime(dst []byte, t time.Duration) []byte {
	return binary.AppendVarint(dst, t.Microseconds())
}

func readTime(r *Reader) time.Duration {
	return time.Duration(min(max(r.Int(), -maxMicros), maxMicros)) * time.Microsecond
}
