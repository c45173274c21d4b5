package collision

import "gonum.org/v1/gonum/spatial/r3"

// bounds is an upright box.
type bounds struct{ low, high r3.Vec }

func boundsOf(b *body) bounds { return b.bounds(padding) }

// boundsNear holds all whose gap to b is less than the given one.
func boundsNear(b *body, gap float64) bounds { return b.bounds(padding + clamp(gap, 0, longestCast)) }

func (b *bounds) include(p r3.Vec) {
	b.low.X, b.high.X = span(b.low.X, b.high.X, p.X)
	b.low.Y, b.high.Y = span(b.low.Y, b.high.Y, p.Y)
	b.low.Z, b.high.Z = span(b.low.Z, b.high.Z, p.Z)
}

func (b bounds) union(o bounds) bounds {
	return bounds{
		r3.Vec{X: min(b.low.X, o.low.X), Y: min(b.low.Y, o.low.Y), Z: min(b.low.Z, o.low.Z)},
		r3.Vec{X: max(b.high.X, o.high.X), Y: max(b.high.Y, o.high.Y), Z: max(b.high.Z, o.high.Z)},
	}
}

func (b *bounds) meets(o *bounds) bool {
	return b.low.X <= o.high.X && o.low.X <= b.high.X &&
		b.low.Z <= o.high.Z && o.low.Z <= b.high.Z &&
		b.low.Y <= o.high.Y && o.low.Y <= b.high.Y
}

// area is half the surface, which is in proportion to the chance that a ray meets the box.
func (b bounds) area() float64 {
	size := r3.Sub(b.high, b.low)
	return dot(size, r3.Vec{X: size.Y, Y: size.Z, Z: size.X})
}

// node is part of a tree of nested bounds. Siblings' heights are kept close, so the tree stays shallow in
// whatever order colliders come.
type node struct {
	bounds
	parent   *node
	children [2]*node
	height   int
	solid    *solid // in leaves only
}

// insert puts a leaf into the tree at n and returns the new root. The leaf's parent is the branch to join it with.
func insert(n, leaf *node) *node {
	if n == nil {
		return leaf
	}
	if n.solid != nil {
		leaf.parent.adopt(n, leaf)
		return leaf.parent
	}
	near, far := n.children[0], n.children[1]
	if far.costOf(leaf) < near.costOf(leaf) {
		near, far = far, near
	}
	n.adopt(insert(near, leaf), far)
	n.balance()
	return n
}

// costOf estimates the area that the tree gains if leaf goes under n: n's growth, and a little of its size to
// choose between nodes that need not grow.
func (n *node) costOf(leaf *node) float64 {
	return n.union(leaf.bounds).area() - float64(n.area()*0.99)
}

// detach takes a leaf out of its tree and returns the new root. The leaf keeps its parent, for insert to use again.
func detach(leaf *node) *node {
	rest, gone := leaf.sibling(), leaf.parent
	if gone.parent == nil {
		rest.parent = nil
		return rest
	}
	n := gone.parent
	n.adopt(rest, gone.sibling())
	for n.balance(); n.parent != nil; n.balance() {
		n = n.parent
		n.adopt(n.children[0], n.children[1])
	}
	return n
}

func (n *node) sibling() *node {
	if n.parent.children[0] == n {
		return n.parent.children[1]
	}
	return n.parent.children[0]
}

func (n *node) adopt(a, b *node) {
	n.children = [2]*node{a, b}
	a.parent, b.parent = n, n
	n.bounds, n.height = a.union(b.bounds), 1+max(a.height, b.height)
}

// balance swaps a child of n with a grandchild, if that mends a lean or else if it makes the bounds tighter.
func (n *node) balance() {
	var branch, sinks, stays, rises *node
	var bestGain float64
	bestLean := lean(n.children[0].height, n.children[1].height)
	for i, b := range n.children {
		if b.solid != nil {
			continue
		}
		other := n.children[1-i]
		for j, kept := range b.children {
			lifted := b.children[1-j]
			gain := b.area() - kept.union(other.bounds).area()
			l := lean(kept.height, other.height) + lean(lifted.height, 1+max(kept.height, other.height))
			if l < bestLean || l == bestLean && gain > bestGain {
				bestLean, bestGain, branch, sinks, stays, rises = l, gain, b, other, kept, lifted
			}
		}
	}
	if branch != nil {
		branch.adopt(stays, sinks)
		n.adopt(rises, branch)
	}
}

// lean is how far two siblings' heights differ beyond what is tolerated. Strict balance would force distant
// colliders together and make queries many times slower.
func lean(a, b int) int { return max(a-b, b-a, 4) - 4 }

// each calls visit for every solid under n whose bounds meet area, in no fixed order.
func (n *node) each(area *bounds, visit func(*solid)) {
	switch {
	case !n.meets(area):
	case n.solid != nil:
		visit(n.solid)
	default:
		n.children[0].each(area, visit)
		n.children[1].each(area, visit)
	}
}
