package replica

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// A cell is a square of the interest grid, which lies on the ground: on x and z, or in a flat room on x and y. The zero cell is none.
type cell struct {
	x, z  int32
	valid bool
}

// A grid decides interest by distance. Both sides have hysteresis, so that
// pacing along a boundary sends nothing: an entity keeps its cell until it is
// a margin outside, and a viewer keeps a cell until it is a margin out of range.
type grid struct {
	radius, size float64 // metres; a size of 0 is no grid
	flat         bool
}

// ground returns where a point is on the grid.
func (g grid) ground(p r3.Vec) (x, z float64) {
	if g.flat {
		return p.X, p.Y
	}
	return p.X, p.Z
}

func (g grid) margin() float64 { return g.size / 8 }

// label returns a group's name on the wire. Cells that are too far apart for
// one viewer to hold share a label, so it takes a byte however large the world. Other groups have a number.
func (g grid) label(c cell, number int) int {
	if !c.valid && (g.size == 0 || number == 0) { // the first group is everyone's
		return number
	}
	span := int(2*(g.radius+4*g.margin())/g.size) + 3
	if !c.valid {
		return span*span + number
	}
	wrap := func(i int32) int { return (int(i)%span + span) % span }
	return 1 + wrap(c.x)*span + wrap(c.z)
}

func (g grid) cellAt(x, z float64) cell { return cell{g.index(x), g.index(z), true} }

func (g grid) index(metres float64) int32 {
	const edge = 1 << 30
	if i := math.Floor(metres / g.size); i > -edge {
		return int32(min(i, edge))
	}
	return -edge // NaN too
}

// gaps returns how far a point is outside a cell along x and z.
func (g grid) gaps(c cell, p r3.Vec) (dx, dz float64) {
	half := g.size / 2
	x, z := g.ground(p)
	dx = math.Abs(x-(float64(c.x)*g.size+half)) - half
	dz = math.Abs(z-(float64(c.z)*g.size+half)) - half
	return (dx + math.Abs(dx)) / 2, (dz + math.Abs(dz)) / 2 // at least 0, with no branch to mispredict
}

func (g grid) within(c cell, p r3.Vec, distance float64) bool {
	dx, dz := g.gaps(c, p)
	return dx*dx+dz*dz <= distance*distance
}

// keeps reports whether an entity that was in c, and is now at p, stays in it.
func (g grid) keeps(c cell, p r3.Vec) bool { return c.valid && g.within(c, p, g.margin()) }

// reach is how far from a viewer it takes cells: one margin for the entity's straying from its cell, and one for the viewer's from its eye.
func (g grid) reach() float64 { return g.radius + 2*g.margin() }

// settled reports whether a viewer that is now at p keeps the cells that it has.
func (g grid) settled(v *Viewer, p r3.Vec) bool {
	dx, dz := g.ground(r3.Sub(p, v.eye))
	return v.looking && dx*dx+dz*dz <= g.margin()*g.margin()
}

// LookFrom subscribes a viewer to the cells that hold everything within the interest radius of a point.
func (e *Encoder) LookFrom(v *Viewer, p r3.Vec) {
	g := e.grid
	if g.size == 0 || g.settled(v, p) {
		return
	}
	from, looked := v.eye, v.looking
	v.eye, v.looking = p, true
	reach := g.reach()
	for i, s := range v.subscriptions {
		if c := s.key.cell; c.valid && !g.within(c, p, reach+2*g.margin()) {
			v.subscriptions[i].wanted = false
		}
	}
	eyeX, eyeZ := g.ground(p)
	low, high := g.cellAt(eyeX-reach, eyeZ-reach), g.cellAt(eyeX+reach, eyeZ+reach)
	for x := low.x; x <= high.x; x++ {
		for z := low.z; z <= high.z; z++ {
			// What was well in reach of the last point is subscribed already.
			if c := (cell{x, z, true}); g.within(c, p, reach) && (!looked || !g.within(c, from, reach-g.margin()/8)) {
				e.subscribe(v, e.group(groupKey{cell: c}))
			}
		}
	}
}
