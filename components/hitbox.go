package components

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
)

// A Hitbox makes an entity with a Transform a target, and has the room keep its
// past for rewound queries. Remove it while the entity is dead. It ignores the
// transform's scale, which an owner may choose.
type Hitbox struct {
	Shape collision.Shape
	// Offset is from the entity's position to the shape's centre.
	Offset r3.Vec
	// Turns makes the shape and offset follow the entity's rotation. Validate an
	// owner's rotation first, or they can swing their hitbox under the floor.
	Turns bool
}

// Standing returns the hitbox of an upright capsule whose entity's position is at its feet.
func Standing(radius, height float64) Hitbox {
	return Hitbox{Shape: collision.Capsule(radius, height), Offset: r3.Vec{Y: height / 2}}
}

// BodyHitbox returns the hitbox of a character's body, in a room that may be two-dimensional. From above that is a circle
// around the entity's position. Otherwise it is a capsule that stands on it, whichever way y points.
func BodyHitbox(body character.Config, flat collision.Flat) Hitbox {
	body = body.WithDefaultsFor(flat)
	if flat.On() && !flat.Side {
		return Hitbox{Shape: collision.Sphere(body.Radius)}
	}
	hitbox := Standing(body.Radius, body.Height)
	hitbox.Offset.Y *= flat.Up()
	return hitbox
}

// At returns the hitbox of an entity that has a transform.
func (h Hitbox) At(t Transform) collision.Collider {
	if !h.Turns {
		return collision.Collider{Shape: h.Shape, Position: r3.Add(t.Position, h.Offset)}
	}
	rotation := t.Filled().Rotation
	return collision.Collider{Shape: h.Shape, Position: r3.Add(t.Position, r3.Rotation(rotation).Rotate(h.Offset)), Rotation: rotation}
}
