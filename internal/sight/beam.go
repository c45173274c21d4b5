package sight

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
)

// frame measures the plan from the front of the eye's region: x is depth, toward the target, and y is to the side.
type frame struct{ origin, ahead r2.Vec }

func (f *frame) local(v r2.Vec) r2.Vec {
	v = r2.Sub(v, f.origin)
	return r2.Vec{X: r2.Dot(v, f.ahead), Y: r2.Cross(f.ahead, v)}
}

func (f *frame) world(v r2.Vec) r2.Vec {
	return r2.Add(f.origin, r2.Add(r2.Scale(v.X, f.ahead), r2.Scale(v.Y, left(f.ahead))))
}

// at returns the value of a line at a depth. A line is a point whose x is its slope and whose y is its value at depth 0.
// So the lines that pass on one side of a place are a half-plane, and a convex polygon is a convenient set of lines.
func at(line r2.Vec, depth float64) float64 { return line.Y + line.X*depth }

// valuesAt returns the range of a set of lines at a depth.
func valuesAt(lines *polygon, depth float64) span { return lines.along(r2.Vec{X: depth, Y: 1}) }

// keepSide keeps the lines that pass a place on the side of greater values if side is 1, or of lesser ones if it is -1.
func keepSide(lines *polygon, place r2.Vec, side float64) bool {
	return lines.clip(r2.Vec{X: -side * place.X, Y: -side}, -side*place.Y)
}

// beam is a set of lines in space: each that is one of aside when seen from above, and one of height when seen from the side.
// Until heights matter, height is nil and stands for them all. The polygons are shared, and never changed.
type beam struct{ aside, height *polygon }

// sample is one line of a beam.
type sample struct{ aside, height r2.Vec }

// fan lists the lines that meet two polygons, of which the first is wholly at less depth. They are not a convex set, so it
// gives them in sectors: ranges of slope within which the same corners bound them, and the same edges face along them.
type fan struct {
	near, far *polygon
	slopes    [2*mostCorners + 2]float64
	n, done   int
}

func newFan(near, far *polygon) (f fan) {
	f.near, f.far = near, far
	depth, value := r2.Vec{X: 1}, r2.Vec{Y: 1}
	a, b, u, v := near.along(depth), far.along(depth), near.along(value), far.along(value)
	all := nothing
	for _, run := range [...]float64{b.low - a.high, b.high - a.low} {
		all.include((v.low - u.high) / run)
		all.include((v.high - u.low) / run)
	}
	f.slopes[0], f.slopes[1], f.n = all.low, all.high, 2
	for _, p := range [...]*polygon{near, far} {
		for i := range p.n {
			_, normal := p.edge(i)
			if slope := -normal.X / normal.Y; slope > all.low && slope < all.high {
				f.slopes[f.n] = slope
				f.n++
			}
		}
	}
	slices.Sort(f.slopes[:f.n])
	return f
}

// next sets lines to the next sector, and reports whether there was one.
func (f *fan) next(lines *polygon) bool {
	for f.done+1 < f.n {
		low, high := f.slopes[f.done], f.slopes[f.done+1]
		f.done++
		if high-low < 1e-12*(1+math.Abs(low)) {
			continue
		}
		least, most := extremes(f.near, (low+high)/2)
		through := func(slope float64, v r2.Vec) r2.Vec { return r2.Vec{X: slope, Y: v.Y - slope*v.X} }
		lines.n = 4
		lines.v[0], lines.v[1], lines.v[2], lines.v[3] = through(low, least), through(high, least), through(high, most), through(low, most)
		least, most = extremes(f.far, (low+high)/2)
		if keepSide(lines, least, 1) && keepSide(lines, most, -1) {
			return true
		}
	}
	return false
}

// extremes returns the corners at which lines of a slope graze a polygon.
func extremes(p *polygon, slope float64) (least, most r2.Vec) {
	values := nothing
	for _, v := range p.corners() {
		value := v.Y - slope*v.X
		if value < values.low {
			least = v
		}
		if value > values.high {
			most = v
		}
		values.include(value)
	}
	return least, most
}
