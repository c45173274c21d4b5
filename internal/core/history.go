package core

import (
	"fmt"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/geom"
)

// waitSlack is how much more the history holds than the oldest shot after the longest silence needs.
const waitSlack = 500 * time.Millisecond

// History holds where each entity with a hitbox was at recent syncs.
type History struct {
	// Targets are the entities that can be hit.
	Targets *ecs.Query2[components.Hitbox, components.Transform]
	// Span is how far back it reaches.
	Span time.Duration

	room     *Room
	interval time.Duration // between syncs
	lives    *Table[life]
	carried  *carried // once a target has had a parent
}

// A life is an entity's past since it last teleported or gained its hitbox.
type life struct {
	first, last uint64 // syncs, counted from the room's start
	teleports   uint32
	ring        []pose // by sync
	sent        []sent // likewise, if it is extrapolated
}

type pose struct {
	position r3.Vec
	rotation quat.Number
	hitbox   components.Hitbox
}

// NewHistory returns a room's empty history.
func NewHistory(r *Room) *History {
	return &History{
		Targets: ecs.NewQuery2[components.Hitbox, components.Transform](r.World, ecs.Without[Inert]()),
		Span:    r.Seat.MaxRewind + r.Seat.Grace + waitSlack,
		room:    r, interval: r.Seat.Time(uint64(r.Seat.FramesPerSync)), lives: NewTable[life](r.World),
	}
}

// Record notes a target at a sync frame. It allocates only the first time for an entity.
func (h *History) Record(e ecs.Entity, hitbox *components.Hitbox, t *components.Transform) {
	h.record(e, hitbox, t)
	if n := h.room.Child(e); n != nil {
		h.recordCarried(n, t)
	}
}

func (h *History) record(e ecs.Entity, hitbox *components.Hitbox, t *components.Transform) {
	l, sync, teleports := h.lives.Ensure(e), h.sync(), h.room.TeleportCount(e)
	if l.ring == nil || l.last+1 < sync || l.teleports != teleports {
		l.first, l.teleports = sync, teleports
	}
	if hitbox.Zones != nil && (l.ring == nil || l.at(l.last).hitbox.Zones != hitbox.Zones) {
		checkZones(e, *hitbox.Zones)
	}
	if l.ring == nil {
		span := h.Span
		if h.room.Seat.Extrapolates {
			span += blendSpan
		}
		l.ring = make([]pose, span/h.interval+3)
	}
	l.last, *l.at(sync) = sync, pose{t.Position, t.Filled().Rotation, *hitbox}
}

// checkZones refuses a zone that nothing could hit.
func checkZones(e ecs.Entity, zones components.Zones) {
	for _, z := range zones {
		if size := geom.Length(z.Shape.Half) + z.Shape.Radius; !geom.Finite(z.Offset) || !(size > 0 && size < 1e9) {
			panic(fmt.Sprintf("umpire: the hitbox of %v has the zone %+v: give it a Shape, and a finite Offset", e, z))
		}
	}
}

func (h *History) sync() uint64 { return h.room.Tick / uint64(h.room.Seat.FramesPerSync) }

func (h *History) timeOf(sync uint64) time.Duration {
	return h.room.Seat.Time(sync * uint64(h.room.Seat.FramesPerSync))
}

func (l *life) at(sync uint64) *pose { return &l.ring[sync%uint64(len(l.ring))] }

// Held returns a target as clients drew it at a time within Span,
// given its present components. It reports false if its present life had not begun.
func (h *History) Held(e ecs.Entity, hitbox *components.Hitbox, t *components.Transform, at time.Duration) (Target, bool) {
	if at >= h.room.Now() {
		return Target{*hitbox, t.Filled()}, true
	}
	drawn, lived := h.pose(e, hitbox, t, at)
	return drawn.target(), lived
}

// A Target is a hitbox, and where its entity was.
type Target struct {
	Hitbox components.Hitbox
	components.Transform
}

// Collider returns the hitbox without its zones.
func (t *Target) Collider() collision.Collider { return t.Hitbox.At(t.Transform) }

func (p *pose) target() Target {
	return Target{p.hitbox, components.Transform{Position: p.position, Rotation: p.rotation}}
}

// pose is Held for a time before the present. Only a hitbox that turns gets its rotation.
func (h *History) pose(e ecs.Entity, hitbox *components.Hitbox, t *components.Transform, at time.Duration) (pose, bool) {
	l := h.lives.Get(e)
	if l == nil || l.last+1 < h.sync() || l.teleports != h.room.TeleportCount(e) || at < h.timeOf(l.first)-h.room.Seat.Delta {
		return pose{}, false
	}
	// A shot at the first moment that a life is drawn may be dated up to a tick earlier.
	at = max(at, h.timeOf(l.first))
	to, end := &pose{t.Position, t.Filled().Rotation, *hitbox}, h.room.Now()
	if at >= end {
		return *to, true
	}
	sync := l.last - min(uint64(max(h.timeOf(l.last)-at+h.interval-1, 0)/h.interval), l.last-l.first)
	drawn, start := *l.at(sync), h.timeOf(sync)
	if sync < l.last {
		to, end = l.at(sync+1), h.timeOf(sync+1)
	}
	drawn.toward(to.position, to, float64(at-start)/float64(end-start))
	return drawn, true
}
