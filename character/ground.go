package character

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

const (
	contactReach = 0.001 // m; ground this near the feet is stood on
	wedgeReach   = 0.01  // m; how far a character on a steep surface feels for a second one
)

// Ground looks up to reach metres below the feet for somewhere to stand. The hit's Fraction is of reach. Steep
// surfaces count when together they hold the character up, as the two edges of a narrow gap do; Normal is then the
// direction of their joint support. So does the edge of a step that the character is part of the way up.
func (c Config) Ground(level *collision.Level, feet r3.Vec, reach float64) (collision.Hit, bool) {
	m := c.mover(level, feet)
	return m.ground(reach)
}

func (m *mover) ground(reach float64) (collision.Hit, bool) {
	down := r3.Vec{Y: -1}
	first, ok := m.sweep(m.feet, scale(down, reach))
	m.floor = first.Point.Y
	if !ok || m.walkable(first.Normal) {
		return first, ok
	}
	rest := addScaled(m.feet, down, float64(reach*first.Fraction))
	planes := append(make([]r3.Vec, 0, maxLegs), first.Normal)
	slip := project(down, planes)
	for len(planes) < maxLegs {
		hit, ok := m.sweep(rest, scale(slip, wedgeReach))
		if !ok {
			break
		}
		planes = append(planes, hit.Normal)
		slip = project(down, planes)
		if support := r3.Sub(slip, down); support.Y > 1e-9 && m.walkable(support) {
			first.Normal, m.floor = normalize(support), min(m.floor, hit.Point.Y) // the first may be an edge that it only leans on
			return first, true
		}
	}
	if m.onStair(first) {
		return first, true
	}
	return collision.Hit{}, false
}

func (m *mover) standing() bool {
	_, ok := m.ground(contactReach)
	return ok
}

func (m *mover) walkable(normal r3.Vec) bool {
	return normal.Y > 0 && length(horizontal(normal)) <= float64(normal.Y*m.MaxSlope)
}
