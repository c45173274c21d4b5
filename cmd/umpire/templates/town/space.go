package main

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

func distance(a, b r3.Vec) float64 { return r3.Norm(r3.Sub(b, a)) }

// bearing returns the angle from one place to another, in radians from x towards y.
func bearing(from, to r3.Vec) float64 { return math.Atan2(to.Y-from.Y, to.X-from.X) }

// along returns a vector of some length at an angle.
func along(angle, length float64) r3.Vec {
	return r3.Vec{X: length * math.Cos(angle), Y: length * math.Sin(angle)}
}

func circle(at r3.Vec, radius float64) collision.Collider {
	return collision.Collider{Shape: collision.Sphere(radius), Position: at}
}

// inSight reports whether no wall is between two places.
func (w *world) inSight(from, to r3.Vec) bool {
	_, blocked := w.Level().Ray(from, to)
	return !blocked
}

// shoved returns where something small ends up after a push, which a wall cuts short.
func (w *world) shoved(from, by r3.Vec) r3.Vec {
	if hit, blocked := w.Level().Sweep(circle(from, monsterRadius), r3.Add(from, by)); blocked {
		by = r3.Scale(0.9*hit.Fraction, by)
	}
	return r3.Add(from, by)
}
