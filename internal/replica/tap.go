package replica

import (
	"iter"
	"slices"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/motion"
	"github.com/umpire/umpire/internal/wire"
)

// A Tap reads what a sync has found, so that a recording need not look for changes again. It is valid during the call that is given it.
type Tap struct{ e *Encoder }

// OnEnd has f called at the end of each sync's description, once it is settled who sees what.
func (e *Encoder) OnEnd(f func(Tap)) { e.onEnd = f }

// Records returns the living entities that are not at rest.
func (t Tap) Records() []*Record { return t.e.records }

// Gone returns the entities that this sync removes.
func (t Tap) Gone() []*Record { return t.e.gone }

// Viewers returns the viewers, and some nils.
func (t Tap) Viewers() []*Viewer { return t.e.viewers }

// OnlyMoved reports whether nothing of a record but its track can have changed in this sync.
func (t Tap) OnlyMoved(r *Record) bool {
	return r.regroupedAt != t.e.sync && r.changed == [wire.Audiences]bool{}
}

// Last returns the portrait of an entity's end, or nil unless that came since the sync before.
func (t Tap) Last(entity ecs.Entity) *Portrait {
	if p := t.e.portraits[entity]; p.Last() {
		return p
	}
	return nil
}

// Pose returns where a last portrait is, and its precision. A child that clients hold ends
// in its parent's hand: the pose is then an offset, and the portrait lacks the parent's slot.
func (t Tap) Pose(p *Portrait) (at geom.Pose, precision motion.Precision, carried bool) {
	if p.record != nil && !p.Parent.IsZero() && p.record.parent == p.Parent {
		return p.Offset, t.e.precisionOf(p), true
	}
	return geom.Pose{Position: p.Position, Rotation: p.Rotation}, t.e.precisionOf(p), false
}

// Values yields a portrait's encoded values, with their slots.
func (p *Portrait) Values() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for _, s := range p.slots {
			if !yield(s.index, p.data[s.start:s.end]) {
				return
			}
		}
	}
}

// Entity returns the record's entity.
func (r *Record) Entity() ecs.Entity { return r.entity }

// Track returns the entity's track, or nil if it has no transform.
func (r *Record) Track() *motion.Track {
	if !r.hasTrack {
		return nil
	}
	return r.track
}

// Values yields a record's encoded values, with their slots.
func (r *Record) Values() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for i := range r.slots {
			if !yield(r.slots[i].index, r.slots[i].value) {
				return
			}
		}
	}
}

// Audience returns who sees the entity's restricted slots.
func (r *Record) Audience() (owner ecs.Entity, team uint16) { return r.audience.owner, r.audience.team }

// AppendGroups appends the ids of the entity's groups. Everyone's is 0.
func (r *Record) AppendGroups(ids []uint32) []uint32 {
	for _, g := range r.groups {
		ids = append(ids, uint32(g.id))
	}
	return ids
}

// AppendGroups appends the ids of the groups that the viewer gets, in rising order.
func (v *Viewer) AppendGroups(ids []uint32) []uint32 {
	first := len(ids)
	for _, s := range v.subscriptions {
		if s.wanted {
			ids = append(ids, uint32(s.id))
		}
	}
	slices.Sort(ids[first:])
	return ids
}

// Team returns the team whose values the viewer sees.
func (v *Viewer) Team() uint16 { return v.team }

// PaintEncoded is Paint for a value that is encoded already.
func (p *Portrait) PaintEncoded(index int, value []byte) {
	p.slots = append(p.slots, portraitSlot{index, len(p.data), len(p.data) + len(value)})
	p.data = append(p.data, value...)
}
