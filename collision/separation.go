package collision

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// separation is how a body a lies towards a body b.
type separation struct {
	gap    float64 // between the surfaces; negative when they overlap
	normal r3.Vec  // from b towards a
	point  r3.Vec  // on b, from its centre
}

// separate measures a against b, with a's centre at offset from b's. Two boxes are always nearest at an edge of one
// of them, so every pair of cores comes down to lines against a box.
func separate(a, b *body, offset r3.Vec) separation {
	between, point := r3.Vec{X: math.Inf(1)}, r3.Vec{}
	if a.half == (r3.Vec{}) {
		// A sphere is the commonest, and needs no search along an edge.
		p := b.toLocal(offset)
		v := outside(p, b.half)
		between, point = b.toWorld(v), b.toWorld(r3.Sub(p, v))
	} else if a.isLine() || !b.isLine() {
		between, point = nearestEdge(a, b, offset)
	}
	if !a.isLine() {
		if back, onA := nearestEdge(b, a, scale(offset, -1)); dot(back, back) < dot(between, between) {
			between, point = scale(back, -1), r3.Add(r3.Add(offset, onA), back)
		}
	}
	distance := math.Sqrt(dot(between, between))
	var normal r3.Vec
	if distance > touching {
		normal = divide(between, distance)
	} else {
		distance, normal = shallowestAxis(a, b, offset)
	}
	return separation{gap: distance - a.radius - b.radius, normal: normal, point: addScaled(point, normal, b.radius)}
}

// nearestEdge returns the shortest vector from b's core to an edge of a's, and where on b it starts.
func nearestEdge(a, b *body, offset r3.Vec) (between, point r3.Vec) {
	half, edges := coordinates(a.half), 12
	if a.isLine() {
		edges = 1
	}
	best := math.Inf(1)
	for edge := range edges {
		i, j, k := (edge+1)%3, (edge+2)%3, edge%3
		middle := addScaled(offset, a.axes[j], flip(half[j], edge&1))
		middle = addScaled(middle, a.axes[k], flip(half[k], edge&2))
		p := nearestOnLine(b.toLocal(middle), b.toLocal(scale(a.axes[i], half[i])), b.half)
		v := outside(p, b.half)
		if d := dot(v, v); d < best {
			best, between, point = d, v, r3.Sub(p, v)
		}
	}
	return b.toWorld(between), b.toWorld(point)
}

func flip(x float64, bit int) float64 {
	if bit != 0 {
		return -x
	}
	return x
}

// outside is the vector to p from the nearest point of an upright box at the origin.
func outside(p, half r3.Vec) r3.Vec {
	return r3.Vec{X: excess(p.X, half.X), Y: excess(p.Y, half.Y), Z: excess(p.Z, half.Z)}
}

func excess(x, limit float64) float64 {
	switch {
	case x > limit:
		return x - limit
	case x < -limit:
		return x + limit
	}
	return 0
}

// nearestOnLine returns the point middle + t*arm, for t from -1 to 1, that is nearest an upright box at the origin.
// The slope of the squared distance rises with t, and is linear between the planes of the box's faces. So narrowing
// to the piece where it changes sign gives the answer exactly.
func nearestOnLine(middle, arm, half r3.Vec) r3.Vec {
	slope := func(t float64) float64 { return dot(arm, outside(addScaled(middle, arm, t), half)) }
	low, high := -1.0, 1.0
	atLow := slope(low)
	if atLow >= 0 {
		return r3.Sub(middle, arm)
	}
	atHigh := slope(high)
	if atHigh <= 0 {
		return r3.Add(middle, arm)
	}
	m, a, h := coordinates(middle), coordinates(arm), coordinates(half)
	for face := range 6 {
		i := face % 3
		if t := (flip(h[i], face&1) - m[i]) / a[i]; t > low && t < high {
			if s := slope(t); s < 0 {
				low, atLow = t, s
			} else {
				high, atHigh = t, s
			}
		}
	}
	return addScaled(middle, arm, low+float64((high-low)*atLow)/(atLow-atHigh))
}

// shallowestAxis finds the shortest way apart for cores that meet. It is across a face, or across an edge of each.
func shallowestAxis(a, b *body, offset r3.Vec) (gap float64, normal r3.Vec) {
	gap = math.Inf(-1)
	try := func(axis r3.Vec) {
		size := math.Sqrt(dot(axis, axis))
		if size < 1e-6 {
			return // parallel edges
		}
		if dot(axis, offset) < 0 {
			size = -size
		}
		axis = divide(axis, size)
		if g := dot(axis, offset) - a.reach(axis) - b.reach(axis); g > gap {
			gap, normal = g, axis
		}
	}
	for i, axis := range b.axes {
		try(axis)
		try(a.axes[i])
		for _, other := range a.axes {
			try(cross(axis, other))
		}
	}
	return gap, normal
}
