// Package nav finds ways through a level for characters that the server moves. A [Grid] holds where one size of body
// can go: [Flat] makes one for a 2D level, and [Sample] for a 3D one. [Grid.Path] finds a single way, and a [Crowd]
// leads any number of walkers to goals that move.
package nav

import (
	"cmp"
	"fmt"
	"math"
	"sync"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
)

// A Grid is a lattice of places where a body fits, and the steps that it can take between them. Make it once: any
// number of rooms and goroutines may share it. A room that opens and shuts doors uses a [Grid.Copy].
type Grid struct {
	*lattice
	solids  *collision.Level
	open    []passage // by node
	regions []int32   // by node: equal where there is a way between. In a copy it is nil until needed.

	copied  bool
	blocks  []*block
	version int // counts the changes to open
}

// lattice is what no copy of a grid changes.
type lattice struct {
	flat          bool
	body          character.Config
	cell          float64
	originU       float64
	originV       float64
	columns, rows int
	first         []int32 // by column, row by row: its lowest node. Its others follow, up to the next column's first.
	nodes         []node
	unblocked     []passage
	searches      sync.Pool
}

// node is a place to stand. In 3D a column has one for each floor.
type node struct {
	column, row int32
	height      float64
	next        [8]int32 // by direction; it means something only where the passage has that direction's bit
}

const none = -1

// The directions go round, so that a diagonal lies between its two sides and the opposite is four further on.
const (
	east = iota
	southEast
	south
	southWest
	west
	northWest
	north
	northEast
)

func opposite(direction int) int { return (direction + 4) % 8 }

// A passage has a bit for each direction in which a body can step from a node. A diagonal is open only if the
// body fits everywhere in the square that it crosses, so no way cuts a corner.
type passage uint16

// standable is set unless something blocks the node itself.
const standable passage = 1 << 8

func (p passage) has(direction int) bool { return p&(1<<direction) != 0 }

// point is a place in cells from the origin, with a height in the level's units.
type point struct{ u, v, height float64 }

func (l *lattice) toPoint(p r3.Vec) point {
	if l.flat {
		return point{u: (p.X - l.originU) / l.cell, v: (p.Y - l.originV) / l.cell}
	}
	return point{(p.X - l.originU) / l.cell, (p.Z - l.originV) / l.cell, p.Y}
}

func (l *lattice) toWorld(p point) r3.Vec {
	u, v := l.originU+p.u*l.cell, l.originV+p.v*l.cell
	if l.flat {
		return r3.Vec{X: u, Y: v}
	}
	return r3.Vec{X: u, Y: p.height, Z: v}
}

// toPlane drops what a 2D place may have of z.
func (l *lattice) toPlane(p r3.Vec) r3.Vec {
	if l.flat {
		p.Z = 0
	}
	return p
}

func (l *lattice) position(n int32) r3.Vec {
	at := &l.nodes[n]
	return l.toWorld(point{float64(at.column), float64(at.row), at.height})
}

// floors returns the range of a column's nodes, which is empty outside the lattice.
func (l *lattice) floors(column, row int) (from, to int32) {
	if column < 0 || column >= l.columns || row < 0 || row >= l.rows {
		return 0, 0
	}
	i := row*l.columns + column
	return l.first[i], l.first[i+1]
}

// An Option changes how a grid is made.
type Option func(*options)

type options struct {
	cell   float64
	bounds r3.Box
}

// Cell sets the distance between a grid's nodes. A gap is sure to be found if it is that much wider than the body.
func Cell(size float64) Option {
	if !(size > 0 && size <= math.MaxFloat32) {
		panic(fmt.Sprintf("nav: a cell's size must be positive and finite, and is %v", size))
	}
	return func(o *options) { o.cell = size }
}

// Within sets the part of the level that a grid covers, in place of the level's bounds.
func Within(bounds r3.Box) Option { return func(o *options) { o.bounds = bounds } }

const (
	usualColumns = 1 << 20 // above this, the default cell is doubled
	maxColumns   = 1 << 22
)

// lay places the lattice's columns within the bounds, at multiples of the cell from an offset.
func (l *lattice) lay(o options, usual, offset float64) {
	l.cell = 1
	low, high := l.toPoint(o.bounds.Min), l.toPoint(o.bounds.Max)
	count := func() float64 { return ((high.u-low.u)/l.cell + 1) * ((high.v-low.v)/l.cell + 1) }
	if !(high.u >= low.u && high.v >= low.v && count() <= math.MaxFloat32) {
		panic(fmt.Sprintf("nav: the bounds %v must be finite, with Min below Max", o.bounds))
	}
	l.cell = cmp.Or(o.cell, usual)
	for o.cell == 0 && count() > usualColumns {
		l.cell *= 2
	}
	if count() > maxColumns {
		panic(fmt.Sprintf("nav: the grid would have %.0f cells, and the limit is %d: pass a larger nav.Cell or a smaller nav.Within", count(), maxColumns))
	}
	l.originU, l.originV = offset+math.Ceil((low.u-offset)/l.cell)*l.cell, offset+math.Ceil((low.v-offset)/l.cell)*l.cell
	l.columns, l.rows = int(math.Floor((high.u-l.originU)/l.cell))+1, int(math.Floor((high.v-l.originV)/l.cell))+1
}

// cellFor returns the largest power of two that is no more than a radius, so that nodes fall on round coordinates.
func cellFor(radius float64) float64 {
	_, exponent := math.Frexp(radius)
	return math.Ldexp(0.5, exponent)
}

// collider returns the body at a place: its centre in 2D, and its feet in 3D.
func (l *lattice) collider(at r3.Vec) collision.Collider {
	if l.flat {
		return collision.Collider{Shape: collision.Sphere(l.body.Radius), Position: at}
	}
	return l.body.Collider(at)
}

// stepHeight is how high a ledge the body walks over.
func (l *lattice) stepHeight() float64 { return max(l.body.StepHeight, 0) }

// rise is the most by which the heights of two neighbours can differ.
func (l *lattice) rise() float64 { return l.stepHeight() + l.cell*l.body.MaxSlope + 0.01 }

// trunk returns the body without the part that stairs and bumps may touch.
func (l *lattice) trunk(at r3.Vec) collision.Collider {
	c := l.collider(at)
	if !l.flat {
		lift := max(l.stepHeight(), 0.05)
		shorter := min(lift/2, c.Shape.Half.Y)
		c.Shape.Half.Y -= shorter
		c.Position.Y += lift - shorter
	}
	return c
}

// corners returns the four nodes of the square to the south-east of n, going round.
func (l *lattice) corners(n int32) [4]int32 {
	next := &l.nodes[n].next
	return [4]int32{n, next[east], next[southEast], next[south]}
}

// square returns all the space that a body's trunk can take up within a square.
func (l *lattice) square(corners [4]int32) collision.Collider {
	low, high := math.Inf(1), math.Inf(-1)
	for _, n := range corners {
		low, high = min(low, l.nodes[n].height), max(high, l.nodes[n].height)
	}
	first := &l.nodes[corners[0]]
	c := l.trunk(l.toWorld(point{float64(first.column) + 0.5, float64(first.row) + 0.5, high}))
	c.Shape.Half.X = l.cell / 2
	if l.flat {
		c.Shape.Half.Y = l.cell / 2
	} else {
		shorter := min((high-low)/2, c.Shape.Half.Y) // the head is no higher than at the lowest corner
		c.Shape.Half.Z, c.Shape.Half.Y, c.Position.Y = l.cell/2, c.Shape.Half.Y-shorter, c.Position.Y-shorter
	}
	return c
}

func overlaps(solids *collision.Level, c collision.Collider) bool {
	_, found := solids.Penetration(c)
	return found
}

// sweep returns how much of the way between two places a shape can go, which stands at the first.
func sweep(solids *collision.Level, c collision.Collider, from, to r3.Vec) (fraction float64, free bool) {
	hit, stopped := solids.Sweep(c, r3.Add(c.Position, r3.Sub(to, from)))
	if !stopped {
		return 1, true
	}
	return hit.Fraction, false
}

func lerp(a, b r3.Vec, t float64) r3.Vec { return r3.Add(a, r3.Scale(t, r3.Sub(b, a))) }

// apart is several times quicker than r3.Norm, which guards against overflow.
func apart(a, b r3.Vec) float64 { return math.Sqrt(r3.Norm2(r3.Sub(a, b))) }
