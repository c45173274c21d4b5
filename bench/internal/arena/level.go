package arena

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
)

const (
	// A level is a square of three plots by three, with one feature or none on each.
	plot  = 8.0        // metres along a side
	reach = 1.5 * plot // from the origin to the level's edge
)

// A Box is a solid.
type Box struct {
	Of    string  `json:"of"` // the feature that it is part of, for whoever reads a plan
	At    r3.Vec  `json:"at"` // its centre
	Size  r3.Vec  `json:"size"`
	Yaw   float64 `json:"yaw,omitzero"`   // radians
	Pitch float64 `json:"pitch,omitzero"` // radians, about its own X
	// A box that moves goes by Travel and back at a steady speed, taking Period ticks each way.
	Travel r3.Vec `json:"travel,omitzero"`
	Period int    `json:"period,omitzero"`
	// Door says that the box is there only while the doors are shut.
	Door bool `json:"door,omitzero"`
}

// Transform returns where the box is, some ticks after Game.Start.
func (b Box) Transform(tick int) components.Transform {
	t := components.Transform{Position: b.At, Rotation: quat.Mul(components.Yaw(b.Yaw), quat.Number(r3.NewRotation(b.Pitch, r3.Vec{X: 1})))}
	if b.Period > 0 {
		along := 1 - math.Abs(float64(tick%(2*b.Period))/float64(b.Period)-1)
		t.Position = r3.Add(b.At, r3.Scale(along, b.Travel))
	}
	return t
}

// A feature makes boxes around the origin, which fit in a plot however it is turned.
type feature struct {
	name  string
	boxes func(random *rand.Rand) []Box
}

var features = []feature{
	{"ledge", ledge}, {"stack", stack}, {"corner", corner}, {"wall", thinWall},
	{"slope", slope}, {"lift", lift}, {"platform", platform}, {"door", doorway},
}

func generateLevel(random *rand.Rand) (level []Box) {
	for _, i := range random.Perm(9)[:2+random.IntN(5)] {
		centre := r3.Vec{X: plot * float64(i%3-1), Z: plot * float64(i/3-1)}
		f, yaw := features[random.IntN(len(features))], 0.0
		if random.IntN(2) == 0 {
			yaw = Between(random, 0, 2*math.Pi)
		}
		turn := r3.Rotation(components.Yaw(yaw))
		for _, b := range f.boxes(random) {
			b.Of, b.Yaw = f.name, yaw
			b.At, b.Travel = inMillimetres(r3.Add(centre, turn.Rotate(b.At))), inMillimetres(turn.Rotate(b.Travel))
			level = append(level, b)
		}
	}
	return level
}

func inMillimetres(v r3.Vec) r3.Vec {
	return r3.Vec{X: math.Round(v.X*1000) / 1000, Y: math.Round(v.Y*1000) / 1000, Z: math.Round(v.Z*1000) / 1000}
}

// standing returns a box whose base is centred on a point.
func standing(base, size r3.Vec) Box {
	return Box{At: r3.Add(base, r3.Vec{Y: size.Y / 2}), Size: size}
}

// ledge is a block, from a kerb to one that is out of reach, and perhaps a shelf that juts out above it.
func ledge(random *rand.Rand) []Box {
	size := r3.Vec{X: Between(random, 1, 4), Y: Between(random, 0.1, 2.5), Z: Between(random, 1, 4)}
	shelf := standing(r3.Vec{X: 1, Y: size.Y + Between(random, 0.5, 2.5), Z: 1}, r3.Vec{X: 3, Y: 0.2, Z: 3})
	return []Box{standing(r3.Vec{}, size), shelf}[:1+random.IntN(2)]
}

// stack is a tower of crates, flush or each a little out of line.
func stack(random *rand.Rand) (boxes []Box) {
	side, play := Between(random, 0.8, 1.5), []float64{0, 0.05, 0.5}[random.IntN(3)]
	for i := range 2 + random.IntN(4) {
		base := r3.Vec{X: Between(random, -play, play), Y: float64(i) * side, Z: Between(random, -play, play)}
		boxes = append(boxes, standing(base, r3.Vec{X: side, Y: side, Z: side}))
	}
	return boxes
}

// corner is two flush towers that make an inside corner, with a seam at each storey.
func corner(random *rand.Rand) (boxes []Box) {
	size := r3.Vec{X: 2, Y: Between(random, 0.6, 1.5), Z: 2}
	for i := range 3 + random.IntN(3) {
		y := float64(i) * size.Y
		boxes = append(boxes, standing(r3.Vec{X: 1, Y: y, Z: -1}, size), standing(r3.Vec{X: -1, Y: y, Z: 1}, size))
	}
	return boxes
}

func thinWall(random *rand.Rand) []Box {
	return []Box{standing(r3.Vec{}, r3.Vec{X: Between(random, 3, 7), Y: Between(random, 1, 6), Z: Between(random, 0.02, 0.1)})}
}

// slope is a plank with one end on the floor. Past 0.87 radians it is too steep to walk up.
func slope(random *rand.Rand) []Box {
	const length = 6
	pitch := Between(random, 0.1, 1.3)
	return []Box{{At: r3.Vec{Y: length/2*math.Sin(pitch) - 0.1}, Size: r3.Vec{X: 3, Y: 0.2, Z: length}, Pitch: pitch}}
}

// lift rises from the floor at 0.5 to 4 m/s. It is a piston, or a slab that can come down on somebody.
func lift(random *rand.Rand) []Box {
	rise, depth := Between(random, 2, 8), 0.3
	if random.IntN(3) > 0 {
		depth = rise + 1
	}
	b := standing(r3.Vec{Y: 0.1 - depth}, r3.Vec{X: 4, Y: depth, Z: 4})
	b.Travel, b.Period = r3.Vec{Y: rise}, int(TickRate*rise/Between(random, 0.5, 4))
	return []Box{b}
}

// platform slides to and fro at 0.5 to 4 m/s, low enough to jump on.
func platform(random *rand.Rand) []Box {
	const way = 4
	b := standing(r3.Vec{X: -way / 2, Y: Between(random, 0, 1)}, r3.Vec{X: 3, Y: 0.3, Z: 3})
	b.Travel, b.Period = r3.Vec{X: way}, int(TickRate*way/Between(random, 0.5, 4))
	return []Box{b}
}

func doorway(random *rand.Rand) []Box {
	size := r3.Vec{X: 2.5, Y: 3, Z: Between(random, 0.02, 0.4)}
	door := standing(r3.Vec{}, size)
	door.Door = true
	return []Box{standing(r3.Vec{X: -size.X}, size), door, standing(r3.Vec{X: size.X}, size)}
}
