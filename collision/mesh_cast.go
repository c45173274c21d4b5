package collision

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

const (
	// A sweep passes over a triangle whose plane it enters by no more than this many metres. That is more than
	// rounding leaves between the triangles of one plane, and less than an overlap.
	flush = touching / 2

	// Where an edge meets the middle of another, a model's 32-bit numbers leave a crack of up to this share of their size.
	crackShare  = 0x1p-22
	widestCrack = padding / 2 // metres
)

// meshCast is a cast in a mesh's own frame, with the best hit so far.
type meshCast struct {
	cast
	mesh  *Mesh
	hit   Hit // its Fraction is of motion, and its Point from the start
	gap   float64
	found bool

	// Finding when a sweep meets a triangle is dear, and whether it can before the best hit is cheap. So a few
	// triangles wait here, and the likeliest goes first.
	waiting [8]candidate
	count   int
}

// candidate is a triangle that a sweep is closing on.
type candidate struct {
	face     *face
	earliest float64 // part of the motion
	start    separation
}

// againstMesh finds the first contact with b's triangles.
func (c *cast) againstMesh(b *body) (Hit, bool) {
	var m meshCast
	m.cast, m.mesh, m.hit.Fraction = *c, b.mesh, 1
	b.takeIn(&m.body)
	if b.turned {
		m.motion = b.toLocal(c.motion)
	}
	x, start := &b.mesh.index, boundsOf(&m.body)
	if dot(m.motion, m.motion) < 1 {
		// Bounds around the whole of a short move cost less to test than when it enters each box.
		whole := start
		whole.include(r3.Add(start.low, m.motion))
		whole.include(r3.Add(start.high, m.motion))
		x.within(whole, m.try)
		m.settle()
	} else {
		start, motion := bounds{x.cells(start.low), x.cells(start.high)}, times(m.motion, x.perMetre)
		x.bestFirst(&x.branches[0], func(b box) float64 {
			target := b.bounds()
			return start.entry(motion, &target)
		}, &m.hit.Fraction, func(f *face) {
			m.try(f)
			m.settle()
		})
	}
	if !m.found {
		return Hit{}, false
	}
	m.hit.Fraction = float64(m.hit.Fraction * c.share)
	m.hit.Point, m.hit.Normal = r3.Add(c.centre, b.toWorld(m.hit.Point)), b.toWorld(m.hit.Normal)
	return m.hit, true
}

func (m *meshCast) try(f *face) bool {
	var t triangle
	t.load(m.mesh, f, m.centre)
	if m.isRay {
		m.tryRay(f, &t)
	} else {
		m.trySweep(f, &t)
	}
	return true
}

// offer keeps the earliest hit. Of those at once, as when a body starts against several triangles, it keeps the one
// that was nearest at the start, and then the first in the mesh.
func (m *meshCast) offer(f *face, fraction float64, s separation, gap float64) {
	tie := fraction == m.hit.Fraction
	if fraction < m.hit.Fraction || tie && (!m.found || gap < m.gap || gap == m.gap && int(f.number) < m.hit.Triangle) {
		m.hit = Hit{Triangle: int(f.number), Fraction: fraction, Point: s.point, Normal: s.normal}
		m.gap, m.found = gap, true
	}
}

func (m *meshCast) trySweep(f *face, t *triangle) {
	height, normal := t.plane(&m.body, r3.Vec{})
	descent := -dot(normal, m.motion)
	if height >= -flush && height-descent >= -flush || height > float64(descent*m.hit.Fraction)+slack && height > 0 {
		return // it stays clear of the plane, or does until after the best hit
	}
	depth := clamp(float64(descent*m.hit.Fraction), 0, math.MaxFloat64) - height
	travel := addScaled(m.motion, normal, descent)
	if t.misses(&m.body, normal, m.radius, depth, float64(dot(travel, travel)*m.hit.Fraction)) {
		return
	}
	start := t.separate(&m.body, r3.Vec{})
	closing := -dot(start.normal, m.motion)
	if closing <= 0 || start.gap > float64(closing*m.hit.Fraction)+slack {
		return
	}
	m.waiting[m.count] = candidate{f, start.gap / closing, start}
	m.count++
	if m.count == len(m.waiting) || start.normal == normal { // what is straight ahead is as likely as any
		m.settle()
	}
}

// settle finds the hits with the triangles that are waiting.
func (m *meshCast) settle() {
	for m.count > 0 {
		next := &m.waiting[0]
		for i := 1; i < m.count; i++ {
			if m.waiting[i].earliest < next.earliest {
				next = &m.waiting[i]
			}
		}
		if next.earliest > m.hit.Fraction {
			break
		}
		m.follow(next)
		m.count--
		*next = m.waiting[m.count]
	}
	m.count = 0
}

func (m *meshCast) follow(c *candidate) {
	var t triangle
	t.load(m.mesh, c.face, m.centre)
	fraction, last, ok := m.approach(c.start, m.hit.Fraction, func(part float64) separation {
		return t.separate(&m.body, scale(m.motion, part))
	})
	if !ok {
		return
	}
	if height, normal := t.plane(&m.body, r3.Vec{}); -dot(normal, m.motion) > slack || !m.startsIn(height, normal) {
		m.offer(c.face, fraction, last, c.start.gap)
	}
}

// startsIn reports whether the body starts sunk into the mesh's surface in a plane, given as triangle.plane gives it.
// It may move along that surface, so the edges of the plane's other triangles are not in its way.
func (m *meshCast) startsIn(height float64, normal r3.Vec) (sunk bool) {
	m.mesh.near(&m.body, height+touching, func(_ *face, _ triangle, s separation) bool {
		sunk = s.gap > height-touching && dot(s.normal, normal) > 1-1e-9
		return !sunk
	})
	return sunk
}

// tryRay takes a ray that starts in a triangle's plane to be in front of it. So that a ray from a hit's Point is on the
// right side, a hit from behind lies just short of the plane.
func (m *meshCast) tryRay(f *face, t *triangle) {
	size := largest(m.centre) + largest(t.corners[0])
	rounding := slack + float64(size*1e-15)
	height, descent := t.height(r3.Vec{}), -dot(t.normal, m.motion)
	s, short := separation{normal: t.normal}, 0.0
	if height < -rounding {
		height, descent, s.normal, short = -height, -descent, scale(t.normal, -1), rounding+rounding
	}
	// A ray that ends on the plane hits it, or the next one from there could start on either side.
	if descent <= rounding && height <= rounding || descent <= 0 || height-descent > rounding {
		return
	}
	fraction := clamp(height/descent, 0, 1)
	if fraction > m.hit.Fraction {
		return
	}
	s.point = scale(m.motion, fraction)
	if edge, beside := t.beside(s.point); beside {
		between := r3.Sub(s.point, edge)
		s.gap = math.Sqrt(dot(between, between))
		if s.gap > widestCrack {
			return
		}
		// A ray that slants through a crack crosses the plane further from the edge than the crack is wide.
		var reach float64
		for _, corner := range f.corners {
			reach = max(reach, largest(m.mesh.vertices[corner]))
		}
		crack := float64(reach*crackShare) + rounding
		if float64(s.gap*descent) > float64(crack*math.Sqrt(dot(m.motion, m.motion))) {
			return
		}
	}
	s.point = addScaled(s.point, s.normal, short)
	m.offer(f, fraction, s, s.gap)
}
