package gametest

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
)

const (
	// wallDepth is how far a body may sink into a solid, in metres.
	wallDepth = 0.06
	// groundReach is how far above the ground, in metres, a tick can find a body that has landed and jumped since the last.
	groundReach = 0.25
	// slopeSlack is a factor on the steepest ground, for rounding.
	slopeSlack = 1.03
	// poseStride is how many of a moving solid's past poses share one test.
	poseStride = 4
)

// A solidHistory knows where the room's solids have lately been, since an owner plays in the level that they last heard of.
type solidHistory struct {
	solids []*solid
	byID   map[collision.ID]*solid
}

type solid struct {
	id    collision.ID
	pose  collision.Collider
	seen  float64
	moved r3.Vec     // in this tick
	past  []pastPose // one for each time that it came, moved or went
}

type pastPose struct {
	collision.Collider
	until float64
}

func (h *solidHistory) update(o *Oracle) {
	first := h.byID == nil
	if first {
		h.byID = map[collision.ID]*solid{}
	}
	entities := o.level.Without(nil)
	entities.SetBase(nil) // the asset has no history
	for id, pose := range entities.All() {
		s := h.byID[id]
		switch {
		case !pose.Blocks.Has(collision.Walkers):
			continue
		case s == nil:
			s = &solid{id: id, pose: pose}
			h.byID[id], h.solids = s, append(h.solids, s)
			if !first {
				s.past = []pastPose{{pose, o.now}}
			}
		case s.pose != pose:
			s.past = append(s.past, pastPose{s.pose, o.now})
		}
		s.moved, s.pose, s.seen = r3.Sub(pose.Position, s.pose.Position), pose, o.now
	}
	h.solids = slices.DeleteFunc(h.solids, func(s *solid) bool {
		if s.seen < o.now && h.byID[s.id] == s {
			delete(h.byID, s.id)
			s.moved, s.past = r3.Vec{}, append(s.past, pastPose{s.pose, o.now})
		}
		for len(s.past) > 0 && s.past[0].until < o.now-o.longestLag() {
			s.past = s.past[1:]
		}
		return s.seen < o.now && len(s.past) == 0
	})
}

// settled reports whether a solid has been where it is since a time.
func (h *solidHistory) settled(id collision.ID, since float64) bool {
	s := h.byID[id]
	return id.InBase() || s != nil && (len(s.past) == 0 || s.past[len(s.past)-1].until < since)
}

// surroundings are what the level may be doing for a body in one tick.
type surroundings struct {
	// How far the solids that it is on or over have moved in this tick, and those that it may be touching since its owner last heard.
	carried, unheard travel
	touched          []collision.ID // those last
	overChange       bool           // it is on or over a solid that has lately changed
	atChange         bool           // it may be touching one
	shoved           bool           // one has come into it from the side, from above or deeply
	grounded         bool           // the controller could stand here, or just below
	resting          bool           // on that ground
	slanted          bool           // which is not level, or is an edge, or may be fallen through
	ground           float64
	slowed           bool // a surface that is too steep to stand on is in the way of a fall
}

func (h *solidHistory) around(m *mover) (s surroundings) {
	const below = 60 // metres, down to the lowest solid that could be carrying it
	body := m.limits.standing.Collider(m.at.Position)
	column := body
	column.Shape.Half.Y += below / 2
	column.Position.Y -= below / 2
	for _, solid := range h.solids {
		over, at := solid.near(body, column, m.heard())
		if over {
			s.carried.add(solid.moved)
		}
		if at {
			solid.addTravel(&s.unheard, m.heard())
			s.unheard[across] += 2 * body.Shape.Radius // where it was then may have been in the body's way
			s.touched = append(s.touched, solid.id)
			gap, out := m.limits.standing.Collider(r3.Sub(m.at.Position, m.moved)).Gap(solid.pose)
			struck := gap < -groundReach || gap < 0 && math.Hypot(out.X, out.Z) >= out.Y*m.limits.body.MaxSlope
			s.shoved = s.shoved || struck && solid.seen == m.oracle.now || gap < -wallDepth-groundReach // or its owner has only now heard
		}
		s.overChange, s.atChange = s.overChange || over, s.atChange || at
	}
	level := m.ground()
	s.findGround(level, m.limits.body, m.at.Position, m.travel[across])
	s.findTakeOff(level, m)
	s.findStep(level, m.limits.body, m.at.Position)
	s.resting = s.grounded && m.at.Position.Y-s.ground < 0.01 && m.moved.Y == 0
	if s.resting {
		hit, _ := m.limits.body.Ground(level, m.at.Position, groundReach)
		under, _ := level.Get(hit.ID)
		s.slanted = hit.Normal.Y < 0.999 || under.OneWay != 0
	}
	return s
}

// addTravel adds the way that a solid has come since a time.
func (s *solid) addTravel(sum *travel, since float64) {
	later := s.pose.Position
	for _, past := range slices.Backward(s.past) {
		if past.until < since {
			break
		}
		sum.add(r3.Sub(later, past.Position))
		later = past.Position
	}
}

// near reports whether a changing solid has been close to the column under a body, and to the body, since a time.
func (s *solid) near(body, column collision.Collider, since float64) (over, at bool) {
	if len(s.past) == 0 || s.past[len(s.past)-1].until < since {
		return false, false
	}
	size := s.pose.Shape.Radius + r3.Norm(s.pose.Shape.Half) + body.Shape.Radius
	later := s.pose
	for i := len(s.past) - 1; !at && i > -poseStride; i -= poseStride {
		past := s.past[max(i, 0)]
		reach := groundReach + r3.Norm(r3.Sub(later.Position, past.Position))
		if way := r3.Sub(past.Position, body.Position); math.Hypot(way.X, way.Z) <= size+reach {
			if gap, _ := column.Gap(past.Collider); gap <= reach {
				gap, _ = body.Gap(past.Collider)
				over, at = true, gap <= reach
			}
		}
		if past.until < since {
			break
		}
		later = past.Collider
	}
	return over, at
}

// dropped returns where the real controller is after a fall of up to some metres. It knows no stairs, which findStep judges apart from it.
func dropped(level *collision.Level, body character.Config, from r3.Vec, by float64) character.State {
	const dt = 0.01
	body.MaxFallSpeed, body.MaxSlope, body.StepHeight = by/dt, body.MaxSlope*slopeSlack, 0
	state := character.State{Position: from, Velocity: r3.Vec{Y: -by / dt}}
	body.Step(level, &state, character.Input{}, dt)
	return state
}

// findStep takes a body to be on the ground if it is part of the way up a step: beside an edge that is
// no lower than its feet, where it could stand on top of that edge, and also below it within the body's StepHeight.
func (s *surroundings) findStep(level *collision.Level, body character.Config, feet r3.Vec) {
	if !(body.StepHeight > 0) || s.grounded && s.ground >= feet.Y-grid {
		return
	}
	var edges []collision.Neighbour
	level.Near(body.Collider(feet), body.Radius/2+2*wallDepth, func(n collision.Neighbour) {
		known := slices.ContainsFunc(edges, func(e collision.Neighbour) bool { return r3.Norm(r3.Sub(e.Point, n.Point)) < grid })
		if !known && n.Normal.Y > 0 && n.Normal.Y < 0.999 && n.Point.Y > feet.Y-wallDepth {
			edges = append(edges, n)
		}
	})
	// standing returns the height of what bears a body that is let down from some metres out from an edge.
	standing := func(edge collision.Neighbour, out, depth float64) (float64, bool) {
		from := r3.Add(edge.Point, r3.Scale(out, r3.Unit(r3.Vec{X: edge.Normal.X, Z: edge.Normal.Z})))
		state := dropped(level, body, from, depth)
		hit, _ := body.Ground(level, state.Position, grid)
		return hit.Point.Y, !state.Airborne
	}
	for _, edge := range edges {
		below, onFloor := standing(edge, body.Radius+grid, body.StepHeight+body.Radius)
		// From any further out, the edge would be too steep, or the floor would be met first.
		tilt := min(math.Atan(body.MaxSlope), math.Acos(1-min(max(edge.Point.Y-below-grid, 0)/body.Radius, 1)))
		top, onTop := standing(edge, body.Radius*math.Sin(tilt), body.Radius)
		if onTop && onFloor && top > edge.Point.Y-wallDepth && edge.Point.Y-below <= body.StepHeight+wallDepth {
			s.grounded, s.ground = true, feet.Y
			return
		}
	}
}

// findGround asks the controller whether it could stand at or near a place that a tick's travel led to.
func (s *surroundings) findGround(level *collision.Level, body character.Config, feet r3.Vec, stride float64) {
	drop := func(from r3.Vec) bool {
		state := dropped(level, body, from, groundReach)
		s.slowed = s.slowed || from.Y-state.Position.Y < 0.99*groundReach
		s.grounded, s.ground = !state.Airborne, state.Position.Y
		return s.grounded
	}
	if drop(feet) || stride == 0 {
		return
	}
	// It may have touched an edge between two ticks.
	wide, near := body.Collider(r3.Sub(feet, r3.Vec{Y: groundReach})), false
	wide.Shape.Radius += stride
	level.Overlap(wide, func(collision.ID) bool {
		near = true
		return false
	})
	for i := 0; near && i < 8; i++ {
		x, z := math.Sincos(float64(i) * math.Pi / 4)
		if drop(body.Slide(level, feet, r3.Vec{X: x * stride, Z: z * stride})) {
			return
		}
	}
}

var wall = guarantee{"wall", "m"}

// A wallCheck keeps a body out of the solids that its owner must know of.
type wallCheck struct {
	path   [][2]r3.Vec    // in this tick
	placed float64        // when the game last moved it, and with it the end of the move that was playing
	inside []collision.ID // that it is in through no fault of its owner

	fitted float64 // when it was last shown crouching, or had room to stand
	wedged bool    // it has lacked that room since the game moved it or a solid
}

func (c *wallCheck) judge(m *mover, around surroundings) {
	const rounding = 0.001
	level, solids := m.barriers(), &m.oracle.solids
	firm := func(id collision.ID) bool { return solids.settled(id, m.heard()) && !slices.Contains(c.inside, id) }

	// A tick's straight line cuts the corners of its steps, so only the body's core is held to it.
	blocked := func(from, to r3.Vec) bool {
		core := m.limits.body.Collider(from)
		core.Shape.Radius = rounding
		hit, ok := level.Sweep(core, m.limits.body.Collider(to).Position)
		return ok && firm(hit.ID)
	}
	for _, line := range c.path {
		// A fast body's steps are longer than it is wide. It may have gone up and then over an edge, or over and then down.
		from, to := line[0], line[1]
		corner := r3.Vec{X: from.X, Y: to.Y, Z: from.Z}
		if to.Y < from.Y {
			corner = r3.Vec{X: to.X, Y: from.Y, Z: to.Z}
		}
		if !around.atChange && blocked(from, to) && (blocked(from, corner) || blocked(corner, to)) {
			m.note(wall, m.limits.body.Radius, wallDepth+rounding)
		}
	}
	body := m.limits.body.Collider(m.at.Position)
	var inside []collision.ID
	level.Overlap(body, func(id collision.ID) bool {
		pose, _ := level.Get(id)
		gap, _ := body.Gap(pose)
		if firm(id) && m.oracle.now-c.placed > 2.5*m.oracle.tick && !around.atChange {
			m.note(wall, -gap, wallDepth+rounding)
		} else if -gap > wallDepth {
			inside = append(inside, id)
		}
		return true
	})
	c.path, c.inside = c.path[:0], inside
	if m.limits.body.Height < m.limits.standing.Height {
		c.judgeUpright(m, around)
	}
}

// judgeUpright holds a body that could crouch, and is shown standing, to its full height.
func (c *wallCheck) judgeUpright(m *mover, around surroundings) {
	const rounding, staysTall = 0.001, 0.2 // metres; seconds for which one that has stood up is shown standing
	o := m.oracle
	out, _ := m.barriers().Penetration(m.limits.standing.Collider(m.at.Position))
	stance := ecs.Get[components.Stance](o.room.Game.World(), m.entity)
	switch depth := r3.Norm(out); {
	case depth <= wallDepth+rounding || stance != nil && stance.Crouched:
		c.fitted, c.wedged = o.now, false
	case around.atChange || o.now-c.placed <= 2.5*o.tick:
		c.wedged = true
	case !c.wedged && c.fitted < m.heard()-staysTall: // the stance is that of the newest move, which may have yet to play
		m.note(wall, depth, wallDepth+rounding)
	}
}
