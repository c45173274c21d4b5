package predictor

import (
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/internal/geom"
)

const (
	// fadeTime is how long a small difference takes to shrink by a factor of e, in seconds.
	fadeTime = 0.08
	// fadeSpeed bounds how fast a difference closes, in metres a second. Each metre of it adds one more.
	fadeSpeed = 25
	// fadeAcceleration bounds how suddenly a correction may change the drawn velocity, in metres a second squared.
	fadeAcceleration = 500
	// fadeStep is the longest time that a fade advances by at once, so that slow frames take the same path.
	fadeStep = 1.0 / 50
	// fadeGone is a time without frames after which there is nothing to fade from.
	fadeGone = 0.75
)

// A fade is the difference between what is drawn and what is predicted. A correction changes neither the drawn
// position nor the drawn velocity at once: the difference is steered to nothing.
type fade struct {
	offset, velocity r3.Vec
	turn             quat.Number
}

// add takes a correction from one pose to another, and the velocity that it took away.
func (f *fade) add(was, is pose, velocity r3.Vec) {
	f.offset = r3.Add(f.offset, r3.Sub(was.position, is.position))
	f.velocity = r3.Add(f.velocity, velocity)
	f.turn = geom.Unit(quat.Mul(f.turn, quat.Mul(was.rotation, quat.Conj(is.rotation))))
}

// advance lets time pass in a world where a metre has some length.
func (f *fade) advance(seconds, metre float64) {
	if seconds > fadeGone {
		*f = fade{turn: identity}
		return
	}
	f.turn = geom.Nlerp(identity, f.turn, math.Exp(-seconds/fadeTime))
	steps := math.Ceil(seconds / fadeStep)
	for range int(steps) {
		f.steer(seconds/steps, metre)
	}
}

func (f *fade) steer(dt, metre float64) {
	var wanted r3.Vec
	if distance := geom.Length(f.offset); distance > 0 {
		speed := min(distance*(1-math.Exp(-dt/fadeTime))/dt, fadeSpeed*metre+distance)
		wanted = r3.Scale(-speed/distance, f.offset)
	}
	change := r3.Sub(wanted, f.velocity)
	if size := geom.Length(change); size > fadeAcceleration*metre*dt {
		change = r3.Scale(fadeAcceleration*metre*dt/size, change)
	}
	f.velocity = r3.Add(f.velocity, change)
	next := r3.Add(f.offset, r3.Scale(dt, f.velocity))
	if r3.Dot(next, f.offset) < 0 || geom.Within(next, 1e-6) { // it stops at the prediction, and does not pass it
		next, f.velocity = r3.Vec{}, r3.Vec{}
	}
	f.offset = next
}
