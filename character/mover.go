package character

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

const (
	maxLegs     = 5    // straight parts of one slide
	chordMargin = 0.05 // m that the straight line between a step's ends may cut into a collider
)

// gait is how a slide treats what it meets.
type gait int

const (
	walking gait = iota // climbs walkable ground; anything steeper is an upright wall
	gliding             // stays level: everything is an upright wall
	falling             // stops on walkable ground and steps, and slips along the rest
	lifting             // stops at anything
)

// mover is a character part-way through a step.
type mover struct {
	Config
	level   *collision.Level
	capsule collision.Collider // with its feet at the origin
	feet    r3.Vec

	origin r3.Vec  // where the step began
	leash  float64 // how far from origin it may end, horizontally
	lift   float64 // how far it may be raised to clear an edge
	floor  float64 // the height at which it last touched the ground

	strode    r3.Vec // what the last stride achieved
	deflected bool   // whether a wall changed it
	low       bool   // whether that wall may be a step
}

func (c Config) mover(level *collision.Level, feet r3.Vec) mover {
	c = c.WithDefaults()
	c.StepHeight = min(c.StepHeight, c.Height)
	return mover{Config: c, level: level, capsule: c.Collider(r3.Vec{}), feet: feet}
}

// Slide moves the character's feet by a displacement, sliding along what is in the way, and returns where they end.
// They go no further horizontally than asked, and only walkable ground lifts them.
func (c Config) Slide(level *collision.Level, feet, by r3.Vec) r3.Vec {
	m := c.mover(level, feet)
	m.begin(length(horizontal(by)))
	m.slide(by, walking)
	return m.feet
}

func (m *mover) begin(leash float64) { m.origin, m.leash = m.feet, leash }

func (m *mover) at(feet r3.Vec) collision.Collider {
	return collision.Collider{Shape: m.capsule.Shape, Position: r3.Add(feet, m.capsule.Position)}
}

func (m *mover) sweep(feet, by r3.Vec) (collision.Hit, bool) {
	c := m.at(feet)
	return m.level.Sweep(c, r3.Add(c.Position, by))
}

// advance slides by a stride and records how that went.
func (m *mover) advance(stride r3.Vec, g gait) {
	start := m.feet
	m.record(start, stride, m.slide(stride, g))
}

func (m *mover) record(start, stride r3.Vec, deflected bool) {
	m.deflected = deflected
	m.strode = horizontal(r3.Sub(m.feet, start))
	if got, asked := length(m.strode), length(stride); got > asked {
		m.strode = scale(m.strode, asked/got) // a wall must never add speed
	}
}

// slide moves by wish, or as near to it as the level allows, and reports whether it met a wall.
func (m *mover) slide(wish r3.Vec, g gait) (deflected bool) {
	planes := make([]r3.Vec, 0, maxLegs+maxLegs)
	for range maxLegs {
		leg := m.leashed(project(wish, planes))
		if !(dot(leg, leg) > 1e-18) {
			break
		}
		hit, blocked := m.sweep(m.feet, leg)
		if blocked {
			leg = scale(leg, hit.Fraction)
		}
		end := r3.Add(m.feet, leg)
		if m.cutsCorner(end) {
			break
		}
		m.feet = end
		normal := hit.Normal
		ground := m.walkable(normal)
		if !blocked || g == lifting || g == falling && (ground || m.onStair(hit)) {
			break
		}
		wish = scale(wish, 1-hit.Fraction)
		if g != gliding {
			planes = append(planes, normal)
		}
		if ground && g == walking {
			wish.Y = max(wish.Y, -dot(horizontal(wish), normal)/normal.Y)
			continue
		}
		deflected = true
		m.low = m.low || normal.Y > 0 || m.floor+m.StepHeight > m.feet.Y+m.Radius
		if g == gliding || g == walking && normal.Y > 0 {
			planes = append(planes, normalize(horizontal(normal)))
		}
	}
	return deflected
}

// leashed shortens a leg that would end beyond the leash.
func (m *mover) leashed(leg r3.Vec) r3.Vec {
	from, by := horizontal(r3.Sub(m.feet, m.origin)), horizontal(leg)
	a, b, c := dot(by, by), dot(from, by), dot(from, from)-float64(m.leash*m.leash)
	if a < 1e-24 || a+b+b+c <= 1e-12 {
		return leg
	}
	t := (math.Sqrt(max(float64(b*b)-float64(a*c), 0)) - b) / a
	return scale(leg, min(max(t, 0), 1))
}

// cutsCorner reports whether the straight line from the step's origin to end goes deeper than chordMargin into a
// collider. A server that is told only the ends of each step would take that for passing through a wall.
func (m *mover) cutsCorner(end r3.Vec) bool {
	chord, slim := r3.Sub(end, m.origin), m.at(m.origin)
	slim.Shape.Radius = max(m.Radius-chordMargin, 0)
	// Both ends are clear, so a short chord cannot get that deep.
	safe := float64(m.Radius*m.Radius) - float64(slim.Shape.Radius*slim.Shape.Radius)
	if m.feet == m.origin || dot(chord, chord) <= float64(4*safe) {
		return false
	}
	_, blocked := m.level.Sweep(slim, r3.Add(slim.Position, chord))
	return blocked
}

// escape moves feet out of the colliders that the capsule is in, and reports whether that found room.
func (m *mover) escape(feet r3.Vec) (r3.Vec, bool) {
	for range 8 {
		out, inside := m.level.Penetration(m.at(feet))
		if !inside {
			return feet, true
		}
		feet = r3.Add(feet, out)
	}
	return feet, false
}

// pushOut frees a character that starts inside something.
func (m *mover) pushOut() {
	start := m.feet
	if feet, free := m.escape(start); free {
		m.feet = feet
		return
	}
	// Colliders are handing it back and forth. Look further and further away for room.
	for distance := 0.01; distance < 100; distance += distance {
		for _, direction := range [...]r3.Vec{{Y: 1}, {X: 1}, {X: -1}, {Z: 1}, {Z: -1}} {
			m.feet = addScaled(start, direction, distance)
			if _, inside := m.level.Penetration(m.at(m.feet)); !inside {
				return
			}
		}
	}
	m.feet = start
}
