// Package plan flattens colliders for the inspector's map. The map's x runs to the right, and its z down the screen.
package plan

import (
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// maxShapes bounds what a page is given to draw in each frame.
const maxShapes = 20_000

// A View names the world's axis that runs down the map.
type View string

// The views: of a 3D room from above, and of a 2D one as its players see it.
const (
	FromAbove View = "z"
	YDown     View = "y"
	YUp       View = "-y"
)

// project returns where the map has a point, with its height towards the viewer as Y.
func (v View) project(p r3.Vec) r3.Vec {
	switch v {
	case YDown:
		return r3.Vec{X: p.X, Y: -p.Z, Z: p.Y}
	case YUp:
		return r3.Vec{X: p.X, Y: p.Z, Z: -p.Y}
	}
	return p
}

// A Shape is a rectangle with round corners. Every number in it is finite.
type Shape struct {
	X     float32    `json:"x"`
	Z     float32    `json:"z"`
	Yaw   float32    `json:"yaw"`            // it faces along (sin, cos)
	Solid [3]float32 `json:"solid,omitzero"` // half its core's size across and along that, and its radius
	// Kind is "" for what stops both walkers and sight, and otherwise "clear", "smoke", "floor" or "volume".
	Kind string `json:"kind,omitempty"`
	// Span is the heights of its bottom and top, in a view from above.
	Span [2]float32 `json:"span,omitzero"`
}

func kindOf(c collision.Collider) string {
	switch {
	case c.OneWay != 0:
		return "floor"
	case !c.Blocks.Has(collision.Sight):
		return "clear"
	case !c.Blocks.Has(collision.Walkers):
		return "smoke"
	}
	return ""
}

// Volume returns the shape of a volume's region.
func (v View) Volume(region collision.Collider) Shape {
	s := v.Shape(region)
	s.Kind = "volume"
	return s
}

// An Eye is a place that a player sees from.
type Eye struct {
	X      float32 `json:"x"`
	Z      float32 `json:"z"`
	Height float32 `json:"height"`
	Range  float32 `json:"range"` // 0 for any distance
}

// Eye returns where the map has an eye.
func (v View) Eye(at r3.Vec, distance float64) Eye {
	at = v.project(at)
	return Eye{X: finite(at.X), Z: finite(at.Z), Height: finite(at.Y), Range: finite(distance)}
}

// Shape returns the rectangle that covers a collider, other than a mesh, and faces as it does.
func (v View) Shape(c collision.Collider) Shape {
	turn := rotationOf(c)
	x, y, z := v.project(turn.Rotate(r3.Vec{X: 1})), v.project(turn.Rotate(r3.Vec{Y: 1})), v.project(turn.Rotate(r3.Vec{Z: 1}))
	front := z
	if v != FromAbove {
		front = x
	}
	if math.Hypot(front.X, front.Z) < 0.1 { // it faces the viewer
		front = y
	}
	yaw := math.Atan2(front.X, front.Z)
	sin, cos := math.Sincos(yaw)
	reach := func(way r3.Vec) float32 {
		h := c.Shape.Half
		return finite(h.X*math.Abs(r3.Dot(x, way)) + h.Y*math.Abs(r3.Dot(y, way)) + h.Z*math.Abs(r3.Dot(z, way)))
	}
	at := v.project(c.Position)
	s := Shape{
		X: finite(at.X), Z: finite(at.Z), Yaw: finite(yaw), Kind: kindOf(c),
		Solid: [3]float32{reach(r3.Vec{X: cos, Z: -sin}), reach(r3.Vec{X: sin, Z: cos}), finite(c.Shape.Radius)},
	}
	if v == FromAbove && c.Shape != (collision.Shape{}) {
		half := float64(reach(r3.Vec{Y: 1})) + c.Shape.Radius
		s.Span = [2]float32{finite(at.Y - half), finite(at.Y + half)}
	}
	return s
}

func rotationOf(c collision.Collider) r3.Rotation {
	length := quat.Abs(c.Rotation)
	if length == 0 {
		return r3.Rotation{Real: 1}
	}
	return r3.Rotation(quat.Scale(1/length, c.Rotation))
}

// finite gives 0 for what JSON cannot carry.
func finite(x float64) float32 {
	if math.Abs(x) <= math.MaxFloat32 {
		return float32(x)
	}
	return 0
}

// A Plan is a level as the map draws it. Its size is bounded, whatever the level's.
type Plan struct {
	Shapes  []Shape `json:"shapes"`
	Omitted int     `json:"omitted"` // shapes, past the bound
	Relief  *Relief `json:"relief,omitempty"`
}

// Of returns the plan of a level.
func (v View) Of(level *collision.Level) Plan {
	p := Plan{Shapes: []Shape{}}
	var meshes []collision.Collider
	for _, c := range level.All() {
		switch {
		case c.Mesh != nil:
			meshes = append(meshes, c)
		case len(p.Shapes) < maxShapes:
			p.Shapes = append(p.Shapes, v.Shape(c))
		default:
			p.Omitted++
		}
	}
	if meshes != nil {
		p.Relief = v.relief(meshes)
	}
	return p
}
