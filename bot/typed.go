package bot

import (
	"fmt"
	"slices"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/wire"
)

// A Value is a *game.Prop or a *game.Component.
type Value[T any] interface {
	game.Entry
	Get(game.Target) T
}

// described is an entry of the program's schema, at its index in the server's.
type described struct {
	wire.Message
	index int
}

// describe finds an entry in one of the server's lists, or with nil among its slots.
func (c *Client) describe(entry game.Entry, list *[]wire.Message) described {
	if d, ok := c.described[entry]; ok {
		return d
	}
	d, schema := described{Message: games.Describe(entry)}, c.welcome.Schema
	var theirs wire.Message
	if list == nil {
		d.index = schema.SlotNamed(d.Name)
		if d.index >= 0 {
			theirs.Args = schema.Slots[d.index].Type
		}
	} else {
		d.index = wire.Named(*list, d.Name)
		if d.index >= 0 {
			theirs = (*list)[d.index]
		}
	}
	if d.index < 0 {
		panic(fmt.Sprintf("umpire: %q is not in the Schema of room type %q", d.Name, c.welcome.Type))
	}
	if !d.Args.Equal(theirs.Args) || !d.Reply.Equal(theirs.Reply) {
		panic(fmt.Sprintf("umpire: %q has other types on the server: build both from one Schema", d.Name))
	}
	if c.described == nil {
		c.described = map[any]described{}
	}
	c.described[entry] = d
	return d
}

func (e *Entity) encoded(slot int) []byte {
	for _, w := range slices.Backward(e.writes) {
		if w.slot == slot {
			return w.value
		}
	}
	return e.slots[slot]
}

// Has reports whether the client sees a property or component on an entity.
func Has[T any](e *Entity, v Value[T]) bool { return e.encoded(e.client.describe(v, nil).index) != nil }

// Get returns an entity's property or component, or the zero value. The
// client's own write shows until the server has decided it.
func Get[T any](e *Entity, v Value[T]) (value T) {
	d := e.client.describe(v, nil)
	if encoded := e.encoded(d.index); encoded != nil && d.Args.Decode(encoded, &value, nil) != nil {
		return *new(T)
	}
	return value
}

// Set asks the server to write a property.
func Set[T any](e *Entity, p *game.Prop[T], value T) {
	c := e.client
	if !c.synced {
		return
	}
	d := c.describe(p, nil)
	c.writes++
	w := write{number: c.writes, slot: d.index, value: wire.Encode([]byte{}, d.Args, &value)}
	e.writes = append(e.writes, w)
	c.act(wire.Op{Kind: wire.OpWrite, Entity: e.ID(), Index: uint32(d.index), Data: w.value})
}

// A Reply is the answer to a call, once Done.
type Reply[R any] struct {
	Done  bool
	Value R
	Err   error // an *Error if the server refused the call, or the seat went. A lost link only delays it until the resume.
}

// Send calls an RPC on an entity, a player or the room, and asks for no answer.
func Send[A any](e *Entity, rpc *game.RPC[A], args A) { call(e, rpc, &args, nil) }

// Call calls an RPC on an entity, a player or the room.
func Call[A any](e *Entity, rpc *game.RPC[A], args A) *Reply[struct{}] {
	reply := &Reply[struct{}]{}
	call(e, rpc, &args, func(_ []byte, err error) { reply.Done, reply.Err = true, err })
	return reply
}

// Ask makes a request of an entity, a player or the room.
func Ask[A, R any](e *Entity, request *game.Request[A, R], args A) *Reply[R] {
	reply := &Reply[R]{}
	call(e, request, &args, func(result []byte, err error) {
		if err == nil {
			err = games.Describe(request).Reply.Decode(result, &reply.Value, nil)
		}
		reply.Done, reply.Err = true, err
	})
	return reply
}

func call[A any](e *Entity, entry game.Entry, args *A, done func([]byte, error)) {
	c := e.client
	d := c.describe(entry, &c.welcome.Schema.RPCs)
	op := wire.Op{Kind: wire.OpCall, Entity: e.ID(), Index: uint32(d.index), Data: wire.Encode(nil, d.Args, args)}
	if done != nil {
		if !c.synced {
			done(nil, &Error{"lost", "there is no connection"})
			return
		}
		c.calls.add(&op, done)
	}
	c.act(op)
}

// An earlyEvent came before Dial returned.
type earlyEvent struct {
	entity *Entity
	args   []byte
}

// On runs f for each of the server's events of one kind, with the entity that it was sent on.
// The first listener for a kind also gets, at once, those that came during [Dial].
func On[A any](c *Client, event *game.Event[A], f func(e *Entity, args A)) {
	if c.on.event == nil {
		c.on.event = map[string][]func(*Entity, []byte){}
	}
	name := games.Describe(event).Name
	c.on.event[name] = append(c.on.event[name], func(e *Entity, encoded []byte) {
		var args A
		if c.describe(event, &c.welcome.Schema.Events).Args.Decode(encoded, &args, nil) == nil {
			f(e, args)
		}
	})
	first, early := c.on.event[name][0], c.early[name]
	delete(c.early, name)
	each(c, early, func(kept earlyEvent) { first(kept.entity, kept.args) })
}
