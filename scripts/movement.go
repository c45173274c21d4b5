// Package scripts has ready-made behaviours to attach to an entity. They use
// only the public API, so each is also an example for a game's own.
package scripts

import (
	"math"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/validate"
)

// SpeedLimit turns on the built-in checks of owner-sent movement. The zero
// value allows 8 m/s, and a Body adds walls and gravity.
type SpeedLimit components.SpeedLimit

// Attach implements game.Script. Each entity gets its own copy of Modes and Body, to change by itself.
// Of several on one entity the newest applies, and detaching it brings back the one before, as that was left.
func (l SpeedLimit) Attach(s *game.Scope) {
	if s.Detached() {
		return
	}
	hold(s, l.filled(s), l.filled(s))
}

func (l SpeedLimit) filled(s *game.Scope) components.SpeedLimit {
	limit := components.SpeedLimit(l)
	limit.Modes = slices.Clone(l.Modes)
	if l.Body != nil {
		limit.Body = new(l.Body.WithDefaultsFor(s.Room().Flat()))
	}
	limit.FillFor(s.Room().Flat())
	return limit
}

// held lists the values of a component that scripts hold on one entity, oldest first. The component is the newest.
type held[T any] []*T

// hold keeps a component on an entity for as long as a scope lasts. Given is a copy of it that the game cannot change.
func hold[T any](s *game.Scope, component, given T) {
	w, e := s.Room().World(), s.Entity()
	// A restored entity has the component already. It is some script's, unless the first of those found one there.
	kept := struct{ Given, Own, Base *T }{}
	restored := s.Keep("held", &kept)
	retuned := restored && !reflect.DeepEqual(kept.Given, &given)
	if restored && !retuned && kept.Own != nil {
		component = *kept.Own
	}
	var below held[T]
	if h := ecs.Get[held[T]](w, e); h != nil {
		below = *h
	}
	switch current := ecs.Get[T](w, e); {
	case restored && kept.Base != nil:
		below = held[T]{kept.Base}
	case restored || current == nil:
	case len(below) > 0:
		*below[len(below)-1] = *current
	default: // the game set it without a script
		kept.Base = new(*current)
		below = held[T]{kept.Base}
	}
	kept.Given, kept.Own = &given, &component
	ecs.Set(w, e, append(below, &component))
	ecs.Set(w, e, component)
	if retuned { // this build gives other values, which its pages move by
		s.OnStart(func() {
			if h := *ecs.Get[held[T]](w, e); h[len(h)-1] == &component {
				ecs.Set(w, e, component)
			}
		})
	}
	s.OnDetach(func() {
		h := ecs.Get[held[T]](w, e)
		if h == nil { // another hook has despawned the entity
			return
		}
		i := slices.Index(*h, &component)
		*h = slices.Delete(*h, i, i+1)
		if len(*h) == 0 {
			ecs.Remove[T](w, e)
			ecs.Remove[held[T]](w, e)
		} else if len(*h) == 1 && (*h)[0] == kept.Base { // it is the game's own again
			ecs.Set(w, e, *kept.Base)
			ecs.Remove[held[T]](w, e)
		} else if i == len(*h) {
			ecs.Set(w, e, *(*h)[i-1])
		}
	})
}

// Bounds keeps an owner's moves inside a box. A coordinate that is outside is
// moved to the edge, and the others stay as they were sent.
type Bounds struct {
	Min, Max r3.Vec // use math.Inf for an open side

	floor bool // it came from Floor, so it turns over where y is down
}

// Floor returns bounds that only keep an entity from going below a height. Where y is down, that is past a greater y.
func Floor(y float64) Bounds {
	inf := math.Inf(1)
	return Bounds{Min: r3.Vec{X: -inf, Y: y, Z: -inf}, Max: r3.Vec{X: inf, Y: inf, Z: inf}, floor: true}
}

// Attach implements game.Script.
func (b Bounds) Attach(s *game.Scope) {
	if b.floor && s.Room().Flat().YDown {
		b.Min.Y, b.Max.Y = -b.Max.Y, b.Min.Y
	}
	if !(b.Min.X <= b.Max.X && b.Min.Y <= b.Max.Y && b.Min.Z <= b.Max.Z) {
		panic("umpire: scripts.Bounds needs each of Min's coordinates to be at most Max's")
	}
	s.ValidateMove(func(m *validate.Move) validate.Result {
		p := &m.To.Position
		*p = r3.Vec{X: clamp(p.X, b.Min.X, b.Max.X), Y: clamp(p.Y, b.Min.Y, b.Max.Y), Z: clamp(p.Z, b.Min.Z, b.Max.Z)}
		return validate.Pass
	})
}

// LockScale keeps an owner from changing the scale while it is attached, even
// with components.MayScale, and reports nothing. It leaves the rest of the move
// to other checks, and is no check of the position itself.
type LockScale struct{}

// Attach implements game.Script.
func (LockScale) Attach(s *game.Scope) {
	s.ValidateScale(func(from r3.Vec, to *r3.Vec) validate.Result {
		*to = from
		return validate.Pass
	})
}
