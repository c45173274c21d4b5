package physics

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// touchLevel adds m's contacts with the level.
func (w *world) touchLevel(m *mover, now float64) {
	m.reach = skin + min(float64(length(m.velocity)*(w.dt-now)), lookAround)
	w.findNear(m)
	if now == 0 && m.sunk > deepest && m.impacts <= 1 {
		w.leaveLevel(m)
		w.findNear(m)
	}
	if m.halted() {
		return
	}
	for i, n := range m.near {
		if n.Gap >= skin {
			break
		}
		if m.strikes == (piece{n.ID, n.Triangle}) || !hidden(n, m.near[:i]) {
			w.solver.contacts = append(w.solver.contacts, contact{
				a: m, solid: n.ID, normal: n.Normal, point: n.Point, bounce: m.bounce, friction: m.friction,
			})
		}
	}
}

func (w *world) findNear(m *mover) {
	first := len(w.near)
	w.near = w.level.appendNear(w.near, m.collider(), m.reach)
	m.near, m.sunk = w.near[first:], 0
	slices.SortFunc(m.near, func(a, b collision.Neighbour) int {
		return cmp.Or(cmp.Compare(a.Gap, b.Gap), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Triangle, b.Triangle))
	})
	if len(m.near) > 0 {
		m.sunk = max(-m.near[0].Gap, 0)
	}
}

// hidden reports whether n's nearest point is no higher than the surface of a nearer solid. The edge of the next
// tile in a floor is such a point, and would throw a rolling ball into the air if it counted as a contact.
func hidden(n collision.Neighbour, nearer []collision.Neighbour) bool {
	for _, other := range nearer {
		if dot(r3.Sub(n.Point, other.Point), other.Normal) < graze {
			return true
		}
	}
	return false
}

// lookAhead finds when m will next meet the level.
func (w *world) lookAhead(m *mover) {
	m.strikeAt, m.strikes = math.Inf(1), piece{}
	span := w.dt - m.since
	motion := scale(m.velocity, span)
	// A piece lies wholly behind the plane at its nearest point, so a move that crosses no such plane is clear.
	crosses := func(n collision.Neighbour) bool { return -dot(n.Normal, motion) > max(n.Gap, 0)+graze }
	if length(motion) <= m.reach && !slices.ContainsFunc(m.near, crosses) {
		return
	}
	// Shrunk by as much as it lies in the floor, the body passes over the floor's seams.
	shape := m.collider()
	shape.Shape.Radius -= min(m.sunk, deepest, float64(m.radius/2)) + min(graze, float64(m.radius/4))
	if hit, ok := w.level.sweep(shape, r3.Add(m.position, motion)); ok {
		m.strikeAt, m.strikes = m.since+float64(span*hit.Fraction), piece{hit.ID, hit.Triangle}
	}
}
