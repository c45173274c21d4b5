package rules

import (
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"
)

// The pitch of arena/arena.gltf, for the bots and for the page's grass and stands. It is centred on the
// origin, and team 0 defends the goal at -Z. Lengths are in metres.
const (
	Width, Length        = 36.0, 56.0
	GoalWidth, GoalDepth = 12.0, 4.0
	Corner               = 5.0 // cut off each side of each corner, so that the ball comes out again
)

// Chase is a bot's driving: it gets behind the ball, and runs at it towards the other team's goal.
func Chase(k State, ball r3.Vec, team int) Input {
	shot := r3.Unit(r3.Vec{X: -ball.X, Z: float64(1-2*team)*(Length/2+GoalDepth) - ball.Z})
	toBall := r3.Vec{X: ball.X - k.Position.X, Z: ball.Z - k.Position.Z}
	distance, across := r3.Norm(toBall), r3.Vec{X: shot.Z, Z: -shot.X}
	aim := r3.Sub(ball, r3.Scale(max(1.4, distance/2), shot))
	if r3.Dot(toBall, shot) < 0 { // on the wrong side, so go round
		aim = r3.Sub(aim, r3.Scale(math.Copysign(3, r3.Dot(toBall, across)), across))
	}
	aim = r3.Vec{X: clamp(aim.X, Width/2-1), Z: clamp(aim.Z, Length/2-1)}
	ahead := r3.Rotation(quat.Conj(k.Rotation)).Rotate(r3.Sub(aim, k.Position))
	angle := math.Atan2(-ahead.X, ahead.Z) // to the right
	return Input{
		Throttle: float32(max(0.4, 1-math.Abs(angle)/2)), Steer: float32(clamp(3*angle, 1)),
		Boost: math.Abs(angle) < 0.2 && distance > 8, Jump: distance < 4 && ball.Y > 2.5 && ball.Y < 4,
	}
}
