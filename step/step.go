// Package step is what a set's step is written against. A set is a group of entities that step together,
// such as karts and their ball: some driven by their owners' inputs, and some by nobody.
//
// The server runs the step once in each tick, and every client replays it to predict. The package is
// small enough to be compiled for the page, so keep a step in a package that does not import game.
package step

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/ecs"
)

// A Tick is one step of a set, whose inputs have the type I and whose members' states the type S.
//
// Clients run a tick many times, so a step reads only its Tick, and changes only the members' states.
// It must keep nothing of the Tick once it returns.
type Tick[I, S any] struct {
	Level  *collision.Level // the room's solids, less those that are members; only for queries
	Number uint64           // the server's tick
	Delta  float64          // seconds
	// Members are in the order in which they joined. A client has only those that its player sees.
	Members []Member[I, S]
	// Effects are those that the step has emitted in this tick.
	Effects []Effect
}

// A Member is an entity in a set.
type Member[I, S any] struct {
	Entity ecs.Entity
	State  *S
	// Input is what its owner presses. It is zero if the member is frozen, or nobody drives it.
	// A client may send any finite value, so clamp what you use.
	Input  I
	Driven bool // it joined to be driven, whether or not it has an owner now
	Frozen bool // the game keeps its owner from moving it
}

// An Effect is something that a step wants shown or heard, such as a bounce. Each client is told of it
// once, however often it replays the tick. One that a replay has moved by a few ticks is known by its Name, A and B.
type Effect struct {
	Name     string     // up to 32 bytes
	A, B     ecs.Entity // the entities that it concerns; either may be zero
	Position r3.Vec
	Strength float64 // the game's own measure, such as the speed of an impact
}

// Emit reports an effect.
func (t *Tick[I, S]) Emit(e Effect) { t.Effects = append(t.Effects, e) }
