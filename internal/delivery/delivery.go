// Package delivery hands what happens between two syncs, an event or an entity's end,
// to the players who can see the entity at that moment. Their seats and viewers keep it until it is acknowledged.
package delivery

import (
	"slices"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/replica"
	"github.com/umpire/umpire/internal/wire"
)

// A Courier delivers for one room.
type Courier struct {
	room     *core.Room
	painter  painter
	presence replica.Presence // of the entity whose audience was last found
	audience replica.Audience
	found    []*core.Player
	// When an event last needed a portrait of each entity. A player may then have one without having held the entity.
	portrayedAt map[ecs.Entity]uint64
	listed      []uint64 // by the index of a player's entity: the last event that they were offered
	events      uint64

	// OnEvent, unless nil, is told of each event that is sent, with the indexes of the players who get it.
	OnEvent func(event wire.Private, addressed bool, to []uint32)
	reached []uint32
}

// NewCourier returns a room's courier. Make it after the despawn hooks that run the game's code, whose last words it carries.
func NewCourier(room *core.Room) *Courier {
	c := &Courier{room: room, painter: newPainter(room), portrayedAt: map[ecs.Entity]uint64{}}
	room.World.OnDespawn(c.despawned)
	return c
}

// Send queues an event for the players who can see its entity now.
// An entity that was destroyed since the last sync is seen where it ended.
func (c *Courier) Send(event *wire.Private, fleeting bool) {
	if c.find(event.Entity) {
		c.post(event, fleeting, c.candidates())
		c.report(event, false)
	}
}

// SendTo is Send for some players, each of whom gets it once. A dismissed player still gets one that is
// for them alone, such as a word on why, if it needs nothing shown that their last sync does not hold.
// A shared event also goes to the watchers who overhear those players.
func (c *Courier) SendTo(event *wire.Private, fleeting, shared bool, to []*core.Player) {
	switch {
	case !c.find(event.Entity):
		return
	case len(to) == 1 && to[0].Seat.Dismissed() && c.constant(event.Entity, to[0]):
		c.hand(to[0], event, fleeting)
	case shared:
		c.post(event, fleeting, c.withListeners(to))
	default:
		c.post(event, fleeting, to)
	}
	c.report(event, true)
}

// hand queues an event for one player.
func (c *Courier) hand(p *core.Player, event *wire.Private, fleeting bool) {
	p.Seat.Post(event, fleeting)
	if c.OnEvent != nil {
		c.reached = append(c.reached, uint32(p.Entity.Index()))
	}
}

// report follows the last hand of an event.
func (c *Courier) report(event *wire.Private, addressed bool) {
	if c.OnEvent != nil {
		c.OnEvent(*event, addressed, c.reached)
		c.reached = c.reached[:0]
	}
}

// withListeners adds to an event's addressees the watchers who overhear one that can see its entity. It is valid until the next call.
func (c *Courier) withListeners(to []*core.Player) []*core.Player {
	r := c.room
	if len(r.Encoder.Watchers()) == 0 {
		return to
	}
	c.found = append(c.found[:0], to...)
	for _, v := range r.Encoder.Watchers() {
		p := r.Player(v.Player())
		if slices.ContainsFunc(to, func(addressee *core.Player) bool { return p.Overhears(addressee) && c.reaches(addressee) }) {
			c.found = append(c.found, p)
		}
	}
	return c.found
}

// reaches reports whether a player is in the audience that was last found.
func (c *Courier) reaches(p *core.Player) bool {
	if p.Seat.Ended() {
		return false
	}
	_, included := c.audience.Includes(p.Viewer, replica.Outlook{Team: uint16(c.room.Team(p.Entity)), Eye: c.room.Eye(p)})
	return included
}

// constant reports whether an entity never leaves a player's view.
func (c *Courier) constant(e ecs.Entity, p *core.Player) bool {
	return e == c.room.Entity || e == p.Entity
}

// find finds an entity's audience, and reports whether it can have one.
func (c *Courier) find(e ecs.Entity) bool {
	r := c.room
	r.CheckWatches()
	switch last := r.Encoder.Portrait(e); {
	case last.Last():
		c.presence = last.Presence
	case r.World.Alive(e):
		c.presence = c.painter.presence(e)
	default:
		return false
	}
	r.Encoder.FindAudience(&c.audience, &c.presence)
	return true
}

// candidates returns the players who may be in the audience that was last found, some more than once. It is valid until the next call.
func (c *Courier) candidates() []*core.Player {
	r := c.room
	c.found = c.found[:0]
	if !c.audience.Subscribers(func(v *replica.Viewer) { c.found = append(c.found, r.Player(v.Player())) }) {
		return r.Players
	}
	for _, v := range r.Encoder.Watchers() {
		c.found = append(c.found, r.Player(v.Player()))
	}
	if owner := r.Player(c.presence.Owner); owner != nil {
		c.found = append(c.found, owner)
	}
	if c.audience.Local() {
		for _, stray := range r.Strays() {
			if stray.NewTeam || c.audience.Around(stray.Eye) {
				c.found = append(c.found, stray.Player)
			}
		}
	}
	return c.found
}

func (c *Courier) post(event *wire.Private, fleeting bool, to []*core.Player) {
	r, e := c.room, event.Entity
	portrait := r.Encoder.Portrait(e)
	current := portrait.Last() // no newer one could be made
	if !current && c.portrayedAt[e] != r.Tick {
		portrait = nil
	}
	need := replica.ForEvent
	if fleeting {
		need = replica.InPassing
	}
	c.events++
	for _, p := range to {
		reach, included := c.includes(p)
		if !included || fleeting && !p.Seat.Streaming() {
			continue
		}
		// A fleeting event goes with the next sync or not at all.
		if !c.constant(e, p) && (!fleeting || !r.Encoder.Holds(p.Viewer, e)) {
			// One portrait a tick will do, but only for those who were entitled to as much of it when it was made.
			if !current && (portrait == nil || !r.Encoder.Shown(p.Viewer, portrait, reach)) {
				portrait, current, c.portrayedAt[e] = c.painter.paint(e), true, r.Tick
			}
			if portrait.Blank() {
				return
			}
			r.Encoder.Show(p.Viewer, portrait, reach, need)
		}
		c.hand(p, event, fleeting)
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
// It reports false for one who has been offered the event already.
func (c *Courier) includes(p *core.Player) (wire.Audience, bool) {
	if p.Seat.Ended() || c.repeats(p) {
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
	defer r.NoteJump(e) // a view that follows it does so until it has been shown
	_, hadEvents := c.portrayedAt[e]
	delete(c.portrayedAt, e)
	last := c.painter.paint(e)
	if !r.Encoder.Destroy(last) || !hadEvents && !r.Encoder.Knows(e) {
		return
	}
	c.find(e)
	c.events++
	for _, p := range c.candidates() {
		switch reach, included := c.includes(p); {
		case !included:
		case r.Encoder.Holds(p.Viewer, e):
			r.Encoder.Show(p.Viewer, last, reach, replica.ForRemoval)
		case hadEvents:
			r.Encoder.Show(p.Viewer, last, reach, replica.InPassing)
		}
	}
}
