package track

import (
	"encoding/binary"
	"math"

	"github.com/umpire/umpire/ecs"
)

// The layer has primitives of its own, so that a change to the wire's cannot change how an old file reads.

func appendUint[T ~int | ~uint16 | ~uint32 | ~uint64](dst []byte, n T) []byte {
	return binary.AppendUvarint(dst, uint64(n))
}

func appendBytes(dst, b []byte) []byte { return append(appendUint(dst, len(b)), b...) }

func appendFloat(dst []byte, f float64) []byte {
	return binary.LittleEndian.AppendUint64(dst, math.Float64bits(f))
}

func appendEntity(dst []byte, e ecs.Entity) []byte {
	return appendUint(appendUint(dst, e.Index()), e.Bits()>>32)
}

func appendIDs(dst []byte, ids []uint32) []byte {
	dst = appendUint(dst, len(ids))
	for _, id := range ids {
		dst = appendUint(dst, id)
	}
	return dst
}

// A reader consumes bytes. Once it has failed, every read gives zero.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) fail() { r.rest, r.failed = nil, true }

func (r *reader) take(n uint64) []byte {
	if n > uint64(len(r.rest)) {
		r.fail()
		return nil
	}
	taken := r.rest[:n:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) byte() byte {
	if b := r.take(1); len(b) == 1 {
		return b[0]
	}
	return 0
}

func (r *reader) uint() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.fail()
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *reader) int() int64 {
	n := r.uint()
	return int64(n>>1) ^ -int64(n&1)
}

// below reads a number that must be less than a limit.
func (r *reader) below(limit uint64) uint64 {
	n := r.uint()
	if n >= limit {
		r.fail()
		return 0
	}
	return n
}

// count reads how many items follow. Each takes a byte or more, so nothing is allocated for items that are not there.
func (r *reader) count() int { return int(r.below(uint64(len(r.rest)))) }

func (r *reader) bytes() []byte { return r.take(r.uint()) }

func (r *reader) float32() float64 {
	if b := r.take(4); len(b) == 4 {
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(b)))
	}
	return 0
}

func (r *reader) float64() float64 {
	if b := r.take(8); len(b) == 8 {
		return math.Float64frombits(binary.LittleEndian.Uint64(b))
	}
	return 0
}

func (r *reader) entity() ecs.Entity {
	index := r.below(1 << 32)
	return ecs.FromBits(r.below(1<<32)<<32 | index)
}

func (r *reader) ids(into []uint32) []uint32 {
	for range r.count() {
		into = append(into, uint32(r.below(1<<32)))
	}
	return into
}
