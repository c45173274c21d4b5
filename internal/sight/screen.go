package sight

import (
	"gonum.org/v1/gonum/spatial/r2"

	"github.com/umpire/umpire/collision"
)

// searchEvery is how many answers a pair goes without a screen, once a search for one has failed.
const searchEvery = 3

// screen names a wall that may hide a pair by itself. If its tree has since been built again it names another, which is harmless.
type screen struct {
	place int32
	tier  tier
	wait  uint8 // answers until the next search
}

// screened reports whether one wall hides a region from another, which costs far less than a proof.
// It tries the wall that did so last, and then those between the two.
func (s *Scene) screened(eye, target *Region, last *screen) bool {
	if last.wait > 0 {
		last.wait--
		return false
	}
	hides := func(wall *prism) bool {
		heights := wall.bounds.heights()
		return wall.blocks&collision.Sight != 0 && heights.covers(eye.bounds.heights()) && heights.covers(target.bounds.heights()) &&
			wall.screens(&eye.plan, &target.plan)
	}
	if prisms := s.trees[last.tier].prisms; int(last.place) < len(prisms) && hides(prisms[last.place]) {
		return true
	}
	for t, tree := range s.trees {
		none := tree.struck(eye.bounds.centre(), target.bounds.centre(), func(wall *prism, _ span) bool {
			last.place, last.tier = wall.place, tier(t)
			return !hides(wall)
		})
		if !none {
			return true
		}
	}
	last.wait = searchEvery
	return false
}

// screens reports whether every line from one polygon to another crosses the prism's first diagonal.
func (p *prism) screens(a, b *polygon) bool {
	from, to := p.sides[0].corner, p.sides[len(p.sides)/2].corner
	along := r2.Sub(to, from)
	if r2.Cross(along, r2.Sub(a.v[0], from)) < 0 {
		a, b = b, a
	}
	aFrom, aTo, aClear := a.leanings(from, along, 1)
	if !aClear {
		return false
	}
	bFrom, bTo, bClear := b.leanings(from, along, -1)
	return bClear && aFrom+bFrom > 0 && aTo+bTo > 0
}

// leanings reports whether the polygon is wholly on one side of a segment's line. If so it returns, for each end of the segment, the least
// cotangent of the angle there between the segment and a corner. A line passes within an end if its two ends' cotangents add up to more than 0.
func (p *polygon) leanings(from, along r2.Vec, side float64) (atFrom, atTo float64, apart bool) {
	atFrom, atTo = endless, endless
	whole := r2.Dot(along, along)
	for _, v := range p.corners() {
		v = r2.Sub(v, from)
		away, on := side*r2.Cross(along, v), r2.Dot(along, v)
		if away <= rounding {
			return 0, 0, false
		}
		if on < atFrom*away {
			atFrom = on / away
		}
		if whole-on < atTo*away {
			atTo = (whole - on) / away
		}
	}
	return atFrom, atTo, p.n > 0
}
