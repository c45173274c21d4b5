package nav

import (
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

// The costs of a step. Small whole numbers let a wave keep its nodes in a ring of buckets.
const (
	sideCost     = 5
	diagonalCost = 7
)

func stepCost(direction int) int32 { return int32(sideCost + direction&1*(diagonalCost-sideCost)) }

// Path returns the corners of a short way between two places, without the first. If the body does not fit at the
// second, as beside a wall, the way ends as near as it gets. Path reports false if there is no way, or if either
// place is inside a wall or far from the grid.
func (g *Grid) Path(from, to r3.Vec) ([]r3.Vec, bool) {
	start, goal := g.locate(from), g.locate(to)
	if start == none || goal == none {
		return nil, false
	}
	if g.regions != nil && g.regions[start] != g.regions[goal] {
		return nil, false
	}
	s, _ := g.searches.Get().(*pathSearch)
	if s == nil {
		s = &pathSearch{visits: newVisits(len(g.nodes)), back: make([]uint8, len(g.nodes))}
	}
	defer g.searches.Put(s)
	if !s.run(g, start, goal) {
		g.findRegions() // a door has shut, and the next search will know
		return nil, false
	}
	way := []r3.Vec{g.approach(goal, to), g.position(goal)}
	for n := goal; n != start; {
		n = g.nodes[n].next[s.back[n]]
		way = append(way, g.position(n))
	}
	way = append(way, g.toPlane(from))
	slices.Reverse(way)
	return g.smooth(g.smooth(way))[1:], true
}

// smooth drops the points of a way that a body need not touch. It looks ever further ahead from each corner, and then
// halves back, so that a long stretch is not walked once for each of its nodes.
func (g *Grid) smooth(way []r3.Vec) []r3.Vec {
	way = slices.Compact(way)
	if len(way) == 1 {
		return append(way, way[0])
	}
	corners := []r3.Vec{way[0]}
	for at := 0; at < len(way)-1; {
		sees := func(i int) bool { return i < len(way) && g.shortcut(way[at], way[i]) }
		reached, stride := at+1, 1
		for sees(reached + stride) {
			reached, stride = reached+stride, 2*stride
		}
		for stride /= 2; stride > 0; stride /= 2 {
			if sees(reached + stride) {
				reached += stride
			}
		}
		corners, at = append(corners, way[reached]), reached
	}
	return corners
}

// shortcut is straight, with the level's word for short ways in 2D, where no floor can be missing.
func (g *Grid) shortcut(from, to r3.Vec) bool {
	return g.straight(from, to) || g.flat && g.close(from, to) && g.reaches(from, to)
}

func (g *Grid) close(a, b r3.Vec) bool { return apart(a, b) <= 2*g.cell+g.body.Radius }

// visits holds the least cost found for each node, and is emptied without being cleared.
type visits struct {
	nodes []visit
	round uint32
}

type visit struct {
	round uint32
	cost  int32
}

func newVisits(nodes int) visits { return visits{nodes: make([]visit, nodes)} }

func (v *visits) reset() {
	v.round++
	if v.round == 0 {
		clear(v.nodes)
		v.round = 1
	}
}

// improve records a cost, if it is the first or the least for the node.
func (v *visits) improve(n, cost int32) bool {
	at := &v.nodes[n]
	if at.round == v.round && at.cost <= cost {
		return false
	}
	*at = visit{v.round, cost}
	return true
}

// pathSearch is the memory of an A* search.
type pathSearch struct {
	visits
	back     []uint8 // by node: the direction towards the start
	frontier frontier
}

func (s *pathSearch) run(g *Grid, start, goal int32) bool {
	s.reset()
	s.improve(start, 0)
	s.frontier = append(s.frontier[:0], step{node: start})
	target := &g.nodes[goal]
	for len(s.frontier) > 0 {
		at := s.frontier.take()
		if at.node == goal {
			return true
		}
		if at.cost > s.nodes[at.node].cost {
			continue
		}
		for open := uint8(g.open[at.node]); open != 0; open &= open - 1 {
			direction := bits.TrailingZeros8(open)
			next, cost := g.nodes[at.node].next[direction], at.cost+stepCost(direction)
			if s.improve(next, cost) {
				s.back[next] = uint8(opposite(direction))
				u, v := g.nodes[next].column-target.column, g.nodes[next].row-target.row
				u, v = max(u, -u), max(v, -v)
				s.frontier.add(step{next, cost, cost + sideCost*max(u, v) + (diagonalCost-sideCost)*min(u, v)})
			}
		}
	}
	return false
}

type step struct{ node, cost, estimate int32 }

// before prefers, of two equal estimates, the step that is further along: open ground has a great many.
func (s step) before(other step) bool {
	return s.estimate < other.estimate || s.estimate == other.estimate && s.cost > other.cost
}

// frontier is a binary heap of steps. With container/heap, each would be allocated.
type frontier []step

func (f *frontier) add(s step) {
	*f = append(*f, s)
	heap, i := *f, len(*f)-1
	for ; i > 0 && s.before(heap[(i-1)/2]); i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i] = s
}

func (f *frontier) take() step {
	heap, size := *f, len(*f)-1
	first, last, i := heap[0], heap[size], 0
	for child := 1; child < size; i, child = child, 2*child+1 {
		if child+1 < size && heap[child+1].before(heap[child]) {
			child++
		}
		if !heap[child].before(last) {
			break
		}
		heap[i] = heap[child]
	}
	heap[i], *f = last, heap[:size]
	return first
}
