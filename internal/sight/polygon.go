package sight

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"
)

const (
	mostCorners = 16
	rounding    = 1e-9 // a length that is no more than an error of arithmetic
	endless     = 1e30
)

// polygon is convex, with its corners in the order that turns x toward y. With none it is empty.
type polygon struct {
	n int
	v [mostCorners]r2.Vec
}

func (p *polygon) corners() []r2.Vec { return p.v[:p.n] }

// add appends a corner, unless it repeats its neighbour.
func (p *polygon) add(v r2.Vec) {
	if p.n == 0 || !same(v, p.v[p.n-1]) && !same(v, p.v[0]) {
		p.v[p.n] = v
		p.n++
	}
}

func same(a, b r2.Vec) bool { return math.Abs(a.X-b.X)+math.Abs(a.Y-b.Y) < 1e-12 }

func (p *polygon) setRect(low, high r2.Vec) {
	p.n = 4
	p.v[0], p.v[1], p.v[2], p.v[3] = low, r2.Vec{X: high.X, Y: low.Y}, high, r2.Vec{X: low.X, Y: high.Y}
}

// edge returns the start of an edge, and its outward normal, which is as long as the edge.
func (p *polygon) edge(i int) (start, normal r2.Vec) {
	next := i + 1
	if next == p.n {
		next = 0
	}
	return p.v[i], r2.Vec{X: p.v[next].Y - p.v[i].Y, Y: p.v[i].X - p.v[next].X}
}

// clip keeps the part where normal·v ≤ limit, and reports whether any is left. A polygon that is full may keep more.
func (p *polygon) clip(normal r2.Vec, limit float64) bool {
	var beyond [mostCorners]float64
	in, out := 0, 0
	for i, v := range p.corners() {
		beyond[i] = r2.Dot(normal, v) - limit
		if beyond[i] < -rounding {
			in++
		} else if beyond[i] > 0 {
			out++
		}
	}
	if in == 0 {
		p.n = 0
		return false
	}
	if out == 0 || p.n == mostCorners && out == 1 {
		return true
	}
	old, last := p.v, p.n-1
	p.n = 0
	for i, v := range old[:last+1] {
		if (beyond[last] > 0) != (beyond[i] > 0) && p.n < mostCorners {
			p.add(lerp(old[last], v, beyond[last]/(beyond[last]-beyond[i])))
		}
		if beyond[i] <= 0 && p.n < mostCorners {
			p.add(v)
		}
		last = i
	}
	return true
}

// along returns the range of direction·v.
func (p *polygon) along(direction r2.Vec) span {
	s := nothing
	for _, v := range p.corners() {
		s.include(r2.Dot(direction, v))
	}
	return s
}

// inside returns a point well within the polygon. It is off centre, because a level's edges tend to lie on lines of symmetry.
func (p *polygon) inside() r2.Vec {
	var sum r2.Vec
	total, weight := 0.0, 1.0
	for _, v := range p.corners() {
		sum, total = r2.Add(sum, r2.Scale(weight, v)), total+weight
		weight *= 1.0137
	}
	return r2.Scale(1/total, sum)
}

func (p *polygon) holds(v r2.Vec) bool {
	for i := range p.n {
		if start, normal := p.edge(i); r2.Dot(normal, r2.Sub(v, start)) > 0 {
			return false
		}
	}
	return p.n > 0
}

// chord returns the range of t for which from + t × step is within the polygon, and the edges at its two ends.
func (p *polygon) chord(from, step r2.Vec) (t span, enters, leaves int) {
	t = everything
	for i := range p.n {
		start, normal := p.edge(i)
		before := t
		t.keep(r2.Dot(normal, step), r2.Dot(normal, r2.Sub(start, from)))
		if t.low != before.low {
			enters = i
		}
		if t.high != before.high {
			leaves = i
		}
	}
	return t, enters, leaves
}

// span is a range of numbers.
type span struct{ low, high float64 }

var (
	nothing    = span{endless, -endless}
	everything = span{-endless, endless}
)

func (s span) empty() bool           { return !(s.low <= s.high) }
func (s span) middle() float64       { return (s.low + s.high) / 2 }
func (s span) has(x float64) bool    { return s.low <= x && x <= s.high }
func (s span) covers(o span) bool    { return s.low <= o.low && o.high <= s.high }
func (s span) meets(o span) bool     { return s.low <= o.high && o.low <= s.high }
func (s span) within(o span) span    { return span{max(s.low, o.low), min(s.high, o.high)} }
func (s span) grown(by float64) span { return span{s.low - by, s.high + by} }

func (s span) clamp(x float64) float64 {
	if x < s.low {
		return s.low
	}
	if x > s.high {
		return s.high
	}
	return x
}

func (s *span) include(x float64) {
	if x < s.low {
		s.low = x
	}
	if x > s.high {
		s.high = x
	}
}

// keep narrows the span to where rate × t ≤ limit.
func (s *span) keep(rate, limit float64) {
	switch {
	case rate > 0:
		if limit < s.high*rate {
			s.high = limit / rate
		}
	case rate < 0:
		if limit < s.low*rate {
			s.low = limit / rate
		}
	case limit < 0:
		*s = nothing
	}
}

// box is upright.
type box struct{ low, high r3.Vec }

func (b box) centre() r3.Vec      { return r3.Scale(0.5, r3.Add(b.low, b.high)) }
func (b box) grown(by r3.Vec) box { return box{r3.Sub(b.low, by), r3.Add(b.high, by)} }
func (b *box) heights() span      { return span{b.low.Y, b.high.Y} }

func (b *box) meets(o *box) bool {
	return b.low.X <= o.high.X && o.low.X <= b.high.X && b.low.Z <= o.high.Z && o.low.Z <= b.high.Z &&
		b.low.Y <= o.high.Y && o.low.Y <= b.high.Y
}

// boxOf returns the bounds of a polygon of the plan between two heights.
func boxOf(p *polygon, heights span) box {
	x, z := p.along(r2.Vec{X: 1}), p.along(r2.Vec{Y: 1})
	return box{r3.Vec{X: x.low, Y: heights.low, Z: z.low}, r3.Vec{X: x.high, Y: heights.high, Z: z.high}}
}

func plan(v r3.Vec) r2.Vec                   { return r2.Vec{X: v.X, Y: v.Z} }
func raised(v r2.Vec, height float64) r3.Vec { return r3.Vec{X: v.X, Y: height, Z: v.Y} }
func left(v r2.Vec) r2.Vec                   { return r2.Vec{X: -v.Y, Y: v.X} }
func opposite(v r2.Vec) r2.Vec               { return r2.Vec{X: -v.X, Y: -v.Y} }
func length(v r2.Vec) float64                { return math.Sqrt(r2.Dot(v, v)) }
func unit(v r2.Vec) r2.Vec                   { return r2.Scale(1/length(v), v) }
func lerp(a, b r2.Vec, t float64) r2.Vec     { return r2.Add(a, r2.Scale(t, r2.Sub(b, a))) }
