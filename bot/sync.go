package bot

import (
	"slices"
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/replica"
	"github.com/umpire/umpire/internal/wire"
)

// applySync brings entities up to date with the decoder, and then tells the game what need not wait to be drawn.
func (c *Client) applySync(now time.Duration) {
	d := c.decoder
	first := !c.synced
	c.synced = true
	if first || d.Early == 0 {
		c.clock.add(now-c.timeOf(d.Tick), d.Early > 0)
	}
	older := len(c.agenda.waiting)
	c.uplink.urgent = c.uplink.urgent || d.Full
	c.uplink.resync = c.uplink.resync || d.Mismatch
	if d.Mismatch {
		c.desyncs++
	}

	for _, change := range d.Changed {
		if change.Slot == wire.SlotTeleports {
			c.wrap(change.Copy).teleported = true
		}
	}
	c.updateLevel()
	for _, held := range d.Copies {
		c.wrap(held).record(d.Tick)
	}
	for _, held := range d.Removed {
		c.wrap(held).record(d.Tick)
	}
	if c.uplink.dormant(now) { // no frame has moved the drawing on
		c.draw(now)
	}
	c.uplink.controlled = slices.DeleteFunc(c.uplink.controlled, func(e *Entity) bool {
		if e.gone() || !e.owned() || components.Permission(ownerIn(e.held.Slots).May)&components.MayMove == 0 {
			e.control = nil
		}
		return e.control == nil
	})
	c.endPredictions(func(e *Entity) bool { return e.gone() || !e.owned() })

	for _, held := range d.Added {
		e := c.wrap(held)
		for slot, value := range held.Slots {
			e.slots[slot] = slices.Clone(value)
		}
		c.note(news{kind: added, entity: e})
	}
	if c.placesAnew() {
		c.agenda.hurry(func(n *news) bool { return n.kind == added })
	}
	for _, change := range d.Changed {
		c.note(news{kind: changed, entity: c.wrap(change.Copy), slot: change.Slot, value: slices.Clone(change.Slots[change.Slot])})
	}
	for i := range d.Private {
		c.applyPrivate(&d.Private[i])
	}
	for _, held := range d.Removed {
		c.note(news{kind: removed, entity: c.wrap(held)})
	}
	if first {
		c.repeatCalls()
	}

	if c.Immediate || c.uplink.dormant(now) {
		c.tellAll()
		return
	}
	for i := older; d.Early > 0 && i < len(c.agenda.waiting); i++ { // it has no moment to be drawn at
		c.agenda.waiting[i].urgent = true
	}
	c.agenda.hurry(func(n *news) bool { return n.urgent || !c.waits(n) })
	c.tellDue()
}

// placesAnew reports whether the sync being applied spawns or teleports an entity that the client moves or
// predicts. That is drawn in its new place at once, so what is in view there must not wait either, even if an earlier sync brought it.
func (c *Client) placesAnew() bool {
	d := c.decoder
	ahead := func(held *replica.Copy) bool {
		return c.wrap(held).member.predicted || slices.ContainsFunc(d.Private, func(record wire.Private) bool {
			return record.Entity == held.ID && (record.Tag == wire.TagReset || record.Tag == wire.TagPrediction)
		})
	}
	return slices.ContainsFunc(d.Added, ahead) ||
		slices.ContainsFunc(d.Changed, func(change replica.Change) bool { return change.Slot == wire.SlotTeleports && ahead(change.Copy) })
}

// note puts news of the sync being applied on the agenda.
func (c *Client) note(n news) {
	n.time = c.timeOf(c.decoder.Tick)
	c.agenda.waiting = append(c.agenda.waiting, n)
}

// applyPrivate applies one of the records that are for this player alone.
func (c *Client) applyPrivate(record *wire.Private) {
	switch record.Tag {
	case wire.TagWritten:
		for _, held := range c.decoder.Copies {
			if e := c.wrap(held); len(e.writes) > 0 {
				c.note(news{kind: decided, entity: e, number: record.Number})
			}
		}
	case wire.TagSet: // receiveSets has had it
	case wire.TagEvent:
		c.noteEvent(record)
	case wire.TagReply, wire.TagPong:
		c.noteAnswer(record.Number, slices.Clone(record.Data), nil)
	case wire.TagFailure:
		c.noteAnswer(record.Number, nil, &Error{record.Code, string(record.Data)})
	default:
		if held := c.decoder.Copy(record.Entity); held != nil {
			c.applyOwnState(c.wrap(held), record)
		}
	}
}

func (c *Client) applyOwnState(e *Entity, record *wire.Private) {
	switch {
	case record.Tag == wire.TagReset:
		c.reset(e, record)
	case record.Tag == wire.TagPrediction:
		c.reconcile(e, record)
	case record.Tag == wire.TagCorrection && e.control != nil:
		c.correct(e, record)
	}
}

func (c *Client) noteEvent(record *wire.Private) {
	held := c.decoder.Target(record.Entity)
	events := c.welcome.Schema.Events
	if held == nil || uint64(record.Index) >= uint64(len(events)) {
		return
	}
	e, name, args := c.wrap(held), events[record.Index].Name, slices.Clone(record.Data)
	c.note(news{kind: told, entity: e, tell: func() {
		if c.dialing {
			c.early[name] = append(c.early[name], earlyEvent{e, args})
		}
		each(c, c.on.event[name], func(f func(*Entity, []byte)) { f(e, args) })
	}})
}

func (c *Client) noteAnswer(call uint64, result []byte, err error) {
	c.note(news{kind: told, tell: func() { c.calls.answer(call, result, err) }})
}
