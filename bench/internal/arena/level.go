package arena

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/level"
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
	{"stairs", stairs}, {"rungs", rungs},
}

func generateLevel(random *rand.Rand) (boxes []Box) {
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
			boxes = append(boxes, b)
		}
	}
	return boxes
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

// stairs are a flight whose steps are from low to a little too high, perhaps against a wall.
func stairs(random *rand.Rand) (boxes []Box) {
	const length = 5
	rise, tread := Between(random, 0.08, 0.34), Between(random, 0.15, 0.5)
	for i := range 4 + random.IntN(7) {
		size := r3.Vec{X: length - float64(i)*tread, Y: rise, Z: 3}
		boxes = append(boxes, standing(r3.Vec{X: (length - size.X) / 2, Y: float64(i) * rise}, inMillimetres(size)))
	}
	if random.IntN(2) == 0 {
		boxes = append(boxes, standing(r3.Vec{Z: 1.6}, r3.Vec{X: length, Y: 6, Z: 0.2}))
	}
	return boxes
}

// rungs are a tower with ledges that are thinner than a foot, a step apart. They jut out, or each storey is set back.
func rungs(random *rand.Rand) (boxes []Box) {
	const side = 3
	rise, depth, count := Between(random, 0.15, 0.3), Between(random, 0.01, 0.08), 7+random.IntN(6)
	juts := random.IntN(2) == 0
	for i := range count {
		size := r3.Vec{X: side - 2*depth*float64(i), Y: rise, Z: side - 2*depth*float64(i)}
		if juts {
			size = r3.Vec{X: side + 2*depth, Y: 0.04, Z: side + 2*depth}
		}
		boxes = append(boxes, standing(r3.Vec{Y: float64(i+1)*rise - size.Y}, inMillimetres(size)))
	}
	if juts {
		boxes = append(boxes, standing(r3.Vec{}, r3.Vec{X: side, Y: 6, Z: side}))
	}
	return boxes
}

// still reports whether the box is always where it starts.
func (b Box) still() bool { return b.Period == 0 && !b.Door }

// meshOf returns the faces of the boxes that are still as one mesh, in single precision as a model's file has them.
// Boxes that touch leave seams, T-junctions and hidden faces in it.
func meshOf(boxes []Box) *level.Level {
	var vertices []r3.Vec
	var triangles [][3]uint32
	for _, b := range boxes {
		if !b.still() {
			continue
		}
		first, turn := uint32(len(vertices)), r3.Rotation(b.Transform(0).Rotation)
		for _, corner := range (r3.Box{Min: r3.Scale(-0.5, b.Size), Max: r3.Scale(0.5, b.Size)}).Vertices() {
			v := r3.Add(b.At, turn.Rotate(corner))
			vertices = append(vertices, r3.Vec{X: float64(float32(v.X)), Y: float64(float32(v.Y)), Z: float64(float32(v.Z))})
		}
		for _, q := range [][4]uint32{{0, 1, 2, 3}, {4, 5, 6, 7}, {0, 1, 5, 4}, {1, 2, 6, 5}, {2, 3, 7, 6}, {3, 0, 4, 7}} {
			triangles = append(triangles, [3]uint32{first + q[0], first + q[1], first + q[2]}, [3]uint32{first + q[0], first + q[2], first + q[3]})
		}
	}
	if len(triangles) == 0 {
		return nil
	}
	mesh, err := collision.NewMesh(vertices, triangles)
	if err != nil {
		panic(err)
	}
	return level.New([]collision.Collider{{Mesh: mesh}})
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
