package savedata

import (
	"encoding/json"
	"hash/maphash"
	"math/bits"
	"reflect"
	"sync"
	"time"
	"unsafe"
)

// maxDepth is how many pointers, slices and maps may lie within each other. Only a value that contains itself has more.
const maxDepth = 1000

// A walk digests all that JSON would see of the value at p, which is of the type that it was made for.
type walk func(p unsafe.Pointer, depth int) uint64

// walks makes the walks of one type and those within it.
type walks struct {
	seed maphash.Seed
	made map[reflect.Type]*walk
}

// of returns a pointer, since a type that contains itself needs its walk before that is made.
func (w *walks) of(t reflect.Type) *walk {
	if w.made[t] == nil {
		made := new(walk)
		w.made[t] = made
		*made = w.build(t)
	}
	return w.made[t]
}

func (w *walks) build(t reflect.Type) walk {
	seed, size := w.seed, t.Size()
	switch {
	case flat(t):
		return func(p unsafe.Pointer, _ int) uint64 { return maphash.Bytes(seed, unsafe.Slice((*byte)(p), size)) }
	case t.Kind() == reflect.String:
		return func(p unsafe.Pointer, _ int) uint64 { return maphash.String(seed, *(*string)(p)) }
	case marshalsItself(t):
		return func(p unsafe.Pointer, _ int) uint64 {
			data, _ := json.Marshal(reflect.NewAt(t, p).Interface()) // a failure is a change, and Encode reports it
			return maphash.Bytes(seed, data)
		}
	}
	switch t.Kind() {
	case reflect.Pointer:
		elem := w.of(t.Elem())
		return func(p unsafe.Pointer, depth int) uint64 {
			if to := *(*unsafe.Pointer)(p); to != nil {
				return mix(1, (*elem)(to, deeper(depth)))
			}
			return 0
		}
	case reflect.Array:
		elems, n := w.elements(t.Elem()), t.Len()
		return func(p unsafe.Pointer, depth int) uint64 { return elems(p, n, depth) }
	case reflect.Slice:
		elems := w.elements(t.Elem())
		return func(p unsafe.Pointer, depth int) uint64 {
			if s := *(*[]struct{})(p); s != nil { // every slice has the same header
				return mix(uint64(len(s)), elems(unsafe.Pointer(unsafe.SliceData(s)), len(s), deeper(depth)))
			}
			return 0
		}
	case reflect.Map:
		return w.entries(t)
	default:
		return w.fields(t)
	}
}

func (w *walks) elements(t reflect.Type) func(first unsafe.Pointer, n, depth int) uint64 {
	seed, size := w.seed, int(t.Size())
	if flat(t) {
		return func(first unsafe.Pointer, n, _ int) uint64 {
			return maphash.Bytes(seed, unsafe.Slice((*byte)(first), n*size))
		}
	}
	elem := w.of(t)
	return func(first unsafe.Pointer, n, depth int) (sum uint64) {
		for i := range n {
			sum = mix(sum, (*elem)(unsafe.Add(first, i*size), depth))
		}
		return sum
	}
}

func (w *walks) fields(t reflect.Type) walk {
	type field struct {
		offset uintptr
		walk   *walk
	}
	var fields []field
	for f := range t.Fields() {
		if !skipped(f) && f.Type.Size() > 0 {
			fields = append(fields, field{f.Offset, w.of(f.Type)})
		}
	}
	return func(p unsafe.Pointer, depth int) (sum uint64) {
		for _, f := range fields {
			sum = mix(sum, (*f.walk)(unsafe.Add(p, f.offset), depth))
		}
		return sum
	}
}

// entries adds up a map's entries, so that their order does not count.
func (w *walks) entries(t reflect.Type) walk {
	for _, common := range []func(reflect.Type, maphash.Seed) walk{entriesOf[string, int], entriesOf[string, int32], entriesOf[string, int64], entriesOf[string, bool], entriesOf[string, string], entriesOf[int, int]} {
		if direct := common(t, w.seed); direct != nil {
			return direct
		}
	}
	type cursor struct {
		reflect.MapIter
		key, elem reflect.Value // pointers to where each entry is copied
	}
	cursors := sync.Pool{New: func() any { return &cursor{key: reflect.New(t.Key()), elem: reflect.New(t.Elem())} }}
	key, elem := w.of(t.Key()), w.of(t.Elem())
	return func(p unsafe.Pointer, depth int) uint64 {
		m := reflect.NewAt(t, p).Elem()
		if m.IsNil() {
			return 0
		}
		sum, c := uint64(1), cursors.Get().(*cursor)
		k, e, kAt, eAt := c.key.Elem(), c.elem.Elem(), c.key.UnsafePointer(), c.elem.UnsafePointer()
		depth = deeper(depth)
		for c.Reset(m); c.Next(); {
			k.SetIterKey(&c.MapIter)
			e.SetIterValue(&c.MapIter)
			sum += mix((*key)(kAt, depth), (*elem)(eAt, depth))
		}
		cursors.Put(c)
		return sum
	}
}

// entriesOf is entries without reflection, if t is a map[K]V, and otherwise returns nil.
func entriesOf[K, V comparable](t reflect.Type, seed maphash.Seed) walk {
	if !t.ConvertibleTo(reflect.TypeFor[map[K]V]()) {
		return nil
	}
	return func(p unsafe.Pointer, _ int) uint64 {
		m := *(*map[K]V)(p)
		if m == nil {
			return 0
		}
		sum := uint64(1)
		for key, value := range m {
			sum += mix(maphash.Comparable(seed, key), maphash.Comparable(seed, value))
		}
		return sum
	}
}

// flat reports whether a value's own bytes say all that there is to it.
func flat(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return flat(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if !flat(f.Type) {
				return t == reflect.TypeFor[time.Time]() // its Location never changes
			}
		}
		return true
	default:
		return t.Kind() <= reflect.Complex128
	}
}

func deeper(depth int) int {
	if depth >= maxDepth {
		panic("umpire: a save contains itself, so JSON cannot hold it")
	}
	return depth + 1
}

// mix folds a 128-bit product. The constants only keep small numbers from multiplying to nothing.
func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xd1b54a32d192ed03)
	return high ^ low
}
