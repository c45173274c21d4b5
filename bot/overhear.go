package bot

import (
	"slices"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/body"
	"github.com/umpire/umpire/internal/replica"
	"github.com/umpire/umpire/internal/wire"
)

// An overhearer is told of each entity that a sync names: by what, and that thing's name in the schema if it has one.
type overhearer func(e ecs.Entity, route, name string)

// overhear goes through the sync that was just decoded, before it is applied.
func (c *Client) overhear(tell overhearer) {
	d, schema := c.decoder, c.welcome.Schema
	c.overhearCopies(d.Added, tell)
	for _, change := range d.Changed {
		tell.value(schema.Slots[change.Slot].Type, change.Slots[change.Slot], "the value", schema.Slots[change.Slot].Name)
	}
	for i := range d.Private {
		c.overhearPrivate(&d.Private[i], tell)
	}
}

func (c *Client) overhearCopies(copies []*replica.Copy, tell overhearer) {
	slots := c.welcome.Schema.Slots
	for _, held := range copies {
		tell(held.ID, "its own state", "")
		for slot, value := range held.Slots {
			tell.value(slots[slot].Type, value, "the value", slots[slot].Name)
		}
	}
}

// Overhear implements host.Client.
func (c controls) Overhear(tell func(e ecs.Entity, route, name string)) {
	c.overhears = tell
	if c.decoder != nil {
		c.overhearCopies(c.decoder.Copies, tell)
	}
}

// NoteCall implements host.Client.
func (c controls) NoteCall(number uint64, rpc uint32) {
	if c.forged == nil {
		c.forged = map[uint64]uint32{}
	}
	c.forged[number] = rpc
}

// rpcOf returns the RPC that a call was to.
func (c *Client) rpcOf(number uint64) (rpc uint32, known bool) {
	rpc, known = c.forged[number]
	if i := slices.IndexFunc(c.calls.waiting, func(w waitingCall) bool { return w.op.Number == number }); !known && i >= 0 {
		return c.calls.waiting[i].op.Index, true
	}
	return rpc, known
}

func (c *Client) overhearPrivate(record *wire.Private, tell overhearer) {
	schema := c.welcome.Schema
	switch record.Tag {
	case wire.TagEvent:
		if int(record.Index) < len(schema.Events) {
			event := &schema.Events[record.Index]
			tell(record.Entity, "the event", event.Name)
			tell.value(event.Args, record.Data, "the event", event.Name)
		}
	case wire.TagReply:
		if rpc, known := c.rpcOf(record.Number); known && int(rpc) < len(schema.RPCs) {
			request := &schema.RPCs[rpc]
			tell.value(request.Reply, record.Data, "the reply to", request.Name)
		}
	case wire.TagReset, wire.TagCorrection:
		tell(record.Entity, "a correction", "")
	case wire.TagPrediction:
		tell(record.Entity, "a correction", "")
		c.overhearState(record, tell)
	}
}

// overhearState looks into the state of an input, which comes as a change to the last.
func (c *Client) overhearState(record *wire.Private, tell overhearer) {
	inputs, held := c.welcome.Schema.Inputs, c.decoder.Copy(record.Entity)
	if held == nil || int(record.Index) >= len(inputs) || !namesEntities(inputs[record.Index].Reply) {
		return
	}
	var last []byte
	if p := c.wrap(held).prediction; p != nil && p.epoch == record.Epoch {
		last = slices.Clone(p.confirmed)
	}
	input := &inputs[record.Index]
	state, _ := body.Apply(input.Reply, last, record.Data, c.welcome.Flat.On()) // what is malformed names nothing
	tell.value(input.Reply, state, "the state of", input.Name)
}

func (tell overhearer) value(t *wire.Type, encoded []byte, route, name string) {
	if len(encoded) > 0 && namesEntities(t) {
		r := wire.NewReader(encoded)
		tell.read(t, &r, route, name)
	}
}

func (tell overhearer) read(t *wire.Type, r *wire.Reader, route, name string) {
	switch t.Kind {
	case wire.Entity:
		tell(r.Entity(), route, name)
	case wire.List, wire.Map:
		for n := r.Count(); n > 0 && r.Err() == nil; n-- {
			tell.read(t.Elem, r, route, name)
		}
	case wire.Struct:
		for _, f := range t.Fields {
			tell.read(f.Type, r, route, name)
		}
	default:
		t.Skip(r)
	}
}

func namesEntities(t *wire.Type) bool {
	return t != nil && (t.Kind == wire.Entity || namesEntities(t.Elem) || slices.ContainsFunc(t.Fields, func(f wire.Field) bool { return namesEntities(f.Type) }))
}
