package gltf

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/num/quat"

	"github.com/umpire/umpire/collision"
)

type scene struct {
	Nodes  []whole
	Extras any
}

type node struct {
	Name                                 string
	Children                             []whole
	Mesh, Skin                           *whole
	Matrix, Translation, Rotation, Scale []float64
	Weights                              []float64
	Extras                               any
	Extensions                           struct {
		Instancing struct {
			Attributes struct{ Translation, Rotation, Scale *whole }
		} `json:"EXT_mesh_gpu_instancing"`
	}

	inScene *affine // its place, once the scene has led to it
}

// A placed node is one that the scene has.
type placed struct {
	*node
	convention
	index  whole
	world  affine
	extras map[string]any

	// If its mesh is used, meshes.plan fills these in.
	surfaces  []surface
	weights   []float64
	instances instances
	skin      *skin // or nil
}

func (p *placed) blame(err error) error {
	if p.Name == "" {
		return fmt.Errorf("nodes[%d]: %w", p.index, err)
	}
	return fmt.Errorf("nodes[%d] %.80q: %w", p.index, p.Name, err)
}

// scene returns the default scene's nodes, each before its children, and its extras.
func (d *document) scene() (nodes []*placed, extras map[string]any, err error) {
	s, err := d.defaultScene()
	if err != nil {
		return nil, nil, err
	}
	var visit func(i whole, parent *placed, depth int) error
	visit = func(i whole, parent *placed, depth int) error {
		n, err := d.Nodes.get("nodes", i)
		if err != nil && depth > 0 {
			return parent.blame(err)
		} else if err != nil {
			return err
		}
		p := &placed{node: n, index: i}
		if err := p.place(d, parent, depth); err != nil {
			return p.blame(err)
		}
		nodes = append(nodes, p)
		for _, child := range n.Children {
			if err := visit(child, p, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	for _, root := range s.Nodes {
		if err := visit(root, &placed{world: identity, convention: convention{collides: true, blocks: collision.AllLayers}}, 0); err != nil {
			return nil, nil, err
		}
	}
	extras, _ = s.Extras.(map[string]any)
	return nodes, extras, nil
}

func (d *document) defaultScene() (*scene, error) {
	switch {
	case d.Scene != nil:
		return d.Scenes.get("scenes", *d.Scene)
	case len(d.Scenes.texts) > 0:
		return d.Scenes.get("scenes", 0)
	}
	return nil, errors.New("it has no scene")
}

func (p *placed) place(d *document, parent *placed, depth int) error {
	switch {
	case p.inScene != nil:
		return errors.New("the scene leads to it twice: it has two parents, or is its own ancestor")
	case depth > maxDepth:
		return fmt.Errorf("it is nested past the limit of %d deep", maxDepth)
	}
	p.inScene = &p.world
	local, err := p.local()
	if err != nil {
		return err
	}
	p.world = parent.world.of(local)
	p.extras, _ = p.Extras.(map[string]any)
	p.convention, err = conventionOf(p.Name, parent.convention)
	if err != nil {
		return err
	}
	if p.Mesh != nil {
		m, err := d.Meshes.get("meshes", *p.Mesh)
		if err != nil {
			return err
		}
		if err := p.read(m.Extras); err != nil {
			return fmt.Errorf("meshes[%d]: %w", *p.Mesh, err)
		}
	}
	return p.read(p.Extras)
}

func (n *node) local() (affine, error) {
	var err error
	numbers := func(name string, given []float64, otherwise ...float64) []float64 {
		if given != nil && len(given) != len(otherwise) {
			err = fmt.Errorf("its %s has %d numbers, and needs %d", name, len(given), len(otherwise))
		} else if given != nil {
			return given
		}
		return otherwise
	}
	if n.Matrix != nil {
		m := numbers("matrix", n.Matrix, make([]float64, 16)...)
		return byColumns(m), err
	}
	t, r, s := numbers("translation", n.Translation, 0, 0, 0), numbers("rotation", n.Rotation, 0, 0, 0, 1), numbers("scale", n.Scale, 1, 1, 1)
	q := quat.Number{Real: r[3], Imag: r[0], Jmag: r[1], Kmag: r[2]}
	if q == (quat.Number{}) {
		return affine{}, errors.New("its rotation is all zeros")
	}
	return compose(vector(t), q, vector(s)), err
}
