package gametest

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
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

// A travel is the metres of a path in each direction.
type travel [3]float64

const (
	across = iota
	up
	down
)

func (t *travel) add(by r3.Vec) {
	t[across] += math.Hypot(by.X, by.Z)
	t[up] += max(by.Y, 0)
	t[down] += max(-by.Y, 0)
}

// A speedCheck holds distance, rise and fall to the limits, and grants, pushes and lowered limits to their ends.
type speedCheck struct {
	time        [3]timeCheck // for each direction
	history     []pastSpeeds // the last is the present
	boosts      []*boost
	heard       [2]float64 // in the last two ticks
	shovedUntil float64
	aboard      []collision.ID // the moving solids that it may be touching
	placed      bool           // by the game since the last tick, so it has not boarded them
	boarding    travel         // what they may yet catch it up by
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
	if !b.added { // it waits for an owner who has stopped
		b.ends += m.oracle.grace
		if b.lasts > 0 { // and so does the braking after a grant
			b.ends += m.oracle.grace
		}
	} else if b.rise != 0 || m.limits.walk != nil { // pushCheck judges how late it is
		b.ends += m.oracle.grace + longestResume
	}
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

// lower lets a body brake from a limit that has just ended. A push in the same tick was on top of that limit.
func (c *speedCheck) lower(m *mover, from float64) {
	for _, b := range c.boosts {
		if b.added && b.speed > 0 && b.counted == always {
			b.speed += from - m.limits.across
			b.ends += from / m.limits.body.Acceleration
		}
	}
	c.add(m, boost{speed: from})
}

// metres returns how far beyond the limits a boost can take a body: across, up and down.
func (b *boost) metres(l promise, s speeds) travel {
	from := b.from(s)
	far, _ := l.braking(from, s.across)
	far += max(from-s.across, 0) * b.lasts
	t := travel{far, far * l.body.MaxSlope, far * l.body.MaxSlope}
	slowing := min(l.body.Gravity, l.body.Acceleration)
	if b.rise > 0 {
		t[up] += (s.up + b.rise) * (s.up + b.rise) / (2 * slowing)
	} else if b.rise < 0 {
		t[down] += (s.down - b.rise) * (s.down - b.rise) / (2 * slowing)
	}
	return t
}

// allowance returns the highest limits that the owner may not yet know to have ended.
func (c *speedCheck) allowance(m *mover) allowance {
	now, present := m.oracle.now, m.limits.speeds
	if n := len(c.history); n > 0 && c.history[n-1].speeds == present {
		c.history[n-1].until = now
	} else {
		if n > 0 && m.limits.hasBody && c.history[n-1].across > present.across {
			c.lower(m, c.history[n-1].across)
		}
		c.history = append(c.history, pastSpeeds{present, now})
	}
	forgotten := now - m.oracle.longestLag()
	c.history = slices.DeleteFunc(c.history, func(p pastSpeeds) bool { return p.until < forgotten })
	c.boosts = slices.DeleteFunc(c.boosts, func(b *boost) bool { return b.ends < forgotten })

	// The rules see a change in the next tick, and the step that has begun by then plays to its end.
	heard := min(m.heard(), c.heard[0], c.heard[1])
	c.heard = [2]float64{m.heard(), c.heard[0]}
	var a allowance
	for _, past := range c.history {
		if past.until+m.link.step >= heard {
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

// own returns a tick's travel without what moving solids account for, given the speed limits.
func (c *speedCheck) own(m *mover, around surroundings, most [3]float64) (own travel) {
	o := m.oracle
	if around.shoved {
		c.shovedUntil = o.now + shoveTicks*o.tick
	}
	if o.now < c.shovedUntil { // the way out of a solid can be of any length
		c.aboard = nil
		return travel{}
	}
	// An owner boards a solid where they last heard of it, and is then brought to where it is.
	if !c.placed && slices.ContainsFunc(around.touched, func(id collision.ID) bool { return !slices.Contains(c.aboard, id) }) {
		c.boarding = around.unheard
	}
	c.aboard, c.placed = around.touched, false
	for i, moved := range m.travel {
		own[i] = max(moved-around.carried[i], 0)
		if around.atChange {
			// What it moves without the body is owed too.
			c.boarding[i] = min(c.boarding[i]+max(around.carried[i]-moved, 0), around.unheard[i])
			caught := min(max(own[i]-most[i]*o.dt, 0), c.boarding[i])
			own[i], c.boarding[i] = own[i]-caught, c.boarding[i]-caught
		}
	}
	return own
}

func (c *speedCheck) judge(m *mover, around surroundings) allowance {
	o, allowed, checks := m.oracle, c.allowance(m), &c.time
	most := [3]float64{max(allowed.across, slowest), max(allowed.up, slowest), max(allowed.down, slowest)}
	slack := travel{distanceSlack, distanceSlack, distanceSlack}
	if step := m.limits.body.StepHeight; m.limits.hasBody && step > 0 { // which may be taken at once
		slack[up], slack[down] = distanceSlack+step, distanceSlack+step
	}
	for i, moved := range c.own(m, around, most) {
		checks[i].unbuffered = m.member()
		checks[i].open(o)
		checks[i].pass(o)
		checks[i].excuse(m.oracle, m.link.silence, slack[i]/most[i])
		checks[i].charge(moved/most[i], always)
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
