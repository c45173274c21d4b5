package wire

import "math/bits"

// maxCodeBits bounds a code, so that every number in a pack is exact in a double.
const maxCodeBits = 52

// A bitWriter appends bits to bytes, highest first.
type bitWriter struct {
	bytes []byte
	free  int // bits not yet used in the last byte
}

// write appends the low n bits of v.
func (w *bitWriter) write(v uint64, n int) {
	for n > 0 {
		if w.free == 0 {
			w.bytes, w.free = append(w.bytes, 0), 8
		}
		part := min(n, w.free)
		n, w.free = n-part, w.free-part
		w.bytes[len(w.bytes)-1] |= byte(v>>n) & (1<<part - 1) << w.free
	}
}

// code appends u as an Exp-Golomb code of an order.
func (w *bitWriter) code(u uint64, order int) { w.write(u+1<<order, codeLength(u, order)) }

// codeLength returns how many bits a code takes, its leading zeros included.
func codeLength(u uint64, order int) int { return 2*bits.Len64(u+1<<order) - order - 1 }

// A bitReader takes bits from a Reader, highest first. A byte stays in the Reader
// until its last bit is read, so the Reader has more for as long as a pack does.
type bitReader struct {
	used int // bits already read of the Reader's first byte
}

// read returns the next n bits, or 0 once the Reader has failed.
func (b *bitReader) read(r *Reader, n int) (v uint64) {
	for n > 0 {
		if !r.More() {
			r.Fail(ErrShort)
			return 0
		}
		part := min(n, 8-b.used)
		v = v<<part | uint64(r.rest[0]<<b.used>>(8-part))
		n, b.used = n-part, b.used+part
		if b.used == 8 {
			b.align(r)
		}
	}
	return v
}

// align passes over what is left of a byte that was partly read.
func (b *bitReader) align(r *Reader) {
	if b.used > 0 {
		r.Take(1)
		b.used = 0
	}
}

// zeros counts the zeros before the next one, which it also reads. It gives up past a limit.
func (b *bitReader) zeros(r *Reader, limit int) (n int) {
	for n <= limit && b.read(r, 1) == 0 {
		n++
	}
	return n
}

// code reads an Exp-Golomb code of an order.
func (b *bitReader) code(r *Reader, order int) uint64 {
	rest := order + b.zeros(r, maxCodeBits)
	if rest >= maxCodeBits {
		r.Failf("a packed number is longer than %d bits", maxCodeBits)
		return 0
	}
	return 1<<rest + b.read(r, rest) - 1<<order
}
