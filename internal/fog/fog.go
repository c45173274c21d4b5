// Package fog decides who is sent the entities that are hidden unless seen. At each sync it grows every eye and
// every target by where it may get to before a client draws that sync, and asks package sight about each pair.
// The answers become sync groups in package replica, and the audiences of events in package delivery.
package fog

import (
	"fmt"
	"slices"
	"time"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/movement"
	"github.com/umpire/umpire/internal/replica"
	"github.com/umpire/umpire/internal/sight"
)

// maxBehind bounds how much a slow viewer adds to the look-ahead of targets, which all viewers share.
const maxBehind = 150 * time.Millisecond

// A Fog is one room's. It does no work while nothing is hidden.
type Fog struct {
	room     *core.Room
	referee  *movement.Referee
	interval time.Duration // between syncs

	concealed *ecs.Query[components.Hidden]
	owned     *ecs.Query[components.Owner]
	wards     *ecs.Query[components.Eye]
	hidden    ecs.Map[components.Hidden]
	eyes      ecs.Map[components.Eye]
	hitboxes  ecs.Map[components.Hitbox]
	thrown    ecs.Map[components.NoFollow]
	solids    ecs.Map[components.Solid]
	groups    ecs.Map[components.Groups]

	scene    *sight.Scene   // nil until it is first needed
	changed  []collision.ID // solids that the scene has yet to hear of
	advanced bool           // the scene has, since it last heard of one
	gaits    *core.Table[gait]
	targets  *core.Table[target]
	parties  parties
	// lead is how far ahead targets are grown: to the next sync, and by how far behind the server they are drawn.
	lead time.Duration
	// sighted says that the room has had an eye, or that the author has been told that it lacks one.
	sighted bool
	spare   []ecs.Entity // scratch
	// lookedAt is the tick at which the eyes were placed.
	lookedAt uint64
}

// New returns a room's fog, which becomes its core.Fog.
func New(room *core.Room, referee *movement.Referee) *Fog {
	w := room.World
	f := &Fog{
		room: room, referee: referee, interval: room.Seat.Time(uint64(room.Seat.FramesPerSync)),
		concealed: ecs.NewQuery[components.Hidden](w), owned: ecs.NewQuery[components.Owner](w), wards: ecs.NewQuery[components.Eye](w),
		hidden: ecs.NewMap[components.Hidden](w), eyes: ecs.NewMap[components.Eye](w), hitboxes: ecs.NewMap[components.Hitbox](w),
		thrown: ecs.NewMap[components.NoFollow](w), solids: ecs.NewMap[components.Solid](w), groups: ecs.NewMap[components.Groups](w),
		gaits: core.NewTable[gait](w), targets: core.NewTable[target](w),
	}
	room.Fog = f
	told := room.SolidChanged
	room.SolidChanged = func(id collision.ID, was collision.Collider, existed bool) {
		told(id, was, existed)
		if f.scene != nil {
			f.changed = append(f.changed, id)
		}
	}
	return f
}

// Look decides who sees what, just before a sync.
func (f *Fog) Look() {
	f.endDrops()
	if f.concealed.Count() == 0 {
		f.takeChanges()
		return
	}
	f.room.PlaceChildren()
	f.room.RefreshLevel()
	f.placeEyes()
	f.concealed.Each(func(e ecs.Entity, h *components.Hidden) {
		f.check(e, h)
		t := f.targets.Ensure(e)
		f.judge(e, h, t)
		f.list(e, t)
		f.noteDepartures(e, t)
	})
}

// LookEarly is Look before an early sync. With no grace period, only a sync frame's limit keeps an owner from darting out for a look.
func (f *Fog) LookEarly() {
	if f.room.Seat.Grace > 0 {
		f.Look()
		return
	}
	f.endDrops()
	f.concealed.Each(func(e ecs.Entity, h *components.Hidden) {
		f.check(e, h)
		f.Seers(e)
	})
}

// Describe tells the encoder what Look decided, once it has been shown the world.
func (f *Fog) Describe() {
	f.concealed.Each(func(e ecs.Entity, _ *components.Hidden) {
		if r := f.room.Encoder.Described(e); r != nil {
			f.room.Encoder.SetSeers(r, &f.targets.Ensure(e).seers)
		}
	})
}

// Seers implements core.Fog. The last sync's answer stands unless the entity is new, or has left the region that the answer was for.
func (f *Fog) Seers(e ecs.Entity) *replica.Seers {
	h := f.hidden.Get(e)
	if h == nil || e == f.room.Entity || f.room.Player(e) != nil {
		return nil
	}
	t := f.targets.Ensure(e)
	if !f.holds(e, t) {
		f.wake()
		f.judge(e, h, t)
	}
	f.list(e, t)
	return &t.seers
}

// wake readies the room for a judgement between syncs. The eyes stay where the last sync placed them, if it did.
func (f *Fog) wake() {
	f.room.CurrentLevel()
	switch {
	case f.scene == nil || f.room.Tick-f.lookedAt > uint64(f.room.Seat.FramesPerSync):
		f.placeEyes()
	case len(f.changed) > 0: // such as the smoke that an entity has just been put behind
		f.setScene()
	}
}

// endDrops shows what was dropped and can no longer be hidden, such as a ball that is back in its set.
func (f *Fog) endDrops() {
	f.spare = f.spare[:0]
	f.concealed.Each(func(e ecs.Entity, h *components.Hidden) {
		if h.Dropped && (f.solids.Has(e) || f.room.Member(e) != nil) {
			f.spare = append(f.spare, e)
		}
	})
	for _, e := range f.spare {
		f.room.EndDrop(e)
	}
}

// check refuses to hide what clients would find by other means.
func (f *Fog) check(e ecs.Entity, h *components.Hidden) {
	var why string
	switch r := f.room; {
	case e == r.Entity || r.Player(e) != nil:
		why = "everyone is sent the room and each player's own entity: hide a body from Player.Spawn"
	case f.solids.Has(e):
		why = "it is Solid, so players who walk into it would be corrected: remove one of the two"
	case r.Member(e) != nil:
		why = "it is in a set, whose members clients predict together: move it with an Input or a system"
	case !(h.Margin >= 0 && h.Margin < 1e9):
		why = fmt.Sprintf("its Margin is %v: keep that finite, and 0 or more", h.Margin)
	default:
		return
	}
	panic(fmt.Sprintf("umpire: %v cannot be components.Hidden, because %s", e, why))
}

// setScene brings the walls up to date.
func (f *Fog) setScene() {
	if f.scene == nil {
		f.scene = sight.NewScene(f.room.Flat)
		for id := range f.room.Solids {
			f.changed = append(f.changed, id)
		}
		slices.Sort(f.changed)
	}
	f.scene.SetLevel(f.room.Level.Base())
	f.takeChanges()
	// A solid that is new or changed blocks nothing until Advance. With no change, a call between syncs would only make moving ones seem still.
	if !f.advanced || f.room.FramesUntilSync() == 0 && !f.room.Early.Begun {
		f.scene.Advance(float64(f.lead) / float64(f.interval))
		f.advanced = true
	}
}

func (f *Fog) takeChanges() {
	for _, id := range f.changed {
		if c, exists := f.room.Level.Get(id); exists {
			f.scene.Put(id, c)
		} else {
			f.scene.Remove(id)
		}
	}
	f.changed, f.advanced = f.changed[:0], f.advanced && len(f.changed) == 0
}
