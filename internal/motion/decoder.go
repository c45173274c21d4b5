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
	u := &t.pending
	if t.eventful {
		*u, t.eventful = update{}, false
	}
	coded := t.live
	if d.decide(rareContext(coded)) {
		coded, t.eventful = allAxes^t.unused, true
		if u.teleported = d.decide(onTeleport); u.teleported {
			u.largest = uint8(d.bits(3))
			for i := range u.events {
				if !t.lacks(i) {
					u.events[i].residual = d.signed(lengthPlace, placeLength)
				}
			}
			d.fourth(t, onFourth)
			return
		}
		u.switched = d.decide(onSteer)
	}
	var n neighbours
	if coded&rotationAxes != 0 {
		d.axes(t, coded&rotationAxes, &n)
		d.fourth(t, n.fourthContext())
	}
	n.enterPosition()
	d.axes(t, coded&^rotationAxes, &n)
}

func (d *Decoder) axes(t *Track, coded uint8, n *neighbours) {
	for rest := coded; rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros8(rest)
		if h := &t.axes[i].history; d.decide(h.eventContext(n.stir)) {
			d.event(h, &t.pending.events[i], n)
			t.eventful = true
		} else {
			n.stir = afterQuiet[n.stir]
		}
	}
}

func (d *Decoder) fourth(t *Track, context int) {
	if d.decide(context) {
		size := d.number(lengthFourth, 1)
		t.pending.fourth, t.eventful = withSign(size, d.bits(1) == 1), true
	}
}

func (d *Decoder) event(h *history, ev *event, n *neighbours) {
	ev.kind = nudge
	if h.moving() {
		if d.decide(h.haltContext(n.stir)) {
			ev.kind = halt
			n.pass(h, halt, 0)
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
	context, k := onLength+row*lengthColumns, 0
	var length int
	if expected > 1 && d.decide(context) {
		for k < maxDistance && expected-k > 2 && d.decide(context+1+min(k, 1)) {
			k++
		}
		length = expected - 1 - k
	} else {
		for k < maxDistance && d.decide(context+3+k) {
			k++
		}
		length = expected + k
	}
	if k == maxDistance {
		length = int(d.bits(6)) + 1
	}
	if length > maxLength {
		d.err = errChunk
		return 1
	}
	return 1<<(length-1) | d.bits(length-1)
}

func (d *Decoder) decide(context int) bool {
	zero := (d.width >> 12) * uint32(chances[context])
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
