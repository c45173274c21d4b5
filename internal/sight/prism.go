package sight

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/geom"
)

// seam is the metres by which every prism is grown, so that those which abut overlap in spite of rounding.
const seam = 2e-4

// space is how a world lies.
type space struct {
	flat        collision.Flat
	metre, seam float64 // in the world's units
}

func spaceOf(flat collision.Flat) space { return space{flat, flat.Metre(), seam * flat.Metre()} }

// laid turns the world's axes into the package's, and back.
func (s space) laid(v r3.Vec) r3.Vec {
	if s.flat.On() {
		v.Y, v.Z = v.Z, v.Y
	}
	return v
}

// prism is a convex polygon of the plan between two heights. It lies within a collider, but for the seam.
type prism struct {
	bounds box
	sides  []side
	blocks collision.Layers // of Sight, Walkers and ground. Zero here means that it is gone.
	// dome is, for part of a rounded shape, the heights of the shape's rounded top. Otherwise it is zero.
	dome  span
	place int32 // among its tree's prisms
}

// ground is the layer of what can be stood on. Unlike Walkers, it has one-way floors and what moves.
const ground = collision.OwnLayer

// side runs from a corner to the next side's. Its normal points out and has length 1.
type side struct{ corner, normal r2.Vec }

// chord returns the range of t for which from + t × step is within a tolerance of the prism's polygon.
func (p *prism) chord(from, step r2.Vec, t span, tolerance float64) span {
	for _, s := range p.sides {
		t.keep(r2.Dot(s.normal, step), r2.Dot(s.normal, r2.Sub(s.corner, from))+tolerance)
	}
	return t
}

func (p *prism) holds(v r2.Vec, tolerance float64) bool {
	for _, s := range p.sides {
		if r2.Dot(s.normal, r2.Sub(v, s.corner)) > tolerance {
			return false
		}
	}
	return true
}

// builder makes prisms. Emptied by reslicing, it uses their memory again.
type builder struct {
	space
	prisms []prism
	blocks collision.Layers // of those that are added next
}

// add makes a prism of a polygon, which may be as thin as a line.
func (b *builder) add(p *polygon, heights span) {
	if p.n < 2 || heights.empty() {
		return
	}
	// Each edge moves out by the seam. A box around it all keeps sharp corners short, and gives a line its ends.
	_, across := p.edge(0)
	across = unit(across)
	along := left(across)
	x, y := p.along(across).grown(b.seam), p.along(along).grown(b.seam)
	var grown polygon
	grown.setRect(r2.Vec{X: x.low, Y: y.low}, r2.Vec{X: x.high, Y: y.high})
	for i, v := range grown.corners() {
		grown.v[i] = r2.Add(r2.Scale(v.X, across), r2.Scale(v.Y, along))
	}
	for i := range p.n {
		start, normal := p.edge(i)
		if length(normal) > rounding*b.metre {
			normal = unit(normal)
			if limit := r2.Dot(normal, start) + b.seam; grown.along(normal).high > limit+b.seam/100 {
				grown.clip(normal, limit)
			}
		}
	}
	if grown.n < 3 || grown.n > mostCorners-2 { // a proof needs room to cut it twice
		return
	}
	b.prisms = slices.Grow(b.prisms, 1)[:len(b.prisms)+1]
	added := &b.prisms[len(b.prisms)-1]
	*added = prism{boxOf(&grown, heights.grown(b.seam)), slices.Grow(added.sides[:0], grown.n), b.blocks, span{}, 0}
	for i := range grown.n {
		start, normal := grown.edge(i)
		added.sides = append(added.sides, side{start, unit(normal)})
	}
}

// layersOf says what a collider stops, of what matters here.
func layersOf(c collision.Collider) (blocks collision.Layers) {
	if low, high := c.Bounds(); low == high {
		return 0
	}
	if c.Blocks.Has(collision.Sight) {
		blocks |= collision.Sight
	}
	if c.Blocks.Has(collision.Walkers) {
		blocks |= ground
		if c.OneWay == 0 {
			blocks |= collision.Walkers
		}
	}
	return blocks
}

func poseOf(c collision.Collider) geom.Pose {
	return geom.Pose{Position: c.Position, Rotation: geom.Oriented(c.Rotation)}
}

var worldAxes = [3]r3.Vec{{X: 1}, {Y: 1}, {Z: 1}}

// shape adds prisms that fill a collider which is no mesh, or much of it. It reports whether the collider is tilted,
// in which case they leave its slopes out.
func (b *builder) shape(c collision.Collider) (tilted bool) {
	centre, radius := b.laid(c.Position), c.Shape.Radius
	half := [3]float64{c.Shape.Half.X, c.Shape.Half.Y, c.Shape.Half.Z}
	var axes [3]r3.Vec
	for i, axis := range worldAxes {
		axes[i] = b.laid(r3.Rotation(poseOf(c).Rotation).Rotate(axis))
	}
	if half == [3]float64{} {
		axes = worldAxes
	}
	for up := range axes {
		i, j := (up+1)%3, (up+2)%3
		lean := math.Abs(axes[i].Y)*half[i] + math.Abs(axes[j].Y)*half[j] + length(plan(axes[up]))*half[up]
		if lean < b.seam/2 && math.Abs(axes[up].Y) > 0.999 {
			b.upright(centre, unit(plan(axes[i])), r3.Vec{X: half[i], Y: half[up], Z: half[j]}, radius)
			return false
		}
	}
	b.tilted(centre, axes, innerBox(c.Shape))
	return true
}

// innerBox returns half the size of a box within a shape.
func innerBox(s collision.Shape) r3.Vec {
	r := s.Radius / math.Sqrt(3)
	return r3.Add(s.Half, r3.Vec{X: r, Y: r, Z: r})
}

// rings are the sines of the latitudes at which a rounded shape gets a prism.
var rings = [...]float64{0.25, 0.45, 0.62, 0.77, 0.9, 0.97}

// upright adds a rounded box whose x lies along a direction of the plan.
func (b *builder) upright(centre r3.Vec, along r2.Vec, half r3.Vec, radius float64) {
	ring := func(sine float64) {
		var p polygon
		r := radius * math.Sqrt(1-sine*sine)
		step := math.Pi / 4
		if half.X == 0 && half.Z == 0 {
			step = math.Pi / 6
		}
		for quarter, sign := range [...]r2.Vec{{X: 1, Y: 1}, {X: -1, Y: 1}, {X: -1, Y: -1}, {X: 1, Y: -1}} {
			for i := range 3 {
				sin, cos := math.Sincos(float64(quarter)*math.Pi/2 + float64(i)*step)
				x, z := sign.X*half.X+r*cos, sign.Y*half.Z+r*sin
				p.add(r2.Add(plan(centre), r2.Add(r2.Scale(x, along), r2.Scale(z, left(along)))))
			}
		}
		b.add(&p, span{centre.Y, centre.Y}.grown(half.Y+radius*sine))
	}
	switch {
	case radius == 0:
		ring(0)
	case b.flat.On(): // only the cut at height 0 matters
		if sine := max(0, math.Abs(centre.Y)-half.Y) / radius; sine < 1 {
			ring(sine)
		}
	default:
		if half.Y > 0 {
			ring(0)
		}
		first := len(b.prisms)
		for _, sine := range rings {
			ring(sine)
		}
		for i := range b.prisms[first:] {
			b.prisms[first+i].dome = span{centre.Y + half.Y, centre.Y + half.Y + radius}
		}
	}
}

// tilted adds, for a few ranges of height, the part of the plan that a box fills throughout the range.
func (b *builder) tilted(centre r3.Vec, axes [3]r3.Vec, size r3.Vec) {
	half := [3]float64{size.X, size.Y, size.Z}
	band := func(heights span) {
		var p polygon
		all := r2.Vec{X: geom.Length(size), Y: geom.Length(size)}
		p.setRect(r2.Sub(plan(centre), all), r2.Add(plan(centre), all))
		for i, axis := range axes {
			for _, normal := range [...]r3.Vec{axis, r3.Scale(-1, axis)} {
				p.clip(plan(normal), half[i]+r3.Dot(normal, centre)-max(normal.Y*heights.low, normal.Y*heights.high))
			}
		}
		b.add(&p, heights)
	}
	if b.flat.On() {
		band(span{})
		return
	}
	const bands = 6
	reach := math.Abs(axes[0].Y)*half[0] + math.Abs(axes[1].Y)*half[1] + math.Abs(axes[2].Y)*half[2]
	edge := func(i int) float64 { return centre.Y + 0.95*reach*(2*float64(i)/bands-1) }
	band(span{edge(0), edge(bands)})
	for i := range bands {
		band(span{edge(i), edge(i + 1)})
	}
}

// block is an upright box that has not been turned, as tiles are.
type block struct {
	extent [3]span
	blocks collision.Layers
}

// addBlocks joins blocks that continue each other, so that a wall of tiles costs a proof as little as one wall.
func (b *builder) addBlocks(blocks []block) {
	for _, axis := range [...]int{1, 0, 2} {
		section := func(p, q block) int {
			i, j := (axis+1)%3, (axis+2)%3
			return cmp.Or(cmp.Compare(p.blocks, q.blocks),
				cmp.Compare(p.extent[i].low, q.extent[i].low), cmp.Compare(p.extent[i].high, q.extent[i].high),
				cmp.Compare(p.extent[j].low, q.extent[j].low), cmp.Compare(p.extent[j].high, q.extent[j].high))
		}
		slices.SortFunc(blocks, func(p, q block) int {
			return cmp.Or(section(p, q), cmp.Compare(p.extent[axis].low, q.extent[axis].low))
		})
		joined := blocks[:0]
		for _, next := range blocks {
			if n := len(joined) - 1; n >= 0 && section(joined[n], next) == 0 && next.extent[axis].low <= joined[n].extent[axis].high+b.seam {
				joined[n].extent[axis].include(next.extent[axis].high)
			} else {
				joined = append(joined, next)
			}
		}
		blocks = joined
	}
	for _, block := range blocks {
		var p polygon
		x, z := block.extent[0].grown(b.seam/100), block.extent[2].grown(b.seam/100) // a sheet's edges need lengths too
		p.setRect(r2.Vec{X: x.low, Y: z.low}, r2.Vec{X: x.high, Y: z.high})
		b.blocks = block.blocks
		b.add(&p, block.extent[1])
	}
}
