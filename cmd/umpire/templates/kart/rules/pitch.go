package rules

import (
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/physics"
)

// The pitch is centred on the origin, with its floor at Y = 0. Team 0 defends the goal at -Z. Lengths are in metres.
const (
	Width, Length, Height            = 36.0, 56.0, 14.0
	GoalWidth, GoalHeight, GoalDepth = 12.0, 5.0, 4.0
	Corner                           = 5.0 // cut off each side of each corner, so that the ball comes out again
)

// Pitch returns the solids that close the pitch in.
func Pitch() (solids []collision.Collider) {
	box := func(x, y, z, width, height, length, turn float64) {
		solids = append(solids, collision.Collider{
			Shape: collision.Box(r3.Vec{X: width, Y: height, Z: length}), Position: r3.Vec{X: x, Y: y, Z: z}, Rotation: yaw(turn),
		})
	}
	const long, end, wing = Length + 4*GoalDepth, (Length + GoalDepth) / 2, (Width - GoalWidth) / 2
	for _, s := range []float64{-1, 1} {
		box(0, Height/2+s*(Height/2+1), 0, Width+4, 2, long, 0)             // floor and roof
		box(s*(Width/2+1), Height/2, 0, 2, Height, long, 0)                 // side
		box(0, Height/2, s*(end+GoalDepth), Width, Height, GoalDepth, 0)    // back of the goal
		box(0, GoalHeight+Height/2, s*end, GoalWidth, Height, GoalDepth, 0) // above it
		for _, x := range []float64{-1, 1} {
			box(x*(GoalWidth+wing)/2, Height/2, s*end, wing, Height, GoalDepth, 0) // beside it
			box(x*Width/2, Height/2, s*Length/2, Corner*math.Sqrt2, Height, Corner*math.Sqrt2, math.Pi/4)
		}
	}
	return solids
}

func yaw(angle float64) quat.Number { return quat.Number(r3.NewRotation(angle, r3.Vec{Y: 1})) }

// KickOff returns where a team's kart starts. Seats count from 0, and a team has up to four.
func KickOff(team, seat int) State {
	home := float64(2*team - 1)
	at := r3.Vec{X: home * [...]float64{4, -7, 11, -1}[seat%4], Y: KartRadius, Z: home * float64(14+3*(seat%4))}
	return State{Body: physics.Body{Position: at}, Rotation: yaw(math.Pi * float64(team)), Boost: 1}
}

// CentreSpot returns where the ball starts.
func CentreSpot() State {
	return State{Body: physics.Body{Position: r3.Vec{Y: BallRadius}}, Rotation: yaw(0), Ball: true}
}

// Scorer reports whether the whole ball is over a goal line, and for which team that counts.
func Scorer(ball r3.Vec) (team int, scored bool) {
	if ball.Z < 0 {
		team = 1
	}
	return team, math.Abs(ball.Z) > Length/2+BallRadius
}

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
