package replica

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/motion"
	"github.com/umpire/umpire/internal/patch"
	"github.com/umpire/umpire/internal/wire"
)

// A Copy is an entity as a client holds it.
type Copy struct {
	ID       ecs.Entity
	HasTrack bool
	Track    motion.Track
	Slots    [][]byte // encoded values by slot index; nil if absent
	// Restarted says that the track began afresh in the last sync.
	Restarted bool
	Destroyed bool // once removed: for good, rather than out of view
	// Data is for the decoder's user.
	Data any

	routes          int
	known, entering bool
}

// A Change names a slot that a sync set or removed.
type Change struct {
	*Copy
	Slot int
}

// A Decoder follows a stream of syncs. The exported lists describe the last
// one, and are valid until the next.
type Decoder struct {
	Tick     uint64
	Full     bool
	Early    uint16  // its number, if it was an early sync, which leaves Tick as it was
	Mismatch bool    // it carried a checksum that the state does not match
	Copies   []*Copy // in order of arrival
	Added    []*Copy
	Changed  []Change // of entities that were already held
	Removed  []*Copy  // an entity that the sync only showed in passing is in Added too
	Private  []wire.Private

	Flat bool // set it for a room that is two-dimensional

	schema        *wire.Schema
	framesPerSync uint64
	byID          map[ecs.Entity]*Copy
	removedByID   map[ecs.Entity]*Copy
	groups        map[uint64][]*Copy
	motion        motion.Decoder
	r             wire.Reader
	scratch       []byte
	failed        bool // the last sync was malformed
}

// NewDecoder returns a decoder that holds nothing. The schema must have passed its Check.
func NewDecoder(schema *wire.Schema, framesPerSync int) *Decoder {
	return &Decoder{
		schema: schema, framesPerSync: uint64(framesPerSync),
		byID: map[ecs.Entity]*Copy{}, removedByID: map[ecs.Entity]*Copy{}, groups: map[uint64][]*Copy{},
	}
}

// Copy returns an entity that the client holds, or nil.
func (d *Decoder) Copy(id ecs.Entity) *Copy { return d.byID[id] }

// Target returns an entity that the client holds or that the last sync removed, or nil.
func (d *Decoder) Target(id ecs.Entity) *Copy { return cmp.Or(d.byID[id], d.removedByID[id]) }

// Decode applies a sync or a full sync. After an error the state is in part
// wrong, and only a full sync may follow. That mends it, and reports the changes of both.
func (d *Decoder) Decode(msg []byte) error {
	if !d.failed {
		d.Changed = d.Changed[:0]
	}
	err := d.decode(msg)
	d.failed = err != nil
	return err
}

func (d *Decoder) decode(msg []byte) error {
	d.r = wire.NewReader(msg)
	r := &d.r
	d.Added, d.Removed, d.Private = d.Added[:0], d.Removed[:0], d.Private[:0]
	clear(d.removedByID)
	if d.Full = r.Byte() == wire.KindFullSync; d.Full {
		d.Tick = r.Uint()
		clear(d.groups)
		for _, c := range d.Copies {
			c.routes, c.entering, c.Destroyed = 0, false, c.Destroyed && !d.failed
		}
	}
	d.readEarly()
	if !d.Full && d.Early == 0 {
		d.Tick += d.framesPerSync
	}
	checksum, checked := uint32(0), false
	for r.More() {
		switch tag := r.Uint(); {
		case tag >= wire.MotionBase:
			d.readMotion(d.groups[tag-wire.MotionBase], r.Bytes())
		case wire.Tag(tag) == wire.TagChecksum:
			checksum, checked = r.Fixed32(), true
		case wire.Tag(tag) > wire.TagChecksum:
			d.Private = append(d.Private, wire.Private{Flat: d.Flat})
			d.Private[len(d.Private)-1].Read(wire.Tag(tag), r)
		default:
			d.readState(wire.Tag(tag))
		}
	}
	if err := r.Err(); err != nil {
		return err
	}
	if slices.ContainsFunc(d.Copies, func(c *Copy) bool { return c.routes > 0 && !c.known && !c.entering }) {
		return errors.New("an entity joined a group without its state")
	}
	d.finish()
	d.Mismatch = checked && checksum != d.checksum()
	return nil
}

func (d *Decoder) readEarly() {
	d.Early = 0
	if rest := d.r.Rest(); len(rest) == 0 || wire.Tag(rest[0]) != wire.TagEarly {
		return
	}
	d.r.Byte()
	number := d.r.Uint()
	if number == 0 || number > math.MaxUint16 {
		d.r.Failf("an early sync has the number %d", number)
	}
	d.Early = uint16(number)
}

func (d *Decoder) readState(tag wire.Tag) {
	r := &d.r
	switch tag {
	case wire.TagDrop:
		id := r.Uint()
		for _, c := range d.groups[id] {
			c.routes--
		}
		delete(d.groups, id)
	case wire.TagRemove:
		d.readRemove(r.Uint())
	case wire.TagChanges:
		members, next := d.groups[r.Uint()], 0
		for n := r.Count(); n > 0 && d.member(members, &next, r.Uint()); n-- {
			d.readFields(members[next-1], nil)
		}
	case wire.TagAdd:
		d.readAdd(r.Uint())
	case wire.TagEnter:
		d.readEnter(d.hold(r.Entity()))
	case wire.TagHandover:
		c := d.held()
		if chunk := r.Bytes(); len(chunk) > 0 {
			d.readMotion([]*Copy{c}, chunk)
		}
		d.readFields(c, nil)
	case wire.TagFields:
		d.readFields(d.held(), nil)
	case wire.TagDestroyed:
		if c := d.byID[r.Entity()]; c != nil {
			c.Destroyed = true
		}
	default:
		r.Failf("unknown record %d", tag)
	}
}

// hold returns an entity's copy, making it if need be.
func (d *Decoder) hold(id ecs.Entity) *Copy {
	c := d.byID[id]
	if c == nil {
		c = &Copy{ID: id, Slots: make([][]byte, len(d.schema.Slots))}
		d.byID[id], d.Copies = c, append(d.Copies, c)
	}
	return c
}

// held reads an entity that the client must hold. If not, it fails the message and returns a stand-in.
func (d *Decoder) held() *Copy {
	id := d.r.Entity()
	if c := d.byID[id]; c != nil {
		return c
	}
	d.r.Failf("a record names %v, which is in no group", id)
	return &Copy{}
}

// member moves *next past the member that a gap names, and reports whether there is one.
func (d *Decoder) member(members []*Copy, next *int, gap uint64) bool {
	if d.r.Err() != nil || gap >= uint64(len(members)-*next) {
		d.r.Failf("a record names a member beyond its group")
		return false
	}
	*next += int(gap) + 1
	return true
}

func (d *Decoder) readRemove(id uint64) {
	members, next := d.groups[id], 0
	for n := d.r.Count(); n > 0; n-- {
		entry := d.r.Uint()
		if !d.member(members, &next, entry>>1) {
			break
		}
		c := members[next-1]
		c.routes--
		c.Destroyed = c.Destroyed || entry&1 != 0
		members[next-1] = nil
	}
	d.groups[id] = slices.DeleteFunc(members, func(c *Copy) bool { return c == nil })
}

func (d *Decoder) readAdd(id uint64) {
	members := d.groups[id]
	for n := d.r.Count(); n > 0 && d.r.Err() == nil; n-- {
		c := d.hold(d.r.Entity())
		c.routes++
		members = append(members, c)
	}
	d.groups[id] = members
}

func (d *Decoder) readMotion(members []*Copy, chunk []byte) {
	d.motion.Reset(chunk)
	for _, c := range members {
		if c.HasTrack {
			d.motion.Get(&c.Track)
		}
	}
	if err := d.motion.Err(); err != nil {
		d.r.Fail(err)
	}
}

func (d *Decoder) readEnter(c *Copy) {
	r := &d.r
	c.entering, c.Restarted = true, !c.HasTrack || !c.known || d.Early > 0
	if c.HasTrack = r.Byte() == 1; c.HasTrack {
		c.Track = motion.Track{}
		n, err := c.Track.ReadState(r.Rest())
		if err != nil {
			r.Fail(err)
		}
		r.Take(n)
	}
	named := make([]bool, len(d.schema.Slots))
	d.readFields(c, named)
	for slot := range c.Slots {
		if !named[slot] {
			d.store(c, slot, nil)
		}
	}
}

// readFields applies a list of fields, and marks its slots in named unless that is nil.
func (d *Decoder) readFields(c *Copy, named []bool) {
	r := &d.r
	for header := r.Uint(); header != 0 && r.Err() == nil; header = r.Uint() {
		if (header-1)/wire.FieldOps >= uint64(len(c.Slots)) {
			r.Failf("a field names a slot beyond the schema")
			return
		}
		slot := int((header - 1) / wire.FieldOps)
		if named != nil {
			named[slot] = true
		}
		switch t := d.schema.Slots[slot].Type; (header - 1) % wire.FieldOps {
		case wire.FieldRemove:
			d.store(c, slot, nil)
		case wire.FieldWhole:
			d.store(c, slot, t.Skip(r))
		case wire.FieldPatch:
			d.store(c, slot, d.patched(t, c.Slots[slot]))
		}
	}
}

// patched reads a patch, and returns what it makes of a value. That lasts until the next call.
func (d *Decoder) patched(t *wire.Type, held []byte) []byte {
	if len(held) == 0 {
		d.r.Failf("a field patches a value that is not held")
		return held
	}
	d.scratch = patch.Apply(d.scratch[:0], t, held, &d.r)
	return d.scratch
}

func (d *Decoder) store(c *Copy, slot int, value []byte) {
	held := c.Slots[slot]
	if d.r.Err() != nil || (held == nil) == (value == nil) && bytes.Equal(held, value) {
		return
	}
	switch {
	case value == nil:
		c.Slots[slot] = nil
	case held == nil:
		c.Slots[slot] = append([]byte{}, value...)
	default:
		c.Slots[slot] = append(held[:0], value...)
	}
	if c.known {
		d.Changed = append(d.Changed, Change{c, slot})
	}
}

// finish advances every track, and sweeps out the entities that no group holds.
func (d *Decoder) finish() {
	d.Copies = slices.DeleteFunc(d.Copies, func(c *Copy) bool {
		gone := c.routes <= 0
		switch {
		case !c.known && c.entering:
			d.Added = append(d.Added, c)
		case c.known && !c.entering && (!gone || c.Destroyed && !d.Full):
			c.Restarted = false
			if c.HasTrack && d.Early == 0 {
				c.Track.Advance()
			}
		}
		if gone {
			delete(d.byID, c.ID)
		}
		if gone && (c.known || c.entering) {
			d.Removed, d.removedByID[c.ID] = append(d.Removed, c), c
		}
		c.known, c.entering = true, false
		return gone
	})
}

func (d *Decoder) checksum() (sum uint32) {
	for _, c := range d.Copies {
		hash := hashTrack(c.ID, &c.Track, c.HasTrack)
		for slot, value := range c.Slots {
			if value != nil {
				hash += wire.HashSlot(c.ID, slot, value)
			}
		}
		sum += hash * uint32(c.routes)
	}
	return sum
}
