package host

import (
	"iter"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/ecs"
)

// An Observer is told what a game asks for, and nothing of what the rules make of it.
// That is all that a test's oracle cannot see in the world itself.
type Observer interface {
	// Teleporting comes just before the entity moves.
	Teleporting(e ecs.Entity, to r3.Vec)
	Pushed(e ecs.Entity, velocity r3.Vec)
	Granted(e ecs.Entity, mode string, d time.Duration)
	// Froze adds to the number of an entity's freezes: 1, or -1 for a release.
	Froze(e ecs.Entity, by int)
	// Called says that a player's call on an entity took effect, and what it could rewind to.
	Called(player, e ecs.Entity, rpc string, aim Aim)
	// Stepped says that a set's step was given a member, and whether its input had anything pressed.
	// The input is as the wire encodes it, or nil if the game has validators that may have amended it.
	Stepped(e ecs.Entity, pressed bool, input []byte)
}

// An Aim is what a game's handler finds in a call's rewind. It is valid only during [Observer.Called].
type Aim struct {
	Time, Guessed time.Duration
	Hitboxes      iter.Seq2[ecs.Entity, collision.Collider]
}
