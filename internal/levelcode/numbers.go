package levelcode

import (
	"encoding/binary"
	"math"
)

// A number starts with a varint. An even one is twice a zigzag count of hundredths, and these two are followed by a float.
const (
	tagFloat32 = 1
	tagFloat64 = 3
)

// appendNumber uses the shortest form that keeps every bit.
func appendNumber(b []byte, x float64) []byte {
	if math.Abs(x) < 1e6 {
		n := int64(math.Round(x * 100))
		if sameBits(float64(n)/100, x) {
			return binary.AppendUvarint(b, zigzag(n)<<1)
		}
	}
	if short := float32(x); sameBits(float64(short), x) {
		return binary.LittleEndian.AppendUint32(append(b, tagFloat32), math.Float32bits(short))
	}
	return binary.LittleEndian.AppendUint64(append(b, tagFloat64), math.Float64bits(x))
}

func sameBits(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }

func zigzag(n int64) uint64   { return uint64(n<<1 ^ n>>63) }
func unzigzag(n uint64) int64 { return int64(n>>1) ^ -int64(n&1) }

// A reader gives zeros once it has failed.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) fail() { r.rest, r.failed = nil, true }

func (r *reader) uint() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.fail()
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

// count reads how many items follow, each of at least so many bytes. A false count therefore allocates nothing.
func (r *reader) count(least int) int {
	n := r.uint()
	if n > uint64(len(r.rest)/least) {
		r.fail()
		return 0
	}
	return int(n)
}

func (r *reader) take(size int) []byte {
	if size > len(r.rest) {
		r.fail()
		return make([]byte, size)
	}
	taken := r.rest[:size]
	r.rest = r.rest[size:]
	return taken
}

func (r *reader) number() float64 {
	switch tag := r.uint(); {
	case tag%2 == 0:
		return float64(unzigzag(tag>>1)) / 100
	case tag == tagFloat32:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(r.take(4))))
	case tag == tagFloat64:
		return math.Float64frombits(binary.LittleEndian.Uint64(r.take(8)))
	}
	r.fail()
	return 0
}
