package gltf

import (
	"encoding/binary"
	"fmt"
	"math"
	"sort"

	"gonum.org/v1/gonum/spatial/r3"
)

// The types of a component.
const (
	signedByte    = 5120
	unsignedByte  = 5121
	signedShort   = 5122
	unsignedShort = 5123
	unsignedInt   = 5125
	float         = 5126
)

var (
	componentSizes = map[whole]int64{signedByte: 1, unsignedByte: 1, signedShort: 2, unsignedShort: 2, unsignedInt: 4, float: 4}
	widths         = map[string]int64{"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}
)

// An accessor is a list of elements, which are read one at a time from where they lie. So one that many primitives share costs each only what it uses.
type accessor struct {
	BufferView                       *whole // nil for zeros
	ByteOffset, ComponentType, Count whole
	Normalized                       bool
	Type                             string
	Sparse                           struct {
		Count   whole
		Indices struct{ BufferView, ByteOffset, ComponentType whole }
		Values  struct{ BufferView, ByteOffset whole }
	}

	size                     int64 // of a component; 0 until it has been checked
	dense, indices, replaced run
}

// accessor returns one whose elements are of a type and can all be read.
func (d *document) accessor(i whole, elements string) (*accessor, error) {
	a, err := d.Accessors.get("accessors", i)
	if err != nil {
		return nil, err
	}
	if a.Type != elements {
		return nil, fmt.Errorf("accessors[%d].type is %.20q, and must be %s here", i, a.Type, elements)
	}
	if a.size == 0 {
		if err := a.locate(d); err != nil {
			return nil, fmt.Errorf("accessors[%d]: %w", i, err)
		}
	}
	return a, nil
}

func (a *accessor) locate(d *document) (err error) {
	a.size = componentSizes[a.ComponentType]
	if a.size == 0 {
		return fmt.Errorf("%d is no componentType", a.ComponentType)
	}
	size, sparse := a.size*widths[a.Type], &a.Sparse
	if a.BufferView != nil {
		a.dense, err = d.run(*a.BufferView, a.ByteOffset, a.Count, size)
	}
	if err != nil || sparse.Count == 0 {
		return err
	}
	if !isIndex(sparse.Indices.ComponentType) {
		return fmt.Errorf("sparse.indices: %d is no componentType of an index", sparse.Indices.ComponentType)
	}
	a.indices, err = d.run(sparse.Indices.BufferView, sparse.Indices.ByteOffset, sparse.Count, componentSizes[sparse.Indices.ComponentType])
	if err != nil {
		return fmt.Errorf("sparse.indices: %w", err)
	}
	a.replaced, err = d.run(sparse.Values.BufferView, sparse.Values.ByteOffset, sparse.Count, size)
	if err != nil {
		return fmt.Errorf("sparse.values: %w", err)
	}
	d.sparse += sparse.Count
	if d.sparse > maxSparse {
		return fmt.Errorf("the model is too large: it passes the limit of %d sparse elements", maxSparse)
	}
	for k := range sparse.Count {
		if at := a.sparseIndex(k); at >= a.Count || k > 0 && at <= a.sparseIndex(k-1) {
			return fmt.Errorf("sparse.indices[%d] is %d: they must rise, and be under the count of %d", k, at, a.Count)
		}
	}
	return nil
}

func isIndex(componentType whole) bool {
	return componentType == unsignedByte || componentType == unsignedShort || componentType == unsignedInt
}

func (a *accessor) sparseIndex(k whole) whole {
	at, _ := component(a.indices.data[int64(k)*a.indices.stride:], a.Sparse.Indices.ComponentType)
	return whole(at)
}

// element returns the bytes from where an element starts, or nil for one of zeros.
func (a *accessor) element(i whole) []byte {
	k, found := sort.Find(int(a.Sparse.Count), func(k int) int { return int(i - a.sparseIndex(whole(k))) })
	if found {
		return a.replaced.data[int64(k)*a.replaced.stride:]
	}
	return a.dense.data[int64(i)*a.dense.stride:]
}

// part returns a component of an element.
func (a *accessor) part(element []byte, k int64) float64 {
	if element == nil {
		return 0
	}
	value, largest := component(element[k*a.size:], a.ComponentType)
	if a.Normalized && a.ComponentType != float {
		return max(value/largest, -1)
	}
	return value
}

func (a *accessor) vector(i whole) r3.Vec {
	e := a.element(i)
	return r3.Vec{X: a.part(e, 0), Y: a.part(e, 1), Z: a.part(e, 2)}
}

// component returns the first in some bytes, and the largest of its type.
func component(b []byte, componentType whole) (value, largest float64) {
	switch componentType {
	case signedByte:
		return float64(int8(b[0])), math.MaxInt8
	case unsignedByte:
		return float64(b[0]), math.MaxUint8
	case signedShort:
		return float64(int16(binary.LittleEndian.Uint16(b))), math.MaxInt16
	case unsignedShort:
		return float64(binary.LittleEndian.Uint16(b)), math.MaxUint16
	case unsignedInt:
		return float64(binary.LittleEndian.Uint32(b)), math.MaxUint32
	}
	return float64(math.Float32frombits(binary.LittleEndian.Uint32(b))), math.MaxFloat32
}
