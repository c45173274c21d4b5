// Package snapshot is the encoding of a room's snapshot: Go values by the names of their fields, so that
// a later build reads what an earlier one wrote. docs/formats.md has the format.
package snapshot

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"reflect"

	"github.com/umpire/umpire/ecs"
)

// Format is the newest version of the format, which this release writes. It reads every one up to that.
const Format = 1

const (
	magic    = "UMPSNAP\n"
	maxDepth = 100
)

// The tags, one of which begins each value.
const (
	tagNil byte = iota
	tagFalse
	tagTrue
	tagUint
	tagNegative
	tagFloat32
	tagFloat64
	tagText
	tagBytes
	tagEntity
	tagList
	tagMap
	tagStruct
)

var tagNames = []string{
	"nothing", "a boolean", "a boolean", "an integer", "an integer", "a number", "a number", "text", "bytes", "an entity", "a list", "a map", "a struct",
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A Value stands for a value whose type is known only later. One from [Of] is written, and one that was read is decoded.
type Value struct {
	pointer any
	data    []byte // well formed
	names   []string
}

// Of returns the Value of what a pointer points to when it is written.
func Of(pointer any) Value { return Value{pointer: pointer} }

// Rows is a map from entities that keeps its order.
type Rows []Row

// A Row is one entity's value.
type Row struct {
	Entity ecs.Entity
	Value  Value
}

// Players finds the *game.Player whose own entity is e, or returns nil.
type Players func(e ecs.Entity) any

// Encode returns a snapshot of what a pointer points to.
func Encode(pointer any) ([]byte, error) {
	w := newWriter()
	if err := w.value(pointer); err != nil {
		return nil, err
	}
	data := make([]byte, 0, len(w.data)+16*len(w.names)+32)
	data = binary.AppendUvarint(binary.AppendUvarint(append(data, magic...), Format), uint64(len(w.names)))
	for _, name := range w.names {
		data = append(binary.AppendUvarint(data, uint64(len(name))), name...)
	}
	data = append(data, w.data...)
	return binary.LittleEndian.AppendUint32(data, crc32.Checksum(data, castagnoli)), nil
}

// Open checks a snapshot, and returns its value. That refers to data.
func Open(data []byte) (Value, error) {
	rest, ok := bytes.CutPrefix(data, []byte(magic))
	if !ok {
		return Value{}, errors.New("it is not a snapshot of a room")
	}
	r := reader{data: rest}
	if format := r.uint(); format > Format {
		return Value{}, fmt.Errorf("it has format %d, and this release reads up to %d: run a later release", format, Format)
	}
	end := len(data) - crc32.Size
	if len(r.data) < crc32.Size || crc32.Checksum(data[:end], castagnoli) != binary.LittleEndian.Uint32(data[end:]) {
		return Value{}, errors.New("it is damaged or cut short: its checksum does not match")
	}
	r.data = r.data[:len(r.data)-crc32.Size]
	for range r.count() {
		r.names = append(r.names, string(r.bytes()))
	}
	v := r.take(0)
	if r.broken || len(r.data) > 0 {
		return Value{}, errors.New("it is damaged: its values are not well formed")
	}
	return v, nil
}

// Decode replaces what a pointer points to. A field that the value lacks becomes zero, or an empty map, and
// one that the type lacks is dropped. With nil players, every *game.Player is nil.
func (v Value) Decode(pointer any, players Players) error {
	into := reflect.ValueOf(pointer).Elem()
	p, err := planOf(into.Type())
	if err != nil {
		return err
	}
	into.SetZero()
	if v.data == nil {
		p.makeMaps(into)
		return nil
	}
	d := decoder{reader: reader{data: v.data, names: v.names}, players: players, budget: leastBudget + budgetPerByte*len(v.data)}
	return d.decode(p, into)
}

// A pathError says where in a value something is wrong.
type pathError struct {
	path string
	err  error
}

func (e *pathError) Error() string { return fmt.Sprintf("%.200s: %v", e.path, e.err) }
func (e *pathError) Unwrap() error { return e.err }

// at puts a step before the path of an error.
func at(step string, err error) error {
	inner, ok := err.(*pathError) //nolint:errorlint // a wrapped one's path is that of another value
	switch {
	case !ok:
		return &pathError{step, err}
	case inner.path[0] == '[':
		return &pathError{step + inner.path, inner.err}
	}
	return &pathError{step + "." + inner.path, inner.err}
}
