package game

import (
	"fmt"
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

// A Player is a client in a room, or a spectator. Each has an entity of their
// own, which they own and everyone sees, for their properties, RPCs and Team.
type Player struct {
	Applicant

	room      *Room
	core      *core.Player
	left      bool
	saves     []saveSlot
	awaited   int   // callbacks that their acts began, and that their saves stay for
	move      *move // that is under way, or nil
	suspicion suspicion
	caller    caller

	unanswered []*replier // their calls to HandleLater

	refusalShare, errorShare logShare
}

func (r *Room) playerOf(p *core.Player) *Player {
	if p == nil {
		return nil
	}
	return r.seated[p.Entity]
}

func (p *Player) scope() *Scope { return p.room.On(p.Entity()) }

// Players returns the players and spectators, in order of joining. The slice
// never changes once returned, and the caller must not change it either.
func (r *Room) Players() []*Player { return r.players }

// Player returns the player whose own entity is e, or nil.
func (r *Room) Player(e ecs.Entity) *Player { return r.playerOf(r.core.Player(e)) }

// Entity returns the player's own entity, which is also their id on clients.
func (p *Player) Entity() ecs.Entity { return p.core.Entity }

// Room returns the room.
func (p *Player) Room() *Room { return p.room }

// Connected is false while the player is dropped, and once they have left.
func (p *Player) Connected() bool { return p.core.Status.Connected }

// Left reports whether the player has gone for good. It is true from their OnLeave on.
func (p *Player) Left() bool { return p.left }

// Stalled reports whether the player cannot play: their link has been silent for
// 0.75 s, or they are not Connected. An idle player is not stalled, nor is a hidden tab.
//
// A cheat can fall silent at will, so whatever protects a stalled player should cost them something.
func (p *Player) Stalled() bool { return p.core.Stalled || !p.Connected() }

// RoundTrip returns the smoothed time from a sync to the client's acknowledgement of it.
func (p *Player) RoundTrip() time.Duration { return p.core.Seat.RoundTrip() }

// Spawn creates an entity that the player owns, and which goes when they leave.
// They may write what may says, and nothing else. For a player who has gone, it
// creates nothing and returns the zero Entity. A components.Owner among the parts
// can mark the entity to Stay, and adds its permissions to may.
//
// For a spectator, unless may has components.WhileSpectating, the entity takes
// no part: they cannot control it, nobody else sees it, and nothing hits it.
func (p *Player) Spawn(may components.Permission, parts ...ecs.Part) ecs.Entity {
	if p.core.Gone {
		return ecs.Entity{}
	}
	var few [12]ecs.Part
	e := p.room.Spawn(append(append(few[:0], ecs.With(components.Owner{})), parts...)...)
	owner := ecs.Get[components.Owner](p.room.World(), e)
	if owner == nil { // it was for another player, who has gone
		return e
	}
	if owner.Player.IsZero() || owner.Player == p.Entity() {
		owner.Player, owner.May = p.Entity(), owner.May|may
	}
	if !p.core.Plays(owner.May) {
		ecs.Set(p.room.World(), e, core.Inert{})
	}
	p.room.core.NoteOwner(e)
	p.room.noteGift(e, p)
	return e
}

// Team returns the player's team, or 0.
func (p *Player) Team() components.Team { return p.room.core.Team(p.Entity()) }

// SetTeam puts the player on a team, and with them the entities that they own
// and that have no Team of their own.
func (p *Player) SetTeam(team components.Team) {
	if !p.left {
		ecs.Set(p.room.World(), p.Entity(), team)
	}
}

// Subscribe shows the player the entities whose components.Groups list a name.
func (p *Player) Subscribe(group string) {
	if p.mayRegroup(group) {
		p.room.core.Encoder.Subscribe(p.core.Viewer, group)
	}
}

// Unsubscribe undoes Subscribe.
func (p *Player) Unsubscribe(group string) {
	if p.mayRegroup(group) {
		p.room.core.Encoder.Unsubscribe(p.core.Viewer, group)
	}
}

func (p *Player) mayRegroup(group string) bool {
	if group == "" || group == components.Everyone || group == components.Nearby || group == components.Teammates {
		panic(fmt.Sprintf("umpire: the group %q is not one to subscribe to or leave: choose a name of your own", group))
	}
	return !p.left
}

// Sees reports whether an entity was in the player's view at the last sync. Ask
// before you tell them of an entity, or act on one that they name. In the handler of
// one of their calls, so is an entity that sight has hidden from them only since they made it.
func (p *Player) Sees(e ecs.Entity) bool {
	room, call := p.room.core, p.core.Calling
	return room.Encoder.Sees(p.core.Viewer, e) || call != nil && room.Fog.Saw(p.core, e, call.Seen)
}

// Follow centres the player's interest on an entity. By default, and with the
// zero Entity, it follows an entity that they own, preferring one that they move.
// When that one goes, the view stays put until they have a new one, or follows for
// the meantime one that they have owned for 10 s.
//
// If the entity is another player's, they also see as that player does, where their [View] allows it, and what they own
// themselves sees nothing. Where sight hides anything, that following ends once they get something new to see from, as on a respawn.
// A player's own [Player.Entity] stands for whichever body that player has.
// Interest does not follow an entity while sight hides it from them.
func (p *Player) Follow(e ecs.Entity) {
	p.room.core.Follow(p.core, e)
}

// Kick closes the player's link with a reason. Nothing more that they do counts. The next
// sync brings them what was sent or set before the call, and they leave at the start of the tick after it.
// Of what comes later they get only the answer to the call whose handler kicked them, and
// events on the room or on their player that SendTo addresses to them alone.
func (p *Player) Kick(reason string) {
	p.room.courier.Dismiss(&host.CloseError{Code: wire.CloseKicked, Reason: reason}, p.core)
	p.abandonMove()
}

// Ban kicks the player, and keeps them off the server for a time, or with 0 for
// ever. It also works on a player who has left.
func (p *Player) Ban(reason string, duration time.Duration) {
	p.room.courier.Dismiss(&host.CloseError{Code: wire.CloseBanned, Reason: reason}, p.core)
	p.abandonMove()
	p.room.markBan(p, reason, duration)
	p.core.Watcher.Ban(reason, duration)
}
