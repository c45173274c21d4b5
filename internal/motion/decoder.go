package motion

import (
	"errors"
	"math/bits"
)

var errChunk = errors.New("motion: the chunk holds a number that no encoder writes")

// Decoder reads chunks. Call Reset, then Get for the same tracks, in the same order, as the sender Put.
type Decoder struct {
	rest        []byte
	code, width uint32
	spare       uint32 // the last byte read, whose low 2 bits are not yet in code
	err         error
}

// Reset starts on a chunk, which must not change while it is read.
func (d *Decoder) Reset(chunk []byte) {
	*d = Decoder{rest: chunk, width: fullRange}
	for range 4 {
		d.shift()
	}
}

// Err reports a chunk that no encoder writes. Most damage is not detectable here: compare Hash.
func (d *Decoder) Err() error { return d.err }

// Get stores the track's residual for this sync, for Advance to apply. It may be repeated from another chunk.
func (d *Decoder) Get(t *Track) {
	u := &t.update
	if t.eventful {
		*u, t.eventful = update{}, false
	}
	if t.asleep && !d.decide(onWake) {
		return
	}
	if d.decide(onTeleport) {
		u.teleported, u.largest, t.eventful = true, uint8(d.bits(3)), true
		for i := range u.events {
			u.events[i].residual = d.signed(lengthPlace, 12)
		}
		u.fourth = d.signed(lengthFourth, 1)
		return
	}
	var n neighbours
	for i := range u.events {
		if i == 3 {
			n.enterRotation()
		}
		if h := &t.axes[i].history; d.decide(h.eventContext(n.stir)) {
			d.event(h, &u.events[i], &n)
			t.eventful = true
		} else {
			n.passQuiet(h)
		}
	}
	if d.decide(onFourth + n.turned) {
		size := d.number(lengthFourth, 1)
		u.fourth, t.eventful = withSign(size, d.bits(1) == 1), true
	}
}

func (d *Decoder) event(h *history, ev *event, n *neighbours) {
	ev.kind = nudge
	if h.mode != halt {
		if d.decide(h.haltContext(n.stir)) {
			ev.kind, n.stir = halt, stirHalt
			return
		}
		if d.decide(h.glideContext(n.stir)) {
			ev.kind = glide
		}
	}
	negative := d.decide(h.flipContext()) != (h.negative == 1)
	size := d.number(h.lengthContext(n.jolt))
	length := bits.Len64(uint64(size))
	ev.residual = withSign(size, negative)
	if ev.kind == glide {
		ev.quarter = uint8(d.bits(2))
		falling := d.decide(onSlowing) != negative
		ev.velocity = int32(withSign(d.number(lengthVelocity, h.velocityLength(length))-1, falling))
	}
	n.pass(h, ev.kind, length)
}

func (d *Decoder) signed(row, expected int) int64 {
	size := d.number(row, expected) - 1
	return withSign(size, size != 0 && d.bits(1) == 1)
}

func (d *Decoder) number(row, expected int) int64 {
	context, length := onLength+row*lengthColumns, expected
	if expected > 1 && d.decide(context) {
		for length--; length > 1 && d.decide(context+min(expected-length, 2)); {
			length--
		}
	} else {
		for d.decide(context + 3 + min(length-expected, 3)) {
			if length++; length > maxLength {
				d.err = errChunk
				return 1
			}
		}
	}
	return 1<<(length-1) | d.bits(length-1)
}

func (d *Decoder) decide(context int) bool {
	zero := (d.width >> 12) * uint32(4096-chances[context])
	yes := d.code >= zero
	if yes {
		d.code -= zero
		d.width -= zero
	} else {
		d.width = zero
	}
	d.refill()
	return yes
}

func (d *Decoder) bits(count int) (value int64) {
	for count > 0 {
		n := min(count, 8)
		count -= n
		d.width >>= n
		part := d.code / d.width
		d.code %= d.width
		if part>>n != 0 {
			d.err, part = errChunk, 0
		}
		value = value<<n | int64(part)
		d.refill()
	}
	return value
}

func (d *Decoder) refill() {
	for d.width < minRange {
		d.shift()
		d.width <<= 8
	}
}

func (d *Decoder) shift() {
	var next uint32
	if len(d.rest) > 0 {
		next, d.rest = uint32(d.rest[0]), d.rest[1:]
	}
	d.code, d.spare = d.code<<8|(d.spare&3)<<6|next>>2, next
}

func withSign(size int64, negative bool) int64 {
	if negative {
		return -size
	}
	return size
}
