package nav

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

const (
	lookAhead = 6 // nodes, in search of a straight way
	inSight   = 4 // cells: from this near, a walker goes straight for its goal if it can
)

// A Walker is one character's progress towards a goal. Its zero value is ready to use.
type Walker struct {
	goal    *Goal
	left    r3.Vec // where its last step ended
	heading stand  // a node that it can go straight to from there
	placed  bool   // heading holds
	lost    bool   // no node is near where it stands, so it leaves the tick's searches to others
	// While neither has moved since it arrived, it has still arrived, and need not ask the level again.
	arrived   bool
	arrivedAt r3.Vec // the goal's place
	within    float64
}

// Step returns where a character gets to from a place, in up to a distance, on its way to a goal. It stops once it is
// within the given distance of the goal with nothing in the way, or as near as its body gets, and then reports true.
// It waits where there is no way, or none is known yet.
func (w *Walker) Step(goal *Goal, from r3.Vec, distance, within float64) (to r3.Vec, arrived bool) {
	grid := goal.crowd.grid
	if w.goal == nil && (goal.node == none || !goal.crowd.starts.take()) {
		return from, false
	}
	if w.goal == nil || w.goal.crowd != goal.crowd || from != w.left || w.heading.version != grid.version {
		*w = Walker{goal: goal, heading: stand{none, grid.version}}
	} else if goal != w.goal {
		w.goal, w.placed, w.arrived = goal, false, false
	}
	if w.arrived && w.arrivedAt == goal.target && w.within == within {
		return from, true
	}
	to = from
	if goal.node != none && distance >= 0 && within >= 0 {
		to, arrived = w.step(grid, grid.toPlane(from), distance, within)
	}
	w.left, w.arrived, w.arrivedAt, w.within = to, arrived, goal.target, within
	return to, arrived
}

// step asks whether it has arrived after its move too, or it would never catch a goal that keeps running.
func (w *Walker) step(grid *Grid, at r3.Vec, distance, within float64) (r3.Vec, bool) {
	goal := w.goal
	if at == goal.end {
		return at, goal.reached(at, within, true)
	}
	if apart(goal.target, at) <= within+inSight*grid.cell {
		direct := grid.straight(at, goal.end) || grid.close(at, goal.end) && goal.crowd.asks.take() && grid.reaches(at, goal.end)
		if goal.reached(at, within, direct) {
			return at, true
		}
		if direct {
			w.placed, w.lost = false, false
			at, _ = advance(at, goal.end, min(distance, goal.untilWithin(at, within)))
			return at, goal.reached(at, within, true)
		}
	}
	if !w.placed && !w.place(grid, at) {
		return at, false
	}
	for distance > 0 {
		at, distance = advance(at, grid.position(w.heading.node), distance)
		if distance > 0 && !w.lookOn(grid, at, true) {
			break
		}
	}
	return at, goal.reached(at, within, false)
}

// reached reports whether a walker may stop at a place. Direct says that it can go straight from there to the goal's end.
func (g *Goal) reached(at r3.Vec, within float64, direct bool) bool {
	grid := g.crowd.grid
	switch {
	case apart(g.target, at) > within && (at != g.end || !grid.close(at, g.target)):
		return false
	case !direct && (!grid.close(g.end, g.target) || !grid.straight(at, grid.position(g.node))):
		return false
	}
	return g.touched || g.crowd.asks.take() && grid.sees(at, g.target)
}

// untilWithin returns how far a walker goes towards the goal's end before it comes within a distance of the goal.
// That is without end if it never does, or has already.
func (g *Goal) untilWithin(at r3.Vec, within float64) float64 {
	toGoal := r3.Sub(g.target, at)
	along, outside := r3.Dot(toGoal, r3.Sub(g.end, at))/apart(g.end, at), r3.Norm2(toGoal)-within*within
	if within == 0 || outside <= 0 || along <= 0 || along*along < outside {
		return math.Inf(1)
	}
	return along - math.Sqrt(along*along-outside) + onLine
}

// place finds the walker on the grid, unless that is costly and the tick has had its share.
func (w *Walker) place(grid *Grid, at r3.Vec) bool {
	n, _ := grid.ground(grid.toPoint(at), grid.rise())
	if n == none && !w.lost && w.goal.crowd.searches.take() {
		n = grid.search(at)
		w.lost = n == none
	}
	w.heading, w.placed = stand{n, grid.version}, n != none
	if w.placed {
		w.lookOn(grid, at, false)
	}
	return w.placed
}

// lookOn heads for a node further along the way, and reports whether there is one that it can go straight to.
func (w *Walker) lookOn(grid *Grid, at r3.Vec, onNode bool) bool {
	first := w.goal.after(w.heading.node)
	if first == none {
		return false
	}
	ahead := append(make([]int32, 0, lookAhead), first)
	if w.goal.crowd.looks.take() {
		for n := w.goal.after(first); n != none && len(ahead) < lookAhead; n = w.goal.after(n) {
			ahead = append(ahead, n)
		}
	}
	for count := len(ahead); count > 0; count /= 2 {
		if count == 1 && onNode || grid.straight(at, grid.position(ahead[count-1])) {
			w.heading.node = ahead[count-1]
			return true
		}
	}
	return false
}

// advance goes up to a distance from one place towards another, and returns how much of it is left.
func advance(from, to r3.Vec, distance float64) (at r3.Vec, left float64) {
	length := apart(to, from)
	if length <= distance {
		return to, distance - length
	}
	return lerp(from, to, distance/length), 0
}
