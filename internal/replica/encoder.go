package replica

import (
	"fmt"
	"slices"

	"github.com/umpire/umpire/components"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/motion"
	"github.com/umpire/umpire/internal/patch"
	"github.com/umpire/umpire/internal/wire"
)

// Config is how a room replicates.
type Config struct {
	Schema    *wire.Schema
	Precision motion.Precision
	// Radius and Cell are the interest grid's, in metres. A Cell of 0 is no grid.
	Radius, Cell float64
}

// CheckPrecision refuses a precision that the codec does not support.
func CheckPrecision(p motion.Precision) error {
	if !(p.Position >= motion.MinPosition && p.Position <= motion.MaxPosition) {
		return fmt.Errorf("a Position of %v is outside %v to %v", p.Position, motion.MinPosition, motion.MaxPosition)
	}
	if !(p.Rotation >= motion.MinRotation && p.Rotation <= motion.MaxRotation) {
		return fmt.Errorf("a Rotation of %v is outside %v to %v", p.Rotation, motion.MinRotation, motion.MaxRotation)
	}
	return nil
}

// An Encoder makes a room's syncs. At each one, call Begin, describe every
// entity through Record, Place and Set, call End, and then Append for each viewer.
type Encoder struct {
	schema     *wire.Schema
	precision  motion.Precision
	grid       grid
	parentSlot int  // or -1
	restricted bool // the schema has slots that not everyone sees

	sync     uint32
	hiddenAt uint32 // the last sync that had a hidden entity
	visits   uint64
	early    uint16 // this sync's number, if it is an early one

	records      []*Record // that are not resting, in order of arrival
	byIndex      []*Record // by entity index
	gone         []*Record // in this sync
	children     []*Record // likewise, each after its parent
	goneByEntity map[ecs.Entity]*Record
	spareRecords []*Record
	anyChanges   bool // some record has public changes in this sync

	rest rest

	portraits      map[ecs.Entity]*Portrait // made since the last sync
	sparePortraits []*Portrait
	sketch         Portrait
	typeSums       []uint32     // by slot, as far as snapshots have needed them
	still          motion.Track // makes their keyframes

	groups                          map[groupKey]*group
	everyone                        *group
	touched, maybeIdle, spareGroups []*group
	labels                          int // that have been made for groups other than cells
	spareLabels                     []int
	viewers                         []*Viewer // by the index of their player's entity
	watchers                        []*Viewer

	motion       motion.Encoder
	arena        []byte              // this sync's bytes that viewers share
	teamSums     map[teamView]uint32 // this sync's terms of checksums
	scratch      []byte
	differ       patch.Differ
	wanted, both []*group
	arrivals     []*Record

	tally *Tally    // nil unless the room is being inspected
	onEnd func(Tap) // nil unless it is being recorded
}

// NewEncoder returns an encoder with no entities and no viewers.
func NewEncoder(c Config) *Encoder {
	e := &Encoder{
		schema: c.Schema, precision: c.Precision, grid: grid{radius: c.Radius, size: c.Cell, flat: c.Precision.Flat}, sync: 1,
		groups: map[groupKey]*group{}, goneByEntity: map[ecs.Entity]*Record{}, teamSums: map[teamView]uint32{},
		portraits: map[ecs.Entity]*Portrait{}, parentSlot: c.Schema.SlotNamed(wire.ParentSlot),
		restricted: slices.ContainsFunc(c.Schema.Slots, func(s wire.Slot) bool { return s.Audience != wire.Public }),
	}
	e.everyone = e.group(groupKey{name: components.Everyone})
	return e
}

// Begin starts a sync.
func (e *Encoder) Begin() { e.BeginEarly(0) }

// BeginEarly starts one of the early syncs that follow a regular one, which count from 1. No track advances
// in it. Place only finds the cell of an entity that has one, unless its record says Teleported, and then it enters again.
func (e *Encoder) BeginEarly(number uint16) {
	e.sync++
	e.early = number
	e.motion.Begin()
	e.spareRecords = append(e.spareRecords, e.gone...)
	e.gone, e.touched, e.arena, e.anyChanges = e.gone[:0], e.touched[:0], e.arena[:0], false
	clear(e.goneByEntity)
	clear(e.teamSums)
	e.freeIdleGroups()
}

// Record returns an entity's record, and keeps it for this sync. An entity
// that is not asked for is destroyed, unless it is [Encoder.Resting].
func (e *Encoder) Record(entity ecs.Entity) *Record {
	r := e.lookup(entity)
	if r == nil {
		r = e.newRecord(entity)
	}
	if r.seenAt != e.sync {
		r.seenAt, r.changed = e.sync, [wire.Audiences]bool{}
		if r.resting {
			e.wake(r)
			r.placedAt = e.sync // where it was, unless Place follows
		}
	}
	return r
}

// Described returns an entity's record if this sync already keeps it, or nil.
func (e *Encoder) Described(entity ecs.Entity) *Record {
	if r := e.lookup(entity); r != nil && (r.seenAt == e.sync || r.resting) {
		return e.Record(entity)
	}
	return nil
}

// Position returns where the last sync put an entity, as clients decode it.
func (e *Encoder) Position(entity ecs.Entity) (position r3.Vec, placed bool) {
	r := e.lookup(entity)
	if r == nil || !r.hasTrack {
		return r3.Vec{}, false
	}
	return r.track.Position(), true
}

func (e *Encoder) lookup(entity ecs.Entity) *Record {
	if i := entity.Index(); i < len(e.byIndex) && e.byIndex[i] != nil && e.byIndex[i].entity == entity {
		return e.byIndex[i]
	}
	return nil
}

func (e *Encoder) newRecord(entity ecs.Entity) *Record {
	var r *Record
	if last := len(e.spareRecords) - 1; last >= 0 {
		r, e.spareRecords = e.spareRecords[last], e.spareRecords[:last]
		*r = Record{track: r.track, details: r.details}
		*r.details = details{groups: r.groups[:0], formerGroups: r.formerGroups[:0], slots: r.slots[:0], changes: r.changes}
	} else {
		r = &Record{details: new(details)}
		r.groups, r.formerGroups = r.oneGroup[0][:0], r.oneGroup[1][:0]
	}
	r.entity, r.freshAt = entity, e.sync
	for len(e.byIndex) <= entity.Index() {
		e.byIndex = append(e.byIndex, nil)
	}
	if dead := e.byIndex[entity.Index()]; dead != nil {
		e.wake(dead) // no lookup will find it again, and End must retire it
	}
	e.byIndex[entity.Index()] = r
	e.records = append(e.records, r)
	return r
}

// End finishes the description of a sync, and works out who sees what.
func (e *Encoder) End() {
	kept := 0
	for i, r := range e.records {
		if r.seenAt != e.sync {
			e.retire(r)
			continue
		}
		settled := r.plain && r.placedAt == e.sync
		if settled && e.mayRest(r) {
			e.putToRest(r)
			continue
		}
		if kept != i {
			e.records[kept] = r
		}
		kept++
		if settled {
			continue
		}
		r.settle(e.sync)
		e.anyChanges = e.anyChanges || r.changed[wire.Public]
		if r.parentAt == e.sync {
			continue
		}
		e.regroup(r, e.groupsFor(r))
		if e.restricted {
			e.noteRestricted(r)
		}
	}
	e.records = e.records[:kept]
	e.groupChildren()
	for _, g := range e.touched {
		e.applyMembership(g)
	}
	e.findStirring()
	if e.onEnd != nil {
		e.onEnd(Tap{e})
	}
	e.releasePortraits()
}

func (e *Encoder) retire(r *Record) {
	r.gone = true
	if last := e.portraits[r.entity]; last.Last() {
		e.noteLastChanges(r, last)
		r.endsUnseen = last.Hidden != nil || slices.ContainsFunc(last.Above, func(p Presence) bool { return p.Hidden != nil })
	}
	e.regroup(r, nil)
	if e.byIndex[r.entity.Index()] == r {
		e.byIndex[r.entity.Index()] = nil
	}
	e.gone, e.goneByEntity[r.entity] = append(e.gone, r), r
}

// groupsFor returns the groups that a record belongs in, valid until the next call.
func (e *Encoder) groupsFor(r *Record) []*group {
	wanted := e.wanted[:0]
	switch {
	case r.Hidden():
		wanted = e.seersGroups(wanted, r)
	case r.namedAt != e.sync && r.solid:
		wanted = append(wanted, e.everyone)
	case r.namedAt != e.sync:
		wanted = append(wanted, e.nearby(r))
	default:
		wanted = e.namedGroups(wanted, r)
	}
	if !r.audience.owner.IsZero() {
		if v := e.viewerOf(r.audience.owner); v != nil {
			v.own(r, e.sync)
			if !slices.Contains(wanted, e.everyone) && !v.wantsAny(wanted) {
				wanted = append(wanted, e.ownGroup(v))
			}
		}
	}
	if len(e.watchers) > 0 {
		wanted = e.addWatchers(r, wanted)
	}
	e.wanted = wanted
	return wanted
}

// namedGroups appends the groups that a record names, once each.
func (e *Encoder) namedGroups(wanted []*group, r *Record) []*group {
	first := len(wanted)
	for _, name := range r.names {
		var g *group
		switch name {
		case components.Nearby:
			g = e.nearby(r)
		case components.Teammates:
			if r.audience.team == 0 {
				continue
			}
			g = e.teamGroup(r.audience.team)
		default:
			g = e.group(groupKey{name: name})
		}
		if !slices.Contains(wanted[first:], g) {
			wanted = append(wanted, g)
		}
	}
	return wanted
}

func (e *Encoder) nearby(r *Record) *group {
	if e.grid.size == 0 || !r.hasTrack {
		return e.everyone
	}
	for _, g := range r.groups {
		if g.key.cell == r.cell {
			return g
		}
	}
	return e.group(groupKey{cell: r.cell})
}

// noteRestricted tells the viewers concerned that a record's restricted slots, or who may see them, changed.
func (e *Encoder) noteRestricted(r *Record) {
	switch {
	case r.freshAt == e.sync:
	case r.changed[wire.Team] || r.before != r.audience:
		for _, g := range r.groups {
			for _, v := range g.viewers {
				if v.streaming && (r.audience.reach(v) != wire.Public || r.before.reach(v) != wire.Public) {
					v.restricted = append(v.restricted, r)
				}
			}
		}
	case r.changed[wire.Owner]:
		e.noteShared(r)
		if v := e.viewerOf(r.audience.owner); v != nil && v.streaming {
			v.restricted = append(v.restricted, r)
		}
	}
}
