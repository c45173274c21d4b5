package movement

import (
	"math"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/geom"
)

const (
	// riseRounding, in metres a second, is the least error of a vertical speed that is worked out from two heights.
	riseRounding = 0.1
	// maxBrush is how long, in each flight, a steep surface may stop a fall, as an edge does on the way past.
	maxBrush = 100 * time.Millisecond
	// glancing is the fastest, in metres a second, that a falling body rises as it glides over an edge.
	glancing = 0.5
	// slipping is the vertical speed, in metres a second, beyond which a body on a slope is not taken to be walking down it.
	slipping = -3
	// sheer is the most that a wall's normal points up.
	sheer = 0.1
	// maxStep bounds, in metres, what a body that cannot jump walks up in one move.
	maxStep = 0.5
)

// A flight is what a body can do in the air. It starts at a ground contact, and keeps the body's vertical speed between two
// bounds. The upper one tightens toward what the owner does. The lower one is a fall from rest, since a jump may be cut short.
type flight struct {
	grounded   bool
	rise, sink float64       // the bounds, in metres a second. A sink above 0 is a push, which the owner must follow.
	brushed    time.Duration // against steep surfaces

	tread  float64 // the height of the point that it stands on
	probed r3.Vec  // where the ground was last looked for
	known  bool    // it has been
}

// An arc is the heights that gravity leaves open for one move.
type arc struct {
	from           r3.Vec
	dt             float64 // seconds
	floor, ceiling float64 // at its end
	rise, sink     float64 // likewise
	footing        float64 // the height of ground that it can walk on from, or -Inf
	tread          float64 // that of the point which bears it there, likewise
	launched       bool    // it begins with a rise that the owner must follow
	touches        bool    // something is in its way, so the move says nothing of the body's speed
}

// arc returns what is open to a move of some length from a point. Ticks have a length too.
func (f *flight) arc(level *collision.Level, s shape, r rule, from r3.Vec, delta, tick time.Duration) arc {
	a := arc{from: from, dt: delta.Seconds(), footing: math.Inf(-1), tread: math.Inf(-1), rise: f.rise}
	if f.grounded {
		a.rise, a.footing, a.tread = max(a.rise, r.jump), from.Y, f.tread
	}
	terminal := min(s.MaxFallSpeed, r.down)
	climb := max(a.rise-r.gravity*a.dt/2, -terminal) * a.dt
	a.ceiling, a.rise = from.Y+climb, max(a.rise-r.gravity*a.dt, -terminal)

	hit, touches := s.inTheWay(level, from, climb+math.Copysign(groundReach, climb))
	a.touches = touches
	if touches && climb < 0 {
		s.Speed = min(s.Speed, r.horizontal)
		f.meet(&a, level, s, hit.Normal, min(hit.Fraction*(groundReach-climb), -climb), climb)
	}

	// Physics that steps the speed before the position falls half a tick sooner, and is honest.
	sink, pull := f.sink, r.pull
	if touches && climb >= 0 {
		sink = min(sink, 0)
	}
	if sink > 0 { // even a body that dives rises first
		pull, a.launched = r.gravity, true
	}
	pull = min(pull, maxSpeed)
	a.floor = min(from.Y+max(sink-pull*(a.dt+tick.Seconds())/2, -r.down)*a.dt, a.ceiling)
	a.sink = max(sink-pull*a.dt, -r.down)
	return a
}

// meet raises the ceiling of a fall that meets something, after it has fallen freely for part of its climb.
func (f *flight) meet(a *arc, level *collision.Level, s shape, normal r3.Vec, free, climb float64) {
	if found, ok := s.contact(level, a.from, groundReach-climb); ok {
		a.footing, a.tread = a.from.Y-found.gap, max(a.tread, found.height)
		a.ceiling = max(a.ceiling, a.footing)
		return
	}
	// A steep surface may lead down to ground. If not it slows the fall, by no more than the gentlest of them does.
	// The climb has gravity in it already. With more, a long step would find ground that the owner has yet to reach.
	s.Gravity = min(s.Gravity, 2*risingReach/max(a.dt*a.dt, 1e-9))
	slipped := character.State{Position: a.from, Velocity: r3.Vec{Y: climb/max(a.dt, 1e-9) - groundReach/max(a.dt, 1e-3)}}
	s.Step(level, &slipped, character.Input{}, a.dt)
	if a.dt > 0 && !slipped.Airborne {
		under, _ := s.contact(level, slipped.Position, groundReach)
		a.footing, a.tread = min(slipped.Position.Y, a.from.Y), max(a.tread, min(under.height, slipped.Position.Y+s.Radius))
		a.ceiling = max(a.ceiling, a.footing)
		return
	}
	if a.dt > 0 && normal.Y < sheer && slipped.Position.Y <= a.ceiling-groundReach { // it only grazes a wall
		return
	}
	a.ceiling = a.from.Y - free
	f.brushed += time.Duration(a.dt * float64(time.Second))
	if f.brushed > maxBrush {
		slide := max((climb+free)*s.MaxSlope/(1+s.MaxSlope*s.MaxSlope), -s.Speed*a.dt) // which is held to its speed
		a.ceiling += 0.8 * slide * s.MaxSlope
	}
}

// clamp returns the nearest point to another that the arc allows. Ground that is walked up or
// down goes faster than a jump or a fall, so a move may leave the arc if it ends on the ground.
func (a *arc) clamp(level *collision.Level, s shape, r rule, to r3.Vec, tick time.Duration) (r3.Vec, excess) {
	if a.floor <= to.Y && to.Y <= a.ceiling {
		return to, excess{}
	}
	slope, tickSlope := geom.Horizontal(r3.Sub(to, a.from))*s.MaxSlope, r.horizontal*tick.Seconds()*s.MaxSlope
	highest := a.footing + groundReach + min(slope, max(r.jumpHeight()-groundReach, min(tickSlope, maxStep)))
	lowest := a.floor - groundReach - min(slope, tickSlope)
	if to.Y > a.ceiling && to.Y <= highest || to.Y < a.floor && to.Y >= lowest && a.sink <= 0 && !a.launched {
		if _, ok := s.ground(level, s.sweep(level, a.from, to), risingReach); ok {
			return to, excess{}
		}
	}
	if a.steps(level, s, r, to, tick) {
		return to, excess{}
	}
	over := excess{rule: "gravity", claimed: to.Y, allowed: min(max(to.Y, a.floor), a.ceiling)}
	to.Y = over.allowed
	return to, over
}

// fly takes in a move along an arc, which ended at a height. Rose says that the owner's own path did.
func (f *flight) fly(r rule, a *arc, height float64, rose bool) {
	observed := (height - a.from.Y) / a.dt
	rounding := max(riseRounding, 1.5*grid/a.dt)
	if r.gravity == 0 {
		f.grounded, f.brushed = false, 0
		f.rise, f.sink = min(observed+rounding, r.up+riseRounding), max(min(observed-rounding, 0), -r.down)
		return
	}
	f.rise, f.sink = a.rise, a.sink
	if !a.touches {
		f.rise = min(a.rise, max(observed-r.gravity*a.dt/2+rounding, a.sink))
	}
	if observed > glancing && (rose || !f.grounded) || height > a.from.Y+groundReach {
		f.sink = max(f.sink, 0)
	}
}

// wedge lets seconds pass for a body that a steep surface holds up. Its controller goes on gathering speed.
func (f *flight) wedge(r rule, dt float64) { f.sink = max(f.sink-r.gravity*dt, -r.down) }

// reach returns how far below the feet ground counts. On the way up it must be touched.
func (f *flight) reach() float64 {
	if !f.grounded && f.rise > riseRounding {
		return risingReach
	}
	return groundReach
}

// probe takes in whether there is ground under a point.
func (f *flight) probe(at r3.Vec, grounded bool) {
	f.grounded, f.probed, f.known = grounded, at, true
	if grounded {
		f.rise, f.brushed = max(f.rise, 0), 0
	}
}

// land ends the fall of a body that has come to some footing at a vertical speed. Near
// ground that is not firm, its controller may still be falling, at up to twice the speed that shows.
// The loss is one tick's however long the move, or hovering in long moves would cancel a push.
func (f *flight) land(on footing, observed, lastLoss float64) {
	switch {
	case on.firm:
		f.sink = max(f.sink, 0)
	case observed > slipping:
		f.sink = max(f.sink, 2*min(observed, 0)-lastLoss)
	}
}

// launch adds a push's vertical speed.
func (f *flight) launch(rise float64) { f.rise, f.sink = f.rise+rise, f.sink+rise }

// launched reports whether the body must rise.
func (f *flight) launched() bool { return f.sink > 0 }

// set makes the body's vertical speed known.
func (f *flight) set(rise float64) {
	if f.launched() {
		f.rise, f.sink = rise, rise
	} else {
		f.rise, f.sink = rise, min(rise, 0)
	}
}

// handOver settles the vertical speed that a reset gives the owner, with a push that has not been sent.
func (f *flight) handOver(push float64) {
	if f.grounded && !f.launched() {
		f.rise = 0
	}
	f.set(f.rise)
	f.launch(push)
}
