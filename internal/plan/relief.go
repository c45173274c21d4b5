package plan

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

const (
	// reliefSide is the most pixels along a relief's side. Each takes a ray.
	reliefSide = 512
	// wallBudget bounds the triangles that are tested for being walls, and the pixels that are drawn of those.
	wallBudget = 20_000_000
	wallInk    = 190
	clearInk   = 100 // of a wall that does not block sight
)

// A Relief is a picture of a level's meshes: darker where they are higher or face away from the light, and darkest at walls.
type Relief struct {
	Left   float64 `json:"left"`
	Top    float64 `json:"top"`
	Pixel  float64 `json:"pixel"` // its side, in the level's units
	Width  int     `json:"width"`
	Height int     `json:"height"`
	Ink    []byte  `json:"ink"` // row by row; 0 where there is no mesh
}

func (v View) relief(meshes []collision.Collider) *Relief {
	var level collision.Level
	var low, high r3.Vec
	for i, c := range meshes {
		level.Add(c)
		a, b := c.Bounds()
		a, b = v.project(a), v.project(b)
		if i == 0 {
			low, high = a, a
		}
		low = r3.Vec{X: min(low.X, a.X, b.X), Y: min(low.Y, a.Y, b.Y), Z: min(low.Z, a.Z, b.Z)}
		high = r3.Vec{X: max(high.X, a.X, b.X), Y: max(high.Y, a.Y, b.Y), Z: max(high.Z, a.Z, b.Z)}
	}
	size := r3.Sub(high, low)
	pixel := max(size.X, size.Z, 1e-3) / (reliefSide - 1)
	r := &Relief{Left: low.X - pixel/2, Top: low.Z - pixel/2, Pixel: pixel}
	r.Width, r.Height = int(math.Round(size.X/pixel))+1, int(math.Round(size.Z/pixel))+1
	r.Ink = make([]byte, r.Width*r.Height)

	light := r3.Unit(r3.Vec{X: -1, Y: 1.5, Z: -1})
	for i := range r.Ink {
		x, z := low.X+float64(i%r.Width)*pixel, low.Z+float64(i/r.Width)*pixel
		hit, ok := level.Ray(v.unproject(r3.Vec{X: x, Y: high.Y + 1, Z: z}), v.unproject(r3.Vec{X: x, Y: low.Y - 1, Z: z}))
		if ok {
			height := (v.project(hit.Point).Y - low.Y) / max(size.Y, 1e-3)
			r.Ink[i] = byte(14 + 40*max(height, 0) + 50*(1-r3.Dot(v.project(hit.Normal), light)))
		}
	}
	r.drawWalls(v, meshes)
	return r
}

// unproject undoes project. The two views of a 2D room are quarter turns about x, in opposite directions.
func (v View) unproject(p r3.Vec) r3.Vec {
	switch v {
	case YDown:
		return YUp.project(p)
	case YUp:
		return YDown.project(p)
	}
	return p
}

// drawWalls draws the triangles that stand upright, which rays from above miss or find only the roof of.
func (r *Relief) drawWalls(v View, meshes []collision.Collider) {
	budget := wallBudget
	for _, c := range meshes {
		ink := byte(wallInk)
		if !c.Blocks.Has(collision.Sight) {
			ink = clearInk
		}
		turn, vertices := rotationOf(c), c.Mesh.Vertices()
		towardsViewer := r3.Rotation{Real: -turn.Real, Imag: turn.Imag, Jmag: turn.Jmag, Kmag: turn.Kmag}.Rotate(v.unproject(r3.Vec{Y: 1}))
		for _, corners := range c.Mesh.Triangles() {
			budget--
			if budget < 0 {
				return
			}
			t := r3.Triangle{vertices[corners[0]], vertices[corners[1]], vertices[corners[2]]}
			if normal := t.Normal(); math.Abs(r3.Dot(normal, towardsViewer)) >= 0.1*r3.Norm(normal) {
				continue
			}
			for i := range t {
				t[i] = v.project(r3.Add(c.Position, turn.Rotate(t[i])))
			}
			budget -= r.drawLine(t[0], t[1], ink) + r.drawLine(t[1], t[2], ink)
		}
	}
}

// drawLine returns how many pixels it has drawn.
func (r *Relief) drawLine(from, to r3.Vec, ink byte) int {
	way := r3.Sub(to, from)
	span := max(math.Abs(way.X), math.Abs(way.Z)) / r.Pixel
	if !(span <= 2*reliefSide) { // its collider touches nothing, and has no bounds
		return 0
	}
	steps := int(span) + 1
	for i := range steps + 1 {
		p := r3.Add(from, r3.Scale(float64(i)/float64(steps), way))
		column, row := (p.X-r.Left)/r.Pixel, (p.Z-r.Top)/r.Pixel
		if column >= 0 && column < float64(r.Width) && row >= 0 && row < float64(r.Height) {
			pixel := &r.Ink[int(row)*r.Width+int(column)]
			*pixel = max(*pixel, ink)
		}
	}
	return steps + 1
}
