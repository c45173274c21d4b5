package gametest

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

var (
	height  = guarantee{"height", "m"}
	airtime = guarantee{"airtime", "s"}
	dive    = guarantee{"dive", "s"}
	push    = guarantee{"push", "s"}
)

// A heightCheck keeps a body under the arc of some jump that it could have made.
type heightCheck struct {
	launches []launch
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
	c.shift(around.lifted)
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
	m.note(airtime, late, o.grace+3*o.tick)
	c.launches = slices.DeleteFunc(c.launches, func(l launch) bool { return lateness(l) > max(late, o.grace)+o.longestLag() })
	if around.slowed && !around.grounded {
		c.add(o.now, y, 0)
	}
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

// A diveCheck holds a fall to the time that gravity needs for it.
type diveCheck struct {
	top, since float64 // where and when the fall began
	silence    float64 // the most since then
	unknown    bool    // something else has had a hand in this fall
}

func (c *diveCheck) judge(m *mover, around surroundings, allowed allowance) {
	o, y := m.oracle, m.at.Position.Y
	resting := around.grounded && y-around.ground < 0.01 && m.moved.Y == 0
	if m.moved.Y > 0 || resting {
		*c = diveCheck{top: y, since: o.now}
	}
	if around.grounded { // a slope is not a fall
		c.top += min(m.moved.Y, 0)
	}
	pushed := slices.ContainsFunc(allowed.boosts, func(b *boost) bool { return b.rise < 0 })
	c.unknown = c.unknown || pushed || around.overChange || allowed.weightless
	c.silence = max(c.silence, m.link.silence)
	if c.unknown {
		return
	}
	// The top may have come between two ticks.
	needed, passed := fallTime(c.top-y-distanceSlack, m.limits.body.Gravity, math.MaxFloat32)-2*o.tick, o.now-c.since
	o.note(dive, m.entity, needed-steadyPace*passed, min(max(c.silence, jitterBuffer), (o.pace-steadyPace)*passed+o.tick), c.silence)
}

// A pushCheck sees that pushes take hold. It follows only those whose effect no legal move could hide.
type pushCheck struct {
	waiting []*awaitedPush
	resting bool // in the last tick
}

type awaitedPush struct {
	at        float64
	way       r3.Vec // of length 1: up, or along the ground
	speed     float64
	gone      float64 // metres along the way
	low, high float64 // of its heights
	lag       float64 // the most since the push
}

func (c *pushCheck) add(m *mover, velocity r3.Vec) {
	c.waiting = nil
	if slices.ContainsFunc(m.speed.boosts, func(b *boost) bool { return b.added && b.ends >= m.oracle.now-m.oracle.longestLag() }) {
		return // two pushes may cancel
	}
	y, across := m.at.Position.Y, math.Hypot(velocity.X, velocity.Z)
	if across > 0 {
		c.waiting = append(c.waiting, &awaitedPush{at: m.oracle.now, way: r3.Vec{X: velocity.X / across, Z: velocity.Z / across}, speed: across})
	}
	if velocity.Y > 0 && c.resting {
		c.waiting = append(c.waiting, &awaitedPush{at: m.oracle.now, way: r3.Vec{Y: 1}, speed: velocity.Y, low: y, high: y})
	}
}

func (c *pushCheck) judge(m *mover, around surroundings, allowed allowance) {
	o, body, y := m.oracle, m.limits.body, m.at.Position.Y
	c.resting = around.grounded && y-around.ground < 0.01 && m.moved.Y == 0
	fastest := allowed.across
	for _, b := range allowed.boosts {
		if !b.added {
			fastest = max(fastest, b.speed)
		}
	}
	c.waiting = slices.DeleteFunc(c.waiting, func(p *awaitedPush) bool {
		var least, takes float64 // metres and seconds
		if p.way.Y > 0 {
			// The owner may be falling when they hear of it, which at worst leaves a quarter of its height.
			p.low, p.high = min(p.low, y), max(p.high, y)
			p.gone, least, takes = p.high-p.low, p.speed*p.speed/(8*body.Gravity), p.speed/body.Gravity
		} else {
			// The owner may run against it.
			net := max(p.speed-o.pace*fastest, 0)
			p.gone += max(r3.Dot(m.moved, p.way), 0)
			least, takes = net*net/(2*body.Acceleration)-net*o.tick, p.speed/body.Acceleration
		}
		thin := body.Collider(m.at.Position)
		thin.Shape.Half.Y -= wallDepth
		thin.Shape.Radius += wallDepth / 2
		_, blocked := o.room.Game.Level().Sweep(thin, r3.Add(thin.Position, r3.Scale(least+groundReach, p.way)))
		if blocked || around.overChange || allowed.weightless || p.gone >= least-distanceSlack {
			return true
		}
		p.lag = max(p.lag, m.link.lag)
		m.note(push, o.now-p.at-takes, p.lag)
		return o.now-p.at-takes > o.longestLag()
	})
}
