package wire

import (
	"encoding/binary"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
)

// A Tag opens a record of a sync. A varint of MotionBase or more opens the
// motion of the group with that id plus MotionBase: the commonest record
// needs no tag of its own.
type Tag uint8

// The records. Those up to TagChecksum are replicated state; the rest are for one player.
const (
	TagDrop Tag = iota + 1
	TagRemove
	TagChanges
	TagAdd
	TagEnter
	TagHandover
	TagFields
	TagDestroyed
	TagChecksum
	TagReset
	TagCorrection
	TagPrediction
	TagWritten
	TagEvent
	TagReply
	TagFailure
	TagPong
	// TagEarly is the first record of an early sync, and of no other.
	TagEarly
	TagSet

	MotionBase = 32
)

// What a list of fields does to a slot.
const (
	FieldRemove = iota
	FieldWhole
	FieldPatch
	FieldOps // how many there are
)

// AppendFieldHeader opens one entry of a list of fields, which a zero byte ends.
func AppendFieldHeader(dst []byte, slot, op int) []byte { return AppendUint(dst, 1+slot*FieldOps+op) }

// A Private is a record for one player. Its tag decides which fields count.
type Private struct {
	Tag    Tag
	Has    uint8      // Correction
	Flat   bool       // Reset, Correction: the room is two-dimensional, which both ends know
	Entity ecs.Entity // Reset, Correction, Prediction, Event
	Epoch  uint32     // Reset, Prediction
	Index  uint32     // Event: the event. Prediction, Set: the input.
	// Number is a Prediction's last input, Written's count, a Reply's or
	// Failure's call, or a Pong's token.
	Number    uint64
	Position  r3.Vec // a Correction's is a difference
	Rotation  quat.Number
	Scale     r3.Vec
	Velocity  r3.Vec // a Correction's is a difference
	Code      string // Failure
	ForPlayer bool   // Failure: the game wrote the message for the player
	Data      []byte // Prediction: the state. Set: the frame. Event, Reply: the value. Failure: the message.
}

// Append encodes the record.
func (p *Private) Append(dst []byte) []byte {
	dst = append(dst, byte(p.Tag))
	switch p.Tag {
	case TagReset:
		dst = AppendUint(AppendEntity(dst, p.Entity), p.Epoch)
		dst = appendQuat32(appendVec64(dst, p.Position, p.Flat), p.Rotation, p.Flat)
		dst = appendVec32(appendVec64(dst, p.Scale, p.Flat), p.Velocity, p.Flat)
	case TagCorrection:
		dst = append(AppendEntity(dst, p.Entity), p.Has)
		if p.Has&HasPosition != 0 {
			dst = appendVec32(dst, p.Position, p.Flat)
		}
		if p.Has&HasRotation != 0 {
			dst = appendQuat32(dst, p.Rotation, p.Flat)
		}
		if p.Has&HasScale != 0 {
			dst = appendVec64(dst, p.Scale, p.Flat)
		}
		if p.Has&HasImpulse != 0 {
			dst = appendVec32(dst, p.Velocity, p.Flat)
		}
	case TagPrediction:
		dst = AppendUint(AppendUint(AppendEntity(dst, p.Entity), p.Epoch), p.Index)
		dst = AppendBytes(AppendUint(dst, p.Number), p.Data)
	case TagSet:
		dst = AppendBytes(AppendUint(dst, p.Index), p.Data)
	case TagEvent:
		dst = AppendBytes(AppendUint(AppendEntity(dst, p.Entity), p.Index), p.Data)
	case TagReply:
		dst = AppendBytes(AppendUint(dst, p.Number), p.Data)
	case TagFailure:
		dst = AppendText(AppendText(AppendUint(dst, p.Number), p.Code), string(p.Data))
		dst = append(dst, 0)
		if p.ForPlayer {
			dst[len(dst)-1] = 1
		}
	default:
		dst = AppendUint(dst, p.Number)
	}
	return dst
}

// Read decodes the record that tag opened, in a room that is as Flat says. Data aliases the message.
func (p *Private) Read(tag Tag, r *Reader) {
	flat := p.Flat
	*p = Private{Tag: tag, Flat: flat}
	switch tag {
	case TagReset:
		p.Entity, p.Epoch = r.Entity(), r.Uint32()
		p.Position, p.Rotation, p.Scale, p.Velocity = r.vec64(flat), r.quat32(flat), r.Scale(flat), r.vec32(flat)
	case TagCorrection:
		p.Entity, p.Has = r.Entity(), r.Byte()
		if p.Has&HasPosition != 0 {
			p.Position = r.vec32(flat)
		}
		if p.Has&HasRotation != 0 {
			p.Rotation = r.quat32(flat)
		}
		if p.Has&HasScale != 0 {
			p.Scale = r.Scale(flat)
		}
		if p.Has&HasImpulse != 0 {
			p.Velocity = r.vec32(flat)
		}
	case TagPrediction:
		p.Entity, p.Epoch, p.Index, p.Number, p.Data = r.Entity(), r.Uint32(), r.Uint32(), r.Uint(), r.Bytes()
	case TagSet:
		p.Index, p.Data = r.Uint32(), r.Bytes()
	case TagEvent:
		p.Entity, p.Index, p.Data = r.Entity(), r.Uint32(), r.Bytes()
	case TagReply:
		p.Number, p.Data = r.Uint(), r.Bytes()
	case TagFailure:
		p.Number, p.Code, p.Data, p.ForPlayer = r.Uint(), string(r.Bytes()), r.Bytes(), r.Byte() != 0
	case TagWritten, TagPong:
		p.Number = r.Uint()
	default:
		r.Failf("unknown record %d", tag)
	}
}

// TrackSlot stands for an entity's motion in HashSlot.
const TrackSlot = -1

// HashSlot is one term of a checksum: FNV-1a over the entity, the slot's
// index plus one, and the slot's encoded value.
func HashSlot(e ecs.Entity, slot int, value []byte) uint32 {
	var head [3 * binary.MaxVarintLen32]byte
	hash := uint32(2166136261)
	for _, part := range [][]byte{AppendUint(AppendEntity(head[:0], e), slot+1), value} {
		for _, b := range part {
			hash = (hash ^ uint32(b)) * 16777619
		}
	}
	return hash
}
