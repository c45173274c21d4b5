// Package terrain generates a large level of hills and buildings, and walks characters over it. The level is known
// twice: as triangles, which the controller is given, and as formulas, by which the walkers are judged.
package terrain

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r3"
)

// The land is square plots, with a point every metre. The middle of each is level, and has a house and a terrace, which
// is reached by stairs at one end and a ramp at the other. All lengths are in metres, from the middle of the plot.
const (
	plotSize = 32
	padSize  = 10 // the radius of what is level

	steps, riser, tread = 10, 0.18, 0.3
	terraceHeight       = steps * riser
	terraceEnd          = 2.0 // along x, each way
	stairsEnd           = -terraceEnd - (steps-1)*tread
	rampEnd             = terraceEnd + 4
	terraceSide         = 1.5 // along z, each way

	houseEnd, houseFront, houseBack, houseHeight = 3.0, 4.0, 7.0, 6.0
)

// A World is a level.
type World struct {
	// Vertices are rounded to 32 bits, as a model's are. Only the land's triangles share any.
	Vertices  []r3.Vec
	Triangles [][3]uint32

	side  int // in plots
	plots []plot
}

type plot struct {
	middle   r3.Vec
	sin, cos float64 // of how it is turned
}

func (p *plot) toWorld(v r3.Vec) r3.Vec {
	return r3.Add(p.middle, r3.Vec{X: v.X*p.cos - v.Z*p.sin, Y: v.Y, Z: v.X*p.sin + v.Z*p.cos})
}

func (p *plot) toLocal(v r3.Vec) r3.Vec {
	v = r3.Sub(v, p.middle)
	return r3.Vec{X: v.X*p.cos + v.Z*p.sin, Y: v.Y, Z: v.Z*p.cos - v.X*p.sin}
}

// Generate makes the smallest world that has at least some number of triangles.
func Generate(triangles int, seed uint64) *World {
	var sample World
	sample.build(&plot{})
	perPlot := 2*plotSize*plotSize + len(sample.Triangles)
	w := &World{side: int(math.Ceil(math.Sqrt(float64(triangles) / float64(perPlot))))}
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range w.side * w.side {
		x, z := (float64(i%w.side)+0.5)*plotSize, (float64(i/w.side)+0.5)*plotSize
		sin, cos := math.Sincos(random.Float64() * 2 * math.Pi)
		if i%4 == 0 {
			sin, cos = 0, 1 // edges that line up with the land's
		}
		w.plots = append(w.plots, plot{r3.Vec{X: x, Y: swell(x, z), Z: z}, sin, cos})
	}
	points := w.side*plotSize + 1
	for i := range points * points {
		x, z := float64(i%points), float64(i/points)
		p := w.plotAt(r3.Vec{X: x, Z: z})
		wild := min(max((math.Hypot(x-p.middle.X, z-p.middle.Z)-padSize)/(plotSize/2-padSize), 0), 1)
		height := swell(x, z) + 0.5*math.Sin(x/3)*math.Sin(z/2.3) + 0.12*random.Float64()
		w.vertex(r3.Vec{X: x, Y: p.middle.Y + wild*(height-p.middle.Y), Z: z})
		if n, row := uint32(i), uint32(points); x > 0 && z > 0 {
			w.Triangles = append(w.Triangles, [3]uint32{n - row - 1, n - 1, n}, [3]uint32{n - row - 1, n, n - row})
		}
	}
	for i := range w.plots {
		w.build(&w.plots[i])
	}
	return w
}

func swell(x, z float64) float64 { return 3 * math.Sin(x/41) * math.Cos(z/37) }

func (w *World) vertex(v r3.Vec) uint32 {
	w.Vertices = append(w.Vertices, r3.Vec{X: float64(float32(v.X)), Y: float64(float32(v.Y)), Z: float64(float32(v.Z))})
	return uint32(len(w.Vertices) - 1)
}

// build adds a plot's terrace and house.
func (w *World) build(p *plot) {
	// A face is cut into pieces along u. Neighbours have different numbers, so corners meet the middles of edges.
	face := func(corner, u, v r3.Vec, pieces int) {
		u = r3.Scale(1/float64(pieces), u)
		for range pieces {
			a, b := w.vertex(p.toWorld(corner)), w.vertex(p.toWorld(r3.Add(corner, u)))
			c, d := w.vertex(p.toWorld(r3.Add(corner, r3.Add(u, v)))), w.vertex(p.toWorld(r3.Add(corner, v)))
			w.Triangles = append(w.Triangles, [3]uint32{a, b, c}, [3]uint32{a, c, d})
			corner = r3.Add(corner, u)
		}
	}
	across := r3.Vec{Z: 2 * terraceSide}
	for i := range steps {
		x, y, depth := stairsEnd+float64(i)*tread, float64(i)*riser, tread
		if i == steps-1 {
			depth = 2 * terraceEnd
		}
		face(r3.Vec{X: x, Y: y, Z: -terraceSide}, across, r3.Vec{Y: riser}, 1+i%2)
		face(r3.Vec{X: x, Y: y + riser, Z: -terraceSide}, across, r3.Vec{X: depth}, 1+i%3)
		for _, z := range []float64{-terraceSide, terraceSide} {
			face(r3.Vec{X: x, Z: z}, r3.Vec{X: depth}, r3.Vec{Y: y + riser}, 1)
		}
	}
	top, fall := r3.Vec{X: terraceEnd, Y: terraceHeight, Z: -terraceSide}, r3.Vec{X: rampEnd - terraceEnd, Y: -terraceHeight}
	face(top, across, r3.Scale(0.5, fall), 2)
	face(r3.Add(top, r3.Scale(0.5, fall)), across, r3.Scale(0.5, fall), 5)
	for _, z := range []float64{-terraceSide, terraceSide} {
		at := func(x, y float64) uint32 { return w.vertex(p.toWorld(r3.Vec{X: x, Y: y, Z: z})) }
		w.Triangles = append(w.Triangles, [3]uint32{at(terraceEnd, 0), at(rampEnd, 0), at(terraceEnd, terraceHeight)})
	}
	length, width := r3.Vec{X: 2 * houseEnd}, r3.Vec{Z: houseBack - houseFront}
	for storey := range 4 {
		corner, up := r3.Vec{X: -houseEnd, Y: float64(storey) * houseHeight / 4, Z: houseFront}, r3.Vec{Y: houseHeight / 4}
		face(corner, length, up, 7-storey)
		face(r3.Add(corner, width), length, up, 5-storey)
		face(corner, width, up, 4-storey)
		face(r3.Add(corner, length), width, up, 2)
	}
	face(r3.Vec{X: -houseEnd, Y: houseHeight, Z: houseFront}, length, width, 1)
}

func (w *World) plotAt(at r3.Vec) *plot {
	cell := func(x float64) int { return min(max(int(x/plotSize), 0), w.side-1) }
	return &w.plots[cell(at.Z)*w.side+cell(at.X)]
}

// Height is that of the highest surface over a point.
func (w *World) Height(at r3.Vec) float64 {
	p := w.plotAt(at)
	switch v := p.toLocal(at); {
	case math.Abs(v.X) < houseEnd && v.Z > houseFront && v.Z < houseBack:
		return p.middle.Y + houseHeight
	case math.Abs(v.Z) < terraceSide && v.X > stairsEnd && v.X < rampEnd:
		onStairs := riser * math.Ceil((v.X-stairsEnd)/tread)
		return p.middle.Y + min(onStairs, terraceHeight, terraceHeight*(rampEnd-v.X)/(rampEnd-terraceEnd))
	}
	size := w.side * plotSize
	column, row := min(max(int(at.X), 0), size-1), min(max(int(at.Z), 0), size-1)
	corner := func(x, z int) float64 { return w.Vertices[(row+z)*(size+1)+column+x].Y }
	x, z := at.X-float64(column), at.Z-float64(row)
	if x > z {
		return corner(0, 0)*(1-x) + corner(1, 0)*(x-z) + corner(1, 1)*z
	}
	return corner(0, 0)*(1-z) + corner(0, 1)*(z-x) + corner(1, 1)*x
}

// free returns what the walls near a walker leave of a velocity. It is zero where they leave that in doubt: at a
// corner of a house, and at a side of a terrace, which is a wall in some places and a step or a drop in others.
func (w *World) free(at, velocity r3.Vec, reach float64) r3.Vec {
	p := w.plotAt(at)
	v := p.toLocal(at)
	if math.Abs(math.Abs(v.Z)-terraceSide) < reach && v.X > stairsEnd-reach && v.X < rampEnd+reach {
		return r3.Vec{}
	}
	beyondEnd, beyondSide := math.Abs(v.X)-houseEnd, max(houseFront-v.Z, v.Z-houseBack)
	along := r3.Vec{X: p.cos, Z: p.sin}
	switch {
	case beyondEnd > reach || beyondSide > reach:
		return velocity
	case beyondSide < -reach/2:
		along = r3.Vec{X: -p.sin, Z: p.cos}
	case beyondEnd > -reach/2:
		return r3.Vec{}
	}
	return r3.Scale(r3.Dot(velocity, along), along)
}
