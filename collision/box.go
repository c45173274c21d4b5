package collision

import "gonum.org/v1/gonum/spatial/r3"

// A box is bounds on a grid, with each corner's three coordinates packed into one number. Each has 20 bits, and over
// them a spare bit that stops a borrow, so that one subtraction compares all three and nothing branches.
type box struct{ low, high uint64 }

const (
	gridBits = 20
	lastCell = 1<<gridBits - 1
	eachAxis = 1 | 1<<(gridBits+1) | 1<<(2*gridBits+2)
	spares   = eachAxis << gridBits
)

var noBox = box{low: eachAxis * lastCell}

// atLeast has the spare bit set over each coordinate of a that is at least b's.
func atLeast(a, b uint64) uint64 { return ((a | spares) - b) & spares }

func (b box) meets(o box) bool { return atLeast(b.high, o.low)&atLeast(o.high, b.low) == spares }

func (b box) union(o box) box {
	lower, higher := atLeast(b.low, o.low), atLeast(o.high, b.high)
	return box{b.low ^ (b.low^o.low)&(lower-lower>>gridBits), b.high ^ (b.high^o.high)&(higher-higher>>gridBits)}
}

// middle is packed as the corners are.
func (b box) middle() uint64 { return (b.low + b.high) >> 1 &^ spares }

func coordinate(packed uint64, axis int) int64 {
	return int64(packed >> (uint(axis) * (gridBits + 1) & 63) & lastCell)
}

func unpack(packed uint64) r3.Vec {
	return r3.Vec{X: float64(coordinate(packed, 0)), Y: float64(coordinate(packed, 1)), Z: float64(coordinate(packed, 2))}
}

// grid divides a mesh's bounds into cells. A coarse grid costs time, and never a contact.
type grid struct {
	origin   r3.Vec
	cell     r3.Vec // in metres
	perMetre r3.Vec
}

func newGrid(b bounds) grid {
	cell := divide(r3.Add(r3.Sub(b.high, b.low), r3.Vec{X: padding, Y: padding, Z: padding}), lastCell)
	return grid{b.low, cell, r3.Vec{X: 1 / cell.X, Y: 1 / cell.Y, Z: 1 / cell.Z}}
}

// cells measures a point in cells from the origin.
func (g *grid) cells(p r3.Vec) r3.Vec { return times(r3.Sub(p, g.origin), g.perMetre) }

// pack returns the cell that a point is in, or the nearest.
func (g *grid) pack(p r3.Vec) uint64 {
	p = g.cells(p)
	whole := func(x float64) uint64 { return uint64(int64(clamp(x, 0, lastCell))) }
	return whole(p.X) | whole(p.Y)<<(gridBits+1) | whole(p.Z)<<(2*gridBits+2)
}

// bounds is in cells, and holds the whole of the last.
func (b box) bounds() bounds {
	return bounds{unpack(b.low), r3.Add(unpack(b.high), r3.Vec{X: 1, Y: 1, Z: 1})}
}
