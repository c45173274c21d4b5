package core

import (
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/extrapolate"
	"github.com/umpire/umpire/internal/geom"
)

// turning is the hitbox whose past keeps its entity's rotation.
var turning = components.Hitbox{Turns: true}

// carried is the past of the targets that are children. Clients draw one at its offset from wherever they
// draw its root, even if that is a guess or has turned between two syncs, so the two have a history each.
type carried struct {
	roots, offsets *History
	rootOf         *Table[ecs.Entity] // at the last sync
}

// recordCarried notes a target that is a child.
func (h *History) recordCarried(n *Node, t *components.Transform) {
	if h.carried == nil {
		h.carried = &carried{roots: NewHistory(h.room), offsets: NewHistory(h.room), rootOf: NewTable[ecs.Entity](h.room.World)}
	}
	c, root := h.carried, n.Root().Entity
	if last := c.rootOf.Ensure(n.Entity); *last != root {
		*last = root
		c.offsets.lives.Delete(n.Entity)
	}
	at := h.room.Transform(root)
	c.roots.record(root, &turning, at)
	c.offsets.record(n.Entity, &turning, new(relative(at, t)))
}

func relative(root, t *components.Transform) components.Transform {
	p := PoseOf(root).Relative(PoseOf(t))
	return components.Transform{Position: p.Position, Rotation: p.Rotation}
}

// Drawn returns a target's hitbox as a client drew it, as Guessed does, and a child's with its root.
func (h *History) Drawn(e ecs.Entity, hitbox *components.Hitbox, t *components.Transform, at time.Duration, claim *extrapolate.Claim) (Target, bool) {
	own, lived := h.Guessed(e, hitbox, t, at, claim)
	c, root := h.carried, h.room.Root(e)
	if c == nil || root == e || !lived || at >= h.room.Now() {
		return own, lived
	}
	present := h.room.Transform(root)
	if last := c.rootOf.Get(e); last == nil || *last != root || present == nil {
		return own, true
	}
	base, rootLived := c.roots.Guessed(root, &turning, present, at, claim)
	offset, held := c.offsets.Held(e, &turning, new(relative(present, t)), at)
	if !rootLived || !held { // it had yet to be picked up
		return own, true
	}
	drawn, _ := h.pose(e, hitbox, t, at)
	p := geom.Pose{Position: base.Position, Rotation: base.Rotation}.Apply(geom.Pose{Position: offset.Position, Rotation: offset.Rotation})
	drawn.position, drawn.rotation = p.Position, p.Rotation
	return drawn.target(), true
}
