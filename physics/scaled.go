package physics

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/upright"
)

// A scaled level is one that may be flat, as a step sees it: on the same axes, but in metres, which the tolerances are in.
type scaled struct {
	source *collision.Level
	frame  upright.Frame
	metre  float64 // in the source's units. It is a power of two, so no conversion rounds.
	up     float64 // the sign of y up the screen
}

func scaledLevel(level *collision.Level) scaled {
	var flat collision.Flat
	if level != nil {
		flat = level.Flat
	}
	frame := upright.Of(flat)
	return scaled{source: level, frame: frame, metre: frame.Metre(), up: flat.Up()}
}

// in returns one of the source's points or velocities in metres.
func (l *scaled) in(v r3.Vec) r3.Vec { return l.frame.Point(scale(v, 1/l.metre)) }

// out undoes in.
func (l *scaled) out(v r3.Vec) r3.Vec { return l.frame.Point(scale(v, l.metre)) }

func (l *scaled) collider(c collision.Collider) collision.Collider {
	c.Shape, c.Position = collision.Shape{Half: l.out(c.Shape.Half), Radius: float64(c.Shape.Radius * l.metre)}, l.out(c.Position)
	return c
}

// appendNear appends the neighbours within a gap of c.
func (l *scaled) appendNear(dst []collision.Neighbour, c collision.Collider, gap float64) []collision.Neighbour {
	l.source.Near(l.collider(c), float64(gap*l.metre), func(n collision.Neighbour) {
		n.Gap, n.Point = n.Gap/l.metre, l.in(n.Point)
		dst = append(dst, n)
	})
	return dst
}

// sweep is the source's Sweep, whose hit's Point stays in the source's units.
func (l *scaled) sweep(c collision.Collider, to r3.Vec) (collision.Hit, bool) {
	return l.source.Sweep(l.collider(c), l.out(to))
}

func (l *scaled) penetration(c collision.Collider) r3.Vec {
	out, _ := l.source.Penetration(l.collider(c))
	return l.in(out)
}
