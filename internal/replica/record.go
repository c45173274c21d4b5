// Package replica turns a room's state into syncs, and syncs back into state.
//
// Each entity's changes are worked out once a sync, each group's are encoded
// once, and a viewer's message is its groups' bytes plus a small part of its own.
package replica

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/motion"
	"github.com/umpire/umpire/internal/patch"
	"github.com/umpire/umpire/internal/wire"
)

// A Record is what clients hold of one entity. At each sync the room describes
// the entity to it again, and it finds what changed. Fields named ...At hold
// the number of the sync in which something last happened.
//
// It fills one cache line, which is all that a sync reads, besides the track,
// of an entity that only moves.
type Record struct {
	entity           ecs.Entity
	seenAt, placedAt uint32
	regroupedAt      uint32
	cell             cell
	residual         motion.Residual
	changed          [wire.Audiences]bool
	hasTrack         bool
	// plain says that the entity has a track and nothing else but a collider, and is in the group that it belongs in.
	plain bool
	// overridden says that the track does not have the room's precision, or that the next Place will not.
	overridden bool
	// resting says that syncs keep the entity without a description. See rest.go.
	resting bool
	// Teleported describes the next Place, which resets it.
	Teleported bool

	track *motion.Track
	*details
}

// details is the rest of a Record.
type details struct {
	freshAt          uint32 // viewers must forget what they held, and get it whole
	namedAt          uint32
	parentAt         uint32
	hiddenAt         uint32
	seers            *Seers     // as of hiddenAt
	parent           ecs.Entity // that the track is relative to
	gone             bool
	endsUnseen       bool // it is gone, and was hidden, so only those who saw its end are told that it was destroyed
	solid            bool // it keeps wire.SlotSolid without being told, and is for everyone unless it names its groups
	audience, before audience
	nextAudience     audience
	slots            []slot
	groups           []*group
	formerGroups     []*group     // at the sync before regroupedAt
	oneGroup         [2][1]*group // storage for those two, while each needs no more
	names            []string
	nextPrecision    motion.Precision
	changes          [wire.Audiences][]byte // this sync's field entries
	introducedAt     uint32
	intro            []byte // in the encoder's arena
	visit            uint64 // the last message that considered this entity
}

// An audience says who sees an entity's restricted slots.
type audience struct {
	owner ecs.Entity
	team  uint16
}

// reach returns the most restricted audience that a viewer belongs to.
func (a audience) reach(v *Viewer) wire.Audience { return a.reachOn(v, v.team) }

// reachOn is reach, for a viewer who is now on a team.
func (a audience) reachOn(v *Viewer, team uint16) (reach wire.Audience) {
	switch {
	case a.owner == v.player:
		return wire.Owner
	case a.team != 0 && a.team == team:
		reach = wire.Team
	}
	if v.shares != nil {
		return max(reach, a.sharedReach(v))
	}
	return reach
}

type slot struct {
	index    int
	seenAt   uint32
	audience wire.Audience
	stamp    Stamp
	value    []byte
}

// SetOwner says who owns the entity at this sync.
func (r *Record) SetOwner(player ecs.Entity) { r.nextAudience.owner, r.plain = player, false }

// SetTeam says which team the entity is on at this sync.
func (r *Record) SetTeam(team uint16) { r.nextAudience.team, r.plain = team, false }

// SetGroups says which groups the entity is in at this sync. It keeps names until End.
func (r *Record) SetGroups(names []string) { r.names, r.namedAt, r.plain = names, r.seenAt, false }

// SetPrecision overrides the room's precision for the next Place.
func (r *Record) SetPrecision(p motion.Precision) { r.nextPrecision, r.overridden = p, true }

// Place gives the entity's position and rotation at this sync.
func (e *Encoder) Place(r *Record, position r3.Vec, rotation quat.Number) {
	precision, continues := e.precision, r.hasTrack
	if r.overridden {
		precision, r.nextPrecision = cmp.Or(r.nextPrecision, precision), motion.Precision{}
		continues, r.overridden = continues && r.track.Precision() == precision, precision != e.precision
	}
	switch {
	case continues && e.early == 0:
		r.residual = e.motion.Observe(r.track, position, rotation, r.Teleported)
	case continues && !r.Teleported:
		r.residual = motion.Residual{}
	default:
		if r.track == nil {
			r.track = new(motion.Track)
		}
		r.track.Reset(precision, position, rotation)
		r.hasTrack, r.residual, r.freshAt, r.plain = true, motion.Residual{}, e.sync, false
	}
	r.placedAt, r.Teleported = e.sync, false
	e.locate(r, position)
}

// locate finds the cell of an entity that is at a place in the world.
func (e *Encoder) locate(r *Record, position r3.Vec) {
	if e.grid.size > 0 && !e.grid.keeps(r.cell, position) {
		r.cell, r.plain = e.grid.cellAt(e.grid.ground(position)), false
	}
}

// Set gives the value of one of the entity's slots at this sync, and reports
// whether it changed. A slot that is not set is removed.
func (e *Encoder) Set(r *Record, index int, value reflect.Value) bool {
	e.scratch = e.schema.Slots[index].Type.Append(e.scratch[:0], value)
	return e.SetEncoded(r, index, e.scratch)
}

// SetEncoded is Set for a value that is encoded already.
func (e *Encoder) SetEncoded(r *Record, index int, encoded []byte) bool {
	at, held := slices.BinarySearchFunc(r.slots, index, func(s slot, index int) int { return s.index - index })
	if !held {
		r.insertSlot(at, index, e.schema.Slots[index].Audience)
	}
	s := &r.slots[at]
	s.seenAt, r.plain = e.sync, false
	if held && bytes.Equal(s.value, encoded) {
		return false
	}
	changes := r.beginChange(s.audience)
	before := len(*changes)
	*changes = e.appendChange(*changes, index, s.value, encoded)
	if e.tally != nil {
		e.tally.addChange(r, s, len(*changes)-before)
	}
	s.value = append(s.value[:0], encoded...)
	return true
}

// SetSolid gives the entity's collider, which unlike any other slot lasts until the next SetSolid or ClearSolid.
func (e *Encoder) SetSolid(r *Record, collider reflect.Value) {
	e.Set(r, wire.SlotSolid, collider)
	r.solid = true
}

// ClearSolid says that an entity is no longer solid. It does not keep the entity for this sync.
func (e *Encoder) ClearSolid(entity ecs.Entity) {
	if r := e.lookup(entity); r != nil {
		e.wake(r)
		r.solid, r.plain = false, false
	}
}

// A Stamp stands for a small value: two values are equal if their stamps are.
type Stamp [2]uint64

// SetStamped is Set for a slot that seldom changes. It encodes the value only if the stamp is new.
func (e *Encoder) SetStamped(r *Record, index int, stamp Stamp, value reflect.Value) {
	if s := r.slot(index); s != nil && s.stamp == stamp {
		s.seenAt = e.sync
		return
	}
	e.Set(r, index, value)
	r.slot(index).stamp = stamp
}

// slot is quickest for the built-in slots, which come first.
func (r *Record) slot(index int) *slot {
	for i := range r.slots {
		if r.slots[i].index == index {
			return &r.slots[i]
		}
	}
	return nil
}

// insertSlot reuses the buffers of a slot that was removed, if there is one.
func (r *Record) insertSlot(at, index int, audience wire.Audience) {
	r.slots = slices.Grow(r.slots, 1)[:len(r.slots)+1]
	spare := r.slots[len(r.slots)-1]
	copy(r.slots[at+1:], r.slots[at:])
	r.slots[at] = slot{index: index, audience: audience, value: spare.value[:0]}
}

func (r *Record) beginChange(a wire.Audience) *[]byte {
	if !r.changed[a] {
		r.changed[a], r.changes[a] = true, r.changes[a][:0]
	}
	return &r.changes[a]
}

// appendChange appends the entry that takes a slot from one value, which is empty
// if there was none, to another: a patch, unless the whole is shorter.
func (e *Encoder) appendChange(dst []byte, index int, from, to []byte) []byte {
	start := len(dst)
	dst = append(wire.AppendFieldHeader(dst, index, wire.FieldWhole), to...)
	t := e.schema.Slots[index].Type
	if len(from) == 0 || !patch.Applies(t) {
		return dst
	}
	whole := len(dst)
	dst = e.differ.Append(wire.AppendFieldHeader(dst, index, wire.FieldPatch), t, from, to)
	if len(dst)-whole > whole-start {
		return dst[:whole]
	}
	return append(dst[:start], dst[whole:]...)
}

// settle removes what this sync's description left out.
func (r *Record) settle(sync uint32) {
	if r.hasTrack && r.placedAt != sync {
		r.hasTrack, r.freshAt = false, sync
	}
	if r.parentAt != sync {
		r.parent = ecs.Entity{}
	}
	kept, lasting := 0, 0
	for i := range r.slots {
		s := &r.slots[i]
		if r.solid && s.index == wire.SlotSolid {
			lasting = 1
		} else if s.seenAt != sync {
			changes := r.beginChange(s.audience)
			*changes = wire.AppendFieldHeader(*changes, s.index, wire.FieldRemove)
			continue
		}
		if kept != i {
			r.slots[kept], r.slots[i] = r.slots[i], r.slots[kept]
		}
		kept++
	}
	r.slots = r.slots[:kept]
	r.before, r.audience, r.nextAudience = r.audience, r.nextAudience, audience{}
	r.plain = r.hasTrack && kept == lasting && r.namedAt != sync && r.hiddenAt != sync && r.before == audience{} && r.audience == audience{}
}

// appendChanges appends this sync's entries for the audiences from first to last.
func (r *Record) appendChanges(dst []byte, first, last wire.Audience) []byte {
	for a := first; a <= last; a++ {
		if r.changed[a] {
			dst = append(dst, r.changes[a]...)
		}
	}
	return dst
}

// appendSlots appends the whole slots of the audiences from first to last.
func (r *Record) appendSlots(dst []byte, first, last wire.Audience) []byte {
	for i := range r.slots {
		if s := &r.slots[i]; first <= s.audience && s.audience <= last {
			dst = append(wire.AppendFieldHeader(dst, s.index, wire.FieldWhole), s.value...)
		}
	}
	return dst
}

// hashes returns the entity's terms of a checksum, for each audience.
func (r *Record) hashes() (sums [wire.Audiences]uint32) {
	sums[wire.Public] = hashTrack(r.entity, r.track, r.hasTrack)
	for i := range r.slots {
		s := &r.slots[i]
		sums[s.audience] += wire.HashSlot(r.entity, s.index, s.value)
	}
	return sums
}

func hashTrack(e ecs.Entity, track *motion.Track, present bool) uint32 {
	if !present {
		return wire.HashSlot(e, wire.TrackSlot, nil)
	}
	var hash [4]byte
	binary.LittleEndian.PutUint32(hash[:], track.Hash())
	return wire.HashSlot(e, wire.TrackSlot, hash[:])
}

// groupsBefore returns the groups that the entity was in at the last sync.
func (r *Record) groupsBefore(sync uint32) []*group {
	if r.regroupedAt == sync {
		return r.formerGroups
	}
	return r.groups
}
