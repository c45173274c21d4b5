package core

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/wire"
)

// A Set is a room's entities that step together.
type Set interface {
	// Step advances the members by a tick, with the inputs that have come.
	Step()
	// Settle makes the members' states and transforms agree, after the game may have written either.
	Settle()
	// Round settles the set for a sync, and rounds its states as clients are sent them.
	Round()
	// Send queues each player's frame. It follows the encoder's pass, which decides what they see.
	Send()
}

// A Member is an entity's place in a set.
type Member interface {
	// Driven reports whether it takes its owner's inputs.
	Driven() bool
	// Offer takes an input from the player who controls it.
	Offer(*Player, *wire.Op)
	// Push adds to its velocity.
	Push(r3.Vec)
	// PredictedBy reports whether a player's client drew it ahead of the server, and not behind, while a sync was its newest.
	PredictedBy(player ecs.Entity, sync uint64) bool
}

// Member returns an entity's place in a set, or nil.
func (r *Room) Member(e ecs.Entity) Member {
	if m := r.Members.Get(e); m != nil {
		return *m
	}
	return nil
}

// Driven reports whether inputs move an entity, by itself or in a set.
func (r *Room) Driven(e ecs.Entity) bool {
	m := r.Member(e)
	return r.Drivers.Drives(e) || m != nil && m.Driven()
}

// Inert reports whether an entity was spawned for a spectator who does not play.
func (r *Room) Inert(e ecs.Entity) bool { return r.inert.Has(e) }
