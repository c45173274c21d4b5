package replica

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/num/quat"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/motion"
	"github.com/umpire/umpire/internal/wire"
)

// The most spare portraits that an encoder keeps, and the largest buffer, in bytes, that one holds on to.
const keptPortraits, keptPortrait = 1024, 4 << 10

// A Portrait is an entity as it was at one moment between two syncs: when an
// event was sent on it, or when it was destroyed. Viewers share it, and it is
// reused once the last of them lets go.
type Portrait struct {
	Presence
	Rotation  quat.Number
	Parent    ecs.Entity // if it has one; the position and rotation are in the world all the same
	Offset    geom.Pose
	Precision motion.Precision // zero takes the room's

	slots     []portraitSlot
	data      []byte // the slots' values
	groups    []string
	destroyed bool
	record    *Record // of a destroyed entity, until the sync that removes it has gone
	holders   int
	visit     uint64
}

type portraitSlot struct {
	index      int
	start, end int // in data
}

// NewPortrait returns a portrait with no values. It lasts until the next sync, and for as long as a viewer needs it.
func (e *Encoder) NewPortrait(presence Presence) *Portrait {
	var p *Portrait
	if last := len(e.sparePortraits) - 1; last >= 0 {
		p, e.sparePortraits = e.sparePortraits[last], e.sparePortraits[:last]
	} else {
		p = new(Portrait)
	}
	*p = Portrait{Presence: presence, slots: p.slots[:0], data: p.data[:0], groups: append(p.groups[:0], presence.Groups...), holders: 1}
	p.Groups = p.groups // the game may change its own list
	for i := range p.Above {
		p.Above[i].Groups = slices.Clone(p.Above[i].Groups)
	}
	if older := e.portraits[p.Entity]; older != nil {
		e.release(older)
	}
	e.portraits[p.Entity] = p
	return p
}

// Sketch returns a portrait with no values that no viewer may keep. It lasts until the next Sketch.
func (e *Encoder) Sketch(presence Presence) *Portrait {
	e.sketch = Portrait{Presence: presence, slots: e.sketch.slots[:0], data: e.sketch.data[:0]}
	return &e.sketch
}

// Portrait returns the newest that was made of an entity since the last sync, or nil.
func (e *Encoder) Portrait(entity ecs.Entity) *Portrait { return e.portraits[entity] }

// Paint gives a portrait the value of a slot.
func (e *Encoder) Paint(p *Portrait, index int, value reflect.Value) {
	start := len(p.data)
	p.data = e.schema.Slots[index].Type.Append(p.data, value)
	p.slots = append(p.slots, portraitSlot{index, start, len(p.data)})
}

func (p *Portrait) has(index int) bool {
	return slices.ContainsFunc(p.slots, func(s portraitSlot) bool { return s.index == index })
}

// Blank reports whether the entity has nothing that a client could hold.
func (p *Portrait) Blank() bool { return !p.Placed && len(p.slots) == 0 }

// Last reports whether there is a portrait, and it is of its entity's end.
func (p *Portrait) Last() bool { return p != nil && p.destroyed }

// Destroy says that a portrait is its entity's last, and reports whether there is anything to show. If not, it is gone.
func (e *Encoder) Destroy(p *Portrait) bool {
	if p.Blank() {
		delete(e.portraits, p.Entity)
		e.release(p)
		return false
	}
	p.destroyed, p.record = true, e.lookup(p.Entity)
	return true
}

func (e *Encoder) release(p *Portrait) {
	p.holders--
	if p.holders == 0 && cap(p.data) <= keptPortrait && len(e.sparePortraits) < keptPortraits {
		e.sparePortraits = append(e.sparePortraits, p)
	}
}

func (e *Encoder) releasePortraits() {
	for _, p := range e.portraits { // the order decides only which buffers are reused
		e.release(p)
	}
	clear(e.portraits)
}

// size is about how many bytes a viewer makes the server keep by holding the portrait.
func (p *Portrait) size() int { return len(p.data) + 256 }

func (e *Encoder) precisionOf(p *Portrait) motion.Precision {
	return cmp.Or(p.Precision, e.precision)
}

// appendPortrait appends an enter record, with the slots of the audiences up to reach.
func (e *Encoder) appendPortrait(dst []byte, p *Portrait, reach wire.Audience) []byte {
	dst = wire.AppendEntity(append(dst, byte(wire.TagEnter)), p.Entity)
	if p.Placed {
		e.still.Reset(e.precisionOf(p), p.Position, p.Rotation)
		dst = e.still.AppendState(append(dst, 1))
	} else {
		dst = append(dst, 0)
	}
	for _, s := range p.slots {
		if e.schema.Slots[s.index].Audience <= reach {
			dst = append(wire.AppendFieldHeader(dst, s.index, wire.FieldWhole), p.data[s.start:s.end]...)
		}
	}
	return append(dst, 0)
}

// noteLastChanges gives a destroyed entity's record, as this sync's changes, what its last portrait has that the last sync did not.
func (e *Encoder) noteLastChanges(r *Record, p *Portrait) {
	r.changed, r.residual = [wire.Audiences]bool{}, motion.Residual{}
	at, teleported := geom.Pose{Position: p.Position, Rotation: p.Rotation}, r.parent != p.Parent
	carried := !teleported && !p.Parent.IsZero() // those who hold it have its parent, so it ends in that one's hand
	if carried {
		at = p.Offset
	}
	for _, s := range p.slots {
		value := p.data[s.start:s.end]
		held := r.slot(s.index)
		if held == nil || !bytes.Equal(held.value, value) {
			var from []byte
			if held != nil {
				from = held.value
			}
			changes := r.beginChange(e.schema.Slots[s.index].Audience)
			*changes = e.appendChange(*changes, s.index, from, value)
			teleported = teleported || s.index == wire.SlotTeleports
		}
	}
	for _, held := range r.slots {
		if !p.has(held.index) && (!carried || held.index != e.parentSlot) {
			changes := r.beginChange(held.audience)
			*changes = wire.AppendFieldHeader(*changes, held.index, wire.FieldRemove)
		}
	}
	switch {
	case p.Placed != r.hasTrack || p.Placed && (e.early > 0 || e.precisionOf(p) != r.track.Precision()):
		r.freshAt = e.sync
	case p.Placed:
		r.residual = e.motion.Observe(r.track, at.Position, at.Rotation, teleported)
	}
}
