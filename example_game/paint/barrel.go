package paint

import (
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

const (
	barrelWait, chargeTime = 14 * time.Second, 5 * time.Second
	barrelReach            = 1.2 // metres
)

var barrelPlace = r3.Vec{X: width / 2, Y: platformHeight, Z: depth / 2}

// offerBarrel is the room's script for the prize in the middle: a few seconds of free ink and big puddles.
func (a *arena) offerBarrel(s *game.Scope) {
	var barrel ecs.Entity
	var due time.Duration
	s.Keep("barrel", &barrel)
	s.Keep("barrelDue", &due)
	s.OnUpdate(0, func() {
		switch {
		case !a.playing():
			a.Despawn(barrel)
			due = a.Now() + barrelWait/2
		case a.World().Alive(barrel):
			if l := a.nearestTo(barrelPlace, barrelReach); l != nil {
				a.Despawn(barrel)
				l.ChargedUntil, due = a.Now()+chargeTime, a.Now()+barrelWait
			}
		case a.Now() >= due:
			barrel = a.Spawn(ecs.With(components.Transform{Position: barrelPlace}))
			kind.Set(a.On(barrel), "barrel")
		}
	})
}

// nearestTo returns the painter nearest a point, if any is within a distance.
func (a *arena) nearestTo(point r3.Vec, within float64) (nearest *life) {
	for _, p := range a.Players() {
		if l := a.lives[p.Entity()]; l != nil {
			if distance := r3.Norm(r3.Sub(l.Transform().Position, point)); distance < within {
				nearest, within = l, distance
			}
		}
	}
	return nearest
}
