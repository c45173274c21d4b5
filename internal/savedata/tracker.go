package savedata

import (
	"bytes"
	"hash/maphash"
	"reflect"
	"slices"
	"unsafe"
)

// A Layout divides a type into parts that are watched and encoded by themselves: a struct's fields, or
// else the whole. So a counter that changes in every tick does not have a large inventory encoded each time.
type Layout struct {
	parts  []part
	object bool // the parts are fields
}

type part struct {
	offset uintptr
	digest *walk
	as     reflect.Type // of a field, a struct with that field alone, so that its tag has the usual effect
	reread bool         // its JSON is decoded before it is trusted
}

func newPart(offset uintptr, digest *walk, as reflect.Type) part {
	return part{offset, digest, as, mayRefuse(as, map[reflect.Type]bool{})}
}

// LayoutOf takes a type that has passed [Check].
func LayoutOf(t reflect.Type) *Layout {
	w := &walks{seed: maphash.MakeSeed(), made: map[reflect.Type]*walk{}}
	if t.Kind() != reflect.Struct || marshalsItself(t) || unmarshalsItself(t) {
		return &Layout{parts: []part{newPart(0, w.of(t), t)}}
	}
	l := &Layout{object: true}
	l.addFields(w, t, 0)
	return l
}

func (l *Layout) addFields(w *walks, t reflect.Type, offset uintptr) {
	for f := range t.Fields() {
		switch {
		case skipped(f):
		case inlined(f):
			l.addFields(w, f.Type, offset+f.Offset)
		default:
			alone := reflect.StructOf([]reflect.StructField{{Name: f.Name, Type: f.Type, Tag: f.Tag}})
			l.parts = append(l.parts, newPart(offset+f.Offset, w.of(f.Type), alone))
		}
	}
}

// A Tracker notices when one value changes, by whatever pointer.
type Tracker struct {
	layout  *Layout
	value   unsafe.Pointer
	sums    []uint64 // by part
	encoded [][]byte // likewise; nil until the part is first encoded, and when it has changed
}

// Track starts to watch what a pointer to the layout's type points to.
func (l *Layout) Track(pointer any) *Tracker {
	t := &Tracker{layout: l, value: reflect.ValueOf(pointer).UnsafePointer(), sums: make([]uint64, len(l.parts)), encoded: make([][]byte, len(l.parts))}
	t.Changed()
	return t
}

// Changed reports whether the value's JSON may have changed since the last call. It misses a change once in 2^64.
// It allocates nothing, so a room can afford it in every tick. It panics if the value contains itself.
func (t *Tracker) Changed() (changed bool) {
	for i, p := range t.layout.parts {
		if sum := (*p.digest)(unsafe.Add(t.value, p.offset), 0); sum != t.sums[i] {
			t.sums[i], t.encoded[i], changed = sum, nil, true
		}
	}
	return changed
}

// Encode is the package's [Encode], of a value that is as Changed last saw it.
func (t *Tracker) Encode() (data []byte, err error) {
	size := len("{}")
	for i, p := range t.layout.parts {
		if t.encoded[i] == nil {
			t.encoded[i], err = encode(reflect.NewAt(p.as, unsafe.Add(t.value, p.offset)).Interface(), p.reread)
			if err != nil {
				return nil, err
			}
		}
		size += len(t.encoded[i])
	}
	if !t.layout.object {
		return t.encoded[0], nil
	}
	data = append(slices.Grow(data, size), '{')
	for _, object := range t.encoded {
		if member := object[1 : len(object)-1]; len(member) > 0 {
			data = append(append(data, member...), ',')
		}
	}
	return append(bytes.TrimSuffix(data, []byte(",")), '}'), nil
}
