package tiled

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
)

// affine maps a point p to at + p.X*x + p.Y*y.
type affine struct{ x, y, at r2.Vec }

func translation(by r2.Vec) affine { return affine{r2.Vec{X: 1}, r2.Vec{Y: 1}, by} }

func scaling(x, y float64) affine { return affine{x: r2.Vec{X: x}, y: r2.Vec{Y: y}} }

// rotation is exact for right angles, so that such a box can be merged with its neighbours.
func rotation(degrees float64) affine {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	if math.Mod(degrees, 90) == 0 {
		sin, cos = math.Round(sin), math.Round(cos)
	}
	return affine{x: r2.Vec{X: cos, Y: sin}, y: r2.Vec{X: -sin, Y: cos}}
}

func (m affine) direction(v r2.Vec) r2.Vec { return r2.Add(r2.Scale(v.X, m.x), r2.Scale(v.Y, m.y)) }

func (m affine) point(p r2.Vec) r2.Vec { return r2.Add(m.at, m.direction(p)) }

func (m affine) then(next affine) affine {
	return affine{next.direction(m.x), next.direction(m.y), next.point(m.at)}
}

type shapeKind int

const (
	rectangle shapeKind = iota
	ellipse
	capsule
	point
	polygon
	polyline
)

var shapeKinds = map[string]shapeKind{"ellipse": ellipse, "capsule": capsule, "point": point, "polygon": polygon, "polyline": polyline}

// shape is an object's outline: its points, or what fills the box from the origin to size.
type shape struct {
	kind   shapeKind
	size   r2.Vec
	points []r2.Vec
	place  affine
}

// isPoint is true of a rectangle with no size too, which was a point before Tiled 1.1 had them.
func (s shape) isPoint() bool {
	return s.kind == point || s.kind != polygon && s.kind != polyline && s.size == r2.Vec{}
}

// pieces returns colliders for the shape: one if a collider can have its form, and otherwise its edges.
func (s shape) pieces(r rule) []piece {
	var pieces []piece
	switch {
	case s.kind == polyline:
		pieces = edges(s.placed(s.points))
	case s.kind == polygon:
		pieces = closed(s.placed(s.points))
	case s.isPoint():
	case s.keepsItsForm():
		pieces = []piece{s.volume()}
	default:
		pieces = closed(s.placed(s.outline()))
	}
	for i := range pieces {
		pieces[i].oneWay, pieces[i].blocks = r.floor(), r.layers()
	}
	return pieces
}

// keepsItsForm reports whether the shape is a box, a circle or a capsule once it is placed.
func (s shape) keepsItsForm() bool {
	alike := func(a, b float64) bool { return math.Abs(a-b) <= 1e-6*(a+b) }
	x, y := r2.Norm(s.place.x), r2.Norm(s.place.y)
	if math.Abs(r2.Dot(s.place.x, s.place.y)) > 1e-9*x*y {
		return false
	}
	return s.kind == rectangle || s.kind == ellipse && alike(x*s.size.X, y*s.size.Y) || s.kind == capsule && alike(x, y)
}

// volume returns one piece that holds the shape: the box around a polygon, and the capsule around an ellipse.
func (s shape) volume() piece {
	local := r2.Box{Max: s.size}
	if s.kind == point || s.kind == polygon || s.kind == polyline {
		local = around(s.points)
	}
	u, v := s.place.x, s.place.y
	var p piece
	if u.Y == 0 && v.X == 0 || u.X == 0 && v.Y == 0 {
		p.Box = around(s.placed([]r2.Vec{local.Min, local.Max}))
	} else {
		half := r2.Vec{X: r2.Norm(u) * local.Size().X / 2, Y: r2.Norm(v) * local.Size().Y / 2}
		p = turned(s.place.point(local.Center()), half, u)
	}
	if s.kind == ellipse || s.kind == capsule {
		p.radius = min(p.Size().X, p.Size().Y) / 2
	}
	return p
}

// outline returns the corners of a rectangle, or points around an ellipse or a capsule.
func (s shape) outline() []r2.Vec {
	if s.kind == rectangle {
		return []r2.Vec{{}, {X: s.size.X}, s.size, {Y: s.size.Y}}
	}
	const perQuarter = 6 // which strays by under 1% of the radius
	half := r2.Scale(0.5, s.size)
	radii := half
	if s.kind == capsule {
		radii = r2.Vec{X: min(half.X, half.Y), Y: min(half.X, half.Y)}
	}
	var points []r2.Vec
	for quarter, side := range []r2.Vec{{X: 1, Y: 1}, {X: -1, Y: 1}, {X: -1, Y: -1}, {X: 1, Y: -1}} {
		centre := r2.Add(half, scaling(side.X, side.Y).direction(r2.Sub(half, radii)))
		for i := range perQuarter + 1 {
			toward := rotation(float64(90*quarter + 90*i/perQuarter)).x
			points = append(points, r2.Add(centre, scaling(radii.X, radii.Y).direction(toward)))
		}
	}
	return points
}

func (s shape) placed(points []r2.Vec) []r2.Vec {
	var placed []r2.Vec
	for _, p := range points {
		placed = append(placed, s.place.point(p))
	}
	return placed
}

// closed returns a polygon's edges, or its box if it is an upright rectangle.
func closed(points []r2.Vec) []piece {
	if len(points) < 3 {
		return edges(points)
	}
	if len(points) == 4 {
		a, b, c, d := points[0], points[1], points[2], points[3]
		if a.X == b.X && b.Y == c.Y && c.X == d.X && d.Y == a.Y || a.Y == b.Y && b.X == c.X && c.Y == d.Y && d.X == a.X {
			return []piece{{Box: around(points)}}
		}
	}
	return edges(append(points, points[0]))
}

// edges returns a box with no thickness for each stretch of a line. A thicker one would stand out at sharp corners.
func edges(points []r2.Vec) []piece {
	var pieces []piece
	for i := 1; i < len(points); i++ {
		a, b := points[i-1], points[i]
		along := r2.Sub(b, a)
		switch {
		case r2.Norm(along) < 1e-6:
		case along.X == 0 || along.Y == 0:
			pieces = append(pieces, piece{Box: around(points[i-1 : i+1])})
		default:
			pieces = append(pieces, turned(r2.Scale(0.5, r2.Add(a, b)), r2.Vec{X: r2.Norm(along) / 2}, along))
		}
	}
	return pieces
}
