package physics

import "gonum.org/v1/gonum/spatial/r3"

// A step makes no overlaps, but a game does: it spawns two bodies on one spot, or moves a solid into one.
// They are undone by moving bodies without giving them speed, so that nothing is shot across the level.

const (
	partingSpeed  = 8 // m/s at which two bodies that overlap are moved apart
	partingPasses = 4 // in a step, so that room is made along a row
)

// partBodies makes one pass over the pairs, and reports whether any overlapped.
func (w *world) partBodies() (found bool) {
	for i := range w.movers {
		for j := i + 1; j < len(w.movers); j++ {
			a, b := &w.movers[i], &w.movers[j]
			offset := r3.Sub(a.position, b.position)
			if !within(a, b, offset, 0) {
				continue
			}
			gap, normal := separation(a, b, offset)
			if gap >= -deepest {
				continue
			}
			found = true
			// What a wall keeps one from giving way, the other gives.
			need := min(-gap, float64(partingSpeed/partingPasses*w.dt))
			need -= w.shift(a, normal, float64(need*a.yield)/(a.yield+b.yield))
			need -= w.shift(b, scale(normal, -1), need)
			w.shift(a, normal, need)
		}
	}
	return found
}

// leaveLevel moves m out of the solids that it is in.
func (w *world) leaveLevel(m *mover) {
	for range 4 {
		out := w.level.penetration(m.collider())
		depth := length(out)
		if depth <= deepest {
			return
		}
		w.shift(m, scale(out, 1/depth), depth)
	}
}

// shift moves m in a direction, sliding along the solids in its way, and returns how far it got in that direction.
func (w *world) shift(m *mover, direction r3.Vec, distance float64) float64 {
	from, move := m.position, scale(direction, distance)
	for range 3 {
		if dot(move, move) < graze*graze {
			break
		}
		hit, blocked := w.level.sweep(m.collider(), r3.Add(m.position, move))
		if !blocked {
			m.position = r3.Add(m.position, move)
			break
		}
		m.position = addScaled(m.position, move, hit.Fraction)
		move = scale(addScaled(move, hit.Normal, -dot(move, hit.Normal)), 1-hit.Fraction)
	}
	return dot(r3.Sub(m.position, from), direction)
}
