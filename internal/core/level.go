package core

import (
	"slices"
	"unsafe"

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

	// What Collider was made from.
	shape     components.Solid
	transform components.Transform
}

// A census is a copy of the solids' columns, in their query's order.
type census struct {
	entities   []ecs.Entity
	shapes     []components.Solid
	transforms []components.Transform
}

// sameBytes compares at the speed of memory. Equal values may differ in their bytes, as 0 and -0 do.
func sameBytes[T ecs.Entity | components.Solid | components.Transform](a, b []T) bool {
	bytesOf := func(s []T) string {
		return unsafe.String((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(s[0])))
	}
	return bytesOf(a) == bytesOf(b)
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
	census    census   // at the last refresh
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
	return collision.Collider{
		Shape: solid.Shape, Position: frame.Point(t.Position), Rotation: frame.Turn(t.Filled().Rotation),
		OneWay: solid.OneWay, Blocks: solid.Blocks,
	}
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
	g.version = g.currentVersion()
	if !g.followMoves() {
		g.recount()
	}
}

// followMoves compares the solids with their last state, since a write through a pointer leaves no other trace.
// It reports false, and may stop halfway, if the world no longer holds the same solids in the same order.
func (g *Geometry) followMoves() bool {
	const block = 32 // solids that are compared at once
	last, at, same := &g.census, 0, true
	g.query.Columns(func(entities []ecs.Entity, shapes []components.Solid, transforms []components.Transform) {
		end := at + len(entities)
		same = same && end <= len(last.entities) && sameBytes(entities, last.entities[at:end])
		if !same {
			return
		}
		lastShapes, lastTransforms := last.shapes[at:end], last.transforms[at:end]
		for lo := 0; lo < len(entities); lo += block {
			hi := min(lo+block, len(entities))
			if sameBytes(shapes[lo:hi], lastShapes[lo:hi]) && sameBytes(transforms[lo:hi], lastTransforms[lo:hi]) {
				continue
			}
			copy(lastShapes[lo:hi], shapes[lo:hi])
			copy(lastTransforms[lo:hi], transforms[lo:hi])
			for i := lo; i < hi; i++ {
				g.place(entities[i], &shapes[i], &transforms[i])
			}
		}
		at = end
	})
	return same && at == len(last.entities)
}

// recount finds which entities are solid.
func (g *Geometry) recount() {
	g.refreshes++
	c := &g.census
	*c = census{c.entities[:0], c.shapes[:0], c.transforms[:0]}
	g.query.Columns(func(entities []ecs.Entity, shapes []components.Solid, transforms []components.Transform) {
		*c = census{append(c.entities, entities...), append(c.shapes, shapes...), append(c.transforms, transforms...)}
		for i, e := range entities {
			g.place(e, &shapes[i], &transforms[i])
		}
	})
	g.all = slices.DeleteFunc(g.all, func(s *Solid) bool {
		if s.refresh == g.refreshes {
			return false
		}
		s.Gone = true
		g.Level.Remove(s.ID)
		g.SolidChanged(s.ID, s.Collider, true)
		g.noteUnsent(s)
		g.byEntity.Delete(s.Entity)
		delete(g.Solids, s.ID)
		return true
	})
}

// place puts an entity's solid where the entity is.
func (g *Geometry) place(e ecs.Entity, shape *components.Solid, t *components.Transform) {
	s := g.byEntity.Ensure(e)
	s.refresh = g.refreshes
	if s.ID != 0 && s.shape == *shape && s.transform == *t {
		return
	}
	collider := ColliderOf(shape, t, g.frame)
	if s.ID == 0 {
		s.Entity, s.ID = e, g.Level.Add(collider)
		g.Solids[s.ID], g.all = s, append(g.all, s)
		g.SolidChanged(s.ID, s.Collider, false)
	} else if collider != s.Collider {
		g.Level.Move(s.ID, collider)
		g.SolidChanged(s.ID, s.Collider, true)
	}
	s.Collider, s.shape, s.transform = collider, *shape, *t
	g.noteUnsent(s)
}

func (g *Geometry) noteUnsent(s *Solid) {
	if !s.unsent {
		s.unsent, g.unsent = true, append(g.unsent, s)
	}
}

// TakeChangedSolids calls f with each solid that has been added or removed, or whose Solid or Transform has changed, since the last call.
func (g *Geometry) TakeChangedSolids(f func(*Solid)) {
	for _, s := range g.unsent {
		s.unsent = false
		f(s)
	}
	clear(g.unsent)
	g.unsent = g.unsent[:0]
}
