package bot

import (
	"slices"
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/wire"
)

const (
	// carryFade is how long an entity takes to go to or from a parent that is drawn in the present.
	carryFade = 200 * time.Millisecond
	// spanKept is how long a span outlasts its replacement, since a callback draws the past again.
	spanKept = time.Second
)

// A span is a stretch of an entity's syncs with one parent, or with none. Its samples are relative to that
// parent, so they are never blended with another span's. client/src/parenting/index.ts does the same for a page.
type span struct {
	parent *Entity
	since  time.Duration // the server time of its first sync
	// It takes over from the span before it during this part of the time being drawn.
	start, fade time.Duration
	past        *Entity // has its samples, once it has ended
}

// A lineage is an entity's recent spans, oldest first. It is empty for one that has had no parent lately.
type lineage struct {
	spans   []span
	drawing bool                 // so a parent that was lately its child has asked where it is
	last    components.Transform // that was drawn
}

// Parent returns the entity that this one is drawn with, or the zero Entity.
func (e *Entity) Parent() ecs.Entity { return e.client.parentIn(e.slots) }

func (c *Client) parentIn(slots [][]byte) ecs.Entity {
	if c.parentSlot < 0 || c.parentSlot >= len(slots) || slots[c.parentSlot] == nil {
		return ecs.Entity{}
	}
	r := wire.NewReader(slots[c.parentSlot])
	return r.Entity()
}

// parent returns the one that the last sync gave, or nil.
func (e *Entity) parent() *Entity {
	if n := len(e.lineage.spans); n > 0 {
		return e.lineage.spans[n-1].parent
	}
	return nil
}

// root returns the ancestor that has no parent as of the last sync, which may be the entity.
func (e *Entity) root() *Entity {
	for i := 0; i < wire.MaxAncestors && e.parent() != nil; i++ {
		e = e.parent()
	}
	return e
}

// present reports whether an entity, which may be nil, is drawn ahead of the server's samples.
func (e *Entity) present() bool {
	if e == nil {
		return false
	}
	root := e.root()
	return root.control != nil || root.member.predicted || root.prediction != nil && root.prediction.model != nil
}

// followParent starts a span if the sync being applied has changed the entity's parent. It comes before the sync is recorded.
func (e *Entity) followParent() {
	c, l := e.client, &e.lineage
	now := c.timeOf(c.Tick())
	for len(l.spans) > 1 && l.spans[1].since < now-spanKept {
		l.spans = slices.Delete(l.spans, 0, 1)
	}
	var parent *Entity
	if held := c.decoder.Target(c.parentIn(e.held.Slots)); held != nil {
		parent = c.wrap(held)
	}
	switch old := e.parent(); {
	case e.count == 0 || !e.held.HasTrack || c.decoder.Early > 0 && e.held.Restarted:
		l.spans = append(l.spans[:0], span{parent: parent})
	case parent != old:
		next := span{parent: parent, since: now, start: now - c.syncInterval(), fade: c.syncInterval()}
		ahead := parent.present() || old.present() || c.clock.drawing > now // the last is a stall, in which the moment has passed
		switch {
		case ahead && e.teleported:
			next.start, next.fade = 0, 0
		case ahead:
			next.start, next.fade = max(c.clock.drawing, c.drawnTime()), carryFade
		case e.teleported:
			next.start, next.fade = now, 0
		}
		if len(l.spans) == 0 {
			l.spans = append(l.spans, span{})
		}
		l.spans[len(l.spans)-1].past = &Entity{client: c, held: e.held, samples: e.samples}
		l.spans = append(l.spans, next)
		if !e.teleported {
			e.life-- // its first sample raises it, but a set's handover must go on
		}
		e.samples = samples{life: e.life}
	}
	if len(l.spans) == 1 && parent == nil {
		l.spans = l.spans[:0]
	}
}

// share returns how far a span has taken over. A callback about the entity sees it as it was at that sync.
func (s *span) share(e *Entity) float64 {
	at, start, fade := max(e.client.clock.drawing, e.client.clock.first), s.start, s.fade
	if e.pinned != 0 {
		at, start, fade = e.pinned, s.since, 0
	}
	if at >= start+fade {
		return 1
	}
	if at <= start {
		return 0
	}
	return float64(at-start) / float64(fade)
}

// placed is interpolated, in the world.
func (e *Entity) placed() (components.Transform, uint32) {
	l := &e.lineage
	if len(l.spans) == 0 {
		return e.interpolated()
	}
	if l.drawing {
		return l.last.Filled(), e.life
	}
	l.drawing = true
	first := len(l.spans) - 1
	for first > 0 && l.spans[first].share(e) < 1 {
		first--
	}
	t, life := l.spans[first].draw(e)
	for i := first + 1; i < len(l.spans); i++ {
		if share := l.spans[i].share(e); share > 0 {
			to, _ := l.spans[i].draw(e)
			t = between(t, to, share)
		}
	}
	l.drawing, l.last = false, t
	return t, life
}

func (s *span) draw(e *Entity) (components.Transform, uint32) {
	if s.past != nil {
		s.past.pinned, e = e.pinned, s.past
	}
	t, life := e.interpolated()
	if s.parent != nil {
		t = relativeTo(s.parent.Drawn(), t)
	}
	return t, life
}

// relativeTo returns a child's transform in the world, given its parent's.
func relativeTo(parent, child components.Transform) components.Transform {
	base := geom.Pose{Position: parent.Position, Rotation: geom.Oriented(parent.Rotation)}
	p := base.Apply(geom.Pose{Position: child.Position, Rotation: child.Rotation})
	return components.Transform{Position: p.Position, Rotation: p.Rotation, Scale: child.Scale}
}
