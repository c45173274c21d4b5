package physics

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

const (
	largest = 1e9 // of any number that is given

	// A state is rounded before it is sent. These two leave room for that, so that what rests stays at rest.
	skin    = 2e-3 // metres apart that count as touching
	deepest = 1e-3 // metres of overlap that are left alone

	graze      = 1e-6 // metres that a body may sink in unnoticed, so that rounding does not stop a slide
	lookAround = 1.0  // metres of travel up to which the solids near a body show that its way is clear

	// A light ball between two heavy bodies can rattle without end, so a body's impacts in one step are bounded.
	maxBounces = 12 // after these it no longer bounces, which ends a rattle and keeps the momentum
	maxImpacts = 32 // after these it is halted
)

// A world is the working memory of one step.
//
// A step goes from impact to impact. At each, the bodies that touch those involved, directly or through others, form
// an island. The solver gives the island velocities with which none of its contacts closes. Shapes are convex and
// move in straight lines, so a contact that is not closing never will, and only the other pairs need watching.
type world struct {
	level   scaled
	dt      float64
	movers  []mover
	touched []Contact

	islands int // how many there have been
	island  []*mover
	near    []collision.Neighbour // the solids around each of the island's members in turn
	solver  solver
}

func (w *world) reset(level *collision.Level, dt float64) {
	clear(w.movers)
	w.level, w.dt, w.islands, w.movers, w.touched = scaledLevel(level), dt, 0, w.movers[:0], w.touched[:0]
}

func (w *world) add(item int, b *Body, k *Kind) {
	if !(dot(b.Position, b.Position) <= largest*largest && dot(b.Velocity, b.Velocity) <= largest*largest) {
		return
	}
	l := &w.level
	m := mover{
		body: b, item: item, position: l.in(b.Position), velocity: l.in(b.Velocity), yield: 1, bounce: k.Bounce, friction: k.Friction,
		radius: k.Radius / l.metre, half: max(float64(k.Height/2)-k.Radius, 0) / l.metre, gravity: float64(k.Gravity*l.up) / l.metre,
	}
	if k.Mass > 0 {
		m.yield = 1 / k.Mass
	}
	m.velocity = scale(m.velocity, 1/(1+float64(k.Drag*w.dt)))
	m.velocity.Y -= float64(m.gravity * w.dt)
	w.movers = append(w.movers, m)
}

func (w *world) step() {
	for range partingPasses {
		if !w.partBodies() {
			break
		}
	}
	for i := range w.movers {
		if m := &w.movers[i]; m.island == 0 {
			w.resolve(0, m, nil)
		}
	}
	for now := 0.0; ; {
		t, a, b := w.nextImpact()
		if a == nil {
			break
		}
		now = max(now, t)
		w.resolve(now, a, b)
	}
	for i := range w.movers {
		m := &w.movers[i]
		*m.body = Body{Position: w.level.out(m.at(w.dt)), Velocity: w.level.out(m.velocity), Grounded: m.grounded}
		if m.halted() {
			m.body.Velocity = w.level.out(m.kept)
		}
	}
}

// nextImpact finds the earliest that is left in the step. It has no b if it is with the level, and no a if there is none.
func (w *world) nextImpact() (when float64, a, b *mover) {
	when = math.Inf(1)
	for i := range w.movers {
		m := &w.movers[i]
		if m.strikeAt < when {
			when, a, b = m.strikeAt, m, nil
		}
		for j := i + 1; j < len(w.movers); j++ {
			if t := meeting(m, &w.movers[j], w.dt); t < when {
				when, a, b = t, m, &w.movers[j]
			}
		}
	}
	return when, a, b
}

// resolve brings the island around a, and b if there is one, to the given time, and sets it on its new course.
//
// Each call counts against a and b. A halted body has no impact with the level or with another that is halted, so
// every impact counts against one that still moves, and the step ends.
func (w *world) resolve(now float64, a, b *mover) {
	w.islands++
	w.island, w.near, w.solver.contacts = w.island[:0], w.near[:0], w.solver.contacts[:0]
	for _, m := range [...]*mover{a, b} {
		if m == nil {
			continue
		}
		w.enlist(m, now)
		m.impacts++
		if m.impacts > maxImpacts && !m.halted() {
			m.halt()
		}
	}
	for i := 0; i < len(w.island); i++ { // it grows meanwhile
		w.touchLevel(w.island[i], now)
		w.touchBodies(w.island[i], now)
	}
	for i := range w.solver.contacts {
		if c := &w.solver.contacts[i]; c.a.impacts > maxBounces || c.b != nil && c.b.impacts > maxBounces {
			c.bounce = 0
		}
	}
	w.solver.solve(w.island, now, w.dt)
	for i := range w.solver.contacts {
		w.report(&w.solver.contacts[i])
	}
	for _, m := range w.island {
		w.lookAhead(m)
	}
}

func (w *world) enlist(m *mover, now float64) {
	m.position, m.since, m.island = m.at(now), now, w.islands
	w.island = append(w.island, m)
}

// touchBodies adds m's contacts with other bodies, and brings those into the island.
func (w *world) touchBodies(m *mover, now float64) {
	for i := range w.movers {
		other := &w.movers[i]
		if other == m || !within(m, other, r3.Sub(m.position, other.at(now)), skin) {
			continue
		}
		if other.island != w.islands {
			w.enlist(other, now)
		}
		if m.item > other.item || m.halted() && other.halted() {
			continue // each pair is added once, by its first
		}
		_, normal := separation(m, other, r3.Sub(m.position, other.position))
		w.solver.contacts = append(w.solver.contacts, contact{
			a: m, b: other, normal: normal, point: pointBetween(m, other, normal),
			bounce: max(m.bounce, other.bounce), friction: min(m.friction, other.friction),
		})
	}
}

// pointBetween is where a touches b. Capsules that stand side by side touch along a line, and this is its middle.
func pointBetween(a, b *mover, normal r3.Vec) r3.Vec {
	low, high := max(a.position.Y-a.half, b.position.Y-b.half), min(a.position.Y+a.half, b.position.Y+b.half)
	core := a.position
	core.Y = min(max(float64((low+high)/2), core.Y-a.half), core.Y+a.half)
	return addScaled(core, normal, -a.radius)
}

// report notes a contact for the caller, and what it says about the ground.
func (w *world) report(c *contact) {
	const flat = 0.707 // the normal's Y at a slope of 45°
	leaving := c.opening() > slowestBounce
	if leaving && c.impact == 0 {
		return
	}
	made := Contact{A: c.a.item, B: -1, Solid: c.solid, Point: w.level.out(c.point), Normal: c.normal, Speed: float64(c.impact * w.level.metre)}
	upward := float64(c.normal.Y * w.level.up)
	c.a.grounded = c.a.grounded || !leaving && upward > flat
	if c.b != nil {
		made.B = c.b.item
		c.b.grounded = c.b.grounded || !leaving && upward < -flat
	}
	i := slices.IndexFunc(w.touched, func(old Contact) bool { return old.A == made.A && old.B == made.B && old.Solid == made.Solid })
	if i < 0 {
		w.touched = append(w.touched, made)
	} else if made.Speed > w.touched[i].Speed {
		w.touched[i] = made
	}
}
