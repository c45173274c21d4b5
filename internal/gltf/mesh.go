package gltf

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"
)

// The modes of a primitive that make triangles. Those below are points and lines.
const (
	modeTriangles = 4
	modeStrip     = 5
	modeFan       = 6
)

type mesh struct {
	Primitives []primitive
	Weights    []float64
	Extras     any

	checked  bool
	surfaces []surface
}

type primitive struct {
	Attributes    map[string]whole
	Indices, Mode *whole
	Targets       []struct{ Position *whole }
	Extensions    struct {
		Draco *struct{} `json:"KHR_draco_mesh_compression"`
	}
}

// A surface is a primitive that has been checked, and has triangles.
type surface struct {
	number, mode, count whole
	positions, indices  *accessor   // indices may be nil
	targets             []*accessor // that morph it; nil for one that moves nothing
	influences          []influences
}

// instances are the places of a mesh within its node.
type instances struct {
	count                        whole
	translation, rotation, scale *accessor // each may be nil
}

// meshes checks the meshes that nodes use, and counts their triangles.
type meshes struct {
	*document
	total float64
}

func (ms *meshes) plan(n *placed) (err error) {
	if n.Mesh == nil || !n.collides && n.volume == "" {
		return nil
	}
	m, _ := ms.Meshes.get("meshes", *n.Mesh) // placing the node did
	for i := 0; i < len(m.Primitives) && !m.checked; i++ {
		s, err := ms.surface(m.Primitives[i])
		if err != nil {
			return fmt.Errorf("meshes[%d].primitives[%d]: %w", *n.Mesh, i, err)
		}
		if s.count > 0 {
			s.number = whole(i)
			m.surfaces = append(m.surfaces, s)
		}
	}
	m.checked = true
	n.surfaces, n.weights = m.surfaces, n.Weights
	if n.weights == nil {
		n.weights = m.Weights
	}
	n.instances, err = ms.instances(n.node)
	if err != nil {
		return fmt.Errorf("its instances: %w", err)
	}
	if n.Skin != nil {
		n.skin, err = ms.skin(*n.Skin)
		if err != nil {
			return err
		}
	}
	for _, s := range n.surfaces {
		each := 1 + float64(len(s.influences)) + float64(min(len(s.targets), len(n.weights)))/targetsPerTriangle
		ms.total += float64(s.count) * float64(max(n.instances.count, 1)) * each
		if ms.total > maxTriangles {
			return fmt.Errorf("the model is too large: it passes the limit of %d triangles", maxTriangles)
		}
	}
	return nil
}

// targetsPerTriangle is how many morph targets of a triangle count as one more.
const targetsPerTriangle = 16

func (d *document) surface(p primitive) (s surface, err error) {
	s.mode = *cmp.Or(p.Mode, new(whole(modeTriangles)))
	if s.mode > modeFan {
		return s, fmt.Errorf("%d is no mode", s.mode)
	}
	position, drawn := p.Attributes["POSITION"]
	if s.mode < modeTriangles || !drawn {
		return s, nil
	}
	s.positions, err = d.accessor(position, "VEC3")
	if err != nil {
		return s, err
	}
	if p.Extensions.Draco != nil && s.positions.BufferView == nil { // although the file does not say that it is required
		return s, lacking("KHR_draco_mesh_compression")
	}
	corners := s.positions.Count
	if p.Indices != nil {
		s.indices, err = d.accessor(*p.Indices, "SCALAR")
		if err != nil {
			return s, err
		}
		if !isIndex(s.indices.ComponentType) || s.indices.Normalized {
			return s, fmt.Errorf("accessors[%d] has its indices, so must be unsigned and not normalized", *p.Indices)
		}
		corners = s.indices.Count
	}
	s.count = corners - 2
	if s.mode == modeTriangles {
		s.count = corners / 3
	}
	s.targets = make([]*accessor, len(p.Targets))
	for i, target := range p.Targets {
		if target.Position == nil {
			continue
		}
		s.targets[i], err = d.accessor(*target.Position, "VEC3")
		if err != nil {
			return s, err
		}
		if s.targets[i].Count != s.positions.Count {
			return s, fmt.Errorf("targets[%d] has %d positions, and the primitive has %d", i, s.targets[i].Count, s.positions.Count)
		}
	}
	s.influences, err = d.influences(p, s.positions.Count)
	return s, err
}

func (d *document) instances(n *node) (in instances, err error) {
	given := n.Extensions.Instancing.Attributes
	in.count = 1
	first := true
	read := func(i *whole, elements string) *accessor {
		if i == nil || err != nil {
			return nil
		}
		var a *accessor
		a, err = d.accessor(*i, elements)
		if err == nil && !first && a.Count != in.count {
			err = errors.New("their attributes differ in count")
		} else if err == nil {
			in.count, first = a.Count, false
		}
		return a
	}
	translation, rotation, scale := read(given.Translation, "VEC3"), read(given.Rotation, "VEC4"), read(given.Scale, "VEC3")
	return instances{in.count, translation, rotation, scale}, err
}

func (in instances) at(i whole) affine {
	translation, rotation, scale := r3.Vec{}, quat.Number{Real: 1}, r3.Vec{X: 1, Y: 1, Z: 1}
	if in.translation != nil {
		translation = in.translation.vector(i)
	}
	if a := in.rotation; a != nil {
		e := a.element(i)
		rotation = quat.Number{Real: a.part(e, 3), Imag: a.part(e, 0), Jmag: a.part(e, 1), Kmag: a.part(e, 2)}
	}
	if in.scale != nil {
		scale = in.scale.vector(i)
	}
	return compose(translation, rotation, scale)
}

// triangles gives each of a node's, in the scene's coordinates.
func (p *placed) triangles(each func([3]r3.Vec)) error {
	for i := whole(0); i < p.instances.count && len(p.surfaces) > 0; i++ {
		world := p.world.of(p.instances.at(i))
		for _, s := range p.surfaces {
			if err := s.triangles(p, &world, each); err != nil {
				return fmt.Errorf("meshes[%d].primitives[%d]: %w", *p.Mesh, s.number, err)
			}
		}
	}
	return nil
}

func (s *surface) triangles(p *placed, world *affine, each func([3]r3.Vec)) error {
	for t := range s.count {
		corners := [3]whole{3 * t, 3*t + 1, 3*t + 2}
		switch s.mode {
		case modeStrip:
			corners = [3]whole{t, t + 1 + t%2, t + 2 - t%2}
		case modeFan:
			corners = [3]whole{t + 1, t + 2, 0}
		}
		var triangle [3]r3.Vec
		for k, corner := range corners {
			vertex := corner
			if s.indices != nil {
				vertex = whole(s.indices.part(s.indices.element(corner), 0))
			}
			if vertex >= s.positions.Count {
				return fmt.Errorf("index %d names vertex %d, and there are only %d", corner, vertex, s.positions.Count)
			}
			at, err := s.place(p, world, vertex)
			if err != nil {
				return err
			}
			triangle[k] = at
		}
		each(triangle)
	}
	return nil
}

// place returns where a vertex is in the scene.
func (s *surface) place(p *placed, world *affine, vertex whole) (at r3.Vec, err error) {
	at = s.position(vertex, p.weights)
	if p.skin != nil && s.influences != nil {
		at, err = p.skin.pose(s.influences, vertex, at)
	} else {
		at = world.point(at)
	}
	if err == nil && !inWorld(at) {
		err = fmt.Errorf("vertex %d is at %v, and must be within %g m of the origin", vertex, at, maxCoordinate)
	}
	return at, err
}

func (s *surface) position(vertex whole, weights []float64) r3.Vec {
	at := s.positions.vector(vertex)
	for i, target := range s.targets[:min(len(s.targets), len(weights))] {
		if target != nil && weights[i] != 0 {
			at = r3.Add(at, times(weights[i], target.vector(vertex)))
		}
	}
	return at
}

// inWorld is false for a NaN too.
func inWorld(v r3.Vec) bool { return max(math.Abs(v.X), math.Abs(v.Y), math.Abs(v.Z)) <= maxCoordinate }
