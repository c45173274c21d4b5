package movement

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/geom"
)

const (
	// shrink is how much thinner, in metres, the swept capsule is than the body,
	// since the straight line between two of an honest client's points cuts corners.
	// That capsule is always swept from the head and never enters a solid, so nothing adds up.
	shrink = 0.06
	// How far below the feet, in metres, ground counts as stood on: in general, and on the way up.
	groundReach, risingReach = 0.03, 0.003
	// slopeRounding is a factor on the steepest walkable slope, so that the server agrees with the controller about one that is just so.
	slopeRounding = 1.02
	// maxEscapes is how many solids in a row a body is moved out of.
	maxEscapes = 4
)

// A shape is a body's capsule, and answers what the level lets it do. Positions are of the feet.
type shape struct{ character.Config }

// slim returns the shape that is swept, whose feet are shrink above the body's.
func (s shape) slim() character.Config {
	s.Radius, s.Height = s.Radius-shrink, s.Height-2*shrink
	return s.Config
}

func raised(p r3.Vec, by float64) r3.Vec { return r3.Vec{X: p.X, Y: p.Y + by, Z: p.Z} }

// sweep moves toward a point, sliding along what is in the way.
func (s shape) sweep(level *collision.Level, from, to r3.Vec) r3.Vec {
	slim, start, by := s.slim(), raised(from, shrink), r3.Sub(to, from)
	capsule := slim.Collider(start)
	if _, blocked := level.Sweep(capsule, r3.Add(capsule.Position, by)); !blocked {
		return to
	}
	return r3.Add(from, r3.Sub(slim.Slide(level, start, by), start))
}

// confine is sweep for an owner's move. If a wall stops it, or the owner may be reset there anyway, it
// ends where the whole body fits. The owner's controller would throw them out of a gap that is too tight.
func (s shape) confine(level *collision.Level, from, to r3.Vec, mayReset bool) (r3.Vec, excess) {
	end := s.sweep(level, from, to)
	if mayReset || end != to {
		if out, _ := level.Penetration(s.Collider(end)); geom.Length(out) > risingReach {
			end = s.Slide(level, from, r3.Sub(to, from))
		}
	}
	if end == to {
		return end, excess{}
	}
	return end, excess{rule: "wall", claimed: geom.Length(r3.Sub(to, from)), allowed: geom.Length(r3.Sub(end, from))}
}

// escape returns the move that takes the swept capsule out of a solid, if it is in one.
func (s shape) escape(level *collision.Level, feet r3.Vec) (out r3.Vec, inside bool) {
	return level.Penetration(s.slim().Collider(raised(feet, shrink)))
}

// freed returns where the controller puts a body that starts a step inside solids.
func (s shape) freed(level *collision.Level, feet r3.Vec) r3.Vec {
	if _, inside := level.Penetration(s.Collider(feet)); !inside {
		return feet
	}
	state := character.State{Position: feet}
	s.Step(level, &state, character.Input{}, 1e-9)
	return state.Position
}

// wedged reports whether a body in the air would stay where it is for some seconds, with no key down.
func (s shape) wedged(level *collision.Level, feet r3.Vec, dt float64) bool {
	state := character.State{Position: feet, Velocity: r3.Vec{Y: -1}}
	s.Step(level, &state, character.Input{}, dt)
	return geom.Length(r3.Sub(state.Position, feet)) <= 2*grid
}

// A footing is ground under a body.
type footing struct {
	id     collision.ID
	gap    float64 // down to it, in metres
	firm   bool    // the controller stands on it, whatever the rounding
	flat   bool    // only a flat foot does
	height float64 // of the point that bears the weight
}

// ground looks for footing within some metres below the feet.
func (s shape) ground(level *collision.Level, feet r3.Vec, reach float64) (footing, bool) {
	if found, ok := s.contact(level, feet, reach); ok {
		return found, true
	}
	return s.tread(level, feet, reach)
}

// contact is ground for the capsule's own round foot.
//
// A body may sink into a wall by shrink, where it finds seams and narrow ledges under it.
// Those are no ground, so anything but a floor straight below is tried again from outside the wall.
func (s shape) contact(level *collision.Level, feet r3.Vec, reach float64) (footing, bool) {
	steepest := s.MaxSlope
	s.MaxSlope *= slopeRounding
	hit, ok := s.Ground(level, feet, reach)
	if !ok {
		return footing{}, false
	}
	found := footing{id: hit.ID, gap: hit.Fraction * reach}
	found.height = feet.Y - found.gap + s.Radius*(1-hit.Normal.Y) // hit.Point may be an edge that it only leans on
	found.firm = found.gap <= risingReach && geom.Horizontal(hit.Normal)*slopeRounding <= hit.Normal.Y*steepest
	if geom.Horizontal(r3.Sub(hit.Point, feet)) <= risingReach {
		return found, true
	}
	outside, fits := s.outside(level, feet)
	if fits && outside != feet {
		_, fits = s.Ground(level, outside, reach+max(outside.Y-feet.Y, 0))
	}
	return found, fits
}

// floor looks for footing straight below the feet, within some metres.
func (s shape) floor(level *collision.Level, feet r3.Vec, reach float64) (footing, bool) {
	sole := collision.Collider{Shape: collision.Sphere(shrink), Position: raised(feet, shrink+grid)}
	hit, ok := level.Sweep(sole, raised(sole.Position, -reach-grid))
	gap := hit.Fraction*(reach+grid) - grid
	return footing{id: hit.ID, gap: gap, firm: gap <= risingReach, height: hit.Point.Y}, ok && geom.Horizontal(hit.Normal) <= hit.Normal.Y*s.MaxSlope
}

// inTheWay returns what a body meets as it rises or falls by some metres. As for ground, a seam in a wall is nothing.
func (s shape) inTheWay(level *collision.Level, feet r3.Vec, climb float64) (collision.Hit, bool) {
	capsule := s.Collider(feet)
	hit, meets := level.Sweep(capsule, raised(capsule.Position, climb))
	if !meets || climb >= 0 || geom.Horizontal(r3.Sub(hit.Point, feet)) <= risingReach {
		return hit, meets
	}
	if outside, fits := s.outside(level, feet); fits && outside != feet {
		capsule = s.Collider(outside)
		_, meets = level.Sweep(capsule, raised(capsule.Position, climb-max(outside.Y-feet.Y, 0)))
	}
	return hit, meets
}

// outside returns where a body comes to be when it leaves the solids that it has sunk into, if it can.
func (s shape) outside(level *collision.Level, feet r3.Vec) (_ r3.Vec, fits bool) {
	for range maxEscapes {
		out, _ := level.Penetration(s.Collider(feet))
		if geom.Length(out) <= grid {
			return feet, true
		}
		feet = r3.Add(feet, out)
	}
	return feet, false
}
