package movement

import (
	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/geom"
)

const (
	// maxHop bounds, in metres, how high above a platform a body is still carried by it.
	maxHop = 100
	// maxRamp bounds, in metres, how far up an edge in its way a platform throws a body. One that boards late is carried far at once.
	maxRamp = 0.1
)

// A ride ties a body to the solid that it stands on, or has jumped from and is still above.
type ride struct {
	platform collision.ID
	carried  collision.Collider // where the platform was when it last carried the body
	left     collision.ID       // the platform before, which carried the body until a tick
	leftAt   uint64
}

// board starts a ride on a solid as it was somewhere, and reports whether that is a new one.
func (r *ride) board(id collision.ID, at collision.Collider, tick uint64) bool {
	if id == r.platform {
		return false
	}
	r.alight(tick)
	r.platform, r.carried = id, at
	return true
}

func (r *ride) alight(tick uint64) {
	if r.platform != 0 {
		*r = ride{left: r.platform, leftAt: tick}
	}
}

// carriedUntil returns the tick up to which a body has moved with a solid, if that is after another.
func (r *ride) carriedUntil(id collision.ID, tick uint64) uint64 {
	if id == r.left {
		return max(tick, r.leftAt)
	}
	return tick
}

// follow returns how far the platform has moved a body since the last call. A body in the air stays on within a jump's height.
// The level is the room's own, and near returns part of it upright.
func (r *ride) follow(level *collision.Level, near func(feet r3.Vec, distance float64) *collision.Level, l *limit, feet r3.Vec, grounded bool, tick uint64) (by r3.Vec, moved bool) {
	now, exists := level.Get(r.platform)
	now = l.frame.Collider(now)
	if !exists {
		r.platform = 0
	}
	if !exists || now == r.carried {
		return r3.Vec{}, false
	}
	was, s := r.carried, l.shape
	if !grounded {
		capsule := s.Collider(feet)
		drop := min(s.JumpSpeed*s.JumpSpeed/max(2*s.Gravity, 1e-9)*l.tolerance, maxHop) + groundReach
		if _, above := capsule.Sweep(raised(capsule.Position, -drop), was); !above {
			r.alight(tick - 1)
			return r3.Vec{}, false
		}
	}
	r.carried = now
	to := carried(feet, was.Position, now.Position, was.Rotation, now.Rotation)
	if !geom.Finite(to) {
		return r3.Vec{}, false
	}
	level = near(feet, geom.Length(r3.Sub(to, feet)))
	end := s.sweep(level, feet, to)
	if climb := end.Y - max(feet.Y, to.Y); climb > maxRamp {
		end = s.sweep(level, feet, r3.Add(feet, r3.Scale(maxRamp/climb, r3.Sub(to, feet))))
	}
	return r3.Sub(end, feet), true
}

// carried returns where a point goes when the solid under it moves and turns.
func carried(point, from, to r3.Vec, was, now quat.Number) r3.Vec {
	if was != now {
		turn := r3.Rotation(geom.Unit(quat.Mul(now, quat.Conj(was))))
		point = r3.Add(from, turn.Rotate(r3.Sub(point, from)))
	}
	return r3.Add(point, r3.Sub(to, from))
}
