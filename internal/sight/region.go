package sight

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/geom"
)

// A Body is an eye or a target, with how far it may move.
type Body struct {
	// Centre and Shape are what sees or is seen, not turned. An eye is the zero Shape.
	Centre r3.Vec
	Shape  collision.Shape
	// Reach is how far it may move across the ground. Up and Down are ignored in a world that is seen from above.
	Reach, Up, Down float64
	// Drift is a move across the ground, from anywhere along which its reach also counts. A side view ignores it.
	Drift r3.Vec
	// Walker is the upright shape that walls stop, where it is now. With the zero Shape, the body passes through walls.
	Walker collision.Collider
}

// A Region holds every place that a body can reach. The zero Region is never hidden, and nothing is hidden from it.
type Region struct {
	name   uint64 // a hash of the rest, and not zero
	bounds box
	plan   polygon
	body   Body   // that it was made for
	at     uint32 // the scene's clock then
}

func (r *Region) holds(v r3.Vec) bool {
	return r.bounds.heights().grown(1e-3).has(v.Y) && r.plan.holds(plan(v))
}

// compass is the outward normals of an octagon.
var compass = [8]r2.Vec{
	{X: 1}, {X: math.Sqrt2 / 2, Y: math.Sqrt2 / 2}, {Y: 1}, {X: -math.Sqrt2 / 2, Y: math.Sqrt2 / 2},
	{X: -1}, {X: -math.Sqrt2 / 2, Y: -math.Sqrt2 / 2}, {Y: -1}, {X: math.Sqrt2 / 2, Y: -math.Sqrt2 / 2},
}

// setOctagon makes the polygon whose sides are at given distances from a centre.
func (p *polygon) setOctagon(centre r2.Vec, distances *[8]float64) {
	p.n = 0
	for i, normal := range compass {
		here, next := distances[i], distances[(i+1)%8]
		v := r2.Add(centre, r2.Add(r2.Scale(here, normal), r2.Scale(next*math.Sqrt2-here, left(normal))))
		if p.n == 0 || length(r2.Sub(v, p.v[p.n-1])) > 1e-7 && length(r2.Sub(v, p.v[0])) > 1e-7 {
			p.add(v)
		}
	}
}

// extent returns how far a shape, on the package's axes, reaches in a direction of the plan.
func extent(s collision.Shape, direction r2.Vec) float64 {
	return s.Radius + s.Half.X*math.Abs(direction.X) + s.Half.Z*math.Abs(direction.Y)
}

// Reach sets r to where a body can get. A walker's region ends at a wall, floor or ceiling that it cannot get around.
func (s *Scene) Reach(r *Region, b Body) {
	centre, shape := s.laid(b.Centre), collision.Shape{Half: s.laid(b.Shape.Half), Radius: b.Shape.Radius}
	sizes := r3.Vec{X: b.Reach, Y: b.Up, Z: b.Down}
	if !geom.Within(centre, 1e9) || !geom.Within(shape.Half, 1e9) || !geom.Within(sizes, 1e9) || !geom.Within(b.Drift, 1e9) || !(math.Abs(shape.Radius) < 1e9) {
		*r = Region{}
		return
	}
	slack := s.seam / 10 // so that a point has an area
	w := walk{scene: s, up: max(0, b.Up), down: max(0, b.Down)}
	for i, direction := range compass {
		w.reach[i] = s.toward(direction, &b) + slack
		if s.flat.Side {
			rise := direction.Y * s.flat.Up()
			w.reach[i] = max(0, b.Reach)*math.Abs(direction.X) + max(rise*w.up, -rise*w.down) + slack
		}
	}
	if s.flat.On() {
		centre.Y, w.up, w.down = 0, 0, 0
	}
	distances := w.reach
	for i, direction := range compass {
		distances[i] += max(0, extent(shape, direction))
	}
	r.plan.setOctagon(plan(centre), &distances)
	if b.Walker.Shape != (collision.Shape{}) {
		w.limit(b.Walker)
	}
	for _, wall := range w.walls[:w.n] {
		if limit := r2.Dot(wall.normal, plan(centre)) + extent(shape, wall.normal) + max(wall.gap, -s.seam); r.plan.along(wall.normal).low < limit-slack {
			r.plan.clip(wall.normal, limit)
		}
	}
	heights := span{-w.down, w.up}.grown(slack)
	if !s.flat.On() {
		heights = span{centre.Y + heights.low, centre.Y + heights.high}.grown(max(0, shape.Half.Y+shape.Radius))
	}
	r.bounds = boxOf(&r.plan, heights)
	r.name = 0
	r.mix(r2.Vec{X: heights.low, Y: heights.high})
	for _, v := range r.plan.corners() {
		r.mix(v)
	}
	r.name |= 1
	r.body, r.at = b, s.clock
}

// toward returns how far a body may move in a direction of the plan, in a world that is no side view.
func (s space) toward(direction r2.Vec, b *Body) float64 {
	return max(0, b.Reach) + max(0, r2.Dot(direction, plan(s.laid(b.Drift))))
}

// Holds reports whether a region that was made earlier has all that a body can now get to. It costs far less than [Scene.Reach].
func (s *Scene) Holds(r *Region, b Body) bool {
	was := &r.body
	if r.name == 0 || r.at < s.opened || b.Shape != was.Shape || b.Walker.Shape != was.Walker.Shape {
		return false
	}
	moved, centre := r3.Sub(b.Centre, was.Centre), s.laid(b.Centre)
	if b.Walker.Shape != (collision.Shape{}) && !(r3.Norm2(r3.Sub(r3.Sub(b.Walker.Position, was.Walker.Position), moved)) < s.seam*s.seam) {
		return false
	}
	within, rise := true, moved.Y*s.flat.Up()
	for _, direction := range compass {
		within = within && r2.Dot(direction, plan(s.laid(moved)))+s.toward(direction, &b) <= s.toward(direction, was)
	}
	if s.flat.Side {
		within = math.Abs(moved.X)+b.Reach <= was.Reach
	}
	if s.flat.On() {
		centre.Y = 0
	}
	level := s.flat.On() && !s.flat.Side
	// What stopped the walker still does, if it has not been put on the other side.
	return within && (level || rise+b.Up <= was.Up+s.seam && b.Down-rise <= was.Down+s.seam) && r.holds(centre)
}

func (r *Region) mix(v r2.Vec) {
	for _, x := range [...]float64{v.X, v.Y} {
		r.name = (r.name ^ math.Float64bits(x)) * 0x9e3779b97f4a7c15
		r.name ^= r.name >> 29
	}
}
