package core

import (
	"slices"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/upright"
)

// A Solid is an entity's place in the level.
type Solid struct {
	Entity   ecs.Entity
	ID       collision.ID
	Collider collision.Collider
	Gone     bool   // it has left the level
	refresh  uint64 // the last that found it
	unsent   bool   // it is in Geometry.unsent
}

// A placed solid is one as the last refresh found it.
type placed struct {
	entity   ecs.Entity
	shape    components.Solid
	position r3.Vec
	rotation quat.Number
}

func (p *placed) is(shape *components.Solid, t *components.Transform) bool {
	return p.position == t.Position && p.rotation == t.Rotation && p.shape == *shape
}

// Geometry keeps a level in step with a world's solid entities.
type Geometry struct {
	Level  collision.Level
	Solids map[collision.ID]*Solid
	// SolidChanged hears of each solid that is added, moved or removed, with what it was before.
	SolidChanged func(id collision.ID, was collision.Collider, existed bool)

	query     *ecs.Query2[components.Solid, components.Transform]
	shapes    ecs.Map[components.Solid]
	frame     upright.Frame
	byEntity  *Table[Solid]
	all       []*Solid // in order of ID
	placed    []placed // in the query's order
	unsent    []*Solid // that have changed since the last sync, in the order that they first did
	refreshes uint64
	version   uint64 // at the last refresh
}

func newGeometry(w *ecs.World, flat collision.Flat) *Geometry {
	return &Geometry{
		Level: collision.Level{Flat: flat}, frame: upright.Of(flat),
		Solids: map[collision.ID]*Solid{}, byEntity: NewTable[Solid](w), shapes: ecs.NewMap[components.Solid](w),
		query: ecs.NewQuery2[components.Solid, components.Transform](w, ecs.Without[Inert]()),
	}
}

// ColliderOf returns a solid's collider, where its entity is.
func ColliderOf(solid *components.Solid, t *components.Transform, frame upright.Frame) collision.Collider {
	return collision.Collider{Shape: solid.Shape, Position: frame.Point(t.Position), Rotation: frame.Turn(t.Filled().Rotation), OneWay: solid.OneWay}
}

// currentVersion rises when a solid is added, removed or set again.
func (g *Geometry) currentVersion() uint64 { return g.query.Version() + g.shapes.Version() }

// CurrentLevel returns the level, after taking in any solids that were added, removed or set again.
func (g *Geometry) CurrentLevel() *collision.Level {
	if g.currentVersion() != g.version {
		g.RefreshLevel()
	}
	return &g.Level
}

// SolidOf returns an entity's collider as of the last refresh, or zero.
func (g *Geometry) SolidOf(e ecs.Entity) collision.ID {
	if s := g.byEntity.Get(e); s != nil {
		return s.ID
	}
	return 0
}

// RefreshLevel takes in every change to solid entities.
func (g *Geometry) RefreshLevel() {
	version := g.currentVersion()
	if version != g.version || !g.followMoves() {
		g.recount()
	}
	g.version = version
}

// followMoves compares each solid with its last state, since a write through a pointer leaves no other trace.
// It reports false, and may stop halfway, if the world no longer holds the same solids in the same order.
func (g *Geometry) followMoves() bool {
	rest, same := g.placed, true
	g.query.Columns(func(entities []ecs.Entity, shapes []components.Solid, transforms []components.Transform) {
		same = same && len(entities) <= len(rest)
		for i := 0; same && i < len(entities); i++ {
			p := &rest[i]
			same = p.entity == entities[i]
			if same && !p.is(&shapes[i], &transforms[i]) {
				*p = g.place(p.entity, &shapes[i], &transforms[i])
			}
		}
		rest = rest[min(len(entities), len(rest)):]
	})
	return same && len(rest) == 0
}

// recount finds which entities are solid.
func (g *Geometry) recount() {
	g.refreshes++
	g.placed = g.placed[:0]
	g.query.Each(func(e ecs.Entity, shape *components.Solid, t *components.Transform) {
		g.placed = append(g.placed, g.place(e, shape, t))
	})
	g.all = slices.DeleteFunc(g.all, func(s *Solid) bool {
		if s.refresh == g.refreshes {
			return false
		}
		s.Gone = true
		g.Level.Remove(s.ID)
		g.changed(s, true)
		g.byEntity.Delete(s.Entity)
		delete(g.Solids, s.ID)
		return true
	})
}

// place puts an entity's solid where the entity is.
func (g *Geometry) place(e ecs.Entity, shape *components.Solid, t *components.Transform) placed {
	collider := ColliderOf(shape, t, g.frame)
	s := g.byEntity.Ensure(e)
	if s.ID == 0 {
		s.Entity, s.ID = e, g.Level.Add(collider)
		g.Solids[s.ID], g.all = s, append(g.all, s)
		g.changed(s, false)
	} else if collider != s.Collider {
		g.Level.Move(s.ID, collider)
		g.changed(s, true)
	}
	s.Collider, s.refresh = collider, g.refreshes
	return placed{entity: e, shape: *shape, position: t.Position, rotation: t.Rotation}
}

// changed notes a change to a solid that still has its former collider.
func (g *Geometry) changed(s *Solid, existed bool) {
	g.SolidChanged(s.ID, s.Collider, existed)
	if !s.unsent {
		s.unsent, g.unsent = true, append(g.unsent, s)
	}
}

// TakeChangedSolids calls f with each solid that has been added, moved or removed since the last call.
func (g *Geometry) TakeChangedSolids(f func(*Solid)) {
	for _, s := range g.unsent {
		s.unsent = false
		f(s)
	}
	clear(g.unsent)
	g.unsent = g.unsent[:0]
}
