package upright

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

const (
	// Catch is how far, in metres, feet may be under the top of a one-way floor and still land on it. It is well
	// over the depth to which the checks let a body sink, so they never hold up one that its controller lets fall.
	Catch = 0.15
	// Facing is how far up a one-way floor's normal toward a body must point for it to stop that body. At 0,
	// rounding would make a wall of the floor's side.
	Facing = 0.1
	// Coyote is for how many seconds after leaving the ground a body that is seen from the side may still jump.
	Coyote = 0.1
)

// Sunk returns how far a capsule must rise to stand on a floor, if that is less than reach and the floor is there no
// steeper than maxSlope. Both are upright. It means nothing for a capsule that is above the floor already.
func Sunk(capsule, floor collision.Collider, reach, maxSlope float64) (rise float64, ok bool) {
	end := capsule.Position
	capsule.Position.Y += reach
	hit, ok := capsule.Sweep(end, floor)
	return float64(reach * (1 - hit.Fraction)), ok && hit.Fraction > 0 && Walkable(hit.Normal, maxSlope)
}

// Walkable reports whether a normal in the plane of a side view is that of ground no steeper than maxSlope.
func Walkable(normal r3.Vec, maxSlope float64) bool {
	most := float64(normal.Y * maxSlope)
	return normal.Y > 0 && normal.X <= most && -normal.X <= most
}
