// Package physics moves spheres and upright capsules that have mass, bounce and friction, against each other and
// against a level. It is for the step of a set: a ball and the players who kick it. Lengths are in metres, times in
// seconds, and Y is up. Bodies neither spin nor tip over. In a level that is Flat, lengths are in its units, bodies stay
// on x and y, and up is up the screen.
//
// All that lasts from one step to the next is in each [Body], so a step can be rewound and replayed. Results are the
// same, bit for bit, on every processor and in WebAssembly. To keep that so, this package uses only + - * / and square
// roots, and wraps every product in float64(), which forbids fusing it with an addition.
package physics

import (
	"fmt"
	"sync"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// Body is what changes as a thing moves. Set its Velocity to drive it, and its Position to put it somewhere.
// One with a number that is not finite, or is beyond 10⁹, stays as it is and touches nothing.
type Body struct {
	Position r3.Vec // of the centre
	Velocity r3.Vec
	Grounded bool // in the last step it stood on a solid or a body, at a slope of up to 45°
}

// Kind is a body's shape and material. Only Radius must be set.
type Kind struct {
	Radius float64
	Height float64 // of an upright capsule, with both caps; a body that is no higher than it is wide is a sphere
	Mass   float64 // zero means 1; only the ratios between masses matter
	// Bounce is the share of its speed with which it leaves what it strikes, from 0 to 1. Two bodies use the larger.
	Bounce float64
	// Friction is the steepest slope, as rise over run, on which it stays put. Two bodies use the smaller.
	Friction float64
	Gravity  float64 // m/s² downwards, or down the screen; zero means none
	Drag     float64 // the rate at which it loses speed to the air: at 0.1, about a tenth each second
}

// Shape returns the kind's shape, for queries of your own.
func (k Kind) Shape() collision.Shape { return collision.Capsule(k.Radius, k.Height) }

func (k *Kind) valid() bool {
	within := func(x, limit float64) bool { return x >= 0 && x <= limit }
	return k.Radius > 0 && within(k.Radius, largest) && within(k.Height, largest) && within(k.Bounce, 1) &&
		(k.Mass == 0 || k.Mass >= 1/largest && k.Mass <= largest) &&
		within(k.Friction, largest) && within(k.Drag, largest) && within(k.Gravity+largest, 2*largest)
}

// Contact says that a body touched another, or the level, during a step.
type Contact struct {
	A, B int // indexes into the items, with A the lower; B is -1 for the level
	// Solid is what A touched of the level, or zero. Each client numbers its solids for itself, so neither keep
	// nor compare one in a step: tell them apart by level.Get(Solid), whose collider is the same everywhere.
	Solid  collision.ID
	Point  r3.Vec
	Normal r3.Vec  // from B towards A, with length 1
	Speed  float64 // at which they met; zero if they only rest, slide or lean on each other
}

// Step moves the items' bodies on by dt seconds. It calls describe once for each item, which may steer the body
// first, or return nil to leave the item out. When all have moved it calls touched, unless that is nil, once for
// each pair that touched, with their hardest impact. The level may be nil.
//
// Once it has run it does not allocate, and any number of goroutines may call it. It panics if a Kind is out of range.
func Step[T any](level *collision.Level, dt float64, items []T, describe func(T) (*Body, Kind), touched func(Contact)) {
	w := worlds.Get().(*world)
	w.reset(level, dt)
	for i, item := range items {
		body, kind := describe(item)
		if body == nil {
			continue
		}
		if !kind.valid() {
			panic(fmt.Sprintf("physics: item %d has the Kind %+v, which needs a Radius above 0, a Bounce from 0 to 1, "+
				"and finite numbers of which only Gravity may be negative", i, kind))
		}
		w.add(i, body, &kind)
	}
	if dt > 0 && dt <= largest {
		w.step()
	}
	if touched != nil {
		for _, c := range w.touched {
			touched(c)
		}
	}
	w.reset(nil, 0) // the pool must not keep a room's level or states alive
	worlds.Put(w)
}

var worlds = sync.Pool{New: func() any { return new(world) }}
