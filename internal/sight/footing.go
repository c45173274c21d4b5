package sight

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// A Climb is how a body may get onto higher ground. Heights are above its feet.
type Climb struct {
	Across float64 // how far away the ground may be
	Start  float64 // the height that the body gets to with no ground
	Hop    float64 // by which it can rise from there, and from each ground to the next
	Most   float64 // that it can rise in all
}

// Footing returns the height above some feet of the highest ground that they could get onto, which is negative
// for one who is coming down. With none it is -Inf. The top of a wall that no steps lead up to is not such ground.
func (s *Scene) Footing(feet r3.Vec, c Climb) float64 {
	var grounds [mostNear]span // each can be walked up from its low to its high
	n := 0
	note := func(heights span) {
		switch {
		case heights.low > c.Most || slices.Contains(grounds[:n], heights):
		case n < len(grounds):
			grounds[n] = heights
			n++
		default: // as if a slope joined the two
			grounds[0].include(heights.low)
			grounds[0].include(heights.high)
		}
	}
	s.eachLedge(feet, c, note)
	if slopes := s.slopes(feet, c); !slopes.empty() {
		note(slopes)
	}
	highest := math.Inf(-1)
	for rose := true; rose; {
		rose = false
		for _, g := range grounds[:n] {
			if g.high > highest && g.low <= max(highest, c.Start)+c.Hop {
				highest, rose = g.high, true
			}
		}
	}
	return min(highest, c.Most)
}

// eachLedge visits the tops of the prisms around some feet.
func (s *Scene) eachLedge(feet r3.Vec, c Climb, visit func(span)) {
	area := box{feet, feet}.grown(r3.Vec{X: c.Across, Y: c.Most, Z: c.Across})
	if s.flat.On() {
		area = box{raised(plan(s.laid(feet)), 0), raised(plan(s.laid(feet)), 0)}.grown(r3.Vec{X: c.Across, Z: c.Most})
	}
	for _, tree := range s.trees {
		tree.each(&area, ground, func(o *prism) bool {
			top := span{o.bounds.high.Y - s.seam, o.bounds.high.Y - s.seam}
			if o.dome != (span{}) {
				top = o.dome
			}
			if s.flat.On() {
				top = nothing
				for i, side := range o.sides {
					if up := s.flat.Up(); side.normal.Y*up > rounding {
						top.include(side.corner.Y*up - s.seam)
						top.include(o.sides[(i+1)%len(o.sides)].corner.Y*up - s.seam)
					}
				}
			}
			visit(span{top.low - feet.Y*s.flat.Up(), top.high - feet.Y*s.flat.Up()})
			return true
		})
	}
}

// slopes returns the heights of the triangles around some feet that are neither level nor upright.
func (s *Scene) slopes(feet r3.Vec, c Climb) span {
	heights := nothing
	for _, sheets := range s.sheets {
		if sheets.sloping == 0 || s.flat.On() {
			continue
		}
		sheets.index.Near(collision.Collider{Position: feet}, math.Hypot(c.Across, c.Most), func(n collision.Neighbour) {
			if sh := sheets.byID[n.ID]; sh.slopes[n.Triangle] {
				for _, v := range sh.triangles[n.Triangle] {
					heights.include(sh.vertices[v].Y - feet.Y)
				}
			}
		})
	}
	return heights
}
