package gltf

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/spatial/r3"
)

// A skin places a mesh's vertices by its joints. The node that has the mesh, and those above it, do not count.
type skin struct {
	Joints              []whole
	InverseBindMatrices *whole

	checked bool
	worlds  []*affine // by joint; nil for one that is not in the scene, which leaves its vertices where they are
	binds   *accessor // nil if each is the identity
}

// influences give each vertex four joints, and their weights.
type influences struct{ joints, weights *accessor }

// skin returns one whose joints are placed. Call it after the scene has been.
func (d *document) skin(i whole) (*skin, error) {
	s, err := d.Skins.get("skins", i)
	if err != nil || s.checked {
		return s, err
	}
	s.checked = true
	for _, joint := range s.Joints {
		n, err := d.Nodes.get("nodes", joint)
		if err != nil {
			return nil, fmt.Errorf("skins[%d]: %w", i, err)
		}
		s.worlds = append(s.worlds, n.inScene)
	}
	if s.InverseBindMatrices == nil {
		return s, nil
	}
	s.binds, err = d.accessor(*s.InverseBindMatrices, "MAT4")
	if err != nil {
		return nil, fmt.Errorf("skins[%d]: %w", i, err)
	}
	if s.binds.Count < whole(len(s.Joints)) {
		return nil, fmt.Errorf("skins[%d] has %d joints, and only %d inverseBindMatrices", i, len(s.Joints), s.binds.Count)
	}
	return s, nil
}

// influences returns every set that a primitive with a number of vertices has.
func (d *document) influences(p primitive, vertices whole) (sets []influences, err error) {
	for {
		joints, hasJoints := p.Attributes[fmt.Sprint("JOINTS_", len(sets))]
		weights, hasWeights := p.Attributes[fmt.Sprint("WEIGHTS_", len(sets))]
		if !hasJoints || !hasWeights {
			return sets, nil
		}
		var set influences
		set.joints, err = d.accessor(joints, "VEC4")
		if err != nil {
			return nil, err
		}
		set.weights, err = d.accessor(weights, "VEC4")
		if err != nil {
			return nil, err
		}
		if set.joints.Count != vertices || set.weights.Count != vertices {
			return nil, errors.New("its joints, weights and positions differ in count")
		}
		sets = append(sets, set)
	}
}

// pose returns where the joints put a vertex. Weights add up to 1 only roughly, and one with none stays where it is.
func (s *skin) pose(sets []influences, vertex whole, at r3.Vec) (r3.Vec, error) {
	sum, total := r3.Vec{}, 0.0
	for _, set := range sets {
		joints, weights := set.joints.element(vertex), set.weights.element(vertex)
		for k := range int64(4) {
			joint, weight := set.joints.part(joints, k), set.weights.part(weights, k)
			if weight == 0 {
				continue
			}
			if !(joint >= 0 && joint < float64(len(s.worlds))) {
				return at, fmt.Errorf("vertex %d names joint %v, and its skin has only %d", vertex, joint, len(s.worlds))
			}
			sum, total = r3.Add(sum, times(weight, s.follow(whole(joint), at))), total+weight
		}
	}
	if total == 0 {
		return at, nil
	}
	return times(1/total, sum), nil
}

func (s *skin) follow(joint whole, at r3.Vec) r3.Vec {
	if s.worlds[joint] == nil {
		return at
	}
	if s.binds != nil {
		var numbers [16]float64
		element := s.binds.element(joint)
		for k := range numbers {
			numbers[k] = s.binds.part(element, int64(k))
		}
		bind := byColumns(numbers[:])
		at = bind.point(at)
	}
	return s.worlds[joint].point(at)
}
