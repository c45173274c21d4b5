package core

import (
	"cmp"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/motion"
	"github.com/umpire/umpire/internal/wire"
)

// These rules say who sees an entity and what clients are told of it, both at a sync and in a portrait between two.

var (
	everyone = []string{components.Everyone}
	nearby   = []string{components.Nearby}
)

// GroupsOf returns the groups that an entity is in. Its owner sees it whatever they are.
// A child is seen only by those who also see its parent.
func (r *Room) GroupsOf(e ecs.Entity) []string {
	switch named := r.groups.Get(e); {
	case r.inert.Has(e):
		return nil
	case e == r.Entity:
		return everyone
	case named != nil:
		return *named
	case r.shapes.Has(e) && r.Transform(e) != nil, r.Child(e) != nil:
		return everyone
	}
	return nearby
}

// OwnerSlot returns what clients are told of an entity's owner, who has some permissions.
func (r *Room) OwnerSlot(e, player ecs.Entity, may components.Permission) wire.OwnerSlot {
	slot := wire.OwnerSlot{Player: player, May: uint8(may)}
	if r.Frozen(e) {
		slot.May |= wire.Frozen
	}
	return slot
}

// PrecisionOf fills in what an entity's own precision leaves to the room's.
func (r *Room) PrecisionOf(own components.Precision) motion.Precision {
	room := r.Replica.Precision
	return motion.Precision{Position: cmp.Or(own.Position, room.Position), Rotation: cmp.Or(own.Rotation, room.Rotation), Flat: room.Flat}
}

// Scaled reports whether a transform has a scale that clients need.
func (r *Room) Scaled(t *components.Transform) bool {
	return t.Scale != (r3.Vec{}) && r.Frame.Size(t.Scale) != (r3.Vec{X: 1, Y: 1, Z: 1})
}
