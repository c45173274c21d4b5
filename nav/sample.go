package nav

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/level"
)

// Sample makes the grid of a 3D level for a character. It has every floor with room for the body, also above another,
// and joins them where the character's controller walks both ways: over slopes and stairs, with no jump or fall.
func Sample(l *level.Level, body character.Config, with ...Option) *Grid {
	g, o := newGrid(l, body.WithDefaults(), with)
	g.lay(o, cellFor(g.body.Radius), 0)
	g.build(&floors{Grid: g, top: o.bounds.Max.Y + skin, bottom: o.bounds.Min.Y - skin})
	return g
}

// skin is the gap in metres that keeps a probe off the surface that it starts from.
const skin = 0.01

// floors is the terrain of a 3D level.
type floors struct {
	*Grid
	top, bottom float64
	plain       []bool // by node: the body rests on the ground below its centre, rather than on an edge beside it

	// These are for the column in hand.
	found  []floor
	passed []collision.ID
}

// floor is a place in a column where the body fits.
type floor struct {
	height float64
	plain  bool
}

func (f *floors) addFloors(heights []float64, column r3.Vec) []float64 {
	f.found = f.found[:0]
	for ground := range f.surfaces(column) {
		f.try(ground)
	}
	// The column may pass through a crack that no foot would notice, with ground on both sides of it.
	aside := r3.Vec{X: f.body.Radius / 4, Z: f.body.Radius / 6}
	for ground := range f.surfaces(r3.Add(column, aside)) {
		if f.taken(ground.Point.Y) {
			continue
		}
		across, margin := r3.Sub(ground.Point, r3.Scale(2, aside)), r3.Vec{Y: 5 * skin}
		if other, found := f.solids.Ray(r3.Add(across, margin), r3.Sub(across, margin)); found && other.Fraction > 0 {
			ground.Point = lerp(ground.Point, other.Point, 0.5)
			f.try(ground)
		}
	}
	slices.SortFunc(f.found, func(a, b floor) int { return cmp.Compare(a.height, b.height) })
	for _, found := range f.found {
		heights, f.plain = append(heights, found.height), append(f.plain, found.plain)
	}
	return heights
}

// taken reports whether the column has a floor already that leaves no room for another at a height.
func (f *floors) taken(height float64) bool {
	return slices.ContainsFunc(f.found, func(other floor) bool { return math.Abs(other.height-height) < f.body.Height })
}

func (f *floors) try(ground collision.Hit) {
	if f.taken(ground.Point.Y) {
		return
	}
	if height, plain, fits := f.rest(ground); fits {
		f.found = append(f.found, floor{height, plain})
	}
}

// surfaces lists where a column crosses ground that is not too steep, from the top.
func (f *floors) surfaces(column r3.Vec) iter.Seq[collision.Hit] {
	return func(yield func(collision.Hit) bool) {
		from, to := column, column
		from.Y, to.Y = f.top, f.bottom
		f.passed = f.passed[:0]
		for from.Y > to.Y {
			rest := f.solids.Without(f.passed)
			hit, found := rest.Ray(from, to)
			if !found || hit.Fraction > 0 && f.walkable(hit.Normal) && !yield(hit) {
				return
			}
			if c, _ := f.solids.Get(hit.ID); c.Mesh == nil {
				f.passed = append(f.passed, hit.ID) // a ray that starts inside it would hit it again
			}
			from.Y = hit.Point.Y - skin
		}
	}
}

func (l *lattice) walkable(normal r3.Vec) bool {
	return normal.Y > 0 && math.Hypot(normal.X, normal.Z) <= normal.Y*l.body.MaxSlope
}

// rest lowers the body onto the ground that a ray has found. Its round foot is higher than the ground on a slope, at the
// foot of one, and beside a step.
func (g *Grid) rest(ground collision.Hit) (height float64, plain, fits bool) {
	onSlope := g.body.Radius * (1/ground.Normal.Y - 1)
	highest := max(g.stepHeight(), g.body.Radius*(math.Hypot(1, min(g.body.MaxSlope, 2))-1))
	for _, more := range [...]float64{0, 0.1, 0.25, 0.5, 0.75, 1} {
		feet := ground.Point
		feet.Y += onSlope + skin + more*highest
		if c := g.collider(feet); !overlaps(g.solids, c) {
			fraction, _ := sweep(g.solids, c, feet, ground.Point)
			height = lerp(feet, ground.Point, fraction).Y
			return height, height < ground.Point.Y+onSlope+skin, true
		}
	}
	return 0, false, false
}

func (f *floors) walks(a, b int32) bool {
	from, to := f.position(a), f.position(b)
	if from.Y > to.Y {
		from, to = to, from
	}
	// Most links are on open ground, where one sweep says what the controller would.
	gentle := to.Y-from.Y <= f.cell*f.body.MaxSlope/2 && f.cell <= f.body.Radius
	if f.plain[a] && f.plain[b] && gentle {
		raised := f.collider(r3.Add(from, r3.Vec{Y: skin}))
		if _, free := sweep(f.solids, raised, from, to); free {
			return true
		}
	}
	return f.simulate(from, to)
}

// simulate walks the controller from one node to another that is no lower, and reports whether it gets there on the
// ground and in a straight line.
func (f *floors) simulate(from, to r3.Vec) bool {
	const dt = 1.0 / 30
	strides := math.Ceil(2 * f.cell / f.body.Radius)
	body := f.body
	body.Speed, body.Acceleration = f.cell/strides/dt, 1e6
	state := character.State{Position: from}
	way := r3.Unit(r3.Vec{X: to.X - from.X, Z: to.Z - from.Z})
	for range 2*int(strides) + 1 { // slopes and steps may slow it
		left := r3.Dot(r3.Sub(to, state.Position), way)
		if left < skin {
			break
		}
		wish := r3.Scale(min(1, left*strides/f.cell), way)
		body.Step(f.solids, &state, character.Input{X: float32(wish.X), Z: float32(wish.Z)}, dt)
		if state.Position.Y < from.Y-f.stepHeight()-skin || state.Airborne && state.Velocity.Y < -1.5*body.Gravity*dt {
			return false
		}
	}
	miss := r3.Sub(state.Position, to)
	return math.Hypot(miss.X, miss.Z) <= f.body.Radius/8 && math.Abs(miss.Y) <= max(f.stepHeight(), 5*skin)
}
