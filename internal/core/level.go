package core

import (
	"slices"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
)

// A Solid is an entity's place in the level.
type Solid struct {
	Entity   ecs.Entity
	ID       collision.ID
	Collider collision.Collider
	refresh  uint64 // the last that found it
}

// Geometry keeps a level in step with a world's solid entities.
type Geometry struct {
	Level     collision.Level
	Solids    map[collision.ID]*Solid
	AllSolids []*Solid // in order of ID
	// SolidChanged hears of each solid that is added, moved or removed, with what it was before.
	SolidChanged func(id collision.ID, was collision.Collider, existed bool)

	query     *ecs.Query2[components.Solid, components.Transform]
	shapes    ecs.Map[components.Solid]
	byEntity  *Table[Solid]
	refreshes uint64
	version   uint64 // at the last refresh
}

func newGeometry(w *ecs.World) *Geometry {
	return &Geometry{
		Solids: map[collision.ID]*Solid{}, byEntity: NewTable[Solid](w), shapes: ecs.NewMap[components.Solid](w),
		query: ecs.NewQuery2[components.Solid, components.Transform](w, ecs.Without[Inert]()),
	}
}

// ColliderOf returns a solid's collider, where its entity is.
func ColliderOf(solid *components.Solid, t *components.Transform) collision.Collider {
	return collision.Collider{Shape: solid.Shape, Position: t.Position, Rotation: t.Filled().Rotation}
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
	g.refreshes++
	g.version = g.currentVersion()
	g.query.Each(func(e ecs.Entity, solid *components.Solid, t *components.Transform) {
		collider := ColliderOf(solid, t)
		s := g.byEntity.Ensure(e)
		if s.ID == 0 {
			s.Entity, s.ID = e, g.Level.Add(collider)
			g.Solids[s.ID], g.AllSolids = s, append(g.AllSolids, s)
			g.SolidChanged(s.ID, collision.Collider{}, false)
		} else if collider != s.Collider {
			g.Level.Move(s.ID, collider)
			g.SolidChanged(s.ID, s.Collider, true)
		}
		s.Collider, s.refresh = collider, g.refreshes
	})
	g.AllSolids = slices.DeleteFunc(g.AllSolids, func(s *Solid) bool {
		if s.refresh == g.refreshes {
			return false
		}
		g.Level.Remove(s.ID)
		g.SolidChanged(s.ID, s.Collider, true)
		g.byEntity.Delete(s.Entity)
		delete(g.Solids, s.ID)
		return true
	})
}
