package sight

import (
	"math"
	"runtime"
	"slices"
	"sync"
	"weak"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/geom"
)

// tier sorts what blocks sight by how often it changes, so that a door does not end the answers that walls gave.
type tier uint8

const (
	shared    tier = iota // the level
	settled               // the room's solids that have been still for long
	recent                // the rest of them
	anyChange             // not a tier: an answer that any change ends
)

// mostRecent is how many solids may have come to rest before they are moved to the settled tier.
const mostRecent = 32

// A Scene is what blocks sight in one room. It is for one goroutine at a time.
type Scene struct {
	space
	trees   [anyChange]*tree
	sheets  [anyChange]*sheets
	clock   uint32                // counts syncs
	changed [anyChange + 1]uint32 // when answers that rest on each tier last ended
	opened  uint32                // when something that stopped walkers last went

	level  *collision.Level
	byID   map[collision.ID]*solid
	solids []*solid // in the order that they came
	recent []*solid
	stale  bool // the recent tree must be built again
}

// solid is one of the room's own colliders.
type solid struct {
	builder
	now, was collision.Collider // was is as of the last sync
	sheet    collision.ID
	settled  bool
	resting  bool // its prisms are those of now, at rest
	gone     bool
}

// NewScene returns an empty scene.
func NewScene(flat collision.Flat) *Scene {
	return &Scene{
		space: spaceOf(flat), clock: 1, byID: map[collision.ID]*solid{},
		trees: [...]*tree{{}, {}, {}}, sheets: [...]*sheets{{}, {}, {}},
	}
}

// end ends the answers that rest on a tier.
func (s *Scene) end(t tier) {
	s.clock++
	for ; t <= anyChange; t++ {
		s.changed[t] = s.clock
	}
}

// SetLevel stands the scene on a level that never changes, or with nil on none. The first scene to use a level prepares
// it for all of them.
func (s *Scene) SetLevel(level *collision.Level) {
	if level != s.level {
		p := prepared(level, s.space)
		s.level, s.trees[shared], s.sheets[shared] = level, &p.tree, &p.sheets
		s.end(shared)
		s.opened = s.clock
	}
}

// Put adds or changes one of the room's own solids. It blocks nothing until the next [Scene.Advance].
func (s *Scene) Put(id collision.ID, c collision.Collider) {
	o := s.byID[id]
	if o == nil {
		o = &solid{builder: builder{space: s.space}, now: c, was: c}
		s.byID[id], s.solids, s.recent = o, append(s.solids, o), append(s.recent, o)
	}
	if o.now != c {
		s.withdraw(o)
		o.now = c
	}
}

// Remove takes a solid out.
func (s *Scene) Remove(id collision.ID) {
	if o := s.byID[id]; o != nil {
		s.withdraw(o)
		o.gone = true
		delete(s.byID, id)
	}
}

// withdraw stops a solid from blocking anything.
func (s *Scene) withdraw(o *solid) {
	if o.blocks&collision.Walkers != 0 {
		s.opened = s.clock + 1
	}
	for i := range o.prisms {
		o.prisms[i].blocks = 0
	}
	s.sheets[recent].remove(o.sheet)
	o.sheet, o.resting, s.stale = 0, false, true
	if o.settled {
		o.settled, o.prisms, s.recent = false, nil, append(s.recent, o) // the settled tree keeps the old ones
		s.end(settled)
	}
	s.end(recent)
}

// Advance begins a sync, after its calls of Put and Remove. A solid that has moved since the last one hides only what it
// would still hide that many syncs ahead at twice the speed, and stops no walker.
func (s *Scene) Advance(ahead float64) {
	resting, kept := 0, s.recent[:0]
	for _, o := range s.recent {
		if o.gone {
			continue
		}
		if !o.resting {
			s.shape(o, 2*ahead)
		}
		if o.resting {
			resting++
		}
		kept = append(kept, o)
	}
	if len(s.solids) > 2*len(s.byID)+mostRecent {
		s.solids = slices.DeleteFunc(s.solids, func(o *solid) bool { return o.gone })
	}
	clear(s.recent[len(kept):])
	s.recent = kept
	if resting > mostRecent {
		s.settle()
	}
	if s.stale {
		s.trees[recent].clear()
		for _, o := range s.recent {
			s.trees[recent].add(o.prisms)
		}
		s.trees[recent].build()
		s.stale = false
		s.end(recent)
	}
}

func (s *Scene) settle() {
	s.trees[settled].clear()
	for _, o := range s.solids {
		o.settled = o.resting
		if o.settled {
			s.trees[settled].add(o.prisms)
		}
	}
	s.trees[settled].build()
	s.recent, s.stale = slices.DeleteFunc(s.recent, func(o *solid) bool { return o.settled }), true
}

// shape makes a solid's prisms anew.
func (s *Scene) shape(o *solid, ahead float64) {
	o.prisms, o.blocks, o.resting = o.prisms[:0], layersOf(o.now), o.now == o.was
	if o.resting {
		o.sheet = o.collider(o.now, s.sheets[recent])
	} else if part, ok := s.lasting(o.was, o.now, ahead); ok {
		o.blocks &^= collision.Walkers
		o.shape(part)
	}
	o.was, s.stale = o.now, true
}

// lasting returns the part of a collider that stays filled while it goes on changing as it did, for some syncs.
func (s space) lasting(was, now collision.Collider, syncs float64) (collision.Collider, bool) {
	if now.Mesh != nil || was.Mesh != nil {
		return now, false
	}
	turn, shape := poseOf(now).Rotation, &now.Shape
	arm := geom.Length(shape.Half)
	if s.flat.On() {
		arm = math.Hypot(shape.Half.X, shape.Half.Y)
	}
	angle := 0.0
	if now.Rotation != was.Rotation {
		angle = 2 * math.Acos(min(1, math.Abs(geom.Dot(turn, poseOf(was).Rotation))))
	}
	worn := syncs * (angle*arm + max(0, was.Shape.Radius-shape.Radius))
	move := r3.Scale(syncs, r3.Sub(now.Position, was.Position))
	local := r3.Rotation(quat.Conj(turn)).Rotate(move)
	now.Position = r3.Add(now.Position, r3.Scale(0.5, move))

	// The core loses half the move on each side. What it cannot spare comes off the radius, and the reverse.
	halves := [...]*float64{&shape.Half.X, &shape.Half.Y, &shape.Half.Z}
	lack := 0.0
	for i, half := range halves {
		*half -= math.Abs(r3.Dot(local, worldAxes[i]))/2 + syncs*max(0, r3.Dot(was.Shape.Half, worldAxes[i])-*half)
		lack, *half = math.Hypot(lack, min(0, *half)), max(0, *half)
	}
	shape.Radius -= worn + lack
	for _, half := range halves {
		*half += min(0, shape.Radius)
	}
	shape.Radius = max(0, shape.Radius)
	return now, min(shape.Half.X, shape.Half.Y, shape.Half.Z) >= -rounding
}

// collider adds the prisms of a collider at rest, and its sheet if they leave something out.
func (b *builder) collider(c collision.Collider, to *sheets) collision.ID {
	if b.blocks == 0 || c.Mesh == nil && !b.shape(c) {
		return 0
	}
	whole := c.Mesh != nil
	if !whole {
		c.Mesh = boxMesh(innerBox(c.Shape))
	}
	vertices := make([]r3.Vec, len(c.Mesh.Vertices()))
	for i, v := range c.Mesh.Vertices() {
		vertices[i] = b.laid(r3.Add(c.Position, r3.Rotation(poseOf(c).Rotation).Rotate(v)))
	}
	if whole {
		b.mesh(vertices, c.Mesh.Triangles())
	}
	return to.add(c, newSheet(vertices, c.Mesh.Triangles(), b.seam))
}

// preparedLevel is a level's prisms and sheets. It does not point to the level.
type preparedLevel struct {
	once   sync.Once
	tree   tree
	sheets sheets
}

type levelKey struct {
	level weak.Pointer[collision.Level]
	space space
}

// levels holds a *preparedLevel by levelKey, for as long as the level lives.
var levels sync.Map

func prepared(level *collision.Level, in space) *preparedLevel {
	if level == nil {
		return &preparedLevel{}
	}
	key := levelKey{weak.Make(level), in}
	entry, known := levels.LoadOrStore(key, &preparedLevel{})
	if !known {
		runtime.AddCleanup(level, func(key levelKey) { levels.Delete(key) }, key)
	}
	p := entry.(*preparedLevel)
	p.once.Do(func() {
		b := builder{space: in}
		var blocks []block
		for _, c := range level.All() {
			b.blocks = layersOf(c)
			if b.blocks == 0 || c.Mesh != nil || c.Shape.Radius > 0 || poseOf(c).Rotation != (quat.Number{Real: 1}) {
				b.collider(c, &p.sheets)
				continue
			}
			low, high := in.laid(r3.Sub(c.Position, c.Shape.Half)), in.laid(r3.Add(c.Position, c.Shape.Half))
			blocks = append(blocks, block{[3]span{{low.X, high.X}, {low.Y, high.Y}, {low.Z, high.Z}}, b.blocks})
		}
		b.addBlocks(blocks)
		p.tree.add(b.prisms)
		p.tree.build()
	})
	return p
}
