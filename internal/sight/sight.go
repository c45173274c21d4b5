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

	"gonum.org/v1/gonum/spatial/r3"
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
	uneven      bool  // the last proof had to tell lines apart by their heights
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

// inward returns a box that b holds in spite of rounding.
func inward(b box) box32 {
	in := box32{narrow(b.low), narrow(b.high)}
	for i := range 3 {
		in.low[i], in.high[i] = math.Nextafter32(in.low[i], math.MaxFloat32), math.Nextafter32(in.high[i], -math.MaxFloat32)
	}
	return in
}

func (b *box32) holds(o *box32) bool {
	return b.low[0] <= o.low[0] && b.low[2] <= o.low[2] && b.high[0] >= o.high[0] && b.high[2] >= o.high[2] &&
		b.low[1] <= o.low[1] && b.high[1] >= o.high[1]
}

// Hidden reports whether every line from the eye's region to the target's is certainly blocked. It allocates only to
// remember a pair of cells that is new to it.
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

// answer proves afresh, for the cells around the regions if they are far apart.
func (s *Scene) answer(eye, target *Region, h *Hint) {
	if (h.hidden || h.at == 0) && s.byCells(eye, target, h) {
		h.hidden, h.widened = true, true
		return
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
