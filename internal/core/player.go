package core

import (
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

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
	Eye        ecs.Entity    // what interest follows, if the game has chosen
	Desyncs    int
	// SparedUntil is for how long they may be acting on a call that was refused through no fault of theirs.
	SparedUntil time.Duration
	Holding     Holding // as of the last sync
	// Gone is set as their entities begin to go. One that they got after that would never be removed.
	Gone bool
}

// A Holding sums up what a player owns.
type Holding struct {
	Count  int        // without gifts
	Avatar ecs.Entity // what their interest follows by default
	// AvatarAt is the last sync at which they had an avatar.
	AvatarAt time.Duration
	// StandIn is what their interest follows while they have no avatar. It is no body, so a new one replaces it.
	StandIn ecs.Entity
	// Next is the first body that they have got since the last sync, while they had no avatar.
	Next ecs.Entity
}

// NoteOwner records whether an entity's new owner still has their avatar. By the
// next sync that may have gone, and only the order tells a last grenade from a new body.
func (r *Room) NoteOwner(e ecs.Entity) {
	p, _ := r.Owner(e)
	if p == nil {
		return
	}
	if holder, _ := r.Owner(p.Holding.Avatar); holder == p && r.Followable(p.Holding.Avatar) {
		*r.BesideAvatar.Ensure(e) = p.Entity
	} else {
		r.BesideAvatar.Delete(e)
		if r.body(p.Holding.Next) == nil {
			p.Holding.Next = e
		}
	}
}

// Eye returns where a player's interest is centred, or nil if it has nothing to follow.
func (r *Room) Eye(p *Player) *r3.Vec {
	if r.Replica.Cell == 0 {
		return nil
	}
	if t := r.Transform(p.Eye); t != nil {
		return &t.Position
	}
	for _, e := range [...]ecs.Entity{p.Holding.Avatar, p.Holding.Next, p.Holding.StandIn} {
		if t := r.body(e); t != nil {
			return &t.Position
		}
	}
	return nil
}

// body returns the transform of an entity that interest may follow, or nil.
func (r *Room) body(e ecs.Entity) *components.Transform {
	if !r.Followable(e) {
		return nil
	}
	return r.Transform(e)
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
	}
}

// Own gives a living entity to a player.
func (r *Room) Own(e ecs.Entity, p *Player, may components.Permission) {
	owner := r.owners.Get(e)
	if owner == nil {
		owner = r.owners.Set(e, components.Owner{Stay: r.staying.Get(e) != nil})
	}
	owner.Player, owner.May = p.Entity, may
}

// Followable reports whether interest may follow an entity that the game has not chosen.
func (r *Room) Followable(e ecs.Entity) bool { return !r.unfollowed.Has(e) }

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
	p := &Player{
		Key: j.Key, Entity: e, Seat: seat.New(&r.Seat, r.Limits.ReplyBytes, j.Pace), Viewer: r.Encoder.AddViewer(e),
		Status: wire.PlayerSlot{Spectator: j.Spectator, Bot: j.Bot},
	}
	p.Seat.Belong(r.Entity, e)
	for len(r.players) <= e.Index() {
		r.players = append(r.players, nil)
	}
	r.Players, r.players[e.Index()] = append(r.Players, p), p
	return p
}

// RemovePlayer forgets a player.
func (r *Room) RemovePlayer(p *Player) {
	r.Players = slices.DeleteFunc(r.Players, func(other *Player) bool { return other == p })
	r.players[p.Entity.Index()] = nil
	r.Encoder.RemoveViewer(p.Viewer)
	p.Seat.Free()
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

// Fail answers a call with an error, if the client asked for an answer.
func (p *Player) Fail(call uint64, code, message string) {
	if call != 0 {
		p.Seat.Queue(&wire.Private{Tag: wire.TagFailure, Number: call, Code: code, Data: []byte(message)})
	}
}
