package sight

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// sheet is a mesh whose triangles know their neighbours. It hides by slopes, such as hills and ramps, which prisms cannot fill.
type sheet struct {
	vertices  []r3.Vec // in place
	triangles [][3]uint32
	across    [][3]int32 // the triangle beyond the edge that starts at each corner, or -1 unless there is exactly one
	first     []int32    // the first triangle that has the same corners as each
	slopes    []bool     // which triangles are neither level nor upright
}

func newSheet(vertices []r3.Vec, triangles [][3]uint32, seam float64) *sheet {
	s := &sheet{vertices, triangles, make([][3]int32, len(triangles)), make([]int32, len(triangles)), make([]bool, len(triangles))}
	welded, byPlace := make([]int32, len(vertices)), make(map[r3.Vec]int32, len(vertices))
	for i, v := range vertices {
		place := r3.Vec{X: math.Round(v.X / seam), Y: math.Round(v.Y / seam), Z: math.Round(v.Z / seam)}
		if _, ok := byPlace[place]; !ok {
			byPlace[place] = int32(i)
		}
		welded[i] = byPlace[place]
		vertices[i] = vertices[welded[i]]
	}
	type edge struct {
		users [2]int32 // 3 × triangle + corner
		count int32
	}
	edges, byCorners := make(map[[2]int32]edge, 2*len(triangles)), make(map[[3]int32]int32, len(triangles))
	for i, t := range triangles {
		s.across[i] = [3]int32{-1, -1, -1}
		_, plain := planeOf([3]r3.Vec{vertices[t[0]], vertices[t[1]], vertices[t[2]]}, 10*seam)
		s.slopes[i] = !plain
		corners := [3]int32{welded[t[0]], welded[t[1]], welded[t[2]]}
		sorted := corners
		slices.Sort(sorted[:])
		if _, ok := byCorners[sorted]; !ok {
			byCorners[sorted] = int32(i)
		}
		s.first[i] = byCorners[sorted]
		if s.first[i] != int32(i) || sorted[0] == sorted[1] || sorted[1] == sorted[2] {
			continue
		}
		for j, a := range corners {
			b := corners[(j+1)%3]
			key := [2]int32{min(a, b), max(a, b)}
			e := edges[key]
			e.users[e.count%2] = int32(3*i + j)
			e.count++
			edges[key] = e
		}
	}
	for _, e := range edges {
		if a, b := e.users[0], e.users[1]; e.count == 2 {
			s.across[a/3][a%3], s.across[b/3][b%3] = b/3, a/3
		}
	}
	return s
}

// boxMesh returns the surface of a box.
func boxMesh(half r3.Vec) *collision.Mesh {
	vertices := make([]r3.Vec, 8)
	for i := range vertices {
		vertices[i] = r3.Vec{X: half.X * float64(i&1*2-1), Y: half.Y * float64(i&2-1), Z: half.Z * float64(i&4/2-1)}
	}
	var triangles [][3]uint32
	for _, q := range [...][4]uint32{{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}} {
		triangles = append(triangles, [3]uint32{q[0], q[1], q[2]}, [3]uint32{q[0], q[2], q[3]})
	}
	mesh, err := collision.NewMesh(vertices, triangles)
	if err != nil { // it is larger than a world may be
		mesh, _ = collision.NewMesh(nil, nil)
	}
	return mesh
}

// sheets finds sheets by a ray.
type sheets struct {
	index   collision.Level
	byID    map[collision.ID]*sheet
	sloping int // how many have slopes
}

func (s *sheets) add(c collision.Collider, sh *sheet) collision.ID {
	if s.byID == nil {
		s.byID = map[collision.ID]*sheet{}
	}
	id := s.index.Add(c)
	s.byID[id] = sh
	if slices.Contains(sh.slopes, true) {
		s.sloping++
	}
	return id
}

func (s *sheets) remove(id collision.ID) {
	if sh := s.byID[id]; sh != nil && slices.Contains(sh.slopes, true) {
		s.sloping--
	}
	s.index.Remove(id)
	delete(s.byID, id)
}

// mostPatch is the most triangles that one patch of a sheet may have.
const mostPatch = 384

// shaft is all the lines between two upright rectangles, at depth 0 and at another.
type shaft struct {
	frame
	depth         float64
	aside, height [2]span // of each rectangle
}

// crossedBy reports whether an edge, in the frame's coordinates, enters the shaft.
func (s *shaft) crossedBy(a, b r3.Vec) bool {
	t := span{0, 1}
	keep := func(atA, atB float64) { t.keep(atB-atA, rounding-atA) } // where a linear function is not positive
	keep(-a.X, -b.X)
	keep(a.X-s.depth, b.X-s.depth)
	ka, kb := a.X/s.depth, b.X/s.depth
	between := func(ends *[2]span, atA, atB float64) {
		low, high := ends[1].low-ends[0].low, ends[1].high-ends[0].high
		keep(ends[0].low+ka*low-atA, ends[0].low+kb*low-atB)
		keep(atA-ends[0].high-ka*high, atB-ends[0].high-kb*high)
	}
	between(&s.aside, a.Z, b.Z)
	between(&s.height, a.Y, b.Y)
	return !t.empty()
}

// endTouches reports whether a triangle may touch one of the two rectangles.
func (s *shaft) endTouches(end int, corners *[3]r3.Vec) bool {
	depth := float64(end) * s.depth
	x, y, z := nothing, nothing, nothing
	for _, v := range corners {
		x.include(v.X)
		y.include(v.Y)
		z.include(v.Z)
	}
	if !x.has(depth) || !y.meets(s.height[end]) || !z.meets(s.aside[end]) {
		return false
	}
	normal := r3.Cross(r3.Sub(corners[1], corners[0]), r3.Sub(corners[2], corners[0]))
	middle := r3.Vec{X: depth, Y: s.height[end].middle(), Z: s.aside[end].middle()}
	reach := math.Abs(normal.Y)*(s.height[end].high-middle.Y) + math.Abs(normal.Z)*(s.aside[end].high-middle.Z)
	return math.Abs(r3.Dot(normal, r3.Sub(middle, corners[0]))) <= reach+rounding
}

// pierced reports whether a line within the shaft passes through a triangle, and whether that is beyond doubt.
func (s *shaft) pierced(corners *[3]r3.Vec, line sample) (pierced, sure bool) {
	var weights [3]float64
	signs := nothing
	for i := range corners {
		a, b := corners[(i+1)%3], corners[(i+2)%3]
		weights[i] = (a.Z-at(line.aside, a.X))*(b.Y-at(line.height, b.X)) - (b.Z-at(line.aside, b.X))*(a.Y-at(line.height, a.X))
		signs.include(weights[i])
	}
	if signs.low < -rounding && signs.high > rounding {
		return false, true
	}
	depth := (weights[0]*corners[0].X + weights[1]*corners[1].X + weights[2]*corners[2].X) / (weights[0] + weights[1] + weights[2])
	return depth > 0 && depth < s.depth, signs.low > rounding || signs.high < -rounding
}

// closes reports whether the patch of the sheet around a triangle blocks the whole shaft, and how many triangles it took.
//
// The patch grows across every edge that enters the shaft, so its rim is outside. If it touches neither end, a line cannot
// gain or lose a single crossing as it moves about the shaft. So if one line crosses it an odd number of times, all do.
func (sh *sheet) closes(s *shaft, seed int, line sample) (closed bool, work int) {
	var patch [mostPatch]int32
	var known [512]int32 // a hash set of triangles, plus 1
	n := 0
	reach := func(triangle int32) bool {
		slot := uint32(triangle) * 2654435761 >> 23
		for ; known[slot] != 0; slot = (slot + 1) % uint32(len(known)) {
			if known[slot] == triangle+1 {
				return true
			}
		}
		if triangle < 0 || n == mostPatch {
			return false
		}
		known[slot], patch[n] = triangle+1, triangle
		n++
		return true
	}
	reach(sh.first[seed])
	for i := 0; i < n; i++ {
		var corners [3]r3.Vec
		for j, v := range sh.triangles[patch[i]] {
			corners[j] = raised(s.local(plan(sh.vertices[v])), sh.vertices[v].Y)
		}
		pierced, sure := s.pierced(&corners, line)
		if !sure || s.endTouches(0, &corners) || s.endTouches(1, &corners) {
			return false, i
		}
		closed = closed != pierced
		for j, next := range sh.across[patch[i]] {
			if s.crossedBy(corners[j], corners[(j+1)%3]) && !reach(next) {
				return false, i
			}
		}
	}
	return closed, n
}
