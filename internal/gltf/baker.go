package gltf

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// roundedWithin is how near the origin, in metres, a coordinate is kept as a float32. That halves what a page downloads, and moves it by at most 0.13 mm.
const roundedWithin = 4096

// A baker gathers triangles into one mesh. It joins corners that coincide, which exporters split for their normals and textures.
type baker struct {
	numbers   map[[3]uint64]uint32 // by a vertex's bits, which hash faster than floats
	vertices  []r3.Vec
	triangles [][3]uint32
}

func newBaker() *baker { return &baker{numbers: map[[3]uint64]uint32{}} }

func (b *baker) add(corners [3]r3.Vec) {
	var triangle [3]uint32
	for k, v := range corners {
		v = r3.Vec{X: round(v.X), Y: round(v.Y), Z: round(v.Z)}
		bits := [3]uint64{math.Float64bits(v.X), math.Float64bits(v.Y), math.Float64bits(v.Z)}
		number, known := b.numbers[bits]
		if !known {
			number = uint32(len(b.vertices))
			b.numbers[bits], b.vertices = number, append(b.vertices, v)
		}
		triangle[k] = number
	}
	b.triangles = append(b.triangles, triangle)
}

func round(x float64) float64 {
	switch {
	case x == 0: // or -0
		return 0
	case math.Abs(x) < roundedWithin:
		return float64(float32(x))
	}
	return x
}

// mesh returns nil if there are no triangles.
func (b *baker) mesh() (mesh *collision.Mesh, err error) {
	if len(b.triangles) > 0 {
		mesh, err = collision.NewMesh(b.vertices, b.triangles)
	}
	return mesh, err
}
