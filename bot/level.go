package bot

import (
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/asset"
	"github.com/umpire/umpire/internal/wire"
)

// Level returns the room's level and the solid entities that the client sees, as of the last sync.
func (c *Client) Level() *collision.Level { return &c.level }

// findLevel takes a new room's level from this process, unless the client has a socket. It is
// missing there only if the room has ended meanwhile, and then nothing is played in it.
func (c *Client) findLevel(info *wire.Level) {
	c.asset = nil
	if info == nil || c.remote {
		return
	}
	if a := asset.Built.Find(info.ID); a != nil {
		c.standOn(a)
	}
}

func (c *Client) standOn(a *asset.Asset) {
	c.asset = a
	c.level.SetBase(a.Solids)
}

// collider returns the entity's collider, if it is part of the level.
func (e *Entity) collider() (collider collision.Collider, ok bool) {
	encoded := e.held.Slots[wire.SlotSolid]
	return collider, encoded != nil && wire.BuiltInSlots(e.client.welcome.Flat)[wire.SlotSolid].Type.Decode(encoded, &collider, nil) == nil
}

func (c *Client) updateLevel() {
	d := c.decoder
	for _, held := range d.Added {
		c.placeSolid(c.wrap(held))
	}
	for _, change := range d.Changed {
		if change.Slot == wire.SlotSolid {
			c.placeSolid(c.wrap(change.Copy))
		}
	}
	for _, held := range d.Removed {
		c.level.Remove(c.wrap(held).solid)
	}
}

func (c *Client) placeSolid(e *Entity) {
	switch collider, ok := e.collider(); {
	case !ok:
		c.level.Remove(e.solid)
		e.solid = 0
	case e.solid == 0:
		e.solid = c.level.Add(collider)
	default:
		c.level.Move(e.solid, collider)
	}
}

// solidOf returns an entity's collider in the level, or zero.
func (c *Client) solidOf(e ecs.Entity) collision.ID {
	if held := c.decoder.Copy(e); held != nil {
		return c.wrap(held).solid
	}
	return 0
}
