package core

import (
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/wire"
)

// Early is what a slow room needs to act between its ticks.
//
// What it does then is the start of its next tick, done ahead of time: Room.Tick is already that tick's. So
// the game, the timelines and the referee see the server time that they would have seen had the room waited,
// and whatever is stamped with it counts as known to a client only once a later regular sync is acknowledged.
type Early struct {
	// Systems are the built-in ones that pass no time.
	Systems ecs.Schedule
	// Begun says that Room.Tick has yet to run.
	Begun bool
	// Stirred says that something has happened since the last sync which should not wait for a regular one.
	Stirred bool
	// After is the tick of the last regular sync, and Count how many early ones have followed it.
	After uint64
	Count uint16

	placed   *ecs.Query[components.Transform]
	before   *Table[components.Transform]
	watching bool
	shifted  map[ecs.Entity]bool
}

func newEarly(w *ecs.World) Early {
	return Early{
		placed: ecs.NewQuery[components.Transform](w), before: NewTable[components.Transform](w), shifted: map[ecs.Entity]bool{},
	}
}

// Mark returns that of the room's last sync.
func (e *Early) Mark() wire.Mark { return wire.MarkOf(e.After, e.Count) }

// Shifted reports whether an entity's transform has changed since the last sync, while the room was stirred.
func (e *Early) Shifted(entity ecs.Entity) bool { return e.shifted[entity] }

// Listen reads what clients have sent between two ticks, and reports whether the room has anything to do about it.
func (r *Room) Listen() bool {
	next, work := r.Tick+1, r.Early.Stirred || len(r.Joins) > 0
	if r.Early.Begun {
		next = r.Tick
	}
	for _, p := range r.Players {
		s := p.Seat
		s.PullEarly(next)
		s.Check()
		parted := s.Ended() && !s.Dismissed() || !s.Ended() && p.Status.Connected && !s.Connected()
		work = work || parted || s.Timeline.Acting()
	}
	return work
}

// BeginEarly comes before the game's code runs between two ticks.
func (r *Room) BeginEarly() {
	if !r.Early.Begun {
		r.Early.Begun = true
		r.Tick++
	}
	r.Stir()
}

// BeginTick comes before a tick's systems run.
func (r *Room) BeginTick() {
	if !r.Early.Begun {
		r.Tick++
	}
	r.Early.Begun = false
	r.Settle()
}

// Stir asks a slow room for an early sync. That also carries the transforms which change between now
// and Settle, and no others: those that ticks move are drawn from the regular syncs, which are evenly spaced.
func (r *Room) Stir() {
	if e := &r.Early; r.Prompt && !e.watching {
		e.Stirred, e.watching = true, true
		e.placed.Each(func(entity ecs.Entity, t *components.Transform) { *e.before.Ensure(entity) = *t })
	}
}

// Settle ends what Stir began.
func (r *Room) Settle() {
	e := &r.Early
	if !e.watching {
		return
	}
	e.watching = false
	r.FollowParents()
	e.placed.Each(func(entity ecs.Entity, t *components.Transform) {
		if before := e.before.Get(entity); before != nil && *before != *t {
			e.shifted[entity] = true
		}
	})
}

// NoteSync says that a sync has been made, which had the mark that Early gives.
func (r *Room) NoteSync() {
	r.Early.Stirred = false
	clear(r.Early.shifted)
	if r.Early.Count > 0 {
		r.strays.jumps++ // the tick goes on, with other views
	}
}
