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

// meshIndex is a tree of bounds over triangles. It is built once, so unlike a Level's it is packed into two slices.
type meshIndex struct {
	bounds          // of all the faces
	middle   r3.Vec // of the bounds; boxes are measured from here, so they stay tight far from the origin
	branches []branch
	faces    []face // in the order of the leaves
}

// face is a triangle that has an area.
type face struct {
	corners [3]uint32
	number  uint32 // in Mesh.Triangles
}

// branch has faces[first:first+count], or with no count, the children branches[first] and branches[first+1].
type branch struct {
	box
	first, count uint32
}

// box is bounds in half the space, rounded outwards.
type box struct{ low, high [3]float32 }

var noBox = box{
	low:  [3]float32{math.MaxFloat32, math.MaxFloat32, math.MaxFloat32},
	high: [3]float32{-math.MaxFloat32, -math.MaxFloat32, -math.MaxFloat32},
}

func (x *meshIndex) boxOf(b bounds) box {
	low, high := r3.Sub(b.low, x.middle), r3.Sub(b.high, x.middle)
	low, high = addScaled(low, abs(low), -0x1p-23), addScaled(high, abs(high), 0x1p-23)
	return box{
		low:  [3]float32{float32(low.X), float32(low.Y), float32(low.Z)},
		high: [3]float32{float32(high.X), float32(high.Y), float32(high.Z)},
	}
}

func (b *box) include(o *box) {
	for i := range 3 {
		if o.low[i] < b.low[i] {
			b.low[i] = o.low[i]
		}
		if o.high[i] > b.high[i] {
			b.high[i] = o.high[i]
		}
	}
}

func (b *box) meets(o *box) bool {
	return b.low[0] <= o.high[0] && o.low[0] <= b.high[0] &&
		b.low[2] <= o.high[2] && o.low[2] <= b.high[2] &&
		b.low[1] <= o.high[1] && o.low[1] <= b.high[1]
}

func (b *box) bounds() bounds {
	return bounds{
		r3.Vec{X: float64(b.low[0]), Y: float64(b.low[1]), Z: float64(b.low[2])},
		r3.Vec{X: float64(b.high[0]), Y: float64(b.high[1]), Z: float64(b.high[2])},
	}
}

// boxedFace is a face while the tree is being built.
type boxedFace struct {
	box
	number uint32
}

// place is twice the middle of the face's box along an axis.
func (f *boxedFace) place(axis int) float32 { return f.low[axis] + f.high[axis] }

func newMeshIndex(vertices []r3.Vec, triangles [][3]uint32) meshIndex {
	var x meshIndex
	boundsAt := func(number uint32) bounds {
		t := triangles[number]
		b := bounds{vertices[t[0]], vertices[t[0]]}
		b.include(vertices[t[1]])
		b.include(vertices[t[2]])
		return b
	}
	boxed := make([]boxedFace, 0, len(triangles))
	for i, t := range triangles {
		if !hasArea(vertices[t[0]], vertices[t[1]], vertices[t[2]]) {
			continue
		}
		if len(boxed) == 0 {
			x.bounds = boundsAt(uint32(i))
		}
		for _, corner := range t {
			x.include(vertices[corner])
		}
		boxed = append(boxed, boxedFace{number: uint32(i)})
	}
	if len(boxed) == 0 {
		return x
	}
	x.middle = scale(r3.Add(x.low, x.high), 0.5)
	for i := range boxed {
		boxed[i].box = x.boxOf(boundsAt(boxed[i].number))
	}
	x.branches, x.faces = make([]branch, 1, len(boxed)+len(boxed)/4+1), make([]face, 0, len(boxed))
	x.grow(0, boxed, triangles, 0)
	return x
}

// grow fills in a branch, and all that is under it.
func (x *meshIndex) grow(at uint32, boxed []boxedFace, triangles [][3]uint32, depth int) {
	b := branch{box: noBox}
	if len(boxed) <= leafFaces {
		b.first, b.count = uint32(len(x.faces)), uint32(len(boxed))
		for i := range boxed {
			b.include(&boxed[i].box)
			x.faces = append(x.faces, face{triangles[boxed[i].number], boxed[i].number})
		}
		x.branches[at] = b
		return
	}
	cut := len(boxed) / 2
	if depth < fairDepth {
		cut = split(boxed)
	}
	b.first = uint32(len(x.branches))
	x.branches = append(x.branches, branch{}, branch{})
	x.grow(b.first, boxed[:cut], triangles, depth+1)
	x.grow(b.first+1, boxed[cut:], triangles, depth+1)
	b.include(&x.branches[b.first].box)
	b.include(&x.branches[b.first+1].box)
	x.branches[at] = b
}

// split parts faces across the axis on which they are most spread, where the two sides' areas times their numbers of
// faces come to the least. It returns how many it has put first, which is neither none nor all.
func split(boxed []boxedFace) int {
	spread := noBox
	for i := range boxed {
		at := [3]float32{boxed[i].place(0), boxed[i].place(1), boxed[i].place(2)}
		spread.include(&box{at, at})
	}
	axis := 0
	for i := range 3 {
		if spread.high[i]-spread.low[i] > spread.high[axis]-spread.low[axis] {
			axis = i
		}
	}
	low, width := spread.low[axis], spread.high[axis]-spread.low[axis]
	if width < touching {
		return len(boxed) / 2
	}
	// The lowest face falls in the first bin and the highest in the last, so every cut has some on both sides.
	perBin := (bins - 0.01) / width
	binOf := func(f *boxedFace) int { return int(int32(float32(f.place(axis)-low) * perBin)) }
	var boxes [bins]box
	var counts [bins]int
	for i := range boxes {
		boxes[i] = noBox
	}
	for i := range boxed {
		bin := binOf(&boxed[i])
		boxes[bin].include(&boxed[i].box)
		counts[bin]++
	}
	last := cheapestCut(&boxes, &counts)
	cut := 0
	for i := range boxed {
		if binOf(&boxed[i]) <= last {
			boxed[cut], boxed[i] = boxed[i], boxed[cut]
			cut++
		}
	}
	return cut
}

// cheapestCut returns the last bin of the first side.
func cheapestCut(boxes *[bins]box, counts *[bins]int) (last int) {
	var costs [bins - 1]float64
	before, after, first, second := noBox, noBox, 0, 0
	for i := range costs {
		j := bins - 1 - i
		before.include(&boxes[i])
		after.include(&boxes[j])
		first, second = first+counts[i], second+counts[j]
		costs[i] += float64(before.bounds().area() * float64(first))
		costs[j-1] += float64(after.bounds().area() * float64(second))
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
	var waiting [maxDepth + 1]uint32 // the root is first
	want := x.boxOf(area)
	for n := 1; n > 0; {
		n--
		b := &x.branches[waiting[n]]
		for b.count == 0 {
			left, right := &x.branches[b.first], &x.branches[b.first+1]
			if !left.meets(&want) {
				b = right
				if !right.meets(&want) {
					break
				}
				continue
			}
			if right.meets(&want) {
				waiting[n] = b.first + 1
				n++
			}
			b = left
		}
		if !b.meets(&want) {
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
func (x *meshIndex) bestFirst(b *branch, cost func(*box) float64, limit *float64, visit func(*face)) {
	if b.count > 0 {
		for i := range b.count {
			visit(&x.faces[b.first+i])
		}
		return
	}
	near, far := &x.branches[b.first], &x.branches[b.first+1]
	nearCost, farCost := cost(&near.box), cost(&far.box)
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
