package bot

import (
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/replica"
	"github.com/umpire/umpire/internal/wire"
)

// An Entity is one that a client sees, or saw. Read its properties and components with [Get].
type Entity struct {
	client  *Client
	held    *replica.Copy // as of the last sync
	slots   [][]byte      // the values that the game has been told of
	control *Control
	solid   collision.ID
	writes  []write // not yet decided, oldest first
	samples

	prediction *prediction
	member     membership
	handover   handover
	lineage    lineage
}

type write struct {
	number uint64
	slot   int
	value  []byte
}

func (c *Client) wrap(held *replica.Copy) *Entity {
	if held.Data == nil {
		held.Data = &Entity{client: c, held: held, slots: make([][]byte, len(held.Slots))}
	}
	return held.Data.(*Entity)
}

// ID returns the entity's handle, which is the same as on the server.
func (e *Entity) ID() ecs.Entity { return e.held.ID }

// Visible reports whether the client still sees the entity.
func (e *Entity) Visible() bool { return e.client.visible[e.held.ID] == e }

// gone reports whether a sync has removed the entity, which may still be drawn.
func (e *Entity) gone() bool { return e.client.decoder.Copy(e.held.ID) != e.held }

// Owner returns the entity's owner and what they may write, or the zero Owner.
func (e *Entity) Owner() components.Owner {
	slot := ownerIn(e.slots)
	return components.Owner{Player: slot.Player, May: components.Permission(slot.May &^ wire.Frozen)}
}

// Frozen reports whether the server keeps the entity's owner from moving it. The owner keeps its
// control or prediction, which follows the server until the entity is released.
func (e *Entity) Frozen() bool { return ownerIn(e.slots).May&wire.Frozen != 0 }

// frozen is Frozen as of the last sync.
func (e *Entity) frozen() bool { return ownerIn(e.held.Slots).May&wire.Frozen != 0 }

// owned is Mine as of the last sync.
func (e *Entity) owned() bool {
	return ownerIn(e.held.Slots).Player == entityID(e.client.welcome.Player)
}

func ownerIn(slots [][]byte) wire.OwnerSlot {
	r := wire.NewReader(slots[wire.SlotOwner])
	return wire.OwnerSlot{Player: r.Entity(), May: r.Byte()}
}

// Mine reports whether the client's player owns the entity.
func (e *Entity) Mine() bool { return e.Owner().Player == entityID(e.client.welcome.Player) }

// Team returns the entity's team, or 0.
func (e *Entity) Team() components.Team {
	r := wire.NewReader(e.slots[wire.SlotTeam])
	return components.Team(r.Uint())
}

// A Player is the status of a player's own entity.
type Player struct {
	Connected, Spectator, Bot bool
}

// Player returns the status of a player's own entity, and false for any other.
func (e *Entity) Player() (Player, bool) {
	r := wire.NewReader(e.slots[wire.SlotPlayer])
	status := Player{Connected: r.Byte() == 1, Spectator: r.Byte() == 1, Bot: r.Byte() == 1}
	return status, r.Err() == nil
}

// HasTransform reports whether the entity has a place in the world.
func (e *Entity) HasTransform() bool { return e.held.HasTrack }

// Latest returns the server's transform at the last sync. Like [Entity.Drawn] it is in the world, for a child too.
func (e *Entity) Latest() components.Transform {
	t := e.local()
	for i := 0; i < wire.MaxAncestors && e.parent() != nil; i++ {
		e = e.parent()
		t = relativeTo(e.local(), t)
	}
	return t
}

// local is Latest, relative to any parent.
func (e *Entity) local() components.Transform {
	var t components.Transform
	if e.held.HasTrack {
		t.Position, t.Rotation = e.held.Track.Position(), e.held.Track.Rotation()
	}
	if scale := e.held.Slots[wire.SlotScale]; scale != nil {
		r := wire.NewReader(scale)
		t.Scale = r.Scale(e.client.welcome.Flat.On())
	}
	return t.Filled()
}

// Drawn returns the transform as a browser would draw it now: the client's own
// state of an entity that it moves or predicts, and otherwise interpolated between syncs,
// or extrapolated while they are late if the room type says so.
// In a callback about the entity, that is the sync which brought the news, unless [Client.Immediate] is set.
func (e *Entity) Drawn() components.Transform {
	if e.control != nil {
		return e.control.Transform
	}
	t, _ := e.drawn()
	return t
}

// Control returns the client's own state of the entity, or nil if it may not move it.
func (e *Entity) Control() *Control { return e.control }

// Destroy asks the server to destroy the entity.
func (e *Entity) Destroy() { e.client.act(wire.Op{Kind: wire.OpDestroy, Entity: e.ID()}) }
