package systems

import (
	"math"
	"time"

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
	// riseRounding, in metres a second, covers a vertical speed worked out from two rounded heights.
	riseRounding = 0.1
	// maxBrush is how long, in each flight, a steep surface may stop a fall, as an edge does on the way past.
	maxBrush = 100 * time.Millisecond
)

// A flight is the most that a body can do in the air. It starts at a ground
// contact, and from there only tightens toward what the owner does.
type flight struct {
	grounded bool
	rise     float64       // the highest vertical speed that the body can have
	brushed  time.Duration // against steep surfaces
	debt     time.Duration // server time in the air, less client time played there
	covered  time.Duration // of the fall, played by the server while the owner's moves still count
}

// slim returns the shape that is swept, whose feet are shrink above the body's.
func slim(body character.Config) character.Config {
	body.Radius, body.Height = body.Radius-shrink, body.Height-2*shrink
	return body
}

func raised(p r3.Vec, by float64) r3.Vec { return r3.Vec{X: p.X, Y: p.Y + by, Z: p.Z} }

// sweep moves a body's feet toward a point, sliding along what is in the way.
func sweep(level *collision.Level, body character.Config, from, to r3.Vec) r3.Vec {
	body = slim(body)
	start, by := raised(from, shrink), r3.Sub(to, from)
	capsule := body.Collider(start)
	if _, blocked := level.Sweep(capsule, r3.Add(capsule.Position, by)); !blocked {
		return to
	}
	return r3.Add(from, r3.Sub(body.Slide(level, start, by), start))
}

// ground is the controller's probe, made to agree with it on a slope that is just walkable.
func ground(level *collision.Level, body character.Config, feet r3.Vec, reach float64) (id collision.ID, gap float64, ok bool) {
	body.MaxSlope *= 1.05
	hit, ok := body.Ground(level, feet, reach)
	return hit.ID, hit.Fraction * reach, ok
}

func (r rule) jumpHeight() float64 { return r.jump * r.jump / (2 * r.gravity) }

// An arc is the highest path that gravity leaves open for one move.
type arc struct {
	ceiling float64 // the height at its end
	rise    float64 // the vertical speed at its end
	footing float64 // the height of ground that it can walk on from, or -Inf
	touches bool    // something is in its way, so the move says nothing of the body's speed
}

func (m *mover) arc(level *collision.Level, r rule, delta time.Duration) arc {
	body, dt := m.limit.body, delta.Seconds()
	rise, from, footing := m.rise, m.Head.Y, math.Inf(-1)
	if m.grounded {
		rise, footing = max(rise, r.jump), from
	}
	terminal := min(body.MaxFallSpeed, r.down)
	climb := max(rise-r.gravity*dt/2, -terminal) * dt
	a := arc{ceiling: from + climb, rise: max(rise-r.gravity*dt, -terminal), footing: footing}

	capsule := body.Collider(m.Head)
	hit, touches := level.Sweep(capsule, raised(capsule.Position, climb+math.Copysign(groundReach, climb)))
	if a.touches = touches; !touches || climb >= 0 {
		return a
	}
	if _, gap, ok := ground(level, body, m.Head, groundReach-climb); ok {
		a.footing = m.Head.Y - gap
		a.ceiling = max(a.ceiling, a.footing)
		return a
	}
	// A steep surface may lead down to ground. If not it slows the fall, by no more than the gentlest of them does.
	slipped := character.State{Position: m.Head, Velocity: r3.Vec{Y: min(rise, 0) - groundReach/max(dt, 1e-3)}}
	if body.Step(level, &slipped, character.Input{}, dt); dt > 0 && !slipped.Airborne {
		a.footing = min(slipped.Position.Y, m.Head.Y)
		a.ceiling = max(a.ceiling, a.footing)
		return a
	}
	free := min(hit.Fraction*(groundReach-climb), -climb)
	a.ceiling = m.Head.Y - free
	if m.brushed += delta; m.brushed > maxBrush {
		a.ceiling += (climb + free) * 0.8 * body.MaxSlope * body.MaxSlope / (1 + body.MaxSlope*body.MaxSlope)
	}
	return a
}

// confine returns how far toward a point walls and gravity let a body go, and which of them stopped it.
func (m *mover) confine(level *collision.Level, r rule, a arc, to r3.Vec) (r3.Vec, excess) {
	body, from := m.limit.body, m.Head
	var over excess
	if r.gravity > 0 && to.Y > a.ceiling {
		// Ground that is walked up lifts faster than a jump does, but no higher in one move.
		if to.Y <= a.footing+groundReach+min(geom.Horizontal(r3.Sub(to, from))*body.MaxSlope, r.jumpHeight()-groundReach) {
			end := sweep(level, body, from, to)
			if _, _, ok := ground(level, body, end, risingReach); ok {
				return end, blocked(from, to, end)
			}
		}
		over, to.Y = excess{"gravity", to.Y, a.ceiling}, a.ceiling
	}
	end := sweep(level, body, from, to)
	if m.shaken || end != to {
		// The owner may be reset here, and their controller would throw them out of a gap that is too tight.
		if out, _ := level.Penetration(body.Collider(end)); geom.Length(out) > risingReach {
			end = body.Slide(level, from, r3.Sub(to, from))
		}
	}
	if geom.Length(r3.Sub(to, end)) > over.claimed-over.allowed {
		over = blocked(from, to, end)
	}
	return end, over
}

func blocked(from, to, end r3.Vec) excess {
	if end == to {
		return excess{}
	}
	return excess{"wall", geom.Length(r3.Sub(to, from)), geom.Length(r3.Sub(end, from))}
}

// fly brings the flight up to date with a move that began at a height and has been committed.
func (m *mover) fly(r rule, a arc, from float64, delta time.Duration) {
	if delta <= 0 {
		return
	}
	dt := delta.Seconds()
	observed := (m.Head.Y - from) / dt
	if r.gravity == 0 {
		m.flight = flight{rise: min(observed, r.up) + riseRounding}
		return
	}
	if m.rise = a.rise; !a.touches {
		m.rise = min(a.rise, observed-r.gravity*dt/2+riseRounding)
	}
	if m.Head.Y <= a.ceiling+risingReach { // time spent wedged above the arc pays nothing off
		m.debt -= delta
	}
}

// probe finds what a body stands on.
func (o *ownership) probe(m *mover, v view, reach float64) {
	id, gap, ok := ground(v.level, m.limit.body, m.Head, reach)
	if m.grounded = ok; ok {
		if gap > risingReach { // or there would be room to hover in
			o.displace(m, r3.Vec{Y: -gap})
		}
		m.flight = flight{grounded: true, rise: max(m.rise, 0)}
		o.board(m, v, id)
	}
	m.probed, m.probeDue = m.Head, false
}

// dislodge moves a body out of a solid that it was put in, or that has moved
// into it. The owner's controller does the same, so they are not corrected.
func (o *ownership) dislodge(m *mover, v view) {
	for range 4 {
		out, inside := v.level.Penetration(slim(m.limit.body).Collider(raised(m.Head, shrink)))
		if !inside {
			return
		}
		o.displace(m, out)
		m.shaken, m.leeway = true, m.leeway+geom.Length(out)+2*shrink
	}
}
