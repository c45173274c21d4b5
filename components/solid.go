package components

import "github.com/umpire/umpire/collision"

// Solid makes an entity with a Transform part of the level: a wall, a floor or
// a platform. The shape is centred on the position and turned by the rotation;
// scale does not apply. Clients get it exactly, to collide with, and see it
// from any distance unless it has Groups.
type Solid struct {
	Shape collision.Shape
	// OneWay makes it a floor that bodies jump up through, in a room that is seen from the side.
	OneWay collision.OneWay
	// Blocks says what it stops, such as collision.Walkers for a fence or collision.Sight for smoke. Zero means everything.
	Blocks collision.Layers
}
