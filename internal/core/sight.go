package core

import (
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/replica"
	"github.com/umpire/umpire/internal/seat"
)

// Sight is a room type's settings for what is hidden unless seen.
type Sight struct {
	Range     float64 // +Inf for any distance
	Teammates bool    // true if Shared is
	Shared    bool
	MaxDelay  time.Duration // 0 looks nowhere ahead
}

// Fog decides who is sent the entities that are hidden unless seen.
type Fog interface {
	// Seers returns who may be told of a living entity now, or nil if it is not hidden.
	Seers(ecs.Entity) *replica.Seers
	// Saw reports whether an entity that is now hidden from a player was still in their view at a server time.
	Saw(p *Player, e ecs.Entity, at time.Duration) bool
	// Shown returns the moment whose pose a player drew an entity in at a server time. That is
	// the time itself, but between the last sync that had the entity and the one that hid it.
	Shown(player, e ecs.Entity, at time.Duration) time.Duration
	// Eyes calls f with each place that the last sync had a player see from, and how far.
	Eyes(p *Player, f func(at r3.Vec, distance float64))
	// Hearers calls f once with each player who has an eye within a distance of a place, or shares the sight of one.
	Hearers(place r3.Vec, distance float64, f func(*Player))
}

// A Reveal shows a hidden entity to a player, a team or, with neither, everyone.
type Reveal struct {
	Player ecs.Entity
	Team   components.Team
	Until  time.Duration // server time
}

// Hides reports whether an entity, or one that carries it, is hidden unless seen.
func (r *Room) Hides(e ecs.Entity) bool {
	for n := r.Child(e); n != nil && n.Parent != nil; n = n.Parent {
		if r.hidden.Has(n.Parent.Entity) {
			return true
		}
	}
	return r.hidden.Has(e)
}

// Conceals reports whether sight keeps an entity from a player, so that nothing may tell them whether it exists.
func (r *Room) Conceals(p *Player, e ecs.Entity) bool {
	return r.Hides(e) && !r.Encoder.Sees(p.Viewer, e)
}

// MayTrack reports whether sight would let a player be sent an entity now, wherever it has gone since the last sync.
func (r *Room) MayTrack(p *Player, e ecs.Entity) bool {
	if p.View.All || !r.Hides(e) {
		return true
	}
	if p.Watched != nil {
		p = p.Watched
	}
	for {
		owner, _ := r.Owner(e)
		if seers := r.Fog.Seers(e); seers != nil && owner != p && !seers.Include(p.Entity, uint16(r.Team(p.Entity))) {
			return false
		}
		n := r.Child(e)
		if n == nil || n.Parent == nil {
			return true
		}
		e = n.Parent.Entity
	}
}

// InView reports whether a call's entity is alive and in its caller's view, or has been hidden only since they made the call.
func (r *Room) InView(p *Player, call *seat.Entry) bool {
	return r.World.Alive(call.Entity) && (r.Encoder.Sees(p.Viewer, call.Entity) || r.Fog.Saw(p, call.Entity, call.Seen))
}

// HandlerInView returns a call's handler, or nil. One that the caller cannot reach must not even change when the call is answered.
func (r *Room) HandlerInView(p *Player, call *seat.Entry) *RPCHandler {
	if !r.InView(p, call) {
		return nil
	}
	return r.Handler(call.Entity, call.Index)
}
