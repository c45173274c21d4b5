package collision

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// near calls visit with each triangle whose gap to a is less than the given one, until it returns false. The body is
// in the mesh's frame, and points are from its centre.
func (m *Mesh) near(a *body, gap float64, visit func(*face, triangle, separation) bool) {
	beyond := clamp(gap, 0, longestCast)
	m.index.within(boundsNear(a, gap), func(f *face) bool {
		var t triangle
		t.load(m, f, a.centre)
		least, normal := t.plane(a, r3.Vec{})
		if least >= gap || t.misses(a, normal, a.radius+beyond, beyond-least, 0) {
			return true
		}
		s := t.separate(a, r3.Vec{})
		return s.gap >= gap || visit(f, t, s)
	})
}

// wayOut corrects the separation of a core that cuts a triangle. The shortest way out of that one triangle may be
// sideways, over an edge. If the surface carries on beyond that edge, the way out of the mesh is through the face.
func (m *Mesh) wayOut(a *body, t *triangle, s separation) separation {
	if s.gap+a.radius > touching || s.gap >= -touching {
		return s
	}
	gap, normal := t.plane(a, r3.Vec{})
	if normal == s.normal {
		return s
	}
	// The ball stops short of the edge, and of whatever turns away from it by more than 64 degrees.
	beyond := body{centre: r3.Add(a.centre, addScaled(s.point, s.normal, 0.01)), axes: unrotated, radius: 0.009}
	m.near(&beyond, 0, func(*face, triangle, separation) bool {
		s.gap, s.normal = gap, normal
		return false
	})
	return s
}

// neighbours calls visit with each of b's triangles whose gap to a is less than the given one.
func (b *body) neighbours(a body, gap float64, visit func(Neighbour)) {
	centre := a.centre
	b.takeIn(&a)
	b.mesh.near(&a, gap, func(f *face, t triangle, s separation) bool {
		s = b.mesh.wayOut(&a, &t, s)
		visit(Neighbour{Triangle: int(f.number), Gap: s.gap, Point: r3.Add(centre, b.toWorld(s.point)), Normal: b.toWorld(s.normal)})
		return true
	})
}

// meshOverlaps reports whether a overlaps one of b's triangles. It stops at the first, however many a covers.
func (b *body) meshOverlaps(a body) (overlaps bool) {
	b.takeIn(&a)
	b.mesh.near(&a, -touching, func(*face, triangle, separation) bool {
		overlaps = true
		return false
	})
	return overlaps
}

// meshGap measures a against the nearest of b's triangles, or the one that it is deepest in.
func (b *body) meshGap(a body) (gap float64, normal r3.Vec) {
	b.takeIn(&a)
	x, core := &b.mesh.index, a.bounds(padding-a.radius)
	core = bounds{x.cells(core.low), x.cells(core.high)}
	gap = math.Inf(1)
	x.bestFirst(&x.branches[0], func(b box) float64 {
		target := b.bounds()
		if target.meets(&core) {
			return math.Inf(-1)
		}
		low, high := r3.Sub(target.low, core.high), r3.Sub(target.high, core.low)
		v := times(outside(scale(r3.Add(low, high), 0.5), scale(r3.Sub(high, low), 0.5)), x.cell)
		return math.Sqrt(dot(v, v)) - a.radius
	}, &gap, func(f *face) {
		var t triangle
		t.load(b.mesh, f, a.centre)
		if s := b.mesh.wayOut(&a, &t, t.separate(&a, r3.Vec{})); s.gap < gap {
			gap, normal = s.gap, s.normal
		}
	})
	return gap, b.toWorld(normal)
}
