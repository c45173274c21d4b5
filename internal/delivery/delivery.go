// Package delivery hands what happens between two syncs, an event or an entity's end,
// to the players who can see the entity at that moment. Their seats and viewers keep it until it is acknowledged.
package delivery

import (
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/replica"
	"github.com/umpire/umpire/internal/wire"
)

// A Courier delivers for one room.
type Courier struct {
	room     *core.Room
	painter  painter
	audience replica.Audience
	// When an event last needed a portrait of each entity. A player may then have one without having held the entity.
	portrayedAt map[ecs.Entity]uint64
	listed      []uint64 // by the index of a player's entity: the last event that they were offered
	events      uint64
}

// NewCourier returns a room's courier. Make it after the despawn hooks that run the game's code, whose last words it carries.
func NewCourier(room *core.Room) *Courier {
	c := &Courier{room: room, painter: newPainter(room), portrayedAt: map[ecs.Entity]uint64{}}
	room.World.OnDespawn(c.despawned)
	return c
}

// Send queues an event, once, for each of some players who can see its entity now.
// An entity that was destroyed since the last sync is seen where it ended.
func (c *Courier) Send(event *wire.Private, fleeting bool, to []*core.Player) {
	r, e := c.room, event.Entity
	portrait := r.Encoder.Portrait(e)
	current := portrait.Last() // no newer one could be made
	switch {
	case current:
		r.Encoder.FindAudience(&c.audience, &portrait.Presence)
	case r.World.Alive(e):
		presence := c.painter.presence(e)
		r.Encoder.FindAudience(&c.audience, &presence)
		if c.portrayedAt[e] != r.Tick {
			portrait = nil
		}
	default:
		return
	}
	c.events++
	for _, p := range to {
		reach, included := c.includes(p)
		if !included || c.repeats(p) || fleeting && !p.Seat.Streaming() {
			continue
		}
		held := r.Encoder.Holds(p.Viewer, e)
		// The room and a player's own entity never leave their view, and a fleeting event goes with the next sync or not at all.
		if e != r.Entity && e != p.Entity && (!held || !fleeting) {
			// One portrait a tick will do, but a newcomer must not see the entity as it was before they could.
			if portrait == nil || !current && !held && !r.Encoder.Shown(p.Viewer, portrait) {
				portrait, current, c.portrayedAt[e] = c.painter.paint(e), true, r.Tick
			}
			if portrait.Blank() {
				return
			}
			r.Encoder.Show(p.Viewer, portrait, reach, true)
		}
		p.Seat.Post(event, fleeting)
	}
}

// repeats reports whether a player has been offered this event before.
func (c *Courier) repeats(p *core.Player) bool {
	for len(c.listed) <= p.Entity.Index() {
		c.listed = append(c.listed, 0)
	}
	last := &c.listed[p.Entity.Index()]
	repeated := *last == c.events
	*last = c.events
	return repeated
}

// includes reports whether a player is in the audience that was last found, and which slots they see.
func (c *Courier) includes(p *core.Player) (wire.Audience, bool) {
	if p.Seat.Ended() {
		return 0, false
	}
	var outlook replica.Outlook
	team, eye := c.audience.Needs()
	if team {
		outlook.Team = uint16(c.room.Team(p.Entity))
	}
	if eye {
		outlook.Eye = c.room.Eye(p)
	}
	return c.audience.Includes(p.Viewer, outlook)
}

// despawned shows an entity's last state to those who know of it and can still see it.
func (c *Courier) despawned(e ecs.Entity) {
	r := c.room
	_, hadEvents := c.portrayedAt[e]
	delete(c.portrayedAt, e)
	last := c.painter.paint(e)
	if !r.Encoder.Destroy(last) {
		return
	}
	r.Encoder.FindAudience(&c.audience, &last.Presence)
	show := func(p *core.Player) {
		if reach, included := c.includes(p); included {
			r.Encoder.Show(p.Viewer, last, reach, false)
		}
	}
	if hadEvents {
		for _, p := range r.Players {
			show(p)
		}
		return
	}
	r.Encoder.Watchers(e, func(v *replica.Viewer) {
		if r.Encoder.Holds(v, e) {
			show(r.Player(v.Player()))
		}
	})
}
