package game

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
)

// A Sound tells the players near an entity roughly where it is, whether or not they see it. It is one [Entry] of a Schema.
type Sound struct {
	// Heard is sent on the room. It is [Fleeting].
	Heard *Event[Noise]

	reach, cell float64
}

// A Noise is a [Sound] as one player hears it.
type Noise struct {
	// Place is the centre of the grid's cell that the sound came from.
	Place r3.Vec
	// Entity made it. It is none unless the player sees that.
	Entity ecs.Entity
}

// NewSound declares a sound that carries a distance, through walls, and is placed on a grid of cubes with a side of cell.
// The grid is fixed, and the distance counts from a cell's centre, so no number of listeners or repeats tells more than the cell.
func NewSound(name string, reach, cell float64) *Sound {
	if !(reach > 0 && cell > 0 && cell < 1e9) {
		panic(fmt.Sprintf("umpire: the sound %q has a reach of %v and a cell of %v: both must be positive, and the cell finite", name, reach, cell))
	}
	return &Sound{NewEvent[Noise](name, Fleeting, Unshared), reach, cell}
}

func (s *Sound) declared() *declaration { return s.Heard.declared() }

// Play sounds at a target, for each player who sees from somewhere within its reach, and for teammates who share that sight.
// It does nothing for a target that is gone or has no Transform, but panics for such a player or room, where a body was meant.
func (s *Sound) Play(t Target) {
	source := t.scope()
	r, e := source.room, source.entity
	at := r.core.Place(e)
	if at == nil && (e == r.Entity() || r.core.Player(e) != nil) {
		panic("umpire: a sound needs a place, and a player or a room has none: play it on a body, with Room.On")
	}
	if at == nil || r.core.Inert(r.core.Root(e)) {
		return
	}
	// A body that stands on a cell's floor must not flicker into the one below.
	snap := func(x float64) float64 { return (math.Floor(x/s.cell+1e-3) + 0.5) * s.cell }
	place := r.core.Frame.Point(r3.Vec{X: snap(at.Position.X), Y: snap(at.Position.Y), Z: snap(at.Position.Z)})

	var seeing, unseeing []*Player
	r.core.Fog.Hearers(place, s.reach, func(hearer *core.Player) {
		if r.core.Encoder.Sees(hearer.Viewer, e) && r.core.MayTrack(hearer, e) {
			seeing = append(seeing, r.playerOf(hearer))
		} else {
			unseeing = append(unseeing, r.playerOf(hearer))
		}
	})
	s.Heard.SendTo(r, Noise{place, e}, seeing...)
	s.Heard.SendTo(r, Noise{Place: place}, unseeing...)
}
