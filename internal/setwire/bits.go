package setwire

import "math/bits"

// A writer appends bits to bytes, highest first.
type writer struct {
	bytes []byte
	free  int // bits not yet used in the last byte
}

// write appends the low n bits of v.
func (w *writer) write(v uint64, n int) {
	for n > 0 {
		if w.free == 0 {
			w.bytes, w.free = append(w.bytes, 0), 8
		}
		part := min(n, w.free)
		n, w.free = n-part, w.free-part
		w.bytes[len(w.bytes)-1] |= byte(v>>n) & (1<<part - 1) << w.free
	}
}

func (w *writer) flag(set bool) {
	var bit uint64
	if set {
		bit = 1
	}
	w.write(bit, 1)
}

// code appends as many zeros as u has bits above its lowest k, a one, and then u without its leading one, in at least k bits.
func (w *writer) code(u uint64, k int) {
	above := bits.Len64(u >> k)
	w.write(0, above)
	w.write(1, 1)
	w.write(u, k+max(above-1, 0))
}

// A reader takes what a writer wrote. Past the end it returns zeros, and has failed.
type reader struct {
	bytes  []byte
	used   int // bits of the first byte
	failed bool
}

func (r *reader) read(n int) (v uint64) {
	for n > 0 {
		if len(r.bytes) == 0 {
			r.failed = true
			return 0
		}
		part := min(n, 8-r.used)
		v = v<<part | uint64(r.bytes[0]<<r.used>>(8-part))
		n, r.used = n-part, r.used+part
		if r.used == 8 {
			r.bytes, r.used = r.bytes[1:], 0
		}
	}
	return v
}

func (r *reader) flag() bool { return r.read(1) == 1 }

func (r *reader) code(k int) uint64 {
	above := 0
	for !r.flag() {
		above++
		if r.failed || above+k > 64 {
			r.failed = true
			return 0
		}
	}
	if above == 0 {
		return r.read(k)
	}
	return 1<<(k+above-1) | r.read(k+above-1)
}

// count reads the length of a list, each of whose items takes at least a byte.
func (r *reader) count() int {
	n := r.code(0)
	if n > uint64(len(r.bytes)) {
		r.failed = true
		return 0
	}
	return int(n)
}

func zigzag(n int64) uint64   { return uint64(n<<1 ^ n>>63) }
func unzigzag(u uint64) int64 { return int64(u>>1) ^ -int64(u&1) }
