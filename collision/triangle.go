package collision

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// triangle is a face made ready for one query.
type triangle struct {
	corners [3]r3.Vec // from where the query starts, so that numbers are small however far out that is
	normal  r3.Vec
}

// hasArea reports whether a triangle is wide enough for its normal to be more than rounding.
func hasArea(a, b, c r3.Vec) bool {
	u, v := r3.Sub(b, a), r3.Sub(c, a)
	n, size := cross(u, v), dot(u, u)+dot(v, v)
	return size > 1e-24 && dot(n, n) > float64(size*size)*1e-15
}

func (t *triangle) load(m *Mesh, f *face, origin r3.Vec) {
	t.corners[0] = r3.Sub(m.vertices[f.corners[0]], origin)
	t.corners[1] = r3.Sub(m.vertices[f.corners[1]], origin)
	t.corners[2] = r3.Sub(m.vertices[f.corners[2]], origin)
	t.normal = f.normal
}

// edge returns where an edge starts, and the way to its end.
func (t *triangle) edge(i int) (from, along r3.Vec) {
	next := i + 1
	if i == 2 {
		next = 0
	}
	return t.corners[i], r3.Sub(t.corners[next], t.corners[i])
}

// height is how far p is in front of the triangle's plane.
func (t *triangle) height(p r3.Vec) float64 { return dot(t.normal, r3.Sub(p, t.corners[0])) }

// beside reports whether p is neither straight in front of the triangle nor straight behind it. If so, it returns the
// triangle's nearest point, which is on an edge that p is beyond.
func (t *triangle) beside(p r3.Vec) (point r3.Vec, ok bool) {
	best, from := 0.0, t.corners[2]
	for i := range t.corners {
		along, offset := r3.Sub(t.corners[i], from), r3.Sub(p, from)
		if dot(cross(along, offset), t.normal) < 0 {
			q := addScaled(from, along, clamp(dot(offset, along)/dot(along, along), 0, 1))
			if d := dot(r3.Sub(p, q), r3.Sub(p, q)); !ok || d < best {
				best, point, ok = d, q, true
			}
		}
		from = t.corners[i]
	}
	return point, ok
}

func (t *triangle) covers(p r3.Vec) bool {
	_, beside := t.beside(p)
	return !beside
}

// plane measures a, with its centre at a place, against the triangle's whole plane. No gap to the triangle is less.
func (t *triangle) plane(a *body, at r3.Vec) (gap float64, normal r3.Vec) {
	height, normal := t.height(at), t.normal
	if height < 0 {
		height, normal = -height, scale(normal, -1)
	}
	if a.isLine() {
		return height - float64(math.Abs(dot(normal, a.axes[1]))*a.half.Y) - a.radius, normal
	}
	return height - a.reach(normal) - a.radius, normal
}

// misses is a cheap test for whether a sphere or capsule at the origin is sure to leave the triangle alone. It has a
// radius, dips into the plane by at most depth, and travels along it by at most the root of travel. What gets as far as
// the plane then stays within three lengths of the core's lowest point: that travel, the rim of the cap that dips in,
// and the stretch of the core that is as low. Their sum, squared, is at most three times the sum of their squares.
func (t *triangle) misses(a *body, normal r3.Vec, radius, depth, travel float64) bool {
	if !a.isLine() {
		return false
	}
	depth += touching
	rise := dot(normal, a.axes[1])
	lowest := scale(a.axes[1], math.Copysign(a.half.Y, -rise))
	reach := travel + float64(2*radius*depth)
	if a.half.Y > 0 {
		reach += float64(float64(depth*depth)*(1-float64(rise*rise))) / float64(rise*rise)
	}
	from := t.corners[2]
	for i := range t.corners {
		along := r3.Sub(t.corners[i], from)
		inside := dot(cross(along, r3.Sub(lowest, from)), t.normal)
		if inside < 0 && inside*inside > 3*reach*dot(along, along) {
			return true
		}
		from = t.corners[i]
	}
	return false
}

// separate measures a, with its centre at a place, against the triangle. The point is measured as the corners are.
func (t *triangle) separate(a *body, at r3.Vec) separation {
	var between, point r3.Vec
	if a.isLine() {
		arm := scale(a.axes[1], a.half.Y)
		height, rise := t.height(at), dot(t.normal, arm)
		// The part of the line that is nearest the plane decides whether the face is nearer than the edges.
		var along float64
		if rise != 0 {
			along = clamp(-height/rise, -1, 1)
		} else if a.half.Y > slack {
			along = clamp(dot(r3.Sub(t.corners[0], at), arm)/dot(arm, arm), -1, 1)
		}
		p, beside := addScaled(at, arm, along), false
		point, beside = t.beside(p)
		if !beside {
			return t.overFace(a, at, p)
		}
		// It is also nearest the triangle, unless the line comes nearer on a side where it goes on.
		between = r3.Sub(p, point)
		if slope := dot(between, arm); a.half.Y > slack && (slope < 0 && along < 1 || slope > 0 && along > -1) {
			between, point = t.nearestEdge(r3.Sub(at, arm), r3.Add(arm, arm))
		}
	} else {
		if s := t.shallowestAxis(a, at); s.gap+a.radius <= touching {
			return s
		}
		gap, normal := t.plane(a, at)
		if p := r3.Add(at, a.corner(scale(normal, -1))); gap+a.radius > 0 && t.covers(p) {
			return t.overFace(a, at, p)
		}
		between, point = t.nearestEdgeToBox(a, at)
	}
	distance := math.Sqrt(dot(between, between))
	if distance <= touching {
		return t.shallowestAxis(a, at)
	}
	return separation{gap: distance - a.radius, normal: divide(between, distance), point: point}
}

// overFace is separate for a core whose nearest point to the plane, p, is one that the triangle covers.
func (t *triangle) overFace(a *body, at, p r3.Vec) separation {
	gap, normal := t.plane(a, at)
	if gap+a.radius <= 0 {
		return t.shallowestAxis(a, at)
	}
	return separation{gap: gap, normal: normal, point: addScaled(p, t.normal, -t.height(p))}
}

// nearestEdge returns the shortest vector from an edge to the line from start to start+span, and where it begins.
func (t *triangle) nearestEdge(start, span r3.Vec) (between, point r3.Vec) {
	best, spanSquared := math.Inf(1), dot(span, span)
	for i := range 3 {
		from, along := t.edge(i)
		offset := r3.Sub(start, from)
		alongSquared, both := dot(along, along), dot(along, span)
		onEdge, onLine := dot(along, offset), dot(span, offset)
		// Start where the two would be nearest if they had no ends, and let each in turn answer the other.
		var s float64
		if skew := float64(alongSquared*spanSquared) - float64(both*both); skew > 0 {
			s = clamp((float64(both*onEdge)-float64(alongSquared*onLine))/skew, 0, 1)
		}
		u := clamp((onEdge+float64(both*s))/alongSquared, 0, 1)
		s = clamp((float64(both*u)-onLine)/spanSquared, 0, 1)
		v := addScaled(addScaled(offset, span, s), along, -u)
		if d := dot(v, v); d < best {
			best, between, point = d, v, addScaled(from, along, u)
		}
	}
	return between, point
}

// nearestEdgeToBox returns the shortest vector from an edge to a's core, and where it begins.
func (t *triangle) nearestEdgeToBox(a *body, at r3.Vec) (between, point r3.Vec) {
	best := math.Inf(1)
	for i := range 3 {
		from, along := t.edge(i)
		arm := scale(along, 0.5)
		p := nearestOnLine(a.toLocal(r3.Sub(r3.Add(from, arm), at)), a.toLocal(arm), a.half)
		v := outside(p, a.half)
		if d := dot(v, v); d < best {
			best, between, point = d, v, p
		}
	}
	return a.toWorld(scale(between, -1)), r3.Add(at, a.toWorld(point))
}

// shallowestAxis finds the shortest way apart for a core that meets the triangle. For one that does not, the gap is
// too small, but the cores' share of it is above zero. The face wins ties, so that a floor's inner edges stay unfelt.
func (t *triangle) shallowestAxis(a *body, at r3.Vec) separation {
	var s separation
	s.gap, s.normal = t.plane(a, at)
	p, q, r := r3.Sub(at, t.corners[0]), r3.Sub(at, t.corners[1]), r3.Sub(at, t.corners[2])
	try := func(axis r3.Vec, least float64) {
		size := dot(axis, axis)
		if size <= least {
			return // parallel edges
		}
		axis = divide(axis, math.Sqrt(size))
		low, high := span(dot(axis, p), dot(axis, q), dot(axis, r))
		if -high > low {
			low, axis = -high, scale(axis, -1)
		}
		if gap := low - a.reach(axis) - a.radius; gap > s.gap+slack/4 {
			s.gap, s.normal = gap, axis
		}
	}
	for _, axis := range a.axes {
		try(axis, 0)
		for i := range 3 {
			_, along := t.edge(i)
			try(cross(axis, along), dot(along, along)*1e-12)
		}
	}
	s.point = t.meeting(a, addScaled(at, s.normal, -s.gap-a.radius))
	return s
}

// meeting returns a point of the triangle that a's core touches, given a place where it just does.
func (t *triangle) meeting(a *body, at r3.Vec) r3.Vec {
	gap, normal := t.plane(a, at)
	if p := r3.Add(at, a.corner(scale(normal, -1))); gap+a.radius > -touching && t.covers(p) {
		return addScaled(p, t.normal, -t.height(p))
	}
	_, point := t.nearestEdgeToBox(a, at)
	return point
}

// span returns the least and the greatest of three numbers.
func span(a, b, c float64) (low, high float64) {
	if b < a {
		a, b = b, a
	}
	if c < a {
		return c, b
	}
	if c > b {
		return a, c
	}
	return a, b
}

// clamp compares, because in WebAssembly min and max are calls.
func clamp(x, low, high float64) float64 {
	if x < low {
		return low
	}
	if x > high {
		return high
	}
	return x
}
