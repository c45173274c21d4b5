package components

import (
	"math"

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
	// Zones name parts of it, for game.Hit. Entities may share them, so replace them and do not change them.
	Zones *Zones `json:",omitempty" umpire:"-"`
	// Crouch is the share of its height that it has lost, from 0 to 1: the shape and the zones are pressed down
	// toward the entity's position. The room sets it for an entity that its owner can crouch.
	Crouch float64 `json:",omitempty" umpire:"-"`
}

// Zones are the named parts of a [Hitbox].
type Zones []Zone

// A Zone is a part of a [Hitbox], such as a head. It may lie within the hitbox's own shape, or reach out of it.
type Zone struct {
	Name  string
	Shape collision.Shape
	// Offset is from the entity's position to the shape's centre, while it stands.
	Offset r3.Vec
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

// At returns the hitbox of an entity that has a transform, without its zones.
func (h Hitbox) At(t Transform) collision.Collider {
	return h.ZoneAt(Zone{Shape: h.Shape, Offset: h.Offset}, t)
}

// ZoneAt returns one of the hitbox's zones, which crouches and turns with it.
func (h Hitbox) ZoneAt(z Zone, t Transform) collision.Collider {
	if h.Crouch > 0 {
		z = z.pressed(1 - min(h.Crouch, 1))
	}
	if !h.Turns {
		return collision.Collider{Shape: z.Shape, Position: r3.Add(t.Position, z.Offset)}
	}
	rotation := t.Filled().Rotation
	return collision.Collider{Shape: z.Shape, Position: r3.Add(t.Position, r3.Rotation(rotation).Rotate(z.Offset)), Rotation: rotation}
}

// pressed multiplies a zone's heights by a factor. What is round cannot be flattened, so it hangs from where
// its top should be, as a head must in order to hide. It goes no lower than its radius above the feet.
func (z Zone) pressed(by float64) Zone {
	height, radius := math.Abs(z.Offset.Y), z.Shape.Radius
	top := (height + z.Shape.Half.Y + radius) * by
	z.Shape.Half.Y = max((z.Shape.Half.Y+radius)*by-radius, 0)
	z.Offset.Y = math.Copysign(max(top-z.Shape.Half.Y-radius, min(height, radius)), z.Offset.Y)
	return z
}
