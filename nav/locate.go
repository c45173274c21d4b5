package nav

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

const (
	onLine = 1e-6 // in cells: a point this near a line of the lattice is on it
	// levelWithin is how far, in metres, a straight way may be above or below the grid's floor.
	levelWithin = 0.1
)

// ground looks p up in the part of the plane that a body is known to fit in: the open squares, links and nodes, on the
// floor within a reach of its height. It returns the nearest node there, or none, and the floor's height at p.
func (g *Grid) ground(p point, reach float64) (nearest int32, height float64) {
	if !(p.u >= -onLine && p.u < float64(g.columns) && p.v >= -onLine && p.v < float64(g.rows)) {
		return none, 0
	}
	column, row := int(p.u+onLine), int(p.v+onLine)
	u, v := p.u-float64(column), p.v-float64(row)
	need := standable
	switch {
	case u > onLine && v > onLine:
		need = 1 << southEast
	case u > onLine:
		need = 1 << east
	case v > onLine:
		need = 1 << south
	}
	for n, end := g.floors(column, row); n < end; n++ {
		if g.open[n]&need == 0 {
			continue
		}
		// On a line, the corners beyond it are not needed and may not exist.
		corners := g.corners(n)
		if v <= onLine {
			corners[3], corners[2] = n, corners[1]
		}
		if u <= onLine {
			corners[1], corners[2] = n, corners[3]
		}
		if !g.flat {
			at := func(i int) float64 { return g.nodes[corners[i]].height }
			height = (1-v)*((1-u)*at(0)+u*at(1)) + v*((1-u)*at(3)+u*at(2))
		}
		if math.Abs(height-p.height) > reach || math.IsNaN(p.height) {
			continue
		}
		switch {
		case u <= 0.5 && v <= 0.5:
			return corners[0], height
		case v <= 0.5:
			return corners[1], height
		case u > 0.5:
			return corners[2], height
		}
		return corners[3], height
	}
	return none, 0
}

// straight reports whether the grid alone shows that a body can go straight between two places. It looks at each
// stretch between two lines of the lattice.
func (g *Grid) straight(from, to r3.Vec) bool {
	a, b := g.toPoint(from), g.toPoint(to)
	d := point{b.u - a.u, b.v - a.v, b.height - a.height}
	nextU, everyU := crossings(a.u, d.u)
	nextV, everyV := crossings(a.v, d.v)
	for t := 0.0; t < 1; {
		end := min(nextU, nextV, 1)
		middle := (t + end) / 2
		if n, _ := g.ground(point{a.u + middle*d.u, a.v + middle*d.v, a.height + middle*d.height}, levelWithin); n == none {
			return false
		}
		if nextU <= end {
			nextU += everyU
		}
		if nextV <= end {
			nextV += everyV
		}
		t = end
	}
	return true
}

// crossings returns the part of a move after which it first crosses a whole number, and the part between crossings.
func crossings(start, move float64) (first, every float64) {
	switch {
	case move > 0:
		return (math.Floor(start) + 1 - start) / move, 1 / move
	case move < 0:
		return (math.Ceil(start) - 1 - start) / move, -1 / move
	}
	return math.Inf(1), 0
}

// reaches asks the level itself whether a body can go straight between two places that are close.
func (g *Grid) reaches(from, to r3.Vec) bool {
	_, free := sweep(g.solids, g.trunk(from), from, to)
	return free && (g.flat || math.Abs(to.Y-from.Y) <= 2*g.rise())
}

// sees asks the level whether nothing is between the middles of two bodies. The far one may lie on
// a surface, as the feet of a platformer do.
func (g *Grid) sees(from, to r3.Vec) bool {
	end := g.collider(to).Position
	hit, hidden := g.solids.Ray(g.collider(from).Position, end)
	return !hidden || apart(hit.Point, end) <= g.body.Radius/8
}

// locate returns the node by which to get to or from a place, or none.
func (g *Grid) locate(p r3.Vec) int32 {
	if n, _ := g.ground(g.toPoint(p), g.rise()); n != none {
		return n
	}
	return g.search(p)
}

// search is locate for a place that is off the grid: beside a wall, or in the air. It takes the nearest node that
// the body can go to, or else the nearest in sight.
func (g *Grid) search(p r3.Vec) int32 {
	at, around := g.toPoint(p), int(min(g.body.Radius/g.cell, 8))+2
	if !(math.Abs(at.u) < 2*maxColumns && math.Abs(at.v) < 2*maxColumns) {
		return none
	}
	p = g.toPlane(p)
	type candidate struct {
		node     int32
		distance float64
	}
	candidates := make([]candidate, 0, 64)
	column, row := int(math.Floor(at.u)), int(math.Floor(at.v))
	for v := row - around + 1; v <= row+around; v++ {
		for u := column - around + 1; u <= column+around; u++ {
			for n, end := g.floors(u, v); n < end; n++ {
				// A node with no link, such as the top of a post, leads nowhere.
				if g.open[n]&^standable != 0 && g.nodes[n].height <= at.height+g.rise() {
					candidates = append(candidates, candidate{n, r3.Norm2(r3.Sub(g.position(n), p))})
				}
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.distance, b.distance) })
	seen := int32(none)
	for _, c := range candidates[:min(len(candidates), 12)] {
		to := g.position(c.node)
		if !g.sees(to, p) {
			continue
		}
		if g.reaches(p, to) {
			return c.node
		}
		if seen == none {
			seen = c.node
		}
	}
	return seen
}

// approach returns how near a body gets to a place from the node that locate gave for it, on the ground.
func (g *Grid) approach(n int32, p r3.Vec) r3.Vec {
	from, to, at := g.position(n), g.toPlane(p), g.toPoint(p)
	at.height = g.nodes[n].height
	if nearest, height := g.ground(at, g.rise()); nearest == n {
		if !g.flat {
			to.Y = height
		}
		return to
	}
	if !g.flat {
		to.Y = from.Y
		up := r3.Vec{Y: g.rise()}
		ground, found := g.solids.Ray(r3.Add(to, up), r3.Sub(to, up))
		if !found || ground.Fraction == 0 || !g.walkable(ground.Normal) || math.Abs(ground.Point.Y-from.Y) > g.stepHeight()+skin {
			return from
		}
		to = ground.Point
	}
	fraction, free := sweep(g.solids, g.trunk(from), from, to)
	if free {
		return to
	}
	return lerp(from, to, 0.99*fraction) // clear of the wall, so that it can be reached from the side too
}
