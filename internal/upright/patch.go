package upright

import "github.com/umpire/umpire/collision"

// A Patch is the few colliders around a body, as an upright level. It is meant to be used again and again, and then does not allocate.
type Patch struct {
	level   collision.Level
	sources []collision.ID // for each collider in use, its ID in the level that it came from
	slots   int            // the colliders that level has, in use or not
	stale   int            // those after this many are known to touch nothing
}

// nothing is a collider that no query finds.
var nothing = collision.Collider{Shape: collision.Shape{Radius: -1}}

// Clear empties the patch.
func (p *Patch) Clear() { p.sources = p.sources[:0] }

// Add puts in an upright collider, which has an ID in the level that it came from. Whoever adds it has
// chosen it for its layers, so here it blocks all.
func (p *Patch) Add(source collision.ID, c collision.Collider) {
	c.Blocks = 0
	p.sources = append(p.sources, source)
	id := collision.ID(len(p.sources))
	if len(p.sources) > p.slots {
		p.slots++
		p.level.Add(c)
	} else if was, _ := p.level.Get(id); was != c { // a body's surroundings are seldom new
		p.level.Move(id, c)
	}
	p.stale = max(p.stale, len(p.sources))
}

// Level returns what has been added since Clear. Its IDs count from 1, in the order of adding.
func (p *Patch) Level() *collision.Level {
	for ; p.stale > len(p.sources); p.stale-- {
		p.level.Move(collision.ID(p.stale), nothing)
	}
	return &p.level
}

// Sources returns, for each of the patch's colliders, its ID in the level that it came from.
func (p *Patch) Sources() []collision.ID { return p.sources }
