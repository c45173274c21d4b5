package bot

import (
	"slices"
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/wire"
)

// applySync brings entities up to date with the decoder, and then runs the callbacks.
func (c *Client) applySync(now time.Duration) {
	d := c.decoder
	first := !c.synced
	c.synced = true
	c.clock.jitter.Add(now - c.timeOf(d.Tick))
	c.uplink.urgent = c.uplink.urgent || d.Full
	c.uplink.resync = c.uplink.resync || d.Mismatch
	if d.Mismatch {
		c.desyncs++
	}

	if len(d.Added)+len(d.Removed) > 0 {
		c.list = c.list[:0]
		for _, held := range d.Copies {
			c.list = append(c.list, c.wrap(held))
		}
	}
	for _, change := range d.Changed {
		if change.Slot == wire.SlotTeleports {
			c.wrap(change.Copy).teleported = true
		}
	}
	c.updateLevel()
	for _, e := range c.list {
		e.record(d.Tick)
	}
	for _, held := range d.Removed {
		c.wrap(held).record(d.Tick)
	}
	c.uplink.controlled = slices.DeleteFunc(c.uplink.controlled, func(e *Entity) bool {
		if owner := e.Owner(); !e.Visible() || owner.Player != entityID(c.welcome.Player) || owner.May&components.MayMove == 0 {
			e.control = nil
		}
		return e.control == nil
	})
	c.endPredictions(func(e *Entity) bool { return !e.Visible() || !e.Mine() })
	for i := range d.Private {
		c.applyOwnState(&d.Private[i])
	}
	if first {
		c.repeatCalls()
	}
	c.runCallbacks()
}

func (c *Client) applyOwnState(record *wire.Private) {
	e := c.Entity(record.Entity)
	switch {
	case record.Tag == wire.TagWritten:
		for _, e := range c.list {
			e.writes = slices.DeleteFunc(e.writes, func(w write) bool { return w.number <= record.Number })
		}
	case e == nil:
	case record.Tag == wire.TagReset:
		c.reset(e, record)
	case record.Tag == wire.TagPrediction:
		c.reconcile(e, record)
	case record.Tag == wire.TagCorrection && e.control != nil:
		c.correct(e, record)
	}
}

func (c *Client) runCallbacks() {
	d, schema := c.decoder, c.welcome.Schema
	for _, held := range d.Added {
		for _, f := range c.on.add {
			f(c.wrap(held))
		}
	}
	for _, change := range d.Changed {
		for _, f := range c.on.change {
			f(c.wrap(change.Copy), schema.Slots[change.Slot].Name)
		}
	}
	for i := range d.Private {
		switch record := &d.Private[i]; record.Tag {
		case wire.TagEvent:
			c.deliverEvent(record)
		case wire.TagReply, wire.TagPong:
			c.calls.answer(record.Number, record.Data, nil)
		case wire.TagFailure:
			c.calls.answer(record.Number, nil, &Error{record.Code, string(record.Data)})
		}
	}
	for _, held := range d.Removed {
		for _, f := range c.on.remove {
			f(c.wrap(held), held.Destroyed)
		}
	}
}

func (c *Client) deliverEvent(record *wire.Private) {
	e := c.Entity(record.Entity)
	for i := 0; e == nil && i < len(c.decoder.Removed); i++ {
		if held := c.decoder.Removed[i]; held.ID == record.Entity {
			e = c.wrap(held)
		}
	}
	if events := c.welcome.Schema.Events; e != nil && uint64(record.Index) < uint64(len(events)) {
		for _, f := range c.on.event[events[record.Index].Name] {
			f(e, record.Data)
		}
	}
}
