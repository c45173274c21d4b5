// Package wire is the binary protocol: primitives, typed values, the schema,
// the messages of both directions and the close codes. docs/protocol.md is its
// specification.
package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
)

// ErrShort reports input that ends in the middle of a value.
var ErrShort = errors.New("the message ends early")

// A Reader consumes a message. After the first error every read returns zero,
// so a caller checks Err once.
type Reader struct {
	rest []byte
	err  error
}

// NewReader reads from msg, without copying it.
func NewReader(msg []byte) Reader { return Reader{rest: msg} }

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// Rest returns the bytes not yet read.
func (r *Reader) Rest() []byte { return r.rest }

// More reports whether anything is left to read.
func (r *Reader) More() bool { return len(r.rest) > 0 }

// Fail ends the reading with err, unless it has already failed.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.rest = nil
}

// Failf is Fail with a formatted message.
func (r *Reader) Failf(format string, args ...any) {
	if r.err == nil {
		r.Fail(fmt.Errorf(format, args...))
	}
}

// Take returns the next n bytes, or nil if there are fewer.
func (r *Reader) Take(n int) []byte {
	if n > len(r.rest) {
		r.Fail(ErrShort)
		return nil
	}
	taken := r.rest[:n:n]
	r.rest = r.rest[n:]
	return taken
}

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if b := r.Take(1); b != nil {
		return b[0]
	}
	return 0
}

// Uint reads an unsigned varint.
func (r *Reader) Uint() uint64 {
	v, n := binary.Uvarint(r.rest)
	switch {
	case n == 0:
		r.Fail(ErrShort)
	case n < 0:
		r.Failf("an integer is longer than 64 bits")
	default:
		r.rest = r.rest[n:]
	}
	return v
}

// Int reads a zigzag varint.
func (r *Reader) Int() int64 {
	u := r.Uint()
	return int64(u>>1) ^ -int64(u&1)
}

// Uint32 reads an unsigned varint that must fit 32 bits.
func (r *Reader) Uint32() uint32 {
	v := r.Uint()
	if v > math.MaxUint32 {
		r.Failf("%d does not fit 32 bits", v)
		return 0
	}
	return uint32(v)
}

// Count reads how many items follow. Each takes a byte or more, so a count
// that the message cannot hold fails before anything is allocated for it.
func (r *Reader) Count() int {
	n := r.Uint()
	if n > uint64(len(r.rest)) {
		r.Fail(ErrShort)
		return 0
	}
	return int(n)
}

// Bytes reads a length and that many bytes, which alias the message.
func (r *Reader) Bytes() []byte { return r.Take(r.Count()) }

// Fixed32 reads four little-endian bytes.
func (r *Reader) Fixed32() uint32 {
	if b := r.Take(4); b != nil {
		return binary.LittleEndian.Uint32(b)
	}
	return 0
}

// Float32 reads a single-precision float.
func (r *Reader) Float32() float64 { return float64(math.Float32frombits(r.Fixed32())) }

// Float64 reads a double-precision float.
func (r *Reader) Float64() float64 {
	if b := r.Take(8); b != nil {
		return math.Float64frombits(binary.LittleEndian.Uint64(b))
	}
	return 0
}

// Vec32 reads a single-precision vector.
func (r *Reader) Vec32() r3.Vec { return r3.Vec{X: r.Float32(), Y: r.Float32(), Z: r.Float32()} }

// Vec64 reads a double-precision vector.
func (r *Reader) Vec64() r3.Vec { return r3.Vec{X: r.Float64(), Y: r.Float64(), Z: r.Float64()} }

// Quat32 reads a single-precision rotation in the order x, y, z, w.
func (r *Reader) Quat32() quat.Number {
	return quat.Number{Imag: r.Float32(), Jmag: r.Float32(), Kmag: r.Float32(), Real: r.Float32()}
}

// Quat64 reads a double-precision rotation in the order x, y, z, w.
func (r *Reader) Quat64() quat.Number {
	return quat.Number{Imag: r.Float64(), Jmag: r.Float64(), Kmag: r.Float64(), Real: r.Float64()}
}

// Entity reads an entity's index and generation.
func (r *Reader) Entity() ecs.Entity {
	index, generation := r.Uint32(), r.Uint32()
	return ecs.FromBits(uint64(generation)<<32 | uint64(index))
}
