package nav

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/level"
)

// terrain answers what the two kinds of grid ask differently.
type terrain interface {
	// addFloors appends the heights at which a body can stand in a column, from the lowest.
	addFloors(heights []float64, column r3.Vec) []float64
	// walks reports whether a body can go straight between two neighbouring nodes, both ways.
	walks(a, b int32) bool
}

// Flat makes the grid of a level that is seen from above, on x and y, for a circle of the given radius. The nodes
// of a Tiled map are the centres of its tiles, and their corners and sides too if the body is wider than a tile.
func Flat(l *level.Level, radius float64, with ...Option) *Grid {
	g, o := newGrid(l, character.Config{Radius: radius}, with)
	g.flat = true
	usual, offset := cellFor(radius), 0.0
	if width, height := l.TileSize(); width > 0 {
		usual = min(width, height)
		offset = usual / 2
		if width != height || 2*radius > usual {
			usual /= 2
		}
	}
	g.lay(o, usual, offset)
	g.build(plane{g})
	return g
}

func newGrid(l *level.Level, body character.Config, with []Option) (*Grid, options) {
	if !(body.Radius > 0 && body.Radius <= math.MaxFloat32) {
		panic(fmt.Sprintf("nav: a body's radius must be positive and finite, and is %v", body.Radius))
	}
	o := options{bounds: l.Bounds()}
	for _, option := range with {
		option(&o)
	}
	return &Grid{lattice: &lattice{body: body}, solids: l.Solids()}, o
}

// plane is the terrain of a 2D level.
type plane struct{ *Grid }

func (p plane) addFloors(heights []float64, column r3.Vec) []float64 {
	if overlaps(p.solids, p.collider(column)) {
		return heights
	}
	return append(heights, 0)
}

func (p plane) walks(a, b int32) bool {
	return !overlaps(p.solids, p.along(a, b))
}

// along returns the space that a circle passes through between two neighbours.
func (p plane) along(a, b int32) collision.Collider {
	from, to := p.position(a), p.position(b)
	c := p.collider(lerp(from, to, 0.5))
	c.Shape.Half = r3.Scale(0.5, r3.Sub(to, from))
	return c
}

func (g *Grid) build(t terrain) {
	var heights []float64
	for row := range g.rows {
		for column := range g.columns {
			g.first = append(g.first, int32(len(g.nodes)))
			heights = t.addFloors(heights[:0], g.toWorld(point{u: float64(column), v: float64(row)}))
			for _, height := range heights {
				g.nodes = append(g.nodes, node{column: int32(column), row: int32(row), height: height})
				g.open = append(g.open, standable)
			}
		}
	}
	g.first = append(g.first, int32(len(g.nodes)))
	for n := range int32(len(g.nodes)) {
		column, row := int(g.nodes[n].column), int(g.nodes[n].row)
		g.linkSide(t, n, east, column+1, row)
		g.linkSide(t, n, south, column, row+1)
	}
	for n := range int32(len(g.nodes)) {
		g.linkSquare(n)
	}
	g.unblocked = g.open
	g.findRegions()
}

func (g *Grid) link(a int32, direction int, b int32) {
	g.nodes[a].next[direction], g.nodes[b].next[opposite(direction)] = b, a
	g.open[a] |= 1 << direction
	g.open[b] |= 1 << opposite(direction)
}

// linkSide joins n to the node of a neighbouring column that a body can walk to.
func (g *Grid) linkSide(t terrain, n int32, direction, column, row int) {
	for other, end := g.floors(column, row); other < end; other++ {
		near := math.Abs(g.nodes[other].height-g.nodes[n].height) <= g.rise()
		if near && !g.open[other].has(opposite(direction)) && t.walks(n, other) {
			g.link(n, direction, other)
			return
		}
	}
}

// linkSquare opens the diagonals to the south-east of n, if the four sides are open and nothing stands between them.
func (g *Grid) linkSquare(n int32) {
	if !g.open[n].has(east) || !g.open[n].has(south) {
		return
	}
	right, below := g.nodes[n].next[east], g.nodes[n].next[south]
	far := g.nodes[right].next[south]
	if !g.open[right].has(south) || !g.open[below].has(east) || g.nodes[below].next[east] != far {
		return
	}
	// A body that is as wide as the square has covered it already, by going along its sides.
	if g.cell > 2*g.body.Radius && overlaps(g.solids, g.square([4]int32{n, right, far, below})) {
		return
	}
	g.link(n, southEast, far)
	g.link(right, southWest, below)
}

// findRegions labels the nodes, so that a search with no way ends before it starts.
func (g *Grid) findRegions() {
	g.regions = make([]int32, len(g.nodes))
	var pending []int32
	for seed := range int32(len(g.nodes)) {
		if g.regions[seed] != 0 {
			continue
		}
		g.regions[seed] = seed + 1
		for pending = append(pending, seed); len(pending) > 0; {
			n := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			for direction := east; direction < 8; direction += 2 { // a diagonal joins nothing that its sides do not
				if next := g.nodes[n].next[direction]; g.open[n].has(direction) && g.regions[next] == 0 {
					g.regions[next] = seed + 1
					pending = append(pending, next)
				}
			}
		}
	}
}
