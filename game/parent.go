package game

import (
	"fmt"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/wire"
)

// SetParent keeps child at an offset from parent, turned by an optional rotation, as for an item in a hand. The type must
// have Parenting. The offset turns with the parent, and ignores its scale. Call it again to change the offset or the parent.
//
// Every client draws the child with its parent, and sees it only while it sees the parent. It is despawned with the parent,
// after that one's OnDetach. Its Transform is its place in the world, and only its Scale is the game's to write.
//
// It returns an error, and changes nothing, if either entity is gone, if the parent has no Transform, for a cycle or more
// than 8 ancestors, and for a child that something else places: one that is Solid, or that its owner, an input or a set moves.
func (r *Room) SetParent(child, parent ecs.Entity, offset r3.Vec, rotation ...quat.Number) error {
	if !r.kind.Parenting {
		panic(fmt.Sprintf("umpire: SetParent needs Parenting: true in the game.Type %q", r.kind.Name))
	}
	if len(rotation) > 1 {
		panic("umpire: SetParent takes at most one rotation")
	}
	var turn quat.Number
	if len(rotation) == 1 {
		turn = rotation[0]
	}
	if r.kind.Flat.On() { // as clients will get them
		offset.Z, turn.Imag, turn.Jmag = 0, 0, 0
	}
	if !geom.Finite(offset) {
		return fmt.Errorf("umpire: %v cannot be a child of %v: the offset %v is not finite", child, parent, offset)
	}
	if err := r.core.SetParent(child, parent, geom.Pose{Position: offset, Rotation: geom.Oriented(turn)}); err != nil {
		return fmt.Errorf("umpire: %v cannot be a child of %v: %w", child, parent, err)
	}
	return nil
}

// Unparent takes an entity from its parent, and leaves it where it is in the world. It does nothing to one that has none.
// If sight hid it with its parent, it gets a components.Hidden of its own.
func (r *Room) Unparent(child ecs.Entity) { r.core.Drop(child) }

// Parent returns an entity's parent, or the zero Entity.
func (r *Room) Parent(child ecs.Entity) ecs.Entity {
	if n := r.core.Child(child); n != nil {
		return n.Parent.Entity
	}
	return ecs.Entity{}
}

// Children returns a new list of an entity's children, in the order that it got them.
func (r *Room) Children(parent ecs.Entity) (children []ecs.Entity) {
	if n := r.core.Node(parent); n != nil {
		for _, child := range n.Children {
			children = append(children, child.Entity)
		}
	}
	return children
}

// withParenting returns a schema with the slot that names each child's parent, if the type needs that.
func (t *Type) withParenting(s Schema) Schema {
	if !t.Parenting {
		return s
	}
	entity := wire.MustTypeFor[ecs.Entity]("parent")
	return append(s[:len(s):len(s)], &declaration{
		section: slots, message: wire.Message{Name: wire.ParentSlot, Args: entity},
		slot: wire.Slot{Name: wire.ParentSlot, Type: entity, Component: true},
	})
}
