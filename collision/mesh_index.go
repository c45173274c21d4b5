package collision

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

const (
	leafFaces = 2  // a branch with no more is a leaf
	bins      = 8  // places along an axis between which a branch may be split
	fairDepth = 40 // from here on branches are halved, so that no mesh can make the tree deeper than maxDepth
	maxDepth  = fairDepth + 32
)

// meshIndex is a tree of boxes over triangles. It is built once, so unlike a Level's it is packed into two slices.
type meshIndex struct {
	bounds // of all the faces
	grid
	branches []branch // the root is first
	faces    []face   // in the order of the leaves
}

// face is a triangle that has an area.
type face struct {
	corners [3]uint32
	number  uint32 // in Mesh.Triangles
	normal  r3.Vec // out of the side from which the corners run anticlockwise
}

// branch has faces[first:first+count], or with no count, the children branches[first] and branches[first+1].
type branch struct {
	box
	first, count uint32
}

// boxedFace is a face while the tree is being built.
type boxedFace struct {
	box
	number uint32
}

func newMeshIndex(vertices []r3.Vec, triangles [][3]uint32) meshIndex {
	var x meshIndex
	boxed := make([]boxedFace, 0, len(triangles))
	for i, t := range triangles {
		if !hasArea(vertices[t[0]], vertices[t[1]], vertices[t[2]]) {
			continue
		}
		if len(boxed) == 0 {
			x.bounds = bounds{vertices[t[0]], vertices[t[0]]}
		}
		for _, corner := range t {
			x.include(vertices[corner])
		}
		boxed = append(boxed, boxedFace{box: noBox, number: uint32(i)})
	}
	if len(boxed) == 0 {
		return x
	}
	x.grid = newGrid(x.bounds)
	for i, f := range boxed {
		for _, corner := range triangles[f.number] {
			cell := x.pack(vertices[corner])
			boxed[i].box = boxed[i].union(box{cell, cell})
		}
	}
	x.branches = make([]branch, 1, len(boxed)+len(boxed)/4+1)
	x.grow(0, boxed, 0, 0)
	x.faces = make([]face, len(boxed))
	for i, f := range boxed {
		t := triangles[f.number]
		n := cross(r3.Sub(vertices[t[1]], vertices[t[0]]), r3.Sub(vertices[t[2]], vertices[t[0]]))
		x.faces[i] = face{t, f.number, divide(n, math.Sqrt(dot(n, n)))}
	}
	return x
}

// grow fills in a branch and all that is under it, and puts its faces in order. So many others come before them.
func (x *meshIndex) grow(at uint32, boxed []boxedFace, before, depth int) {
	if len(boxed) <= leafFaces {
		x.branches[at] = branch{boxed[0].union(boxed[len(boxed)-1].box), uint32(before), uint32(len(boxed))}
		return
	}
	cut := len(boxed) / 2
	if depth < fairDepth {
		cut = x.split(boxed)
	}
	first := uint32(len(x.branches))
	x.branches = append(x.branches, branch{}, branch{})
	x.grow(first, boxed[:cut], before, depth+1)
	x.grow(first+1, boxed[cut:], before+cut, depth+1)
	x.branches[at] = branch{box: x.branches[first].union(x.branches[first+1].box), first: first}
}

// split parts faces across the axis on which they are most spread. It returns how many it has put first, which is
// neither none nor all.
func (x *meshIndex) split(boxed []boxedFace) int {
	spread := noBox
	for _, f := range boxed {
		spread = spread.union(box{f.middle(), f.middle()})
	}
	axis, sizes := 0, coordinates(x.size(spread))
	for i, size := range sizes {
		if size > sizes[axis] {
			axis = i
		}
	}
	low, width := coordinate(spread.low, axis), coordinate(spread.high-spread.low, axis)
	if width == 0 {
		return len(boxed) / 2
	}
	// The lowest face falls in the first bin and the highest in the last, so every cut has some on both sides.
	perCell := (bins<<32 - 1) / width
	binOf := func(f boxedFace) int { return int((coordinate(f.middle(), axis) - low) * perCell >> 32) }
	last := bins/2 - 1
	if len(boxed) > bins { // for fewer, choosing costs more than it saves
		var boxes [bins]box
		var counts [bins]int
		for i := range boxes {
			boxes[i] = noBox
		}
		for _, f := range boxed {
			bin := binOf(f)
			boxes[bin] = boxes[bin].union(f.box)
			counts[bin]++
		}
		last = x.cheapestCut(&boxes, &counts)
	}
	cut := 0
	for i, f := range boxed {
		if binOf(f) <= last {
			boxed[cut], boxed[i] = f, boxed[cut]
			cut++
		}
	}
	return cut
}

// size is in metres.
func (x *meshIndex) size(b box) r3.Vec { return times(unpack(b.high-b.low), x.cell) }

// cheapestCut returns the last bin of the first side, such that the sides' areas times their counts come to the least.
func (x *meshIndex) cheapestCut(boxes *[bins]box, counts *[bins]int) (last int) {
	var costs [bins - 1]float64
	before, after, first, second := noBox, noBox, 0, 0
	for i := range costs {
		j := bins - 1 - i
		before, after = before.union(boxes[i]), after.union(boxes[j])
		first, second = first+counts[i], second+counts[j]
		costs[i] += float64(bounds{high: x.size(before)}.area() * float64(first))
		costs[j-1] += float64(bounds{high: x.size(after)}.area() * float64(second))
	}
	for i, cost := range costs {
		if cost < costs[last] {
			last = i
		}
	}
	return last
}

// within calls visit with the faces whose leaves meet an area, until it returns false.
func (x *meshIndex) within(area bounds, visit func(*face) bool) {
	if !area.meets(&x.bounds) {
		return
	}
	var waiting [maxDepth + 1]uint32 // the root is first
	want, branches := box{x.pack(area.low), x.pack(area.high)}, x.branches
	for n := 1; n > 0; {
		n--
		b := &branches[waiting[n]]
		for b.count == 0 {
			left, right := &branches[b.first], &branches[b.first+1]
			if !left.meets(want) {
				b = right
				if !right.meets(want) {
					break
				}
				continue
			}
			if right.meets(want) {
				waiting[n] = b.first + 1
				n++
			}
			b = left
		}
		if !b.meets(want) {
			continue
		}
		for i := range b.count {
			if !visit(&x.faces[b.first+i]) {
				return
			}
		}
	}
}

// bestFirst calls visit with the faces under b, those in the cheapest boxes first. It leaves out boxes that cost more
// than limit, which visit lowers as it finds better answers.
func (x *meshIndex) bestFirst(b *branch, cost func(box) float64, limit *float64, visit func(*face)) {
	if b.count > 0 {
		for i := range b.count {
			visit(&x.faces[b.first+i])
		}
		return
	}
	near, far := &x.branches[b.first], &x.branches[b.first+1]
	nearCost, farCost := cost(near.box), cost(far.box)
	if farCost < nearCost {
		near, far, nearCost, farCost = far, near, farCost, nearCost
	}
	if nearCost <= *limit {
		x.bestFirst(near, cost, limit, visit)
	}
	if farCost <= *limit {
		x.bestFirst(far, cost, limit, visit)
	}
}
