package gametest

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

var (
	distance = guarantee{"distance", "s"}
	rise     = guarantee{"rise", "s"}
	fall     = guarantee{"fall", "s"}
)

const (
	distanceSlack = 0.05  // metres, in any window
	shoveTicks    = 3     // over which a step out of a solid can show
	slowest       = 0.001 // m/s that stand in for a limit of 0
)

// A speedCheck holds distance, rise and fall to the limits, and grants, pushes and lowered limits to their ends.
type speedCheck struct {
	across, up, down timeCheck
	history          []pastSpeeds // the last is the present
	boosts           []*boost
	shovedUntil      float64
}

// pastSpeeds are limits, and the last time at which they applied.
type pastSpeeds struct {
	speeds
	until float64
}

// A boost is leave to go some way beyond the limit, once. Any window in which it could still be in use has it as a credit.
type boost struct {
	speed    float64 // m/s, held for lasts and then braked from
	added    bool    // the speed is on top of the limit, as a push's is
	lasts    float64
	rise     float64    // m/s, of a push; less than 0 is down
	mode     speeds     // of a grant
	ends     float64    // on the oracle's clock, when it should be over
	counted  float64    // the last time that it was in use
	worth    [3]float64 // seconds of credit: across, up and down
	launched float64    // the last time that it could have started a jump
}

// allowance is what an entity may do in a tick.
type allowance struct {
	speeds
	boosts []*boost // that may be in use
}

func (c *speedCheck) add(m *mover, b boost) {
	_, braking := m.limits.braking(b.from(m.limits.speeds), m.limits.across)
	b.ends, b.counted, b.launched = m.oracle.now+b.lasts+braking, always, always
	c.boosts = append(c.boosts, &b)
}

// from returns the speed that a boost brakes from.
func (b *boost) from(s speeds) float64 {
	if b.added {
		return b.speed + s.across
	}
	return b.speed
}

func (c *speedCheck) grant(m *mover, mode speeds, seconds float64) {
	c.add(m, boost{speed: mode.across, lasts: seconds + m.oracle.tick, mode: mode}) // the step in which it ends counts whole
}

// push adds to whatever speed the other boosts may have given.
func (c *speedCheck) push(m *mover, velocity r3.Vec) {
	b := boost{speed: math.Hypot(velocity.X, velocity.Z), added: true, rise: velocity.Y}
	had := 0.0
	for _, other := range c.boosts {
		if b.speed > 0 && other.ends >= m.heard() {
			had = max(had, other.speed)
		}
	}
	b.speed += had
	c.add(m, b)
}

// metres returns how far beyond the limits a boost can take a body: across, up and down.
func (b *boost) metres(l promise, s speeds) [3]float64 {
	from := b.from(s)
	across, _ := l.braking(from, s.across)
	across += max(from-s.across, 0) * b.lasts
	up, down := across*l.body.MaxSlope, across*l.body.MaxSlope
	slowing := min(l.body.Gravity, l.body.Acceleration)
	if b.rise > 0 {
		up += (s.up + b.rise) * (s.up + b.rise) / (2 * slowing)
	} else if b.rise < 0 {
		down += (s.down - b.rise) * (s.down - b.rise) / (2 * slowing)
	}
	return [3]float64{across, up, down}
}

// allowance returns the highest limits that the owner may not yet know to have ended.
func (c *speedCheck) allowance(m *mover) allowance {
	now, present := m.oracle.now, m.limits.speeds
	if n := len(c.history); n > 0 && c.history[n-1].speeds == present {
		c.history[n-1].until = now
	} else {
		if n > 0 && m.limits.hasBody && c.history[n-1].across > present.across {
			c.add(m, boost{speed: c.history[n-1].across})
		}
		c.history = append(c.history, pastSpeeds{present, now})
	}
	forgotten := now - m.oracle.longestLag()
	c.history = slices.DeleteFunc(c.history, func(p pastSpeeds) bool { return p.until < forgotten })
	c.boosts = slices.DeleteFunc(c.boosts, func(b *boost) bool { return b.ends < forgotten })

	var a allowance
	for _, past := range c.history {
		if past.until+m.oracle.tick >= m.heard() {
			a.speeds = a.or(past.speeds)
		}
	}
	for _, b := range c.boosts {
		if b.ends >= m.heard() {
			a.boosts = append(a.boosts, b)
			a.speeds = a.or(speeds{up: b.mode.up, down: b.mode.down, weightless: b.mode.weightless, dives: b.mode.dives})
		}
	}
	return a
}

func (c *speedCheck) judge(m *mover, around surroundings) allowance {
	o, allowed := m.oracle, c.allowance(m)
	checks := [3]*timeCheck{&c.across, &c.up, &c.down}
	most := [3]float64{max(allowed.across, slowest), max(allowed.up, slowest), max(allowed.down, slowest)}
	carried := [3]float64{around.carried, around.lifted, around.lowered}
	travel := [3]float64{m.across, m.up, m.down}
	if around.shoved {
		c.shovedUntil = o.now + shoveTicks*o.tick
	}
	if o.now < c.shovedUntil { // the way out of a solid can be of any length
		carried = travel
	}
	for i, moved := range travel {
		checks[i].open(o)
		checks[i].pass(o)
		checks[i].excuse(m.link.silence, distanceSlack/most[i])
		checks[i].charge(max(moved-carried[i], 0)/most[i], always)
	}
	for _, b := range allowed.boosts {
		for i, metres := range b.metres(m.limits, allowed.speeds) {
			// Windows that have not had the credit get it, and all get more if a lower limit has made it worth more time.
			checks[i].charge(-b.worth[i], b.counted)
			if more := metres/most[i] - b.worth[i]; more > 0 {
				checks[i].charge(-more, always)
				b.worth[i] += more
			}
		}
		b.counted = o.now
	}
	for i, g := range [3]guarantee{distance, rise, fall} {
		checks[i].judge(o, g, m.entity)
	}
	return allowed
}
