package replica

import (
	"reflect"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/geom"
)

// PlaceChild is Place for an entity whose track is its offset from a parent. Position is its place in the world.
func (e *Encoder) PlaceChild(r *Record, position r3.Vec, offset geom.Pose) {
	cell := r.cell
	e.Place(r, offset.Position, offset.Rotation)
	r.cell = cell
	e.locate(r, position)
}

// SetParent says, before PlaceChild, which entity is the parent at this sync. Only those who see
// the parent see the child. A parent that is itself a child must be given its own parent first.
func (e *Encoder) SetParent(r *Record, parent ecs.Entity) {
	r.parent, r.parentAt, r.plain = parent, e.sync, false
	e.children = append(e.children, r)
}

// Parent returns the entity that the last sync placed this one relative to, if any. Call it before this sync's SetParent.
func (r *Record) Parent() ecs.Entity { return r.parent }

// groupChildren puts each child in its groups, once its parent is in its own.
func (e *Encoder) groupChildren() {
	for _, r := range e.children {
		var above []*group
		if parent := e.lookup(r.parent); parent != nil {
			above = parent.groups
		}
		e.regroup(r, e.intersect(e.groupsFor(r), above))
		if e.restricted {
			e.noteRestricted(r)
		}
	}
	e.children = e.children[:0]
}

// intersect returns groups that reach exactly the viewers whom both of two lists reach. It is valid until the next call.
func (e *Encoder) intersect(own, above []*group) []*group {
	switch {
	case slices.Contains(own, e.everyone):
		e.noteIdle(own)
		return above
	case slices.Contains(above, e.everyone):
		return own
	}
	e.noteIdle(own)
	both := e.both[:0]
	for _, g := range own {
		if slices.Contains(above, g) {
			both = append(both, g)
		}
	}
	shared := len(both)
	for i, g := range own {
		for _, v := range g.viewers {
			if v.watches(g, false) && v.wantsAny(above) && !v.wantsAny(own[:i]) && !v.wantsAny(both[:shared]) {
				both = append(both, e.ownGroup(v))
			}
		}
	}
	e.both = both
	return both
}

// noteIdle has groups freed that were made for a record which may not join them.
func (e *Encoder) noteIdle(groups []*group) {
	for _, g := range groups {
		if len(g.members) == 0 && len(g.viewers) == 0 {
			e.maybeIdle = append(e.maybeIdle, g)
		}
	}
}

// ownGroup returns the group that serves one viewer alone.
func (e *Encoder) ownGroup(v *Viewer) *group {
	g := e.group(groupKey{viewer: v})
	e.subscribe(v, g)
	return g
}

// Relate turns a sketch of a child into its offset and its parent, for a view that has the parent too.
func (e *Encoder) Relate(p *Portrait) {
	if !p.Parent.IsZero() {
		p.Position, p.Rotation = p.Offset.Position, p.Offset.Rotation
		e.Paint(p, e.parentSlot, reflect.ValueOf(&p.Parent).Elem())
	}
}
