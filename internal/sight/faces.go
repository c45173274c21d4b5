package sight

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"
)

// face is the triangles of a mesh that lie in one upright or level plane, in that plane's own coordinates.
type face struct {
	level     bool
	normal    r2.Vec  // of an upright one. Its x runs to the left of this, and its y is height.
	offset    float64 // along the normal, or a level one's height
	triangles [][3]r2.Vec
}

func (f *face) holds(corners [3]r3.Vec, tolerance float64) bool {
	for _, v := range corners {
		offset := v.Y
		if !f.level {
			offset = r2.Dot(f.normal, plan(v))
		}
		if math.Abs(offset-f.offset) > tolerance {
			return false
		}
	}
	return true
}

// planeOf returns the upright or level plane that a triangle lies in, if there is one.
func planeOf(corners [3]r3.Vec, tolerance float64) (face, bool) {
	if f := (face{level: true, offset: corners[0].Y}); f.holds(corners, tolerance) {
		return f, true
	}
	var longest r2.Vec
	for i, v := range corners {
		if edge := plan(r3.Sub(corners[(i+1)%3], v)); length(edge) > length(longest) {
			longest = edge
		}
	}
	if length(longest) < tolerance {
		return face{}, false
	}
	normal := unit(left(longest))
	if normal.X+0.3719*normal.Y < 0 { // both sides get one normal, and it flips at an angle that no level favours
		normal = opposite(normal)
	}
	f := face{normal: normal, offset: r2.Dot(normal, plan(corners[0]))}
	return f, f.holds(corners, tolerance)
}

// mesh adds the walls and floors of a mesh as prisms. Triangles join by what they cover, so they need not share corners.
func (b *builder) mesh(vertices []r3.Vec, triangles [][3]uint32) {
	var faces []*face
	near := map[[2]int][]*face{} // by angle and offset, roughly
	find := func(f face, corners [3]r3.Vec) *face {
		key := [2]int{int(math.Round(math.Atan2(f.normal.Y, f.normal.X) * 500)), int(math.Round(f.offset / b.metre * 20))}
		for _, by := range [...][2]int{{0, 0}, {0, 1}, {0, -1}, {1, 0}, {-1, 0}, {1, 1}, {1, -1}, {-1, 1}, {-1, -1}} {
			others := near[[2]int{key[0] + by[0], key[1] + by[1]}]
			for _, other := range others[max(0, len(others)-32):] {
				if other.level == f.level && other.holds(corners, b.seam/2) {
					return other
				}
			}
		}
		faces, near[key] = append(faces, &f), append(near[key], &f)
		return &f
	}
	for _, t := range triangles {
		corners := [3]r3.Vec{vertices[t[0]], vertices[t[1]], vertices[t[2]]}
		plane, ok := planeOf(corners, b.seam/2)
		if !ok {
			continue
		}
		f := find(plane, corners)
		var flat [3]r2.Vec
		for i, v := range corners {
			flat[i] = plan(v)
			if !f.level {
				flat[i] = r2.Vec{X: r2.Dot(left(f.normal), plan(v)), Y: v.Y}
			}
		}
		slices.SortFunc(flat[:], func(p, q r2.Vec) int { return cmp.Compare(p.X, q.X) })
		f.triangles = append(f.triangles, flat)
	}
	for _, f := range faces {
		for _, t := range f.trapezoids(b.seam / 2) {
			b.trapezoid(f, t)
		}
	}
}

// trapezoid has two sides along y.
type trapezoid struct {
	x          span
	start, end span // of y
}

func (t trapezoid) at(x float64) span {
	k := (x - t.x.low) / (t.x.high - t.x.low)
	return span{t.start.low + k*(t.end.low-t.start.low), t.start.high + k*(t.end.high-t.start.high)}
}

func (b *builder) trapezoid(f *face, t trapezoid) {
	var p polygon
	if f.level {
		for _, v := range [...]r2.Vec{{X: t.x.low, Y: t.start.low}, {X: t.x.high, Y: t.end.low}, {X: t.x.high, Y: t.end.high}, {X: t.x.low, Y: t.start.high}} {
			p.add(v)
		}
		b.add(&p, span{f.offset, f.offset})
		return
	}
	// A wall whose top or bottom slopes becomes steps.
	rise := max(math.Abs(t.end.low-t.start.low), math.Abs(t.end.high-t.start.high))
	steps := 1 + min(7, math.Floor(rise/(0.25*b.metre)))
	blocks := b.blocks
	if math.Abs(t.end.high-t.start.high) > b.seam && !b.flat.On() { // they are no stairs: that edge may be a triangle's, within the wall
		b.blocks &^= ground
	}
	for i := 0.0; i < steps; i++ {
		width := (t.x.high - t.x.low) / steps
		from, to := t.x.low+i*width, t.x.low+(i+1)*width
		p.n = 0
		for _, x := range [...]float64{from, to} {
			p.add(r2.Add(r2.Scale(f.offset, f.normal), r2.Scale(x, left(f.normal))))
		}
		b.add(&p, t.at(from).within(t.at(to)))
	}
	b.blocks = blocks
}

// trapezoids cuts the face into strips at every corner, joins what touches within each strip, and joins each piece
// with the one before it if it runs straight on. So a wall with a window is four pieces, however it was triangulated.
func (f *face) trapezoids(tolerance float64) []trapezoid {
	var cuts []float64
	for _, t := range f.triangles {
		cuts = append(cuts, t[0].X, t[1].X, t[2].X)
	}
	slices.Sort(cuts)
	slices.SortStableFunc(f.triangles, func(p, q [3]r2.Vec) int { return cmp.Compare(p[0].X, q[0].X) })
	var done, open, strip []trapezoid
	var active [][3]r2.Vec
	waiting := f.triangles
	work := 200*len(waiting) + 10_000 // a face that needs more is left to its sheet
	for from := 0; work > 0; {
		last := from // of the cuts that are as good as one
		for last+1 < len(cuts) && cuts[last+1]-cuts[from] < tolerance {
			last++
		}
		if last+1 == len(cuts) {
			break
		}
		x := span{cuts[last], cuts[last+1]}
		from = last + 1
		for len(waiting) > 0 && waiting[0][0].X <= x.low {
			active, waiting = append(active, waiting[0]), waiting[1:]
		}
		active = slices.DeleteFunc(active, func(t [3]r2.Vec) bool { return t[2].X < x.high })
		work -= len(active)
		strip = fillStrip(strip[:0], active, x, tolerance)
		for i, next := range strip {
			for len(open) > 0 && open[0].end.low < next.start.low-tolerance {
				done, open = append(done, open[0]), open[1:]
			}
			if len(open) == 0 || x.low-open[0].x.high > tolerance {
				continue
			}
			// Measured along the longer piece's own edges, so that errors do not add up over a curve.
			if alike(open[0].end, next.start, tolerance) && alike(open[0].at(x.high), next.end, tolerance) {
				strip[i], open = trapezoid{span{open[0].x.low, x.high}, open[0].start, open[0].at(x.high)}, open[1:]
			}
		}
		done = append(done, open...)
		open = slices.Clone(strip)
	}
	return append(done, open...)
}

func alike(a, b span, tolerance float64) bool {
	return math.Abs(a.low-b.low) <= tolerance && math.Abs(a.high-b.high) <= tolerance
}

// fillStrip returns what triangles cover of a strip that holds none of their corners, from the bottom up.
func fillStrip(strip []trapezoid, triangles [][3]r2.Vec, x span, tolerance float64) []trapezoid {
	for _, t := range triangles {
		short := t[:2]
		if t[1].X <= x.low {
			short = t[1:]
		}
		cut := func(x float64) span {
			a := lerp(t[0], t[2], (x-t[0].X)/(t[2].X-t[0].X)).Y
			b := lerp(short[0], short[1], (x-short[0].X)/(short[1].X-short[0].X)).Y
			return span{min(a, b), max(a, b)}
		}
		if piece := (trapezoid{x, cut(x.low), cut(x.high)}); piece.start.high-piece.start.low+piece.end.high-piece.end.low > rounding {
			strip = append(strip, piece)
		}
	}
	slices.SortStableFunc(strip, func(p, q trapezoid) int { return cmp.Compare(p.start.low+p.end.low, q.start.low+q.end.low) })
	joined := strip[:0]
	for _, next := range strip {
		// Where triangles overlap, one that it continues may be a few back.
		from := max(0, len(joined)-8)
		i := slices.IndexFunc(joined[from:], func(t trapezoid) bool {
			return next.start.meets(t.start.grown(tolerance)) && next.end.meets(t.end.grown(tolerance))
		})
		if i < 0 {
			joined = append(joined, next)
			continue
		}
		i += from
		if next.start.high+next.end.high > joined[i].start.high+joined[i].end.high {
			joined[i].start.high, joined[i].end.high = next.start.high, next.end.high
		}
		whole := joined[i]
		joined = joined[:i+1+len(slices.DeleteFunc(joined[i+1:], func(t trapezoid) bool {
			return whole.start.grown(tolerance).covers(t.start) && whole.end.grown(tolerance).covers(t.end)
		}))]
	}
	return joined
}
