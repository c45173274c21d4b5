package digest

import (
	"encoding/binary"
	"math/bits"
	"reflect"
	"time"
	"unsafe"
)

// maxDepth is how many slices and maps within each other count. It ends a value that contains itself.
const maxDepth = 8

// A hasher hashes the value at p, alike in every process and on every processor.
//
// It follows no pointer or interface, which could lead to what another goroutine owns. Those count by whether they are nil.
type hasher func(p unsafe.Pointer, depth int) uint64

// counts leaves out what a game has marked, wall-clock times and locks.
func counts(f reflect.StructField) bool {
	from := f.Type.PkgPath()
	return f.Tag.Get("replay") != "-" && f.Name != "_" && f.Type != reflect.TypeFor[time.Time]() && from != "sync" && from != "sync/atomic"
}

// hasherOf returns a pointer, since a type that contains itself needs its hasher before that is made.
func (t *Taker) hasherOf(kind reflect.Type) *hasher {
	if t.hashers[kind] == nil {
		made := new(hasher)
		t.hashers[kind] = made
		*made = t.build(kind)
	}
	return t.hashers[kind]
}

func (t *Taker) build(kind reflect.Type) hasher {
	if size := int(kind.Size()); dense(kind) {
		return func(p unsafe.Pointer, _ int) uint64 { return t.hashMemory(p, size) }
	}
	switch kind.Kind() {
	case reflect.String:
		return func(p unsafe.Pointer, _ int) uint64 {
			text := *(*string)(p)
			if t.Mask != nil && len(text) >= MaskFrom {
				text = t.Mask(text)
			}
			return t.hashMemory(unsafe.Pointer(unsafe.StringData(text)), len(text))
		}
	case reflect.Array:
		elements, n := t.elements(kind.Elem()), kind.Len()
		return func(p unsafe.Pointer, depth int) uint64 { return elements(p, n, depth) }
	case reflect.Slice:
		elements := t.elements(kind.Elem())
		return func(p unsafe.Pointer, depth int) uint64 {
			s := *(*[]struct{})(p) // every slice has the same header
			if depth == maxDepth {
				return uint64(len(s))
			}
			return mix(uint64(len(s)), elements(unsafe.Pointer(unsafe.SliceData(s)), len(s), depth+1))
		}
	case reflect.Map:
		return t.entries(kind)
	case reflect.Struct:
		return t.members(kind)
	default: // a pointer, an interface, a func or a channel, whose first word is nil if it is
		return func(p unsafe.Pointer, _ int) uint64 {
			if *(*unsafe.Pointer)(p) == nil {
				return 0
			}
			return 1
		}
	}
}

// dense reports whether all of a value's bytes count: it has numbers and no padding.
func dense(kind reflect.Type) bool {
	switch kind.Kind() {
	case reflect.Array:
		return dense(kind.Elem())
	case reflect.Struct:
		var size uintptr
		for f := range kind.Fields() {
			if !counts(f) || !dense(f.Type) {
				return false
			}
			size += f.Type.Size()
		}
		return size == kind.Size()
	default:
		return kind.Kind() <= reflect.Complex128
	}
}

func (t *Taker) elements(kind reflect.Type) func(first unsafe.Pointer, n, depth int) uint64 {
	size := int(kind.Size())
	if dense(kind) {
		return func(first unsafe.Pointer, n, _ int) uint64 { return t.hashMemory(first, n*size) }
	}
	element := t.hasherOf(kind)
	return func(first unsafe.Pointer, n, depth int) (sum uint64) {
		t.Work += n
		for i := range n {
			sum = mix(sum, (*element)(unsafe.Add(first, i*size), depth))
		}
		return sum
	}
}

func (t *Taker) members(kind reflect.Type) hasher {
	var offsets []uintptr
	var hashers []*hasher
	for f := range kind.Fields() {
		if counts(f) && kind != reflect.TypeFor[time.Time]() {
			offsets, hashers = append(offsets, f.Offset), append(hashers, t.hasherOf(f.Type))
		}
	}
	return func(p unsafe.Pointer, depth int) (sum uint64) {
		t.Work += len(offsets)
		for i, offset := range offsets {
			sum = mix(sum, (*hashers[i])(unsafe.Add(p, offset), depth))
		}
		return sum
	}
}

// entries adds up a map's entries, so that their order does not count.
func (t *Taker) entries(kind reflect.Type) hasher {
	const entryWork = 8
	hashKey, hashValue := t.hasherOf(kind.Key()), t.hasherOf(kind.Elem())
	var scratch [maxDepth]struct{ key, value reflect.Value }
	return func(p unsafe.Pointer, depth int) (sum uint64) {
		m := reflect.NewAt(kind, p).Elem()
		if depth == maxDepth || m.Len() == 0 {
			return uint64(m.Len())
		}
		at := &scratch[depth]
		if !at.key.IsValid() {
			at.key, at.value = reflect.New(kind.Key()), reflect.New(kind.Elem())
		}
		t.Work += entryWork * m.Len()
		for entry := m.MapRange(); entry.Next(); {
			at.key.Elem().SetIterKey(entry)
			at.value.Elem().SetIterValue(entry)
			sum += mix((*hashKey)(at.key.UnsafePointer(), depth+1), (*hashValue)(at.value.UnsafePointer(), depth+1))
		}
		return sum
	}
}

func (t *Taker) hashMemory(p unsafe.Pointer, size int) uint64 {
	t.Work += size / 32
	return hashBytes(unsafe.Slice((*byte)(p), size))
}

func hashBytes(data []byte) uint64 {
	sum := uint64(len(data))
	for ; len(data) >= 16; data = data[16:] {
		sum = mix(sum^binary.LittleEndian.Uint64(data), binary.LittleEndian.Uint64(data[8:]))
	}
	if len(data) >= 8 {
		sum, data = mix(sum, binary.LittleEndian.Uint64(data)), data[8:]
	}
	var rest uint64
	for _, b := range data {
		rest = rest<<8 | uint64(b)
	}
	return mix(sum, rest)
}

// mix folds a 128-bit product. The constants only keep small numbers from multiplying to nothing.
func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xd1b54a32d192ed03)
	return high ^ low
}
