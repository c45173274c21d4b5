package nav

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// block is what one call of Block has closed.
type block struct{ cuts []cut }

type cut struct {
	node   int32
	closed passage
}

// Copy returns a grid for one room, with nothing blocked. It shares nearly all its memory with g, and is not for
// several goroutines.
func (g *Grid) Copy() *Grid {
	c := &Grid{lattice: g.lattice, solids: &collision.Level{}, open: slices.Clone(g.unblocked), copied: true}
	if g.copied {
		c.solids.SetBase(g.solids.Base())
	} else {
		c.solids.SetBase(g.solids)
		c.regions = g.regions
	}
	return c
}

// Block closes every way on which a body would touch a collider, such as a door, until unblock is called. One that
// does not block walkers closes none. It panics unless the grid is a [Grid.Copy], since other rooms may be using the original.
func (g *Grid) Block(c collision.Collider) (unblock func()) {
	if !g.copied {
		panic("nav: rooms may share this grid: call Copy in Setup, and Block on the copy")
	}
	if !c.Blocks.Has(collision.Walkers) {
		return func() {}
	}
	id, b := g.solids.Add(c), &block{}
	low, high := c.Bounds()
	from, to, margin := g.toPoint(low), g.toPoint(high), g.body.Radius/g.cell+1
	clamp := func(v float64, count int) int { return int(max(0, min(math.Floor(v), float64(count)))) }
	if from.u <= to.u && from.v <= to.v { // not for a collider that is not finite, which touches nothing
		for row := clamp(from.v-margin, g.rows); row <= clamp(to.v+margin, g.rows); row++ {
			for column := clamp(from.u-margin, g.columns); column <= clamp(to.u+margin, g.columns); column++ {
				for n, end := g.floors(column, row); n < end; n++ {
					b.cutAround(g, n, c)
				}
			}
		}
	}
	g.blocks = append(g.blocks, b)
	g.apply(b)
	return func() {
		i := slices.Index(g.blocks, b)
		if i < 0 {
			return
		}
		g.blocks = slices.Delete(g.blocks, i, i+1)
		g.solids.Remove(id)
		for _, c := range b.cuts {
			g.open[c.node] = g.unblocked[c.node]
		}
		g.apply(g.blocks...) // another may have closed the same ways
	}
}

func (g *Grid) apply(blocks ...*block) {
	for _, b := range blocks {
		for _, c := range b.cuts {
			g.open[c.node] &^= c.closed
		}
	}
	g.version++
	g.regions = nil
}

// cutAround notes what a collider closes of a node, its links to the east and south, and the square between them.
func (b *block) cutAround(g *Grid, n int32, c collision.Collider) {
	touches := func(from, to int32) bool {
		start, end := g.trunk(g.position(from)), g.trunk(g.position(to))
		_, hit := start.Sweep(r3.Add(start.Position, r3.Sub(g.position(to), g.position(from))), c)
		return hit || start.Overlaps(c) || end.Overlaps(c)
	}
	closeLink := func(from int32, direction int) {
		b.cuts = append(b.cuts, cut{from, 1 << direction}, cut{g.nodes[from].next[direction], 1 << opposite(direction)})
	}
	if touches(n, n) {
		b.cuts = append(b.cuts, cut{n, standable})
	}
	for _, side := range [...]int{east, south} {
		if g.unblocked[n].has(side) && touches(n, g.nodes[n].next[side]) {
			closeLink(n, side)
		}
	}
	if k := g.corners(n); g.unblocked[n].has(southEast) {
		if g.square(k).Overlaps(c) || touches(k[0], k[1]) || touches(k[1], k[2]) || touches(k[3], k[2]) || touches(k[0], k[3]) {
			closeLink(n, southEast)
			closeLink(k[1], southWest)
		}
	}
}
