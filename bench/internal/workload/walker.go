package workload

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
)

// A Pose is a place on the flat field, in metres, and a heading in radians.
type Pose struct{ X, Z, Yaw float64 }

// Place writes the pose to a transform.
func (p Pose) Place(t *components.Transform) {
	t.Position, t.Rotation = r3.Vec{X: p.X, Z: p.Z}, components.Yaw(p.Yaw)
}

// A Walker moves at constant speed. Its turn rate is drawn again within 2 rad/s
// either way every 0.5 to 2 s, and it reflects at the walls.
type Walker struct {
	Pose
	speed, wall    float64
	turn, turnLeft float64
	seed           uint32
}

func newWalker(seed int, speed, wall float64) Walker {
	w := Walker{speed: speed, wall: wall, seed: uint32(seed+1) * 0x9e3779b1}
	w.X = (w.random()*2 - 1) * wall
	w.Z = (w.random()*2 - 1) * wall
	w.Yaw = w.random() * 2 * math.Pi
	w.drawTurn()
	return w
}

// random is mulberry32, so that a seed walks the same path as it does for Colyseus.
func (w *Walker) random() float64 {
	w.seed += 0x6d2b79f5
	t := w.seed
	t = (t ^ t>>15) * (t | 1)
	t ^= t + (t^t>>7)*(t|61)
	return float64(t^t>>14) / (1 << 32)
}

func (w *Walker) drawTurn() {
	w.turn = w.random()*4 - 2
	w.turnLeft = 0.5 + w.random()*1.5
}

// Step walks for dt seconds.
func (w *Walker) Step(dt float64) {
	if w.turnLeft -= dt; w.turnLeft <= 0 {
		w.drawTurn()
	}
	yaw := w.Yaw + w.turn*dt
	sin, cos := math.Sincos(yaw)
	w.X += sin * w.speed * dt
	w.Z += cos * w.speed * dt
	if math.Abs(w.X) > w.wall {
		w.X, yaw = math.Copysign(2*w.wall, w.X)-w.X, -yaw
	}
	if math.Abs(w.Z) > w.wall {
		w.Z, yaw = math.Copysign(2*w.wall, w.Z)-w.Z, math.Pi-yaw
	}
	if yaw < 0 || yaw >= 2*math.Pi {
		yaw -= 2 * math.Pi * math.Floor(yaw/(2*math.Pi))
	}
	w.Yaw = yaw
}
