// Package gltf reads glTF 2.0 models, as .gltf or .glb, into meshes and a list of markers. docs/gltf.md has the
// convention for what collides.
package gltf

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/assetfile"
)

// The limits of a model, with all the files that it refers to. docs/gltf.md states them.
const (
	maxBytes      = 256 << 20
	maxValues     = 5_000_000 // in its JSON
	maxNodes      = 200_000
	maxDepth      = 1000
	maxTriangles  = 4_000_000
	maxSparse     = 3 * maxTriangles // elements of sparse accessors
	maxCoordinate = 1e9              // metres, as in package collision
)

// A Model is what a game needs of a scene.
type Model struct {
	Colliders  []collision.Collider // all that collides, in the scene's coordinates: a mesh for each set of layers
	Markers    []Marker
	Properties map[string]any // the scene's extras
}

// Load reads a model's default scene. It opens no image.
func Load(fsys fs.FS, name string) (*Model, error) {
	files := &assetfile.Reader{FS: fsys, Limit: maxBytes}
	data, err := files.Read(name)
	if err != nil {
		return nil, err
	}
	m, err := load(&document{files: files, name: name}, data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return m, nil
}

func load(d *document, data []byte) (*Model, error) {
	if err := d.parse(data); err != nil {
		return nil, err
	}
	if needed := slices.DeleteFunc(d.ExtensionsRequired, canLoadWith); len(needed) > 0 {
		return nil, lacking(needed...)
	}
	nodes, properties, err := d.scene()
	if err != nil {
		return nil, err
	}
	// Everything is counted before any of it is built.
	meshes := meshes{document: d}
	for _, n := range nodes {
		if err := meshes.plan(n); err != nil {
			return nil, n.blame(err)
		}
	}
	m, solid := &Model{Properties: properties}, bakers{}
	for _, n := range nodes {
		if err := m.add(n, solid); err != nil {
			return nil, n.blame(err)
		}
	}
	m.Colliders, err = solid.colliders()
	return m, err
}

func (m *Model) add(n *placed, solid bakers) error {
	if n.Name != "" || len(n.extras) > 0 {
		marker, err := markerOf(n)
		if err != nil {
			return err
		}
		m.Markers = append(m.Markers, marker)
	}
	if n.volume != "" {
		return nil
	}
	return n.triangles(solid.of(n.blocks).add)
}

// canLoadWith reports whether an extension is one that this package reads, or one that says nothing of where triangles are.
func canLoadWith(extension string) bool {
	_, topic, _ := strings.Cut(extension, "_")
	return slices.ContainsFunc([]string{"materials_", "texture_", "lights_", "xmp"}, func(start string) bool { return strings.HasPrefix(topic, start) }) ||
		slices.Contains([]string{"KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "KHR_animation_pointer", "KHR_node_visibility"}, extension)
}

func lacking(extensions ...string) error {
	if len(extensions) > 1 {
		return fmt.Errorf("it needs the extensions %.80q, which cannot be read here; export the model without them", extensions[:min(len(extensions), 10)])
	}
	return fmt.Errorf("it needs the extension %.80q, which cannot be read here; export the model without it", extensions[0])
}
