// Package rules is how karts and the ball move. The server runs it, and `umpire gen` compiles it for the page.
package rules

import (
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/physics"
	"github.com/umpire/umpire/step"
)

// Input is what a driver presses.
type Input struct {
	Throttle, Steer float32 // from -1 to 1: forwards, and to the right
	Boost, Jump     bool
}

// State is a kart's or the ball's. A kart's nose is along +Z before it is rotated.
type State struct {
	physics.Body
	Rotation       quat.Number
	Boost          float64 // in the tank, from 0 to 1
	Boosting, Ball bool
}

// Speeds are in m/s.
const (
	TopSpeed, BoostSpeed, BallSpeed = 14.0, 19.0, 25.0
	KartRadius, BallRadius          = 0.9, 1.25
)

var (
	kart = physics.Kind{Radius: KartRadius, Mass: 6, Bounce: 0.1, Gravity: 24}
	ball = physics.Kind{Radius: BallRadius, Mass: 1, Bounce: 0.65, Friction: 0.12, Gravity: 14, Drag: 0.25}
)

// Step moves everything on by one tick, and emits a "bounce" for each impact.
func Step(t *step.Tick[Input, State]) {
	physics.Step(t.Level, t.Delta, t.Members, func(m step.Member[Input, State]) (*physics.Body, physics.Kind) {
		if m.State.Ball {
			m.State.Velocity = r3.Scale(min(1, BallSpeed/r3.Norm(m.State.Velocity)), m.State.Velocity)
			return &m.State.Body, ball
		}
		m.State.drive(m.Input, t.Delta)
		return &m.State.Body, kart
	}, func(c physics.Contact) {
		bounce := step.Effect{Name: "bounce", A: t.Members[c.A].Entity, Position: c.Point, Strength: c.Speed}
		if c.B >= 0 {
			bounce.B = t.Members[c.B].Entity
		}
		if c.Speed > 2 {
			t.Emit(bounce)
		}
	})
}

func (k *State) drive(in Input, dt float64) {
	throttle, steer := clamp(float64(in.Throttle), 1), clamp(float64(in.Steer), 1)
	nose := r3.Rotation(k.Rotation).Rotate(r3.Vec{Z: 1})
	side := r3.Vec{X: nose.Z, Z: -nose.X}
	speed := r3.Dot(k.Velocity, nose)
	if throttle < 0 && speed < 0 {
		steer = -steer // in reverse, as a car does
	}
	// A kart turns slowly even at a standstill, so that nobody is stuck against a wall.
	turned := quat.Mul(k.Rotation, quat.Number{Real: 1, Jmag: -steer * min(1.6+math.Abs(speed)/5, 2.8) * dt / 2})
	k.Rotation = quat.Scale(1/quat.Abs(turned), turned)

	wish, power := throttle*TopSpeed, 5+15*math.Abs(throttle) // with no throttle it coasts
	k.Boosting = in.Boost && k.Boost > 0
	if k.Boosting {
		wish, power, k.Boost = BoostSpeed, 32, max(k.Boost-dt/2, 0)
	} else if !in.Boost {
		k.Boost = min(k.Boost+dt/6, 1)
	}
	if k.Grounded || k.Boosting {
		skid := r3.Dot(k.Velocity, side) * min(9*dt, 1) // the tyres take this much of it away
		k.Velocity = r3.Add(k.Velocity, r3.Sub(r3.Scale(clamp(wish-speed, power*dt), nose), r3.Scale(skid, side)))
	}
	if k.Grounded && in.Jump {
		k.Velocity.Y = 9
	}
}

func clamp(x, limit float64) float64 { return max(-limit, min(x, limit)) }
