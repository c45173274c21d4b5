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
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// A Hint remembers the last answer for one eye and one target, and what gave it. The zero Hint
// is ready. One that was another pair's is harmless, but one from another scene is not.
type Hint struct {
	regions uint64 // names the two regions that the answer was for
	at      uint32 // the scene's clock then; zero for no answer
	tier    tier   // the least lasting one that the answer rests on
	hidden  bool

	screen screen
	walls  walls         // that the last proof used
	open   [2][3]float32 // the ends of a line that the last proof could not block
}

func narrow(v r3.Vec) [3]float32 { return [3]float32{float32(v.X), float32(v.Y), float32(v.Z)} }
func widen(v [3]float32) r3.Vec  { return r3.Vec{X: float64(v[0]), Y: float64(v[1]), Z: float64(v[2])} }

// Hidden reports whether every line from the eye's region to the target's is certainly blocked. It writes only the hint.
func (s *Scene) Hidden(eye, target *Region, h *Hint) bool {
	if eye.name == 0 || target.name == 0 {
		return false
	}
	regions := eye.name*31 + target.name
	if h.at == 0 || h.at < s.changed[h.tier] || h.regions != regions {
		s.answer(eye, target, h, 0)
		h.regions, h.at = regions, s.clock
	}
	return h.hidden
}

// answer tries what is cheap first: one wall for a pair that was hidden, and one line for a pair that was not.
func (s *Scene) answer(eye, target *Region, h *Hint, ownSheet collision.ID) {
	wasSeen := h.at != 0 && !h.hidden
	if !wasSeen && s.screened(eye, target, &h.screen) {
		h.hidden, h.tier = true, h.screen.tier
		return
	}
	p := proof{scene: s, eye: eye, target: target, known: h.walls, ownSheet: ownSheet}
	stillOpen := wasSeen && p.isOpen(widen(h.open[0]), widen(h.open[1]))
	h.hidden = !stillOpen && p.run()
	h.tier = p.tier
	if !stillOpen {
		h.walls = p.used
	}
	if !h.hidden {
		h.open, h.tier = [2][3]float32{narrow(p.open[0]), narrow(p.open[1])}, anyChange
	}
}
