package sight

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"
)

const (
	leastCell, mostCell = 4, 32 // m
	cellsApart          = 4     // at least, between two regions, or a proof for their cells is unlikely
	mostCellPairs       = 1 << 16
)

// cellKey names two boxes, each a cell of a grid with a rim that holds a region whose centre is in it.
// Distant pairs share a proof for these, and it lasts while they move.
type cellKey struct {
	cells   [4]int32
	size    uint8    // in metres
	rims    [2]uint8 // in pairs of metres
	rough   bool     // heights is set
	heights [4]int8  // in metres, wrapping around
}

// cellProof is whether the two boxes are hidden from each other, and at which heights.
type cellProof struct {
	eye, target [2]float32
	at          uint32
	tier        tier
	hidden      bool
}

// byCells reports whether two regions are hidden because the cells around them are. If so, it gives the hint those.
func (s *Scene) byCells(eye, target *Region, h *Hint) bool {
	apart := length(r2.Sub(plan(eye.bounds.centre()), plan(target.bounds.centre()))) / s.metre
	for size, tries := mostCell, 2; size >= leastCell && tries > 0; size /= 2 {
		if apart < float64(cellsApart*size) {
			continue
		}
		tries--
		key := cellKey{size: uint8(size)}
		boxes := [2]box{s.cellOf(eye, &key, 0), s.cellOf(target, &key, 1)}
		known, ok := s.cellPairs[key]
		if !ok || !s.serves(known, eye, target) {
			known = s.proveCells(key, boxes, !ok || known.at < s.changed[known.tier], h)
		}
		if known.hidden {
			for i, b := range [...]*box32{&h.eye, &h.target} {
				heights := [...][2]float32{known.eye, known.target}[i]
				*b = inward(boxes[i])
				b.low[1], b.high[1] = heights[0], heights[1]
			}
			h.tier = known.tier
			return true
		}
	}
	return false
}

func (s *Scene) cellOf(r *Region, key *cellKey, i int) box {
	size, centre := float64(key.size)*s.metre, r.bounds.centre()
	x, z := math.Floor(centre.X/size), math.Floor(centre.Z/size)
	rim := math.Ceil(max(r.body.Reach, r.bounds.high.X-centre.X, r.bounds.high.Z-centre.Z) / (2 * s.metre))
	key.cells[2*i], key.cells[2*i+1], key.rims[i] = int32(x), int32(z), uint8(min(rim, 255))
	if rim >= 255 || math.Abs(x)+math.Abs(z) > 1e9 { // it has no key, and so must not be hidden
		key.rims[i] = 255
		return box{r3.Vec{X: -endless, Z: -endless}, r3.Vec{X: endless, Z: endless}}
	}
	cell := box{r3.Vec{X: x * size, Y: r.bounds.low.Y, Z: z * size}, r3.Vec{X: (x + 1) * size, Y: r.bounds.high.Y, Z: (z + 1) * size}}
	return cell.grown(r3.Vec{X: 2 * rim * s.metre, Z: 2 * rim * s.metre})
}

// serves reports whether a proof for two regions' cells still stands, and is one for their heights.
func (s *Scene) serves(c cellProof, eye, target *Region) bool {
	return c.at >= s.changed[c.tier] && (!c.hidden || widenSpan(c.eye).covers(eye.bounds.heights()) && widenSpan(c.target).covers(target.bounds.heights()))
}

func widenSpan(s [2]float32) span { return span{float64(s[0]), float64(s[1])} }

// proveCells answers for two boxes. A proof by walls that span all their heights is kept under the plain key, if that is
// free. Any other answer is kept under a key that has the heights too.
func (s *Scene) proveCells(plain cellKey, boxes [2]box, free bool, h *Hint) cellProof {
	key := plain
	key.rough = true
	var regions [2]Region
	for i, b := range boxes {
		key.heights[2*i], key.heights[2*i+1] = int8(int64(math.Floor(b.low.Y/s.metre))), int8(int64(math.Ceil(b.high.Y/s.metre)))
		regions[i].bounds = b
	}
	if known, ok := s.cellPairs[key]; ok && s.serves(known, &regions[0], &regions[1]) {
		return known
	}
	for i, b := range boxes {
		if !s.flat.On() { // a little room to rise, and on uneven ground to sink
			b.high.Y = math.Ceil(4*b.high.Y/s.metre) * s.metre / 4
			if h.uneven {
				b.low.Y, b.high.Y = math.Floor(b.low.Y/s.metre)*s.metre, math.Ceil(b.high.Y/s.metre)*s.metre
			}
		}
		regions[i].setBox(b)
	}
	p := proof{scene: s, eye: &regions[0], target: &regions[1], evenOnly: !h.uneven}
	c := cellProof{at: s.clock, tier: settled, hidden: p.run()} // a failure that is out of date costs only time
	if c.hidden {
		eye, target := inward(regions[0].bounds), inward(regions[1].bounds)
		if !p.uneven { // it holds at any height that all its walls span, so jumps do not end it
			eye = inward(box{r3.Vec{Y: p.spanned.low}, r3.Vec{Y: p.spanned.high}})
			target = eye
			if free {
				key = plain
			}
		}
		c.eye, c.target, c.tier = [2]float32{eye.low[1], eye.high[1]}, [2]float32{target.low[1], target.high[1]}, p.tier
	}
	if len(s.cellPairs) >= mostCellPairs {
		clear(s.cellPairs)
	}
	s.cellPairs[key] = c
	return c
}
