package sight

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

const (
	mostNear  = 96   // prisms around a walker that are looked at
	mostWalls = 6    // that bound one walk
	sunk      = 0.05 // m that a walker may be inside what stops it
)

// walk finds the planes that a walker cannot pass.
//
// It supposes that the nearest floor, ceiling and walls all hold, and checks that each is solid wherever the walker could
// meet it without first passing another. One that is not is dropped, and the rest are checked again. Whatever remains
// holds, because a path that left would have to pass some plane first.
type walk struct {
	scene    *Scene
	reach    [8]float64 // how far it may move toward each point of the compass
	up, down float64

	centre r3.Vec
	shape  collision.Shape
	near   [mostNear]*prism
	found  int
	walls  [mostWalls]wall
	n      int
}

// wall is a plane of the plan. The walker can move by a gap along its normal, and then touches it with a point of its own.
type wall struct {
	normal, contact r2.Vec
	gap             float64
	// margin is 0, or the walker's radius once the plane has been moved on by that much. The contact is then its
	// middle, which cannot pass within the margin of a doorway's edge.
	margin float64
}

// limit finds the walls, and shortens up and down.
func (w *walk) limit(walker collision.Collider) {
	s := w.scene
	w.centre, w.shape = s.laid(walker.Position), collision.Shape{Half: s.laid(walker.Shape.Half), Radius: walker.Shape.Radius}
	if s.flat.On() {
		w.centre.Y = 0
		w.gather(span{})
		w.findWalls(span{})
		return
	}
	body := span{w.centre.Y, w.centre.Y}.grown(w.shape.Half.Y + w.shape.Radius)
	w.gather(span{body.low - w.down, body.high + w.up}.grown(s.seam))
	// A wall must stop the lowest of the walker's widest part, which stays where it is in a crouch.
	waist := w.shape.Radius + min(w.shape.Half.X, w.shape.Half.Y, w.shape.Half.Z)
	floor, ceiling := w.nearest(-1, -body.low-sunk*s.metre), w.nearest(1, body.high-sunk*s.metre)
	for range 4 {
		up, down, heights := w.up, w.down, span{body.low + waist - w.down, body.low + waist + w.up}
		if floor != nil {
			down = min(down, max(0, body.low-floor.bounds.high.Y))
			heights.low = body.low + waist - down
		}
		if ceiling != nil {
			up = min(up, max(0, ceiling.bounds.low.Y-body.high))
			heights.high = min(heights.high, ceiling.bounds.low.Y)
		}
		w.findWalls(heights)
		switch {
		case floor != nil && !w.spans(floor, floor.bounds.high.Y-s.seam):
			floor = w.nearest(-1, s.seam-floor.bounds.high.Y)
		case ceiling != nil && !w.spans(ceiling, ceiling.bounds.low.Y+s.seam):
			ceiling = w.nearest(1, ceiling.bounds.low.Y+s.seam)
		default:
			w.up, w.down = up, down
			return
		}
	}
	w.findWalls(span{body.low + waist - w.down, body.low + waist + w.up})
}

func (w *walk) gather(heights span) {
	x, z := extent(w.shape, compass[0])+w.scene.seam, extent(w.shape, compass[2])+w.scene.seam
	area := box{
		r3.Vec{X: w.centre.X - x - w.reach[4], Y: heights.low, Z: w.centre.Z - z - w.reach[6]},
		r3.Vec{X: w.centre.X + x + w.reach[0], Y: heights.high, Z: w.centre.Z + z + w.reach[2]},
	}
	for _, tree := range w.scene.trees {
		tree.each(&area, collision.Walkers, func(o *prism) bool {
			if w.found < mostNear {
				w.near[w.found] = o
				w.found++
			}
			return w.found < mostNear
		})
	}
}

// nearest returns the first prism straight above the walker if sign is 1, or below it if -1, beyond sign × height = from.
func (w *walk) nearest(sign, from float64) (best *prism) {
	least := endless
	for _, o := range w.near[:w.found] {
		if start := min(sign*o.bounds.low.Y, sign*o.bounds.high.Y); start >= from && start < least && o.holds(plan(w.centre), 0) {
			best, least = o, start
		}
	}
	return best
}

// spans reports whether a floor or a ceiling, with its neighbours, is everywhere that the walker's middle can get to.
func (w *walk) spans(first *prism, height float64) bool {
	var area polygon
	area.setOctagon(plan(w.centre), &w.reach)
	for _, wall := range w.walls[:w.n] {
		area.clip(wall.normal, r2.Dot(wall.normal, plan(w.centre))+max(wall.gap, w.scene.seam))
	}
	c := cover{scene: w.scene, layer: collision.Walkers, height: height, tries: mostTiles}
	return c.fills(&area, first)
}

// contact returns a point of the walker that is furthest in a direction of the plan, and stays so in a crouch.
func (w *walk) contact(direction r2.Vec) r2.Vec {
	corner := r2.Vec{X: w.shape.Half.X * sign(direction.X), Y: w.shape.Half.Z * sign(direction.Y)}
	if up := w.scene.flat.Up(); w.scene.flat.Side && direction.Y*up < 0.99 {
		corner.Y = -up * w.shape.Half.Z
	}
	return r2.Add(plan(w.centre), r2.Add(corner, r2.Scale(w.shape.Radius, direction)))
}

func sign(x float64) float64 {
	if math.Abs(x) < rounding {
		return 0
	}
	return math.Copysign(1, x)
}

// findWalls finds those that hold throughout a range of heights.
func (w *walk) findWalls(heights span) {
	w.n = 0
	var tall [mostNear]*prism
	n := 0
	for _, o := range w.near[:w.found] {
		if !o.bounds.heights().covers(heights) {
			continue
		}
		tall[n] = o
		n++
		for i, s := range o.sides {
			if r2.Dot(s.normal, r2.Sub(plan(w.centre), s.corner)) <= 0 {
				continue
			}
			normal := opposite(s.normal)
			contact := w.contact(normal)
			gap := r2.Dot(normal, r2.Sub(s.corner, contact))
			end := o.sides[(i+1)%len(o.sides)].corner
			faces := r2.Cross(normal, r2.Sub(s.corner, contact))*r2.Cross(normal, r2.Sub(end, contact)) <= 0
			if faces && gap > -sunk*w.scene.metre {
				w.suppose(wall{normal, contact, gap, 0})
			}
		}
	}
	for i := 0; i < w.n; i++ {
		switch wall := &w.walls[i]; {
		case w.solid(i, tall[:n]):
			continue
		case wall.margin == 0 && w.shape.Radius > 0 && w.shape.Half.X == 0 && w.shape.Half.Z == 0:
			wall.contact, wall.gap, wall.margin = plan(w.centre), wall.gap+w.shape.Radius, w.shape.Radius
		default:
			w.n--
			*wall = w.walls[w.n]
		}
		i = -1
	}
}

// suppose adds a wall. Of two that are likely the faces of one, as in a mesh, it keeps the nearer.
func (w *walk) suppose(next wall) {
	for i, old := range w.walls[:w.n] {
		if r2.Dot(old.normal, next.normal) > 0.9999 && math.Abs(old.gap-next.gap) < w.scene.metre {
			if next.gap < old.gap {
				w.walls[i] = next
			}
			return
		}
	}
	if w.n < mostWalls {
		w.walls[w.n] = next
		w.n++
	}
}

// solid reports whether a wall has no opening where the walker could meet it.
func (w *walk) solid(i int, tall []*prism) bool {
	wall, seam := w.walls[i], w.scene.seam
	move, along := r2.Scale(max(wall.gap, 0), wall.normal), left(wall.normal)
	meets := everything
	for j, direction := range compass {
		meets.keep(r2.Dot(direction, along), w.reach[j]-r2.Dot(direction, move))
	}
	for j, other := range w.walls[:w.n] {
		if j != i {
			meets.keep(r2.Dot(other.normal, along), max(other.gap, 0)+seam-r2.Dot(other.normal, move))
		}
	}
	from := r2.Add(wall.contact, r2.Scale(wall.gap+seam, wall.normal))
	for grew := true; grew && !meets.empty(); {
		grew = false
		for _, o := range tall {
			filled := o.chord(from, along, everything, 0)
			if wide := filled.grown(0.85 * wall.margin); !filled.empty() && wide.low <= meets.low && wide.high > meets.low {
				meets.low, grew = wide.high, true
			}
		}
	}
	return meets.empty()
}
