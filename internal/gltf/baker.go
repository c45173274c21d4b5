package gltf

import (
	"maps"
	"math"
	"slices"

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

// bakers has one for each set of layers, with all of them as zero.
type bakers map[collision.Layers]*baker

func (all bakers) of(layers collision.Layers) *baker {
	if layers == collision.AllLayers {
		layers = 0
	}
	if all[layers] == nil {
		all[layers] = &baker{numbers: map[[3]uint64]uint32{}}
	}
	return all[layers]
}

// colliders returns the meshes that have triangles, in order of their layers.
func (all bakers) colliders() (colliders []collision.Collider, err error) {
	for _, layers := range slices.Sorted(maps.Keys(all)) {
		b := all[layers]
		if len(b.triangles) == 0 {
			continue
		}
		mesh, err := collision.NewMesh(b.vertices, b.triangles)
		if err != nil {
			return nil, err
		}
		colliders = append(colliders, collision.Collider{Mesh: mesh, Blocks: layers})
	}
	return colliders, nil
}
