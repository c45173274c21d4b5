package tiled

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// halfDepth is how far colliders reach along z, in pixels, beyond their least half side. The shortest way out of
// one is then never along z, for any body that is smaller.
const halfDepth = 4096

// piece is a collider in the plane: a box with rounded corners, turned about its centre.
type piece struct {
	r2.Box         // before it is turned
	radius float64 // of the corners
	angle  float64 // radians, within a right angle of none
	oneWay collision.OneWay
	blocks collision.Layers
}

// turned returns a box whose x axis lies along a direction.
func turned(centre, half, along r2.Vec) piece {
	if along.X < 0 {
		along = r2.Scale(-1, along)
	}
	return piece{Box: r2.Box{Min: r2.Sub(centre, half), Max: r2.Add(centre, half)}, angle: math.Atan2(along.Y, along.X)}
}

func (p piece) moved(by r2.Vec) piece {
	p.Box = p.Add(by)
	return p
}

// core is half the size of the box inside the rounded corners.
func (p piece) core() r2.Vec {
	size := p.Size()
	return r2.Vec{X: max(0, size.X/2-p.radius), Y: max(0, size.Y/2-p.radius)}
}

func (p piece) collider() collision.Collider {
	centre, core := p.Center(), p.core()
	c := collision.Collider{
		Shape:    collision.Shape{Half: r3.Vec{X: core.X, Y: core.Y, Z: halfDepth + min(core.X, core.Y)}, Radius: p.radius},
		Position: r3.Vec{X: centre.X, Y: centre.Y},
		OneWay:   p.oneWay,
		Blocks:   p.blocks,
	}
	if p.angle != 0 {
		c.Rotation = Rotation(p.angle)
	}
	return c
}

// Rotation returns a turn in the plane, by radians from x towards y.
func Rotation(angle float64) quat.Number {
	sin, cos := math.Sincos(angle / 2)
	return quat.Number{Real: cos, Kmag: sin}
}

func (p piece) bounds() r2.Box {
	if p.angle == 0 {
		return p.Box
	}
	sin, cos := math.Sincos(math.Abs(p.angle))
	core := p.core()
	half := r2.Vec{X: cos*core.X + sin*core.Y + p.radius, Y: sin*core.X + cos*core.Y + p.radius}
	// A slope that ends at the map's edge must not widen it by a rounding error.
	tidy := func(v r2.Vec) r2.Vec { return r2.Vec{X: math.Round(v.X*1e6) / 1e6, Y: math.Round(v.Y*1e6) / 1e6} }
	return r2.Box{Min: tidy(r2.Sub(p.Center(), half)), Max: tidy(r2.Add(p.Center(), half))}
}

func (p piece) upright() bool { return p.angle == 0 && p.radius == 0 }

// extend widens p over q and reports true, if the two make one box and q starts within p.
func (p *piece) extend(q piece) bool {
	if !p.upright() || !q.upright() || p.oneWay != q.oneWay || p.blocks != q.blocks || p.Min.Y != q.Min.Y || p.Max.Y != q.Max.Y || q.Min.X > p.Max.X {
		return false
	}
	p.Max.X = max(p.Max.X, q.Max.X)
	return true
}

// merge joins upright boxes into rows, and rows of equal width into blocks, across chunks and layers, if they
// block the same. One-way boxes join only into rows, since the top of each is a floor.
func merge(pieces []piece) []piece {
	var boxes, oneWay, others []piece
	for _, p := range pieces {
		switch {
		case !p.upright():
			others = append(others, p)
		case p.oneWay != 0:
			oneWay = append(oneWay, p)
		default:
			boxes = append(boxes, p)
		}
	}
	return slices.Concat(transpose(joinRows(transpose(joinRows(boxes)))), joinRows(oneWay), others)
}

func joinRows(boxes []piece) []piece {
	slices.SortFunc(boxes, func(a, b piece) int {
		return cmp.Or(cmp.Compare(a.blocks, b.blocks), cmp.Compare(a.Min.Y, b.Min.Y), cmp.Compare(a.Max.Y, b.Max.Y), cmp.Compare(a.Min.X, b.Min.X))
	})
	joined := boxes[:0]
	for _, b := range boxes {
		if len(joined) == 0 || !joined[len(joined)-1].extend(b) {
			joined = append(joined, b)
		}
	}
	return joined
}

func transpose(boxes []piece) []piece {
	for i, b := range boxes {
		boxes[i].Box = r2.Box{Min: r2.Vec{X: b.Min.Y, Y: b.Min.X}, Max: r2.Vec{X: b.Max.Y, Y: b.Max.X}}
	}
	return boxes
}

// noBounds is around nothing. Box.Union would not do for union, since it drops a box with no thickness.
var noBounds = r2.Box{Min: r2.Vec{X: math.Inf(1), Y: math.Inf(1)}, Max: r2.Vec{X: math.Inf(-1), Y: math.Inf(-1)}}

func union(a, b r2.Box) r2.Box {
	return r2.Box{
		Min: r2.Vec{X: min(a.Min.X, b.Min.X), Y: min(a.Min.Y, b.Min.Y)},
		Max: r2.Vec{X: max(a.Max.X, b.Max.X), Y: max(a.Max.Y, b.Max.Y)},
	}
}

// around returns the box around some points, or the origin if there are none.
func around(points []r2.Vec) r2.Box {
	if len(points) == 0 {
		return r2.Box{}
	}
	box := noBounds
	for _, p := range points {
		box = union(box, r2.Box{Min: p, Max: p})
	}
	return box
}
