package game

import (
	"slices"

	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/wire"
)

// An Event is an RPC from the server to clients, with arguments of type A.
//
// It is sent on an entity, a player or the room, to those who can see that at the
// moment of sending. Each gets it once and in order, with their next sync, even if
// their link stalls or breaks first. Past 1 MiB that a player has not
// acknowledged the oldest are dropped, and they get a notice of the gap.
type Event[A any] struct {
	declaration
	fleeting, unshared bool
}

// An EventOption changes how an event is delivered.
type EventOption uint8

// Fleeting marks an event that is worth nothing late, such as a muzzle flash.
// A player who is dropped or behind misses it, and is told of no gap.
const Fleeting EventOption = 1

// Unshared marks an event that [View.Events] never passes on from those to whom SendTo addresses it,
// such as a whisper, or one of which each player is sent their own version.
const Unshared EventOption = 2

// NewEvent declares an event.
func NewEvent[A any](name string, options ...EventOption) *Event[A] {
	return &Event[A]{declare[A](events, name), slices.Contains(options, Fleeting), slices.Contains(options, Unshared)}
}

// Send sends the event to everyone who can see the target.
func (e *Event[A]) Send(t Target, args A) {
	s := t.scope()
	event := e.encode(s, args)
	s.room.courier.Send(&event, e.fleeting)
	s.room.chargeEvent(len(event.Data), 1)
}

// SendTo sends the event to those of the players who can see the target, once however often they are listed.
func (e *Event[A]) SendTo(t Target, args A, players ...*Player) {
	s := t.scope()
	r := s.room
	to := r.outgoing.to[:0]
	for _, p := range players {
		if p != nil && p.room == r {
			to = append(to, p.core)
		}
	}
	event := e.encode(s, args)
	r.courier.SendTo(&event, e.fleeting, !e.unshared, to)
	r.chargeEvent(len(event.Data), min(float64(len(to))/float64(max(len(r.players), 1)), 1))
	clear(to)
	r.outgoing.to = to
}

// outgoing is a room's storage for the event that it is sending.
type outgoing struct {
	args []any // by the event's index. They are encoded by address, and a parameter's would cost an allocation each time.
	data []byte
	to   []*core.Player
}

// encode returns the event's record, which is valid until the room's next event.
func (e *Event[A]) encode(s *Scope, args A) wire.Private {
	out, index := &s.room.outgoing, s.room.contract.indexOf(&e.declaration)
	for len(out.args) <= index {
		out.args = append(out.args, nil)
	}
	if out.args[index] == nil {
		out.args[index] = new(A)
	}
	var zero A
	held := out.args[index].(*A)
	*held = args
	out.data = wire.Encode(out.data[:0], e.message.Args, held)
	*held = zero
	return wire.Private{Tag: wire.TagEvent, Entity: s.entity, Index: uint32(index), Data: out.data}
}
