package collision

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// Mesh is a surface of triangles, for a [Collider]. It never changes, so any number of colliders and goroutines may
// share one. Both sides of a triangle collide, and a mesh has no inside: a ball within a closed one overlaps nothing.
// Triangles need not share their vertices, and one with no area touches nothing.
type Mesh struct {
	vertices  []r3.Vec
	triangles [][3]uint32
	index     meshIndex
}

// NewMesh indexes triangles, each of which is three places in vertices. It keeps both slices, so do not change them.
func NewMesh(vertices []r3.Vec, triangles [][3]uint32) (*Mesh, error) {
	for i, v := range vertices {
		if !inWorld(v) {
			return nil, fmt.Errorf("collision: vertex %d is at %v; give finite coordinates within %v metres", i, v, worldLimit)
		}
	}
	for i, corners := range triangles {
		if last := max(corners[0], corners[1], corners[2]); uint64(last) >= uint64(len(vertices)) {
			return nil, fmt.Errorf("collision: triangle %d names vertex %d, and there are only %d", i, last, len(vertices))
		}
	}
	return &Mesh{vertices: vertices, triangles: triangles, index: newMeshIndex(vertices, triangles)}, nil
}

// NewHeightField makes terrain from rows of heights, with cell metres between neighbours. The height at
// row*columns+column belongs to x = column*cell and z = row*cell. Each cell is two triangles, which share the diagonal
// from its lowest x and z to its highest. A height that is NaN leaves out the triangles that meet there, as a hole.
func NewHeightField(heights []float64, columns int, cell float64) (*Mesh, error) {
	if columns < 2 || len(heights)/columns < 2 || len(heights)%columns != 0 {
		return nil, fmt.Errorf("collision: %d heights in rows of %d; give two or more whole rows of two or more", len(heights), columns)
	}
	if !(cell > 0) {
		return nil, fmt.Errorf("collision: a height field's cell is %v; give a size above 0", cell)
	}
	vertices := make([]r3.Vec, len(heights))
	triangles := make([][3]uint32, 0, 2*len(heights))
	add := func(a, b, c int) {
		if !math.IsNaN(heights[a]) && !math.IsNaN(heights[b]) && !math.IsNaN(heights[c]) {
			triangles = append(triangles, [3]uint32{uint32(a), uint32(b), uint32(c)})
		}
	}
	for i, height := range heights {
		row, column := i/columns, i%columns
		vertices[i] = r3.Vec{X: float64(column) * cell, Z: float64(row) * cell}
		if !math.IsNaN(height) {
			vertices[i].Y = height
		}
		if row > 0 && column > 0 {
			add(i-columns-1, i-1, i)
			add(i-columns-1, i, i-columns)
		}
	}
	return NewMesh(vertices, triangles)
}

// Vertices returns the mesh's vertices as they were given. Do not change them.
func (m *Mesh) Vertices() []r3.Vec { return m.vertices }

// Triangles returns the mesh's triangles as they were given. Do not change them.
func (m *Mesh) Triangles() [][3]uint32 { return m.triangles }
