package sight

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// tree finds prisms by place. Its nodes are in depth-first order, so a search needs no stack.
type tree struct {
	nodes  []node
	prisms []*prism
}

type node struct {
	bounds box
	prism  *prism // of a leaf
	after  int    // the first node that is not under this one
}

func (t *tree) clear() { t.nodes, t.prisms = t.nodes[:0], t.prisms[:0] }

// add takes prisms for the next build. They must stay where they are.
func (t *tree) add(prisms []prism) {
	for i := range prisms {
		t.prisms = append(t.prisms, &prisms[i])
	}
}

func (t *tree) build() {
	if len(t.prisms) > 0 {
		t.split(t.prisms)
	}
	for i, p := range t.prisms {
		p.place = int32(i)
	}
}

func size(p *prism) float64 {
	return max(p.bounds.high.X-p.bounds.low.X, p.bounds.high.Z-p.bounds.low.Z)
}

func (t *tree) split(prisms []*prism) {
	at := len(t.nodes)
	if len(prisms) == 1 {
		t.nodes = append(t.nodes, node{prisms[0].bounds, prisms[0], at + 1})
		return
	}
	x, y, z, largest := nothing, nothing, nothing, 0
	for i, p := range prisms {
		centre := p.bounds.centre()
		x.include(centre.X)
		y.include(centre.Y)
		z.include(centre.Z)
		if size(p) > size(prisms[largest]) {
			largest = i
		}
	}
	axis, spread := worldAxes[0], x.high-x.low
	if z.high-z.low > spread {
		axis, spread = worldAxes[2], z.high-z.low
	}
	if y.high-y.low > spread {
		axis, spread = worldAxes[1], y.high-y.low
	}
	half := len(prisms) / 2
	if len(prisms) > 8 && size(prisms[largest]) > spread && size(prisms[largest]) > 4*size(prisms[(largest+half)%len(prisms)]) {
		// A floor, or the like, goes by itself. It would widen every node above it.
		prisms[0], prisms[largest], half = prisms[largest], prisms[0], 1
	} else {
		slices.SortFunc(prisms, func(p, q *prism) int {
			return cmp.Compare(r3.Dot(axis, p.bounds.centre()), r3.Dot(axis, q.bounds.centre()))
		})
	}
	t.nodes = append(t.nodes, node{})
	t.split(prisms[:half])
	second := len(t.nodes)
	t.split(prisms[half:])
	a, b := t.nodes[at+1].bounds, t.nodes[second].bounds
	t.nodes[at] = node{after: len(t.nodes), bounds: box{
		r3.Vec{X: min(a.low.X, b.low.X), Y: min(a.low.Y, b.low.Y), Z: min(a.low.Z, b.low.Z)},
		r3.Vec{X: max(a.high.X, b.high.X), Y: max(a.high.Y, b.high.Y), Z: max(a.high.Z, b.high.Z)},
	}}
}

// each calls visit with the prisms of a layer whose bounds meet an area, until it returns false.
func (t *tree) each(area *box, layer collision.Layers, visit func(*prism) bool) bool {
	for i := 0; i < len(t.nodes); {
		n := &t.nodes[i]
		if !n.bounds.meets(area) {
			i = n.after
			continue
		}
		if n.prism != nil && n.prism.blocks&layer != 0 && !visit(n.prism) {
			return false
		}
		i++
	}
	return true
}

// struck calls visit with the prisms that block sight along a line, in no particular order, until it returns false.
// It also gives the part of the line that is in the prism, from 0 to 1.
func (t *tree) struck(from, to r3.Vec, visit func(*prism, span) bool) bool {
	area := box{
		r3.Vec{X: min(from.X, to.X), Y: min(from.Y, to.Y), Z: min(from.Z, to.Z)},
		r3.Vec{X: max(from.X, to.X), Y: max(from.Y, to.Y), Z: max(from.Z, to.Z)},
	}
	step := r3.Sub(to, from)
	normal := left(plan(step))
	offset, wide, deep := 2*(normal.X*from.X+normal.Y*from.Z), math.Abs(normal.X), math.Abs(normal.Y)
	for i := 0; i < len(t.nodes); {
		n := &t.nodes[i]
		low, high := &n.bounds.low, &n.bounds.high
		if !n.bounds.meets(&area) || math.Abs(normal.X*(low.X+high.X)+normal.Y*(low.Z+high.Z)-offset) > wide*(high.X-low.X)+deep*(high.Z-low.Z) {
			i = n.after
			continue
		}
		i++
		if n.prism == nil || n.prism.blocks&collision.Sight == 0 {
			continue
		}
		within := span{0, 1}
		within.keep(step.Y, high.Y-from.Y)
		within.keep(-step.Y, from.Y-low.Y)
		within = n.prism.chord(plan(from), plan(step), within, 0)
		if !within.empty() && !visit(n.prism, within) {
			return false
		}
	}
	return true
}
