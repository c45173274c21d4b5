package game

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/asset"
	"github.com/umpire/umpire/internal/levelcode"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/level"
)

// Level returns the colliders of [Room.LevelAsset] and of the entities that have a components.Solid,
// for queries. Change it through those entities. A Solid that is added, removed or replaced with ecs.Set
// counts at once. One that moves, or is changed through a pointer, does from the next tick.
func (r *Room) Level() *collision.Level { return r.core.CurrentLevel() }

// SolidEntity returns the entity of a collider in [Room.Level], or the zero Entity for one of the asset's.
func (r *Room) SolidEntity(id collision.ID) ecs.Entity {
	if s := r.core.Solids[id]; s != nil {
		return s.Entity
	}
	return ecs.Entity{}
}

// LevelAsset returns the room's level, with its markers: the type's, or what [Room.SetLevel] gave. It is nil if the type has none.
func (r *Room) LevelAsset() *level.Level { return r.level }

// SetLevel gives the room another level than its type's, such as one that was chosen or generated for it. Only Setup
// may call it. Pages are built for Type.Level, so the type needs one, which must have a mesh if this one has.
func (r *Room) SetLevel(l *level.Level) {
	switch err := checkLevel(l, r.kind.Flat); {
	case r.ready:
		panic("umpire: SetLevel is for Setup: a room keeps its level, so move its players to another room to change it")
	case l == nil:
		panic("umpire: SetLevel was given nil: for an empty level, use level.New(nil)")
	case err != nil:
		panic("umpire: SetLevel: " + err.Error())
	case r.kind.Level == nil:
		panic("umpire: SetLevel needs a type that has a Level: set Type.Level to one of its levels, or to level.New(nil)")
	case assetOf(l).Meshes && !assetOf(r.kind.Level).Meshes:
		panic("umpire: SetLevel was given a level with a mesh, which pages are not built for: set Type.Level to one that has a mesh, and run `umpire gen`")
	}
	r.standOn(l)
}

func (r *Room) standOn(l *level.Level) {
	if l != nil {
		r.level = l
		r.core.Level.SetBase(assetOf(l).Solids)
	}
}

// assetOf never returns nil, since a level keeps its asset on the shelf.
func assetOf(l *level.Level) *asset.Asset {
	defer runtime.KeepAlive(l)
	return asset.Built.Find(l.Hash())
}

func checkLevel(l *level.Level, flat Flat) error {
	switch {
	case l == nil:
		return nil
	case l.Solids() == nil:
		return errors.New("the Level is a zero level.Level: make it with level.New or level.Load")
	case l.Solids().Flat.YDown && !flat.YDown:
		return fmt.Errorf("the Level is a Tiled map, in pixels with y down: set the type's Flat, as in game.Flat{Unit: %v, YDown: true}", l.Solids().Flat.Unit)
	case assetOf(l).Info.Size > levelcode.MaxBytes:
		return fmt.Errorf("the Level takes %d MiB: the most is %d", assetOf(l).Info.Size>>20, levelcode.MaxBytes>>20)
	}
	return nil
}

// describeLevel returns what a welcome says of the room's level.
func (r *Room) describeLevel() *wire.Level {
	if r.level == nil {
		return nil
	}
	info := assetOf(r.level).Info
	info.URL = r.host.URL
	return &info
}
