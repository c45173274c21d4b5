package core

import (
	"slices"
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/replica"
	"github.com/umpire/umpire/internal/seat"
	"github.com/umpire/umpire/internal/wire"
)

// A Player is a seated client.
type Player struct {
	Key     string       // the host's name for the seat
	Watcher host.Watcher // of their newest link
	Entity  ecs.Entity
	Seat    *seat.Seat
	Viewer  *replica.Viewer
	Status  wire.PlayerSlot

	Connection int           // rises with each resume
	Caller     int           // rises when a client that has made no call takes the seat back
	DroppedAt  time.Duration // while not Status.Connected
	KeptUntil  time.Duration // after a restore, the earliest that a dropped seat ends
	Stalled    bool          // as the game was last told
	Eye        ecs.Entity    // what interest follows, if the game has chosen
	View       View
	Watched    *Player // through whose eyes they see, or nil; see SettleWatches
	Desyncs    int
	Calling    *seat.Entry // while the handler of one of their calls runs
	// SparedUntil is for how long they may be acting on a call that was refused through no fault of theirs.
	SparedUntil time.Duration
	Holding     Holding
	Farewell    *replica.Farewell // from their dismissal until their last sync
	Shut        ShutEyes
	// Gone is set as their entities begin to go. One that they got after that would never be removed.
	Gone bool
}

// NoteStall tells the game if a player has stalled or recovered.
func (r *Room) NoteStall(p *Player, stalled bool) {
	if p.Stalled != stalled {
		p.Stalled = stalled
		r.Game.StallChanged(p)
	}
}

// Tidy lets go of the portraits that a player has acknowledged, and holds the rest to their bound.
func (r *Room) Tidy(p *Player) {
	acked := p.Seat.Acked()
	if p.Seat.Delayed() { // the seat keeps all that it was given
		acked = r.Tick
	}
	r.Encoder.Acknowledge(p.Viewer, acked)
	if r.Encoder.Trim(p.Viewer) {
		p.Seat.NoteLoss()
	}
}

// Orphaned reports whether an entity should have gone with a player who has left.
func (r *Room) Orphaned(e ecs.Entity) bool {
	owner := r.owners.Get(e)
	return owner != nil && !owner.Stay && !owner.Player.IsZero() && !r.World.Alive(owner.Player)
}

// Disown takes an entity from its owner. If it was marked to stay, it still is for the next.
func (r *Room) Disown(e ecs.Entity) {
	if owner := r.owners.Get(e); owner != nil {
		r.staying.Delete(e)
		if owner.Stay {
			r.staying.Ensure(e)
		}
		r.owners.Remove(e)
		r.NoteJump(e)
	}
}

// Own gives a living entity to a player.
func (r *Room) Own(e ecs.Entity, p *Player, may components.Permission) {
	owner := r.owners.Get(e)
	if owner == nil {
		owner = r.owners.Set(e, components.Owner{Stay: r.staying.Get(e) != nil})
		r.avatars.listedAt++ // NoteOwner lists it, so this Set alone calls for no search
	}
	owner.Player, owner.May = p.Entity, may
}

// Inert marks what was spawned for a spectator who does not play. Nobody else
// sees it, no shot hits it and it is no part of the level.
type Inert struct{}

// Plays reports whether the player can act through an entity that they own with some permissions.
func (p *Player) Plays(may components.Permission) bool {
	return !p.Status.Spectator || may&components.WhileSpectating != 0
}

// Allowed returns those of some permissions that hold for the player.
func (p *Player) Allowed(may components.Permission) components.Permission {
	if !p.Plays(may) {
		return 0
	}
	return may
}

// AddPlayer seats a player, not yet connected.
func (r *Room) AddPlayer(j host.Join) *Player {
	e := r.World.Spawn(ecs.With(components.Properties{}), ecs.With(components.Owner{}))
	r.owners.Get(e).Player = e
	p := &Player{Key: j.Key, Entity: e, Status: wire.PlayerSlot{Spectator: j.Spectator, Bot: j.Bot}}
	r.SeatPlayer(p, j.Pace)
	return p
}

// SeatPlayer lists a player who has their entity, and gives them a seat and a viewer.
func (r *Room) SeatPlayer(p *Player, pace host.Pace) {
	e := p.Entity
	p.Seat, p.Viewer = seat.New(&r.Seat, r.Limits.ReplyBytes, pace), r.Encoder.AddViewer(e)
	if p.Status.Spectator {
		p.Viewer.Spectate()
	}
	p.Seat.Belong(r.Entity, e)
	p.Seat.Timeline.Spare = func(call *seat.Entry, clock time.Duration) bool {
		handler := r.HandlerInView(p, call)
		return handler == nil || handler.Spare(p, clock)
	}
	for len(r.players) <= e.Index() {
		r.players = append(r.players, nil)
	}
	r.Players, r.players[e.Index()] = append(r.Players, p), p
}

// Dispossess ends a leaving player's ownership of everything but their own entity.
func (r *Room) Dispossess(p *Player) {
	r.avatars.owned.Each(func(e ecs.Entity, owner *components.Owner) {
		switch {
		case owner.Player != p.Entity || e == p.Entity:
		case owner.Stay || e == r.Entity || r.Player(e) != nil:
			r.Disown(e)
		default:
			r.World.Despawn(e)
		}
	})
}

// RemovePlayer forgets a player.
func (r *Room) RemovePlayer(p *Player) {
	r.Players = slices.DeleteFunc(r.Players, func(other *Player) bool { return other == p })
	r.players[p.Entity.Index()] = nil
	r.Encoder.RemoveViewer(p.Viewer)
	p.Seat.Free()
	p.Watched, r.watching.stale = nil, true
}

// Player returns the player whose own entity is e, or nil.
func (r *Room) Player(e ecs.Entity) *Player {
	if i := uint(e.Index()); i < uint(len(r.players)) && r.players[i] != nil && r.players[i].Entity == e {
		return r.players[i]
	}
	return nil
}

// PlayerByKey returns the player in the host's seat, or nil.
func (r *Room) PlayerByKey(key string) *Player {
	if i := slices.IndexFunc(r.Players, func(p *Player) bool { return p.Key == key }); i >= 0 {
		return r.Players[i]
	}
	return nil
}

// A Failure is why a call failed.
type Failure struct {
	Code, Message string
	ForPlayer     bool // the game wrote Message for the player; any other is for a developer
}

// Fail answers a call with an error and a message for a developer.
func (p *Player) Fail(call uint64, code, message string) {
	p.FailWith(call, Failure{Code: code, Message: message})
}

// FailWith answers a call with an error, if the client asked for an answer.
func (p *Player) FailWith(call uint64, f Failure) {
	if call != 0 {
		p.Seat.Queue(&wire.Private{Tag: wire.TagFailure, Number: call, Code: f.Code, Data: []byte(f.Message), ForPlayer: f.ForPlayer})
	}
}
