package nav

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

// What a crowd does in one tick is bounded, whatever the size of its grid and the number of its goals.
const (
	nearNodes       = 1024 // that a goal's near field holds
	nearPerTick     = 2    // near fields made
	farPerTick      = 2048 // nodes added to a far field
	asksPerTick     = 64   // questions to the level about the last stretch to a goal
	searchesPerTick = 24   // for the node of a walker that is off the grid
	looksPerTick    = 192  // walkers who look ahead for a straight way; the others take one step
	startsPerTick   = 128  // walkers who set out
)

// A Crowd leads walkers over a grid to goals that move. All who share a [Goal] share its search, so a walker costs
// little more than moving it. It is for one goroutine.
type Crowd struct {
	grid      *Grid
	goals     []*Goal
	near, far wave
	spreading *Goal // whose far field is being made
	nearTurn  int
	farTurn   int

	asks, searches, looks, starts allowance
}

// A Goal is a place that walkers go to.
//
// It has two fields of directions. The near one covers the nodes around it, and is made anew when it moves. The far one
// covers the grid, takes many ticks, and is written over the last as it spreads. A node therefore points to one that
// was written no earlier, so the directions never go round; and they lead to where the goal lately was, which the near
// field covers.
type Goal struct {
	crowd  *Crowd
	target r3.Vec // as it was given
	end    r3.Vec // the nearest that a body gets to it
	stand         // the node by which to reach it
	// touched says that a body at the end touches the target, or is right below it. If not, a wall may be between
	// the target and a walker that has a straight way to the end.
	touched bool

	near, far field
	covered   []int32 // the nodes of the near field
	wanted    bool    // a walker is beyond the near field
}

// stand is a node, on the grid as it was at some version.
type stand struct {
	node    int32
	version int
}

// field holds, by node, the way to a root.
type field struct {
	root stand
	ways []way
}

// A way is noWay, atRoot, or one more than a direction.
type way uint8

const (
	noWay  way = 0
	atRoot way = 9
)

// NewCrowd returns a crowd with no goals.
func NewCrowd(g *Grid) *Crowd {
	return &Crowd{grid: g, near: wave{visits: newVisits(len(g.nodes))}, far: wave{visits: newVisits(len(g.nodes))}}
}

// AddGoal returns a goal that is nowhere until it is moved. It holds two bytes for each of the grid's nodes.
func (c *Crowd) AddGoal() *Goal {
	nowhere := stand{node: none}
	empty := func() field { return field{nowhere, make([]way, len(c.grid.nodes))} }
	goal := &Goal{crowd: c, target: r3.Vec{X: math.NaN()}, stand: nowhere, near: empty(), far: empty()}
	c.goals = append(c.goals, goal)
	return goal
}

// MoveTo moves the goal. While it is where no node is near, walkers go to where it last had one.
func (g *Goal) MoveTo(p r3.Vec) {
	grid := g.crowd.grid
	p = grid.toPlane(p)
	if p == g.target && g.version == grid.version {
		return
	}
	g.target, g.version, g.touched = p, grid.version, false
	if n := grid.locate(p); n != none {
		g.node, g.end = n, grid.approach(n, p)
		a, b := grid.toPoint(g.end), grid.toPoint(p)
		g.touched = math.Hypot(a.u-b.u, a.v-b.v)*grid.cell <= grid.body.Radius
	}
}

// Remove takes the goal out of its crowd.
func (g *Goal) Remove() {
	c := g.crowd
	c.goals = slices.DeleteFunc(c.goals, func(other *Goal) bool { return other == g })
	if c.spreading == g {
		c.spreading = nil
	}
}

// Update does a tick's share of the searching. Call it once a tick, after moving the goals and before the walkers.
func (c *Crowd) Update() {
	c.asks, c.searches, c.looks, c.starts = asksPerTick, searchesPerTick, looksPerTick, startsPerTick
	for _, g := range c.goals {
		g.MoveTo(g.target) // the grid may have changed
	}
	for range nearPerTick {
		if g := c.next(&c.nearTurn, func(g *Goal) bool { return g.near.root != g.stand }); g != nil {
			for _, n := range g.covered {
				g.near.ways[n] = noWay
			}
			c.near.start(&g.near, g.stand)
			g.covered = append(g.covered[:0], g.node)
			c.near.spread(c.grid, &g.near, nearNodes, &g.covered)
		}
	}
	for left := farPerTick; left > 0; {
		if c.spreading == nil {
			c.spreading = c.next(&c.farTurn, func(g *Goal) bool { return g.wanted && g.far.root != g.stand })
			if c.spreading == nil {
				break
			}
			c.spreading.wanted = false
			c.far.start(&c.spreading.far, c.spreading.stand)
		}
		left = c.far.spread(c.grid, &c.spreading.far, left, nil)
		if c.far.pending == 0 {
			c.spreading = nil
		}
	}
}

// next returns the goal that is due after the one whose turn it last was, or nil.
func (c *Crowd) next(turn *int, due func(*Goal) bool) *Goal {
	for range c.goals {
		*turn = (*turn + 1) % len(c.goals)
		if g := c.goals[*turn]; g.node != none && due(g) {
			return g
		}
	}
	return nil
}

// allowance is how much of some work is left in this tick.
type allowance int

func (a *allowance) take() bool {
	if *a == 0 {
		return false
	}
	*a--
	return true
}

// after returns the node that follows n on the way to the goal, or none.
func (g *Goal) after(n int32) int32 {
	w := g.near.ways[n]
	if w == noWay {
		w, g.wanted = g.far.ways[n], true
	}
	grid := g.crowd.grid
	if w == noWay || w == atRoot || !grid.open[n].has(int(w-1)) {
		return none
	}
	return grid.nodes[n].next[w-1]
}

// wave is Dijkstra's search from a root, which can stop and go on.
type wave struct {
	visits
	buckets [diagonalCost + 1][]int32 // the nodes to visit, by their cost modulo the number of buckets
	cost    int32                     // of the bucket in hand
	pending int
}

func (w *wave) start(f *field, root stand) {
	w.reset()
	for i := range w.buckets {
		w.buckets[i] = w.buckets[i][:0]
	}
	w.cost, w.pending = 0, 1
	w.improve(root.node, 0)
	w.buckets[0] = append(w.buckets[0], root.node)
	f.root, f.ways[root.node] = root, atRoot
}

// spread visits up to budget nodes, and returns what is left of it. It adds those that it writes to written, if any.
func (w *wave) spread(g *Grid, f *field, budget int, written *[]int32) int {
	const buckets = int32(len(w.buckets))
	for budget > 0 && w.pending > 0 {
		bucket := &w.buckets[w.cost%buckets]
		if len(*bucket) == 0 {
			w.cost++
			continue
		}
		n := (*bucket)[len(*bucket)-1]
		*bucket = (*bucket)[:len(*bucket)-1]
		w.pending--
		if w.nodes[n].cost != w.cost { // it has been reached more cheaply since
			continue
		}
		budget--
		for open := uint8(g.open[n]); open != 0; open &= open - 1 {
			direction := bits.TrailingZeros8(open)
			next, cost := g.nodes[n].next[direction], w.cost+stepCost(direction)
			if !w.improve(next, cost) {
				continue
			}
			f.ways[next] = way(opposite(direction) + 1)
			w.buckets[cost%buckets] = append(w.buckets[cost%buckets], next)
			w.pending++
			if written != nil {
				*written = append(*written, next)
			}
		}
	}
	return budget
}
