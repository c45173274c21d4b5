package gametest

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

var (
	push   = guarantee{"push", "s"}
	frozen = guarantee{"frozen", "m"}
)

// A pushCheck sees that pushes take hold. It follows only those whose effect no legal move could hide.
type pushCheck struct {
	waiting []*awaitedPush
	resting bool // in the last tick
}

type awaitedPush struct {
	at          float64
	way         r3.Vec // of length 1: up, or along the ground
	speed       float64
	gone        float64 // metres along the way
	low, high   float64 // of its heights
	lag         float64 // the most since the push
	connections int     // of its owner, at the push
}

func (c *pushCheck) add(m *mover, velocity r3.Vec) {
	c.waiting = nil
	if slices.ContainsFunc(m.speed.boosts, func(b *boost) bool { return b.added && b.ends >= m.oracle.now-m.oracle.longestLag() }) {
		return // two pushes may cancel
	}
	y, flat := m.at.Position.Y, math.Hypot(velocity.X, velocity.Z)
	if flat > 0 {
		c.waiting = append(c.waiting, &awaitedPush{at: m.oracle.now, way: r3.Vec{X: velocity.X / flat, Z: velocity.Z / flat}, speed: flat, connections: m.link.connections})
	}
	if velocity.Y > 0 && c.resting {
		c.waiting = append(c.waiting, &awaitedPush{at: m.oracle.now, way: r3.Vec{Y: 1}, speed: velocity.Y, low: y, high: y, connections: m.link.connections})
	}
}

func (c *pushCheck) judge(m *mover, around surroundings, allowed allowance) {
	o, body, y := m.oracle, m.limits.body, m.at.Position.Y
	c.resting = around.resting
	fastest := allowed.across
	for _, b := range allowed.boosts {
		if !b.added {
			fastest = max(fastest, b.speed)
		}
	}
	c.waiting = slices.DeleteFunc(c.waiting, func(p *awaitedPush) bool {
		var least, takes float64 // metres and seconds
		if p.way.Y > 0 {
			// The owner may be falling when they hear of it, which at worst leaves a quarter of its height, and ends their move first.
			p.low, p.high = min(p.low, y), max(p.high, y)
			p.gone, least, takes = p.high-p.low, p.speed*p.speed/(8*body.Gravity), p.speed/body.Gravity+longestMove
		} else {
			// The owner may run against it.
			net := max(p.speed-o.pace*fastest, 0)
			p.gone += max(r3.Dot(m.moved, p.way), 0)
			least, takes = net*net/(2*body.Acceleration)-net*o.tick, p.speed/body.Acceleration
		}
		thin := body.Collider(m.at.Position)
		thin.Shape.Half.Y -= wallDepth
		thin.Shape.Radius += wallDepth / 2
		_, blocked := m.barriers().Sweep(thin, r3.Add(thin.Position, r3.Scale(least+groundReach, p.way)))
		if blocked || around.overChange || allowed.weightless || p.gone >= least-distanceSlack {
			return true
		}
		p.lag = max(p.lag, m.link.lag)
		if (p.way.Y > 0 || m.limits.walk != nil) && m.link.connections != p.connections { // it then waits as a body in the air does
			p.lag = max(p.lag, m.link.lag+o.grace+longestResume)
		}
		m.note(push, o.now-p.at-takes, p.lag)
		return o.now-p.at-takes > o.longestLag()
	})
}

// A freezeCheck adds up how far a frozen entity goes that no push, platform or fall accounts for.
type freezeCheck struct {
	count  int
	gone   float64 // metres
	adrift bool    // it was pushed, and has no Body to say how soon it stops
	landed bool    // so that any rise is a jump
	aboard bool    // a moving solid had it in the last tick, and may have in this one until the game moved it
}

func (c *freezeCheck) judge(m *mover, around surroundings, allowed allowance) {
	pushed := slices.ContainsFunc(allowed.boosts, func(b *boost) bool { return b.added })
	c.adrift = c.count > 0 && (c.adrift || pushed && !m.limits.hasBody)
	carried := around.overChange || c.aboard && m.walls.placed == m.oracle.now
	c.aboard = around.overChange
	if c.count == 0 || pushed || c.adrift || carried || around.slowed && !around.resting {
		*c = freezeCheck{count: c.count, adrift: c.adrift, aboard: c.aboard}
		return
	}
	c.gone += m.travel[across]
	if allowed.weightless {
		c.gone += m.travel[up] + m.travel[down]
	} else if c.landed {
		c.gone += m.travel[up]
	}
	c.gone, c.landed = max(c.gone, 0), c.landed || around.resting
	m.note(frozen, c.gone, distanceSlack)
}
