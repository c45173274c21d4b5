package collision

import (
	"iter"
	"maps"
	"slices"
	"sync"

	"gonum.org/v1/gonum/spatial/r3"
)

// ID names a collider in a Level. IDs count up from 1 and are not used again.
type ID uint64

// BaseIDs is what a Level adds to the IDs of its base's colliders, to tell them from its own.
const BaseIDs ID = 1 << 40

// InBase reports whether the ID is that of a collider in a level's base.
func (id ID) InBase() bool { return id > BaseIDs }

// Level is a set of colliders with a spatial index. The zero Level is empty, and a nil *Level answers queries as an
// empty one does. Do not copy a Level that is in use.
//
// Queries meet the colliders that block [Walkers], and [Level.For] asks about other layers. Get and All know every collider.
//
// Queries neither allocate nor write, so any number of goroutines may share a Level that none of them changes.
// Where two colliders answer a query equally well, the lower ID wins.
type Level struct {
	// Flat says how a two-dimensional level lies, for the controllers that move through it. Queries ignore it.
	Flat Flat

	root   *node
	leaves map[ID]*node
	lastID ID
	left   []ID // that a view leaves out, in order
	base   *Level
	layers Layers // that a view asks about; zero for Walkers
}

// solid is a collider in a level.
type solid struct {
	body
	id       ID
	collider Collider
}

// SetBase stands the level on another, or with nil on none. Queries then find the base's colliders too, with [BaseIDs]
// added to their IDs. Nothing is copied and l never changes its base, so many levels may share one.
// It panics if base has a base of its own.
func (l *Level) SetBase(base *Level) {
	if base.Base() != nil || base == l {
		panic("collision: a level's base cannot have a base of its own; put the colliders of both into one level")
	}
	l.base = base
}

// Base returns what [Level.SetBase] was given.
func (l *Level) Base() *Level {
	if l == nil {
		return nil
	}
	return l.base
}

// Add puts a collider into the level.
func (l *Level) Add(c Collider) ID {
	if l.leaves == nil {
		l.leaves = map[ID]*node{}
	}
	l.lastID++
	leaf := &node{solid: &solid{id: l.lastID}}
	l.leaves[l.lastID] = leaf
	l.link(leaf, c)
	return l.lastID
}

// Move replaces a collider and keeps its ID. It does nothing if the ID is not in the level.
func (l *Level) Move(id ID, c Collider) {
	if leaf := l.leaves[id]; leaf != nil {
		l.unlink(leaf)
		l.link(leaf, c)
	}
}

// Remove takes a collider out. It does nothing if the ID is not in the level.
func (l *Level) Remove(id ID) {
	if leaf := l.leaves[id]; leaf != nil {
		l.unlink(leaf)
		delete(l.leaves, id)
	}
}

func (l *Level) link(leaf *node, c Collider) {
	leaf.solid.collider, leaf.solid.body = c, newBody(c)
	leaf.bounds = boundsOf(&leaf.solid.body)
	if leaf.parent == nil && l.root != nil {
		leaf.parent = new(node)
	}
	l.root = insert(l.root, leaf)
	l.root.parent = nil
}

func (l *Level) unlink(leaf *node) {
	if leaf == l.root {
		l.root = nil
		return
	}
	l.root = detach(leaf)
}

// Without returns a view of the level that lacks some colliders, such as those of whoever asks. It sorts ids and keeps them.
// The view copies nothing, so it is only for queries, and only until the level or ids change.
func (l *Level) Without(ids []ID) Level {
	if l == nil {
		return Level{}
	}
	if len(l.left) > 0 {
		ids = slices.Concat(ids, l.left)
	}
	slices.Sort(ids)
	return Level{Flat: l.Flat, root: l.root, leaves: l.leaves, left: ids, base: l.base, layers: l.layers}
}

func (l *Level) leavesOut(id ID) bool {
	if id.InBase() && l.base != nil && l.base.leavesOut(id-BaseIDs) {
		return true
	}
	if len(l.left) == 0 {
		return false
	}
	_, found := slices.BinarySearch(l.left, id)
	return found
}

// Get returns the collider with an ID.
func (l *Level) Get(id ID) (Collider, bool) {
	if l == nil || l.leavesOut(id) {
		return Collider{}, false
	}
	if id.InBase() {
		return l.base.Get(id - BaseIDs)
	}
	if l.leaves[id] == nil {
		return Collider{}, false
	}
	return l.leaves[id].solid.collider, true
}

// All lists the colliders in order of ID, so the base's come last.
func (l *Level) All() iter.Seq2[ID, Collider] {
	return func(yield func(ID, Collider) bool) {
		if l == nil {
			return
		}
		for _, id := range slices.Sorted(maps.Keys(l.leaves)) {
			if c, ok := l.Get(id); ok && !yield(id, c) {
				return
			}
		}
		for id, c := range l.base.All() {
			if !l.leavesOut(BaseIDs+id) && !yield(BaseIDs+id, c) {
				return
			}
		}
	}
}

// Ray returns the first hit on the line between two points, by the rules of [Collider.Ray].
func (l *Level) Ray(from, to r3.Vec) (Hit, bool) {
	s := search{cast: newRay(from, to)}
	return s.run(l)
}

// Sweep returns the first hit as c moves to the given position, by the rules of [Collider.Sweep].
func (l *Level) Sweep(c Collider, to r3.Vec) (Hit, bool) {
	s := search{cast: newCast(newBody(c), to)}
	return s.run(l)
}

var idBuffers = sync.Pool{New: func() any { return new([]ID) }}

// Overlap calls visit with each collider that c overlaps, in order of ID, until visit returns false. All are found
// before the first call, so visit may change the level.
func (l *Level) Overlap(c Collider, visit func(ID) bool) {
	ids := idBuffers.Get().(*[]ID)
	defer idBuffers.Put(ids)
	*ids = (*ids)[:0]
	b := newBody(c)
	l.around(&b, 0, func(id ID, other *body) {
		if b.overlaps(other) {
			*ids = append(*ids, id)
		}
	})
	slices.Sort(*ids)
	for _, id := range *ids {
		if !visit(id) {
			return
		}
	}
}

// Penetration reports whether c overlaps anything, and the shortest move that takes it out of the collider that it
// is deepest in. That move may take it into another.
func (l *Level) Penetration(c Collider) (out r3.Vec, overlaps bool) {
	var deepest ID
	var gap float64
	l.Near(c, -touching, func(n Neighbour) {
		if n.Gap < gap || n.Gap == gap && n.ID < deepest {
			deepest, gap, out = n.ID, n.Gap, scale(n.Normal, -n.Gap)
		}
	})
	return out, deepest != 0
}

// Neighbour is a collider that [Level.Near] has found.
type Neighbour struct {
	ID       ID
	Triangle int     // of a mesh, its place in [Mesh.Triangles]
	Gap      float64 // between the two surfaces; negative where they overlap
	Point    r3.Vec  // the nearest on the neighbour
	Normal   r3.Vec  // out of the neighbour, with length 1
}

// Near calls visit with each collider whose gap to c is less than the given one, and with a mesh once for each such
// triangle. The order depends on how the level was built, so sort by ID and Triangle where it matters. Visit must not
// change the level.
func (l *Level) Near(c Collider, gap float64, visit func(Neighbour)) {
	b := newBody(c)
	l.around(&b, gap, func(id ID, other *body) {
		switch {
		case other.mesh != nil:
			other.neighbours(b, gap, func(n Neighbour) {
				n.ID = id
				visit(n)
			})
		case b.mesh != nil:
			b.neighbours(*other, gap, func(n Neighbour) {
				n.ID, n.Point, n.Normal = id, addScaled(n.Point, n.Normal, n.Gap), scale(n.Normal, -1)
				visit(n)
			})
		default:
			if s := separate(&b, other, r3.Sub(b.centre, other.centre)); s.gap < gap {
				visit(Neighbour{ID: id, Gap: s.gap, Point: r3.Add(other.centre, s.point), Normal: s.normal})
			}
		}
	})
}

// around calls visit with each collider that b can touch, and whose bounds are within a gap of b's.
func (l *Level) around(b *body, gap float64, visit func(ID, *body)) {
	if l == nil || !b.valid {
		return
	}
	area := boundsNear(b, gap)
	for i, root := range [...]*node{l.root, l.base.tree()} {
		if root == nil {
			continue
		}
		root.each(&area, func(other *solid) {
			if id := ID(i)*BaseIDs + other.id; b.canTouch(&other.body) && l.meets(id, other) {
				visit(id, &other.body)
			}
		})
	}
}

func (l *Level) tree() *node {
	if l == nil {
		return nil
	}
	return l.root
}
