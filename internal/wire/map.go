package wire

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/umpire/umpire/ecs"
)

// On the wire a map is a list of entries in the order of their keys. So its
// Elem is a struct of these two fields, and all that follows a list follows a map.
const (
	keyField  = "key"
	itemField = "item"
)

// Key returns the type of a map's keys.
func (t *Type) Key() *Type { return t.Elem.Fields[0].Type }

// Item returns the type of what a map holds under a key.
func (t *Type) Item() *Type { return t.Elem.Fields[1].Type }

// HasMap reports whether t is a map or has one within it. A nil type has none.
func (t *Type) HasMap() bool {
	return t != nil && (t.Kind == Map || t.Elem.HasMap() || slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Type.HasMap() }))
}

// HasItems reports whether t is a list, a map or bytes, or has one within it.
func (t *Type) HasItems() bool {
	return t.Kind == List || t.Kind == Map || t.Kind == Bytes || slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Type.HasItems() })
}

func (k Kind) canBeKey() bool { return k >= Int8 && k <= Uint || k == String || k == Entity }

func describeMap(t reflect.Type, depth int) (*Type, error) {
	key, err := describe(t.Key(), depth+2) // the entry is a level too
	if err != nil && depth+2 > MaxDepth {
		return nil, err
	}
	if err != nil || !key.Kind.canBeKey() {
		return nil, fmt.Errorf("%v cannot be sent: a map's keys must be strings, integers or entities", t)
	}
	item, err := describe(t.Elem(), depth+2)
	if err != nil {
		return nil, err
	}
	entry := &Type{Kind: Struct, Fields: []Field{{Name: keyField, Type: key}, {Name: itemField, Type: item}}}
	sorters := &sync.Pool{New: func() any {
		return &sorter{key: reflect.New(t.Key()).Elem(), item: reflect.New(t.Elem()).Elem()}
	}}
	return &Type{Kind: Map, Elem: entry, sorters: sorters}, nil
}

// isEntry reports whether a type from the network can be a map's Elem.
func (t *Type) isEntry() bool {
	return t != nil && t.Kind == Struct && len(t.Fields) == 2 && t.Fields[0].Type != nil && t.Fields[0].Type.Kind.canBeKey()
}

// A sorter puts the entries of one type of map in order. It is pooled, since a map is encoded at every sync.
type sorter struct {
	key, item reflect.Value // addressable, as a map's own are not
	data      []byte
	entries   []entry
}

// An entry is one of a map's, encoded in a sorter's data.
type entry struct {
	rank       uint64 // orders keys; for a string, as far as its first eight bytes do
	text       string // a string key, as it is sent
	start, end int
}

func (t *Type) appendMap(dst []byte, v reflect.Value) []byte {
	if v.Len() == 0 {
		return append(dst, 0)
	}
	s := t.sorters.Get().(*sorter)
	defer t.sorters.Put(s)
	entries := s.sort(t, v)
	dst = AppendUint(dst, len(entries))
	for _, e := range entries {
		dst = append(dst, s.data[e.start:e.end]...)
	}
	return dst
}

// sort encodes a map's entries, and returns them in order. They last until the next call.
func (s *sorter) sort(t *Type, v reflect.Value) []entry {
	s.data, s.entries = s.data[:0], s.entries[:0]
	for it := v.MapRange(); it.Next(); {
		s.key.SetIterKey(it)
		s.item.SetIterValue(it)
		e := entryFor(t.Key().Kind, s.key)
		e.start = len(s.data)
		s.data = t.Item().Append(t.Key().Append(s.data, s.key), s.item)
		e.end = len(s.data)
		s.entries = append(s.entries, e)
	}
	// Two keys that are not UTF-8 may be sent alike. Only one can go, and its bytes decide which, so that map order does not.
	slices.SortFunc(s.entries, func(a, b entry) int {
		if a.rank != b.rank {
			return cmp.Compare(a.rank, b.rank)
		}
		if a.text != b.text {
			return strings.Compare(a.text, b.text)
		}
		return slices.Compare(s.data[a.start:a.end], s.data[b.start:b.end])
	})
	return slices.CompactFunc(s.entries, func(a, b entry) bool { return a.rank == b.rank && a.text == b.text })
}

func entryFor(kind Kind, key reflect.Value) (e entry) {
	switch {
	case kind == String:
		e.text = key.String()
		if !utf8.ValidString(e.text) {
			e.text = validText(e.text)
		}
		for i := range min(len(e.text), 8) {
			e.rank |= uint64(e.text[i]) << (56 - 8*i)
		}
	case kind == Entity:
		e.rank = at[ecs.Entity](key).Bits()
	case key.CanInt():
		e.rank = uint64(key.Int()) + 1<<63
	default:
		e.rank = key.Uint()
	}
	return e
}

// fillMap makes v a new map, which is never nil. Entries may come in any order.
func (d *decoder) fillMap(t *Type, v reflect.Value) {
	v.Set(reflect.MakeMap(v.Type()))
	n := d.length(t)
	if n == 0 { // or one byte from a client would allocate an item of any size
		return
	}
	key, item := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
	for i := range n {
		d.value(t.Key(), key)
		d.value(t.Item(), item)
		if d.err != nil {
			return
		}
		v.SetMapIndex(key, item)
		if v.Len() == i {
			d.Failf("a map has a key twice")
			return
		}
	}
}

func (t *Type) mapLiteral(v reflect.Value) (string, error) {
	keys := v.MapKeys()
	if t.Key().Kind == Entity && len(keys) > 0 {
		return t.Key().literal(keys[0]) // which says why not
	}
	slices.SortFunc(keys, func(a, b reflect.Value) int {
		first, second := entryFor(t.Key().Kind, a), entryFor(t.Key().Kind, b)
		return cmp.Or(cmp.Compare(first.rank, second.rank), strings.Compare(a.String(), b.String()))
	})
	var pairs []string
	for _, key := range keys {
		name, err := t.Key().literal(key)
		if err != nil {
			return "", err
		}
		item, err := t.Item().literal(v.MapIndex(key))
		if err != nil {
			return "", fmt.Errorf("key %s: %w", name, err)
		}
		pairs = append(pairs, "["+name+", "+item+"]")
	}
	// A game may have a constant named Map.
	return "new globalThis.Map([" + strings.Join(pairs, ", ") + "])", nil
}
