package motion

import "math/bits"

// The range coder's interval is kept between these, so that a JavaScript decoder works in small integers.
const (
	fullRange = 1 << 30
	minRange  = 1 << 22
)

// A symbol is a context and a decision (context<<1 | bit), or up to 8 plain bits (plain | count<<8 | value).
type symbol uint16

const plain symbol = 1 << 15

// Encoder writes chunks. The zero value is ready, and reusing one avoids allocation.
type Encoder struct{ symbols []symbol }

// Put codes the residual of the track's last Observe. A track may be Put in several chunks.
func (e *Encoder) Put(t *Track) {
	if t.wasAsleep && !e.decide(onWake, t.eventful) {
		return
	}
	u := &t.update
	if e.decide(onTeleport, u.teleported) {
		e.bits(uint64(u.largest), 3)
		for i := range u.events {
			e.signed(u.events[i].residual, lengthPlace, 12)
		}
		e.signed(u.fourth, lengthFourth, 1)
		return
	}
	var n neighbours
	for i := range u.events {
		if i == 3 {
			n.enterRotation()
		}
		if h, ev := &t.before[i], &u.events[i]; e.decide(h.eventContext(n.stir), ev.kind != none) {
			e.event(h, ev, &n)
		} else {
			n.passQuiet(h)
		}
	}
	if e.decide(onFourth+n.turned, u.fourth != 0) {
		size, negative := magnitude(u.fourth)
		e.number(size, lengthFourth, 1)
		e.bits(uint64(negative), 1)
	}
}

func (e *Encoder) event(h *history, ev *event, n *neighbours) {
	if h.mode != halt {
		if e.decide(h.haltContext(n.stir), ev.kind == halt) {
			n.stir = stirHalt
			return
		}
		e.decide(h.glideContext(n.stir), ev.kind == glide)
	}
	size, negative := magnitude(ev.residual)
	e.decide(h.flipContext(), negative != h.negative)
	row, expected := h.lengthContext(n.jolt)
	length := e.number(size, row, expected)
	if ev.kind == glide {
		e.bits(uint64(ev.quarter), 2)
		change, falling := magnitude(int64(ev.velocity))
		e.decide(onSlowing, falling != negative)
		e.number(change+1, lengthVelocity, h.velocityLength(length))
	}
	n.pass(h, ev.kind, length)
}

func (e *Encoder) signed(n int64, row, expected int) {
	size, negative := magnitude(n)
	e.number(size+1, row, expected)
	if size != 0 {
		e.bits(uint64(negative), 1)
	}
}

// number codes n, at least 1: its bit length, counted outward from the expected one, then its lower bits.
func (e *Encoder) number(n uint64, row, expected int) (length int) {
	length = bits.Len64(n)
	context := onLength + row*lengthColumns
	if expected > 1 && e.decide(context, length < expected) {
		for l := expected - 1; l > 1 && e.decide(context+min(expected-l, 2), length < l); {
			l--
		}
	} else {
		for l := expected; e.decide(context+3+min(l-expected, 3), length > l); {
			l++
		}
	}
	e.bits(n, length-1)
	return length
}

func (e *Encoder) decide(context int, yes bool) bool {
	s := symbol(context << 1)
	if yes {
		s++
	}
	e.symbols = append(e.symbols, s)
	return yes
}

// bits codes the low count bits of value, highest first.
func (e *Encoder) bits(value uint64, count int) {
	for count > 0 {
		n := min(count, 8)
		count -= n
		e.symbols = append(e.symbols, plain|symbol(n<<8)|symbol(value>>count&(1<<n-1)))
	}
}

// Finish appends the chunk to dst and resets the encoder. The chunk is empty if every track was Predicted.
func (e *Encoder) Finish(dst []byte) []byte {
	start := len(dst)
	low, width := uint32(0), uint32(fullRange)
	for _, s := range e.symbols {
		if s < plain {
			zero := (width >> 12) * uint32(4096-chances[s>>1])
			one := -uint32(s & 1)
			low += zero & one
			width = zero + (width-2*zero)&one
		} else {
			width >>= s >> 8 & 15
			low += width * uint32(s&255)
		}
		for width < minRange {
			dst = emit(dst, low)
			low, width = low%minRange<<8, width<<8
		}
	}
	// A decoder reads zeros past the end, so end on the roundest number in the interval.
	if up := -low % fullRange; up < width {
		low += up
	}
	dst = emit(dst, low+minRange-1)
	for len(dst) > start && dst[len(dst)-1] == 0 {
		dst = dst[:len(dst)-1]
	}
	e.symbols = e.symbols[:0]
	return dst
}

// emit appends low's top byte, and carries into earlier ones. A carry never passes the chunk's first byte.
func emit(dst []byte, low uint32) []byte {
	if low >= fullRange {
		for i := len(dst) - 1; ; i-- {
			if dst[i]++; dst[i] != 0 {
				break
			}
		}
	}
	return append(dst, byte(low/minRange))
}
