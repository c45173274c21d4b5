package snapshot

import (
	"bytes"
	"encoding"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/umpire/umpire/ecs"
)

var errTooDeep = fmt.Errorf("it is nested over %d deep: if its pointers make a cycle, hold entities in their place", maxDepth)

type writer struct {
	data    []byte
	names   []string
	indexes map[string]uint64  // of names, from 1
	fields  map[*plan][]uint64 // likewise, of a struct's fields
	depth   int
	last    *plan // of the last Value, since rows have many of one type
}

func newWriter() *writer {
	return &writer{data: make([]byte, 0, 16<<10), indexes: map[string]uint64{}, fields: map[*plan][]uint64{}}
}

func (w *writer) tag(tag byte, n uint64) { w.data = binary.AppendUvarint(append(w.data, tag), n) }

func (w *writer) entity(e ecs.Entity) {
	w.tag(tagEntity, uint64(e.Index()))
	w.data = binary.AppendUvarint(w.data, e.Bits()>>32)
}

func (w *writer) none() { w.data = append(w.data, tagNil) }

// value writes what a pointer points to.
func (w *writer) value(pointer any) error {
	if pointer == nil {
		w.none()
		return nil
	}
	v := reflect.ValueOf(pointer).Elem()
	if w.last == nil || w.last.Type != v.Type() {
		p, err := planOf(v.Type())
		if err != nil {
			return err
		}
		w.last = p
	}
	_, err := w.write(w.last, v)
	return err
}

// write appends an addressable value. It reports whether that is what a missing field reads as, and so can be left out.
func (w *writer) write(p *plan, v reflect.Value) (zero bool, err error) {
	if p.form != asKind {
		return w.special(p, v)
	}
	switch {
	case p.kind == reflect.Bool:
		w.data = append(w.data, tagFalse)
		if v.Bool() {
			w.data[len(w.data)-1] = tagTrue
		}
		return !v.Bool(), nil
	case v.CanFloat():
		return w.float(v.Float()), nil
	case v.CanUint():
		w.tag(tagUint, v.Uint())
		return v.Uint() == 0, nil
	case v.CanInt() && v.Int() < 0:
		w.tag(tagNegative, uint64(^v.Int()))
		return false, nil
	case v.CanInt():
		w.tag(tagUint, uint64(v.Int()))
		return v.Int() == 0, nil
	case p.kind == reflect.String:
		w.tag(tagText, uint64(v.Len()))
		w.data = append(w.data, v.String()...)
		return v.Len() == 0, nil
	case w.depth == maxDepth:
		return false, errTooDeep
	}
	w.depth++
	zero, err = w.nested(p, v)
	w.depth--
	return zero, err
}

func (w *writer) float(f float64) (zero bool) {
	switch short := float32(f); {
	case math.Float64bits(f) == 0:
		w.tag(tagUint, 0)
		return true
	case float64(short) == f:
		w.data = binary.LittleEndian.AppendUint32(append(w.data, tagFloat32), math.Float32bits(short))
	default:
		w.data = binary.LittleEndian.AppendUint64(append(w.data, tagFloat64), math.Float64bits(f))
	}
	return false
}

func (w *writer) nested(p *plan, v reflect.Value) (zero bool, err error) {
	switch {
	case p.kind == reflect.Struct:
		return w.structure(p, v)
	case p.kind != reflect.Array && v.IsNil():
		w.none()
		return p.kind != reflect.Map, nil
	case p.kind == reflect.Map:
		return v.Len() == 0, w.entries(p, v)
	case p.kind == reflect.Pointer:
		_, err = w.write(p.elem, v.Elem())
		return false, err
	}
	w.tag(tagList, uint64(v.Len()))
	zero = p.kind == reflect.Array
	for i := range v.Len() {
		blank, err := w.write(p.elem, v.Index(i))
		if err != nil {
			return false, at(fmt.Sprintf("[%d]", i), err)
		}
		zero = zero && blank
	}
	return zero, nil
}

func (w *writer) structure(p *plan, v reflect.Value) (zero bool, err error) {
	indexes := w.nameFields(p)
	w.data = append(w.data, tagStruct)
	empty := len(w.data)
	for i := range p.fields {
		f, start := &p.fields[i], len(w.data)
		w.data = binary.AppendUvarint(w.data, indexes[i])
		blank, err := w.write(f.plan, f.in(v))
		if err != nil {
			return false, at(f.name, err)
		}
		if blank {
			w.data = w.data[:start]
		}
	}
	zero = len(w.data) == empty
	w.data = append(w.data, 0)
	return zero, nil
}

func (w *writer) nameFields(p *plan) []uint64 {
	indexes, named := w.fields[p]
	if named {
		return indexes
	}
	for _, f := range p.fields {
		if w.indexes[f.name] == 0 {
			w.names = append(w.names, f.name)
			w.indexes[f.name] = uint64(len(w.names))
		}
		indexes = append(indexes, w.indexes[f.name])
	}
	w.fields[p] = indexes
	return indexes
}

// entries writes a map in the order of its keys' bytes. It leaves out the entries of players who have left.
func (w *writer) entries(p *plan, v reflect.Value) error {
	type entry struct {
		key         []byte
		named, item reflect.Value
	}
	entries, key, start := make([]entry, 0, v.Len()), reflect.New(p.key.Type).Elem(), len(w.data)
	for i := v.MapRange(); i.Next(); {
		key.SetIterKey(i)
		blank, err := w.write(p.key, key)
		if err != nil {
			return err
		}
		if !blank || p.key.form != asPlayer {
			entries = append(entries, entry{slices.Clone(w.data[start:]), i.Key(), i.Value()})
		}
		w.data = w.data[:start]
	}
	slices.SortFunc(entries, func(a, b entry) int { return bytes.Compare(a.key, b.key) })
	w.tag(tagMap, uint64(len(entries)))
	item := reflect.New(p.elem.Type).Elem()
	for _, e := range entries {
		w.data = append(w.data, e.key...)
		item.Set(e.item)
		if _, err := w.write(p.elem, item); err != nil {
			return at(fmt.Sprintf("[%.40v]", e.named), err)
		}
	}
	return nil
}

func (w *writer) special(p *plan, v reflect.Value) (zero bool, err error) {
	var data []byte
	tag := tagText
	switch pointer := v.Addr().Interface(); p.form {
	case asEntity:
		w.entity(*pointer.(*ecs.Entity))
		return pointer.(*ecs.Entity).IsZero(), nil
	case asPlayer:
		who := v.Interface().(player)
		if v.IsNil() || who.Left() {
			w.none()
			return true, nil
		}
		w.entity(who.Entity())
		return false, nil
	case asValue:
		return w.deferred(*pointer.(*Value))
	case asRows:
		return v.Len() == 0, w.rows(*pointer.(*Rows))
	case asBytes:
		if v.IsNil() {
			w.none()
			return true, nil
		}
		tag, data = tagBytes, v.Bytes()
	case asText:
		data, err = pointer.(encoding.TextMarshaler).MarshalText()
	case asBinary:
		tag = tagBytes
		data, err = pointer.(encoding.BinaryMarshaler).MarshalBinary()
	default:
		data, err = pointer.(json.Marshaler).MarshalJSON()
	}
	w.tag(tag, uint64(len(data)))
	w.data = append(w.data, data...)
	return v.IsZero(), err
}

func (w *writer) deferred(v Value) (zero bool, err error) {
	if v.data != nil {
		return false, errors.New("a value that was read cannot be written again")
	}
	return v.pointer == nil, w.value(v.pointer)
}

func (w *writer) rows(rows Rows) error {
	w.tag(tagMap, uint64(len(rows)))
	w.depth++
	for _, row := range rows {
		w.entity(row.Entity)
		if _, err := w.deferred(row.Value); err != nil {
			return at("["+row.Entity.String()+"]", err)
		}
	}
	w.depth--
	return nil
}
