package physics

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

const (
	slowestBounce = 0.5  // m/s, on top of a step's gravity, under which a body settles instead
	stillness     = 0.1  // m/s²; friction holds an island that would gather speed more slowly
	settled       = 1e-9 // m/s that count as none
	bouncePasses  = 8
	gripPasses    = 24
)

// A contact is where a touches b, or the level if b is nil.
type contact struct {
	a, b             *mover
	solid            collision.ID
	point, normal    r3.Vec // the normal is from b towards a
	bounce, friction float64

	impact float64 // the speed of its hardest bounce
	load   float64 // the impulse along the normal that keeps it from closing
	grip   float64 // the largest impulse that friction may give
	drag   r3.Vec  // the impulse that friction has given
}

// relative is a's velocity as b sees it.
func (c *contact) relative() r3.Vec {
	if c.b == nil {
		return c.a.velocity
	}
	return r3.Sub(c.a.velocity, c.b.velocity)
}

// opening is the speed at which the gap grows.
func (c *contact) opening() float64 { return dot(c.relative(), c.normal) }

func (c *contact) sliding() r3.Vec { return addScaled(c.relative(), c.normal, -c.opening()) }

// yield is the change in relative velocity for each unit of impulse.
func (c *contact) yield() float64 {
	if c.b == nil {
		return c.a.yield
	}
	return c.a.yield + c.b.yield
}

// push gives a an impulse, and b the opposite.
func (c *contact) push(impulse r3.Vec) {
	c.a.velocity = addScaled(c.a.velocity, impulse, c.a.yield)
	if c.b != nil {
		c.b.velocity = addScaled(c.b.velocity, impulse, -c.b.yield)
	}
}

// A solver finds the velocities with which an island leaves its contacts.
type solver struct {
	contacts []contact
	support
}

// solve changes the island's velocities at a time within a step of dt. None of its stages can add energy.
func (s *solver) solve(island []*mover, now, dt float64) {
	if len(s.contacts) == 0 {
		return
	}
	s.rebound(now, dt)
	s.bear(island, s.contacts)
	if s.rub() {
		s.hold(island, float64(stillness*dt))
		s.bear(island, s.contacts)
	}
	for _, m := range island {
		if dot(m.velocity, m.velocity) < settled*settled {
			m.velocity = r3.Vec{}
		}
	}
}

// rebound bounces one pair at a time, so that a blow passes along a row of balls.
func (s *solver) rebound(now, dt float64) {
	for range bouncePasses {
		bounced := false
		for i := range s.contacts {
			bounced = s.contacts[i].rebound(now, dt) || bounced
		}
		if !bounced {
			return
		}
	}
}

func (c *contact) rebound(now, dt float64) bool {
	// A falling body's velocity is its mean over the step, which is the true one only at the step's middle.
	// Reflecting that would gain or lose height with each bounce, so the true velocity is reflected.
	gravity := c.a.gravity
	if c.b != nil {
		gravity -= c.b.gravity
	}
	speed := float64(float64(gravity*c.normal.Y)*(now-float64(dt/2))) - c.opening()
	if speed <= slowestBounce+math.Abs(float64(gravity*dt)) {
		return false
	}
	c.impact = max(c.impact, speed)
	if c.bounce == 0 {
		return false // bear stops it, and all that it leans on, at once
	}
	impulse := float64((1+c.bounce)*speed) / c.yield()
	drag := shortened(scale(c.sliding(), -1/c.yield()), float64(c.friction*impulse))
	c.push(addScaled(drag, c.normal, impulse))
	return true
}

// rub applies friction, and reports whether there was any. Each push is the one that leaves the least energy within
// its contact's limits, and those limits only widen, so the energy only falls.
func (s *solver) rub() bool {
	rough := false
	for i := range s.contacts {
		c := &s.contacts[i]
		rough = rough || c.friction > 0 && c.load > 0
	}
	if !rough {
		return false
	}
	for range gripPasses {
		change := 0.0
		for i := range s.contacts {
			c := &s.contacts[i]
			yield := c.yield()
			load := max(c.load-c.opening()/yield, 0)
			c.grip = max(c.grip, float64(c.friction*load))
			drag := shortened(addScaled(c.drag, c.sliding(), -1/yield), c.grip)
			impulse := addScaled(r3.Sub(drag, c.drag), c.normal, load-c.load)
			c.push(impulse)
			c.load, c.drag, change = load, drag, max(change, float64(dot(impulse, impulse)*yield)*yield)
		}
		if change < settled*settled {
			break
		}
	}
	return true
}

// hold stops an island that is all but still and has a grip on the level. What rub leaves undone would be a creep.
func (s *solver) hold(island []*mover, speed float64) {
	anchored := false
	for i := range s.contacts {
		anchored = anchored || s.contacts[i].b == nil && s.contacts[i].grip > 0
	}
	for _, m := range island {
		if !anchored || length(m.velocity) > speed {
			return
		}
	}
	for _, m := range island {
		m.velocity = r3.Vec{}
	}
}
