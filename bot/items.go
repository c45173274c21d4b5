package bot

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"

	"github.com/umpire/umpire/internal/wire"
)

// OnItem runs f for each item of a map, a slice or an array that is added, changed or removed. The key
// of a slice or an array is its index, an int. An added item has no previous one, and a removed one is nil.
//
// The items of the entities in view are added at once, and an entity's items come and go with it.
// As with OnChange, the client's own write counts once the server has taken it.
func OnItem[T any, K comparable, V any](c *Client, v Value[T], f func(e *Entity, key K, item, previous *V)) {
	d := c.describe(v, nil)
	checkItems(d.Name, reflect.TypeFor[T](), reflect.TypeFor[K](), reflect.TypeFor[V]())
	known := map[*Entity][]byte{}
	update := func(e *Entity, encoded []byte) {
		before, after := splitItems[K, V](d.Args, known[e]), splitItems[K, V](d.Args, encoded)
		delete(known, e)
		if encoded != nil {
			known[e] = slices.Clone(encoded)
		}
		for _, key := range before.keys {
			if !bytes.Equal(before.encoded[key], after.encoded[key]) || after.encoded[key] == nil {
				f(e, key, after.decode(key), before.decode(key))
			}
		}
		for _, key := range after.keys {
			if before.encoded[key] == nil {
				f(e, key, after.decode(key), nil)
			}
		}
	}
	c.OnAdd(func(e *Entity) { update(e, e.slots[d.index]) })
	c.OnRemove(func(e *Entity, _ bool) { update(e, nil) })
	c.OnChange(func(e *Entity, name string) {
		if name == d.Name {
			update(e, e.slots[d.index])
		}
	})
	for _, e := range c.Entities() {
		update(e, e.slots[d.index])
	}
}

func checkItems(name string, value, key, item reflect.Type) {
	wanted := reflect.TypeFor[int]()
	switch value.Kind() {
	case reflect.Map:
		wanted = value.Key()
	case reflect.Slice, reflect.Array:
	default:
		panic(fmt.Sprintf("umpire: %q is a %v, which has no items: use OnChange", name, value))
	}
	if key != wanted || item != value.Elem() {
		panic(fmt.Sprintf("umpire: the callback for %q must take a key of type %v and items of type *%v", name, wanted, value.Elem()))
	}
}

// items are those of one encoded value.
type items[K comparable, V any] struct {
	keys    []K          // in order
	encoded map[K][]byte // never nil, though an item may take no bytes
	item    *wire.Type
}

func splitItems[K comparable, V any](t *wire.Type, encoded []byte) items[K, V] {
	s := items[K, V]{encoded: map[K][]byte{}, item: t.Elem}
	switch t.Kind {
	case wire.Map:
		s.item = t.Item()
	case wire.Bytes:
		s.item = &wire.Type{Kind: wire.Uint8}
	}
	r := wire.NewReader(encoded)
	for i := range r.Count() {
		key, _ := any(i).(K)
		if t.Kind == wire.Map && t.Key().Decode(t.Key().Skip(&r), &key, nil) != nil {
			break
		}
		s.keys, s.encoded[key] = append(s.keys, key), append([]byte{}, s.item.Skip(&r)...)
	}
	return s
}

// decode returns the item under a key, or nil.
func (s items[K, V]) decode(key K) *V {
	item := new(V)
	if encoded := s.encoded[key]; encoded == nil || s.item.Decode(encoded, item, nil) != nil {
		return nil
	}
	return item
}
