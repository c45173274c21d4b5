package sight

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// A body's size, and the height of its eye, in metres.
const radius, height, eyeHeight = 0.4, 1.8, 1.6

// outline is the points of a body that are looked for, as x across the line of sight and y up from the feet: its
// middle and all around its edge.
var outline = [...]struct{ x, y float64 }{
	{0, 0.9}, {0, 1.79}, {0, 0.01}, {-0.39, 1.4}, {0.39, 1.4}, {-0.39, 0.9}, {0.39, 0.9}, {-0.39, 0.4}, {0.39, 0.4}, {-0.27, 1.67}, {0.27, 1.67},
}

// inView reports whether a ray from an eye reaches any point of a body's outline. It tries every wall, with arithmetic of
// its own. The one that stopped the last ray goes first, which changes only the time taken.
func inView(walls []r3.Box, eye, feet r3.Vec, last *int) bool {
	apart := max(math.Hypot(feet.X-eye.X, feet.Z-eye.Z), 1e-9)
	across := r3.Vec{X: (eye.Z - feet.Z) / apart, Z: (feet.X - eye.X) / apart}
points:
	for _, p := range outline {
		to := r3.Vec{X: feet.X + p.x*across.X, Y: feet.Y + p.y, Z: feet.Z + p.x*across.Z}
		if stops(&walls[*last], eye, to) {
			continue
		}
		for i := range walls {
			if stops(&walls[i], eye, to) {
				*last = i
				continue points
			}
		}
		return true
	}
	return false
}

func stops(wall *r3.Box, from, to r3.Vec) bool {
	enters, leaves := 0.0, 1.0
	between := func(low, high, from, to float64) bool {
		if from > to {
			low, high, from, to = -high, -low, -from, -to
		}
		if to < low || from > high {
			return false
		}
		if from < to {
			enters, leaves = max(enters, (low-from)/(to-from)), min(leaves, (high-from)/(to-from))
		}
		return enters <= leaves
	}
	return between(wall.Min.X, wall.Max.X, from.X, to.X) && between(wall.Min.Z, wall.Max.Z, from.Z, to.Z) && between(wall.Min.Y, wall.Max.Y, from.Y, to.Y)
}

// A frame is what one client drew.
type frame struct {
	drawing float64 // the server's tick
	newest  uint64  // the tick of the last sync that had arrived
	stalled bool
}

// A glance is what a client made of one enemy in one frame.
type glance struct{ inView, drawn bool }

// tally counts frames of an enemy, over all clients.
type tally struct {
	all, inView, late, lateInStalls, reveals int
	unseen, unsent                           int // of those in which it stays out of view for half a second
}

func (t *tally) add(frames []frame, glances []glance) {
	const halfSecond = tickRate / 2
	nextInView, arrives := 0, 0
	for i, g := range glances[:max(0, len(glances)-halfSecond)] {
		t.all++
		switch {
		case !g.inView:
		case g.drawn:
			t.inView++
		case frames[i].stalled:
			t.inView, t.lateInStalls = t.inView+1, t.lateInStalls+1
		default:
			t.inView, t.late = t.inView+1, t.late+1
		}
		if i > 0 && g.inView && !glances[i-1].inView {
			t.reveals++
		}
		for nextInView < i || nextInView < len(glances) && !glances[nextInView].inView {
			nextInView++
		}
		// A cheat does not wait to draw. What has arrived by now is what the client draws once it gets to that sync.
		for arrives < i || arrives < len(frames)-1 && frames[arrives].drawing < float64(frames[i].newest) {
			arrives++
		}
		if nextInView > i+halfSecond {
			t.unseen++
			if !g.drawn && !glances[arrives].drawn {
				t.unsent++
			}
		}
	}
}
