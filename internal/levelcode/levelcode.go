// Package levelcode is a level's colliders as bytes, with every bit kept. docs/protocol.md has the format, and
// client/src/level reads it too. The steps' module links this package, so it must stay light.
package levelcode

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// MaxBytes bounds a level, and so what a server can make a client hold.
const MaxBytes = 256 << 20

// header ends with the format's version.
const header = "UMPL\x01"

var errMalformed = errors.New("the level is malformed")

// fields are a collider's numbers. Each collider gives only those that differ from the last one's.
type fields [14]float64

const (
	fieldMesh   = 11 // which of the level's, counting from 1, or 0
	fieldOneWay = 12
	fieldBlocks = 13
)

func fieldsOf(c collision.Collider, mesh int) fields {
	p, h, q := c.Position, c.Shape.Half, c.Rotation
	return fields{p.X, p.Y, p.Z, h.X, h.Y, h.Z, c.Shape.Radius, q.Imag, q.Jmag, q.Kmag, q.Real, float64(mesh), float64(c.OneWay), float64(c.Blocks)}
}

// collider reports false if the fields name a mesh that there is not.
func (f *fields) collider(meshes []*collision.Mesh) (collision.Collider, bool) {
	if !isIndex(f[fieldMesh], len(meshes)) || !isIndex(f[fieldOneWay], math.MaxUint8+1) || !isIndex(f[fieldBlocks], math.MaxUint8+1) {
		return collision.Collider{}, false
	}
	return collision.Collider{
		Position: r3.Vec{X: f[0], Y: f[1], Z: f[2]},
		Shape:    collision.Shape{Half: r3.Vec{X: f[3], Y: f[4], Z: f[5]}, Radius: f[6]},
		Rotation: quat.Number{Imag: f[7], Jmag: f[8], Kmag: f[9], Real: f[10]},
		OneWay:   collision.OneWay(f[fieldOneWay]),
		Blocks:   collision.Layers(f[fieldBlocks]),
		Mesh:     meshes[int(f[fieldMesh])],
	}, true
}

func isIndex(x float64, length int) bool { return x >= 0 && x < float64(length) && x == math.Trunc(x) }

// Encode writes each mesh once, however many colliders have it.
func Encode(colliders []collision.Collider) []byte {
	var meshes []byte
	numbers := map[*collision.Mesh]int{}
	var last fields
	list := binary.AppendUvarint(nil, uint64(len(colliders)))
	for _, c := range colliders {
		if c.Mesh != nil && numbers[c.Mesh] == 0 {
			numbers[c.Mesh] = len(numbers) + 1
			mesh := encodeMesh(c.Mesh)
			meshes = append(binary.AppendUvarint(meshes, uint64(len(mesh))), mesh...)
		}
		next := fieldsOf(c, numbers[c.Mesh])
		list, last = appendChanges(list, &last, &next), next
	}
	return slices.Concat(binary.AppendUvarint([]byte(header), uint64(len(numbers))), meshes, list)
}

func appendChanges(b []byte, last, next *fields) []byte {
	var changed uint64
	for i := range next {
		if !sameBits(next[i], last[i]) {
			changed |= 1 << i
		}
	}
	b = binary.AppendUvarint(b, changed)
	for i, x := range next {
		if changed>>i&1 != 0 {
			b = appendNumber(b, x)
		}
	}
	return b
}

// encodeMesh gives each corner as its distance from the last, which is small in a mesh that a tool has written.
func encodeMesh(m *collision.Mesh) []byte {
	b := binary.AppendUvarint(nil, uint64(len(m.Vertices())))
	for _, v := range m.Vertices() {
		b = appendNumber(appendNumber(appendNumber(b, v.X), v.Y), v.Z)
	}
	b = binary.AppendUvarint(b, uint64(len(m.Triangles())))
	var last uint32
	for _, corners := range m.Triangles() {
		for _, corner := range corners {
			b, last = binary.AppendUvarint(b, zigzag(int64(corner)-int64(last))), corner
		}
	}
	return b
}

// Decode undoes [Encode]. It does not keep data.
func Decode(data []byte) ([]collision.Collider, error) {
	rest, known := bytes.CutPrefix(data, []byte(header))
	if !known {
		return nil, errors.New("it is not a level that this version reads")
	}
	r := &reader{rest: rest}
	meshes := make([]*collision.Mesh, 1+r.count(3))
	for i := range meshes[1:] {
		mesh, err := decodeMesh(&reader{rest: r.take(r.count(1))})
		if err != nil {
			return nil, err
		}
		meshes[1+i] = mesh
	}
	colliders := make([]collision.Collider, r.count(1))
	var f fields
	for i := range colliders {
		changed := r.uint()
		for k := range f {
			if changed>>k&1 != 0 {
				f[k] = r.number()
			}
		}
		c, ok := f.collider(meshes)
		if !ok || changed>>len(f) != 0 {
			return nil, errMalformed
		}
		colliders[i] = c
	}
	if r.failed || len(r.rest) > 0 {
		return nil, errMalformed
	}
	return colliders, nil
}

func decodeMesh(r *reader) (*collision.Mesh, error) {
	vertices := make([]r3.Vec, r.count(3))
	for i := range vertices {
		vertices[i] = r3.Vec{X: r.number(), Y: r.number(), Z: r.number()}
	}
	triangles := make([][3]uint32, r.count(3))
	var last uint32
	for i := range triangles {
		for k := range 3 {
			last += uint32(unzigzag(r.uint()))
			triangles[i][k] = last
		}
	}
	if r.failed || len(r.rest) > 0 {
		return nil, errMalformed
	}
	return collision.NewMesh(vertices, triangles)
}

// Index returns a level of the colliders, with the IDs from 1 up.
func Index(colliders []collision.Collider) *collision.Level {
	level := &collision.Level{}
	for _, c := range colliders {
		level.Add(c)
	}
	return level
}
