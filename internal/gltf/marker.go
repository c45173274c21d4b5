package gltf

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// A Marker is a node that has a name or extras, in the scene's coordinates.
type Marker struct {
	Name, Class string
	Position    r3.Vec
	Rotation    quat.Number
	Volume      collision.Collider // zero unless the node is one
	Properties  map[string]any
}

func markerOf(n *placed) (m Marker, err error) {
	m = Marker{Name: n.Name, Class: n.class, Position: n.world.origin, Rotation: n.world.rotation(), Properties: n.extras}
	if !inWorld(m.Position) {
		return m, fmt.Errorf("it is at %v, and must be within %g m of the origin", m.Position, maxCoordinate)
	}
	if n.volume != "" {
		m.Volume, err = volumeOf(n, m.Rotation)
	}
	return m, err
}

// volumeOf fits a shape that is turned as the node is around its mesh. With no mesh, that is the cube that Blender draws for an empty.
func volumeOf(n *placed, rotation quat.Number) (collision.Collider, error) {
	far := r3.Vec{X: math.Inf(1), Y: math.Inf(1), Z: math.Inf(1)}
	low, high, back := far, r3.Scale(-1, far), r3.Rotation(quat.Conj(rotation))
	include := func(points ...r3.Vec) {
		for _, p := range points {
			p = back.Rotate(p)
			low = r3.Vec{X: min(low.X, p.X), Y: min(low.Y, p.Y), Z: min(low.Z, p.Z)}
			high = r3.Vec{X: max(high.X, p.X), Y: max(high.Y, p.Y), Z: max(high.Z, p.Z)}
		}
	}
	if err := n.triangles(func(t [3]r3.Vec) { include(t[:]...) }); err != nil {
		return collision.Collider{}, err
	}
	if len(n.surfaces) == 0 {
		for _, corner := range r3.NewBox(-1, -1, -1, 1, 1, 1).Vertices() {
			include(n.world.point(corner))
		}
	}
	size := r3.Sub(high, low)
	if !inWorld(size) || size == (r3.Vec{}) {
		return collision.Collider{}, errors.New("it is a volume, and needs a size above 0 and within the world's")
	}
	volume := collision.Collider{Shape: collision.Box(size), Position: r3.Rotation(rotation).Rotate(r3.Scale(0.5, r3.Add(low, high))), Rotation: rotation}
	if n.volume == "sphere" {
		volume.Shape = collision.Sphere(max(size.X, size.Y, size.Z) / 2)
	}
	return volume, nil
}
