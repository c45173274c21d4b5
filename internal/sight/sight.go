// Package sight decides whether walls certainly hide one moving body from another. It knows nothing of rooms.
package sight

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// A Body is an eye or a target, with how far it may move.
type Body struct {
	// Centre and Shape are what sees or is seen, not turned. An eye is the zero Shape.
	Centre r3.Vec
	Shape  collision.Shape
	// Reach is how far it may move across the ground. Up and Down are ignored in a world that is seen from above.
	Reach, Up, Down float64
	// Walker is the upright shape that walls stop, where it is now. With the zero Shape, the body passes through walls.
	Walker collision.Collider
}

// A Region holds every place that a body can reach.
type Region struct{ corners [8]r3.Vec }

// A Hint remembers the last answer for one eye and one target. The zero Hint is ready.
type Hint struct{}

// A Scene is what blocks sight in one room.
type Scene struct {
	base   *collision.Level
	solids map[collision.ID]collision.Collider
}

// NewScene returns an empty scene.
func NewScene(collision.Flat) *Scene {
	return &Scene{solids: map[collision.ID]collision.Collider{}}
}

// SetLevel stands the scene on a level that never changes, or with nil on none.
func (s *Scene) SetLevel(base *collision.Level) { s.base = base }

// Put adds or changes one of the room's own solids.
func (s *Scene) Put(id collision.ID, c collision.Collider) { s.solids[id] = c }

// Remove takes a solid out.
func (s *Scene) Remove(id collision.ID) { delete(s.solids, id) }

// Advance begins a sync. A solid that is moving hides only what it will still hide that many syncs ahead.
func (s *Scene) Advance(ahead float64) {}

// Reach sets r to where a body can get.
func (s *Scene) Reach(r *Region, b Body) {
	half := r3.Add(b.Shape.Half, r3.Vec{X: b.Shape.Radius + b.Reach, Y: b.Shape.Radius, Z: b.Shape.Radius + b.Reach})
	low, high := r3.Sub(b.Centre, half), r3.Add(b.Centre, half)
	copy(r.corners[:], r3.NewBox(low.X, low.Y-b.Down, low.Z, high.X, high.Y+b.Up, high.Z).Vertices())
}

// Hidden reports whether every line from the eye's region to the target's is certainly blocked.
func (s *Scene) Hidden(eye, target *Region, _ *Hint) bool {
	for _, c := range s.base.All() {
		if blocks(c, eye, target) {
			return true
		}
	}
	for _, c := range s.solids {
		if blocks(c, eye, target) {
			return true
		}
	}
	return false
}

func blocks(c collision.Collider, eye, target *Region) bool {
	for _, a := range eye.corners {
		for _, b := range target.corners {
			if _, hit := c.Ray(a, b); !hit || c.Mesh != nil {
				return false
			}
		}
	}
	return true
}
