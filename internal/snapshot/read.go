package snapshot

import (
	"encoding/binary"
	"math"

	"github.com/umpire/umpire/ecs"
)

// A reader takes bytes apart. Once it is broken, it gives zeros.
type reader struct {
	data   []byte
	names  []string
	broken bool
}

func (r *reader) fail() { r.data, r.broken = nil, true }

func (r *reader) uint() uint64 {
	n, size := binary.Uvarint(r.data)
	if size <= 0 {
		r.fail()
		return 0
	}
	r.data = r.data[size:]
	return n
}

// count reads how many things follow, each of a byte at least.
func (r *reader) count() int {
	n := r.uint()
	if n > uint64(len(r.data)) {
		r.fail()
		return 0
	}
	return int(n)
}

func (r *reader) next(n int) []byte {
	if n > len(r.data) {
		r.fail()
		return make([]byte, n)
	}
	taken := r.data[:n:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) tag() byte     { return r.next(1)[0] }
func (r *reader) bytes() []byte { return r.next(r.count()) }

func (r *reader) float(tag byte) float64 {
	if tag == tagFloat32 {
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(r.next(4))))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(r.next(8)))
}

func (r *reader) entity() ecs.Entity {
	index, generation := r.uint(), r.uint()
	if max(index, generation) > math.MaxUint32 {
		r.fail()
	}
	return ecs.FromBits(generation<<32 | index)
}

// field returns the name of a struct's next field, or false at its end.
func (r *reader) field() (name string, more bool) {
	index := r.uint()
	if index > uint64(len(r.names)) {
		r.fail()
	}
	if index == 0 || r.broken {
		return "", false
	}
	return r.names[index-1], true
}

// take passes over a value that lies at a depth, and returns it.
func (r *reader) take(depth int) Value {
	start := r.data
	r.skip(depth)
	return Value{data: start[:len(start)-len(r.data)], names: r.names}
}

func (r *reader) skip(depth int) {
	if depth > maxDepth+1 {
		r.fail()
	}
	switch tag := r.tag(); tag {
	case tagNil, tagFalse, tagTrue:
	case tagUint:
		r.uint()
	case tagNegative:
		if r.uint() > math.MaxInt64 {
			r.fail()
		}
	case tagFloat32, tagFloat64:
		r.float(tag)
	case tagText, tagBytes:
		r.bytes()
	case tagEntity:
		r.entity()
	case tagList, tagMap:
		n := r.count()
		if tag == tagMap {
			n *= 2
		}
		for ; n > 0 && !r.broken; n-- {
			r.skip(depth + 1)
		}
	case tagStruct:
		for _, more := r.field(); more; _, more = r.field() {
			r.skip(depth + 1)
		}
	default:
		r.fail()
	}
}
