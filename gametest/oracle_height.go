package gametest

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
)

var (
	height  = guarantee{"height", "m"}
	airtime = guarantee{"airtime", "s"}
	dive    = guarantee{"dive", "s"}
)

// A heightCheck keeps a body under the arc of some jump that it could have made.
type heightCheck struct {
	launches []launch
	// In each flight a body may wait once for its owner to hear of a reset.
	reset bool    // by the game, in this tick
	wait  float64 // seconds
}

// A launch is a jump that a body could be in.
type launch struct {
	y, speed float64 // with that of every push since
	left     float64 // when it left the ground
	at       float64 // when its arc began, which is the last time that a push could have come
}

func (c *heightCheck) shift(up float64) {
	for i := range c.launches {
		c.launches[i].y += up
	}
}

// add drops the launches that the new one is above at all times.
func (c *heightCheck) add(now, y, speed float64) {
	c.launches = slices.DeleteFunc(c.launches, func(l launch) bool { return l.y <= y && l.speed <= speed })
	c.launches = append(c.launches, launch{y, speed, now, now})
}

func (c *heightCheck) judge(m *mover, around surroundings, allowed allowance) {
	o, body, y := m.oracle, m.limits.body, m.at.Position.Y
	c.shift(around.carried[up])
	for i := range c.launches {
		if o.dt > o.tick { // a tick that makes up for a hitch may hide a landing
			c.launches[i].at += o.dt
		}
	}
	if around.resting {
		c.wait = 0
	}
	if c.reset {
		c.reset, c.wait = false, max(c.wait, m.link.lag)
	}
	if around.grounded && m.moved.Y > 0 && !around.atChange && !allowed.weightless && len(allowed.boosts) == 0 {
		c.judgeArrival(m)
	}
	if around.grounded && m.moved.Y <= 0 { // it has come down from any higher ground
		c.launches = slices.DeleteFunc(c.launches, func(l launch) bool { return l.y > y+groundReach })
	}
	switch {
	case allowed.weightless:
		c.add(o.now, y, max(allowed.up, m.limits.jumpSpeed()))
	case around.atChange:
		c.add(o.now, y+groundReach, m.limits.jumpSpeed())
	case around.grounded:
		c.add(o.now, around.ground, m.limits.jumpSpeed())
	}
	c.applyPushes(o.now, allowed.boosts)

	// The best case for the body is the launch that it is least above, and of those that it is under, the latest.
	above, late := math.Inf(1), math.Inf(1)
	lateness := func(l launch) float64 {
		apex := l.y + l.speed*l.speed/(2*body.Gravity)
		return o.now - l.at - l.speed/body.Gravity - fallTime(apex-y, body.Gravity, body.MaxFallSpeed)
	}
	for _, l := range c.launches {
		over := y - l.y - l.speed*l.speed/(2*body.Gravity)
		above = min(above, over)
		if over <= distanceSlack {
			late = min(late, lateness(l))
		}
	}
	m.note(height, above, distanceSlack)
	if above > distanceSlack {
		return
	}
	allowedLate := o.grace + 4*o.tick
	if m.member() {
		allowedLate = 4 * o.tick
	} else if owner := o.ownerOf(m.entity); owner != nil && owner.May&components.MayMove == 0 { // inputs drive it
		allowedLate += silenceMargin + m.link.jitter
	}
	m.note(airtime, late-c.wait, allowedLate)
	c.launches = slices.DeleteFunc(c.launches, func(l launch) bool { return lateness(l) > max(late, o.grace)+2*o.longestLag() })
	if around.slowed && !around.grounded {
		c.add(o.now, y, 0)
	}
}

// judgeArrival holds a body that has risen to some ground to what could have brought it there,
// before that ground excuses its height: a jump, or a step from where it last stood, and then a slope.
func (c *heightCheck) judgeArrival(m *mover) {
	o, body := m.oracle, m.limits.body
	if len(c.launches) == 0 || o.dt > o.tick { // a tick that makes up for a hitch may hide a landing
		return
	}
	highest := math.Inf(-1)
	for _, l := range c.launches {
		highest = max(highest, l.y+l.speed*l.speed/(2*body.Gravity))
		if o.now-l.left < 2.5*o.tick {
			highest = max(highest, l.y+max(body.StepHeight, 0)+groundReach)
		}
	}
	stride := max(m.travel[across], m.limits.across*o.tick) // a step may play over two ticks
	m.note(height, m.at.Position.Y-highest-stride*body.MaxSlope, distanceSlack)
}

// applyPushes gives each upward push that may be in use to the launches that have not had it.
func (c *heightCheck) applyPushes(now float64, boosts []*boost) {
	for _, b := range boosts {
		if b.rise <= 0 {
			continue
		}
		for i, l := range c.launches {
			if l.left > b.launched {
				c.launches[i].speed += b.rise
			}
			c.launches[i].at = now
		}
		b.launched = now
	}
}

// fallTime returns how long a fall from rest takes.
func fallTime(metres, gravity, fastest float64) float64 {
	speeding := min(max(metres, 0), fastest*fastest/(2*gravity))
	return math.Sqrt(2*speeding/gravity) + max(metres-speeding, 0)/fastest
}

const (
	longestMove = 0.25  // seconds that one move covers
	grid        = 0.001 // metres. A rise within it is rounding.
)

// A diveCheck holds a fall to the time that gravity needs for it.
type diveCheck struct {
	top, since float64 // where and when the fall began
	silence    float64 // the most since then
	rise, line float64 // the last tick's metres up, and the seconds for which it has risen about as fast
	fell       bool    // so it may have stopped as it slips past an edge, with its speed
	unknown    bool    // something else has had a hand in this fall
}

func (c *diveCheck) judge(m *mover, around surroundings, allowed allowance) {
	o, y := m.oracle, m.at.Position.Y
	if m.moved.Y > 0 && !around.resting && (around.slowed || m.moved.Y < grid && c.fell) { // a steep face pushes it out, and it goes on gathering speed
		c.top = max(c.top, y)
	} else if m.moved.Y > 0 || around.resting && (!around.slanted || !c.fell) {
		// A long move is a straight line, which hides a top as early as its middle.
		line := 0.0
		if math.Abs(m.moved.Y-c.rise) < 0.3*c.rise {
			line = min(c.line+o.dt, longestMove)
		}
		*c = diveCheck{top: y, since: o.now - max(line, c.line)/2, rise: m.moved.Y, line: line}
	}
	c.fell = c.fell || m.moved.Y < 0
	if around.grounded || m.moved.Y < 0 && m.underSlope() { // a slope is not a fall
		c.top += min(m.moved.Y, 0)
	}
	pushed := slices.ContainsFunc(allowed.boosts, func(b *boost) bool { return b.rise < 0 })
	c.unknown = c.unknown || pushed || around.overChange || allowed.weightless || allowed.dives
	c.silence = max(c.silence, m.link.silence)
	if c.unknown {
		return
	}
	// The top may have come between two ticks, and a long move is a straight line that sags below its arc.
	sag := m.limits.body.Gravity * longestMove * longestMove / 8
	sag += max(m.limits.body.StepHeight-m.limits.body.Radius, 0) // that much of a step down is taken at once
	needed, passed := fallTime(c.top-y-sag, m.limits.body.Gravity, math.MaxFloat32)-3*o.tick, o.now-c.since
	o.note(dive, m.entity, needed-steadyPace*passed, min(max(c.silence, jitterBuffer), (o.pace-steadyPace)*passed+o.tick), c.silence)
}

// underSlope reports whether the body has just run along the underside of something, which turns it downward.
func (m *mover) underSlope() bool {
	body := m.limits.body.Collider(m.at.Position)
	hit, ok := m.barriers().Sweep(body, r3.Add(body.Position, r3.Vec{Y: wallDepth}))
	return ok && r3.Dot(hit.Normal, r3.Vec{X: m.moved.X, Z: m.moved.Z}) < 0
}
