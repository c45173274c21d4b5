// Package sight decides whether walls certainly hide one moving body from another. It knows nothing of rooms.
//
// A [Scene] turns colliders into upright prisms that lie inside them, and meshes also into sheets. [Scene.Reach] gives the
// [Region] that a body can get to. [Scene.Hidden] takes the set of all lines between two regions, casts one of them, takes away
// every line that what it struck also stops, and goes on with the rest. So walls hide together, whether or not they touch.
// Where a line gets through, or the work runs out, the answer is that the target may be seen.
//
// Within the package, y is up and the plan is x and z. A 2D world is laid flat by swapping y and z, and has no heights.
package sight

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"
)

const (
	leastMargin = 2 // m by which a proof is first widened, so that it holds while both sides move
	mostDoubles = 2 // of that margin
	retryEvery  = 6 // proofs, after a widened one has failed at the least margin
)

// A Hint remembers the last answer for one eye and one target, which makes most answers a few comparisons. The zero Hint
// is ready. One that was another pair's is harmless, but one from another scene is not.
type Hint struct {
	// If the pair was hidden, all of one box is hidden from all of the other. If not, their low corners end an open line.
	eye, target box32
	regions     uint64 // names the two regions that the answer was for
	at          uint32 // the scene's clock then; zero for no answer
	tier        tier   // the least lasting one that the answer rests on
	hidden      bool
	widened     bool  // the boxes hold
	uneven      bool  // the proof depended on heights
	doubles     int8  // of the margin to try next. While it is negative it counts the proofs until the next try.
	walls       walls // that the last proof used
}

type box32 struct{ low, high [3]float32 }

func narrow(v r3.Vec) [3]float32 { return [3]float32{float32(v.X), float32(v.Y), float32(v.Z)} }
func widen(v [3]float32) r3.Vec  { return r3.Vec{X: float64(v[0]), Y: float64(v[1]), Z: float64(v[2])} }

// around returns a box that holds b in spite of rounding.
func around(b box) box32 {
	out := box32{narrow(b.low), narrow(b.high)}
	for i := range 3 {
		out.low[i], out.high[i] = math.Nextafter32(out.low[i], -math.MaxFloat32), math.Nextafter32(out.high[i], math.MaxFloat32)
	}
	return out
}

func (b *box32) holds(o *box32) bool {
	return b.low[0] <= o.low[0] && b.low[2] <= o.low[2] && b.high[0] >= o.high[0] && b.high[2] >= o.high[2] &&
		b.low[1] <= o.low[1] && b.high[1] >= o.high[1]
}

// Hidden reports whether every line from the eye's region to the target's is certainly blocked. It writes only to the hint,
// and does not allocate.
func (s *Scene) Hidden(eye, target *Region, h *Hint) bool {
	if eye.name == 0 || target.name == 0 {
		return false
	}
	regions := eye.name*31 + target.name
	if h.at != 0 && h.at >= s.changed[h.tier] {
		switch {
		case h.widened && h.eye.holds(&eye.outer) && h.target.holds(&target.outer):
			return true
		case h.regions == regions:
			return h.hidden
		}
	}
	s.answer(eye, target, h)
	h.regions, h.at = regions, s.clock
	return h.hidden
}

// answer proves afresh, for wider regions if that has been working.
func (s *Scene) answer(eye, target *Region, h *Hint) {
	if h.at < s.changed[settled] {
		h.walls = walls{}
	}
	if h.doubles < 0 {
		h.doubles++
	} else if margin := s.margin(eye, target, h); h.hidden && margin > 0 {
		h.widened = s.answerWidely(eye, target, margin, h)
		if h.widened {
			h.doubles = min(h.doubles+1, mostDoubles)
			return
		}
		h.doubles -= 2
		if h.doubles == -1 {
			h.doubles = 0
		} else if h.doubles < 0 {
			h.doubles = -retryEvery
		}
	}
	p := proof{scene: s, eye: eye, target: target, known: h.walls}
	stillOpen := h.at != 0 && !h.hidden && p.isOpen(widen(h.eye.low), widen(h.target.low))
	h.hidden, h.widened = !stillOpen && p.run(), false
	h.tier, h.uneven = p.tier, p.split
	if !stillOpen {
		h.walls = p.used
	}
	if !h.hidden {
		h.eye.low, h.target.low, h.tier = narrow(p.open[0]), narrow(p.open[1]), anyChange
	}
}

// margin returns by how much to widen two regions, or 0 if they are too close for that to pay.
func (s *Scene) margin(eye, target *Region, h *Hint) float64 {
	most := length(r2.Sub(plan(eye.bounds.centre()), plan(target.bounds.centre()))) / 12
	if most < leastMargin*s.metre {
		return 0
	}
	return min(most, leastMargin*s.metre*float64(int(1)<<h.doubles))
}

func (s *Scene) answerWidely(eye, target *Region, margin float64, h *Hint) bool {
	by := r3.Vec{X: margin, Z: margin}
	if h.uneven {
		by.Y = by.X / 4
	}
	h.eye, h.target = around(eye.bounds.grown(by)), around(target.bounds.grown(by))
	var wideEye, wideTarget Region
	wideEye.setBox(box{widen(h.eye.low), widen(h.eye.high)})
	wideTarget.setBox(box{widen(h.target.low), widen(h.target.high)})
	p := proof{scene: s, eye: &wideEye, target: &wideTarget, known: h.walls, evenOnly: !h.uneven, work: mostWork * 3 / 4}
	if !p.run() {
		return false
	}
	h.tier, h.uneven, h.walls = p.tier, p.split, p.used
	if !p.uneven { // it holds at any height that all its walls span, so jumps do not end it
		low, high := math.Nextafter32(float32(p.spanned.low), math.MaxFloat32), math.Nextafter32(float32(p.spanned.high), -math.MaxFloat32)
		h.eye.low[1], h.target.low[1], h.eye.high[1], h.target.high[1] = low, low, high, high
	}
	return true
}
