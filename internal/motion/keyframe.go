package motion

import (
	"encoding/binary"
	"errors"
	"math"
)

var errKeyframe = errors.New("motion: the keyframe is cut short or out of range")

// flatOrder is the low four bits of a flat track's order: x and then y. Its keyframe has 0 there, as no other can.
const flatOrder = 1 << 2

// AppendState appends a self-delimiting keyframe of the state after the last Observe, precision included.
func (t *Track) AppendState(dst []byte) []byte {
	dst = appendStep(appendStep(dst, t.precision.Position), t.precision.Rotation)
	order := t.packOrder()
	if t.precision.Flat {
		order &^= flatOrder
	}
	dst = binary.AppendVarint(append(dst, order), t.bias)
	if t.steered {
		dst = binary.AppendVarint(dst, int64(t.turned))
	}
	for i := range t.axes {
		if t.lacks(i) {
			continue
		}
		a := &t.axes[i]
		dst = append(dst, a.mode<<6|a.quiet)
		dst = binary.AppendVarint(dst, a.value)
		if a.mode != dormant {
			dst = append(dst, a.packMood())
		}
		if a.moving() {
			dst = binary.AppendVarint(dst, int64(a.velocity))
		}
		if a.mode == nudge {
			dst = binary.AppendVarint(append(dst, a.size), int64(a.acceleration))
			if a.quiet == 0 {
				dst = binary.AppendVarint(dst, int64(a.offset))
			}
		}
	}
	return dst
}

// ReadState starts a receiver's track from the keyframe at the front of src, and returns the keyframe's length.
// On an error the track is unchanged.
func (t *Track) ReadState(src []byte) (n int, err error) {
	r := keyframeReader{rest: src}
	var next Track
	precision := Precision{Position: r.step(MinPosition, MaxPosition), Rotation: r.step(MinRotation, MaxRotation)}
	order := r.byte()
	if order&15 == 0 {
		precision.Flat, order = true, order|flatOrder
	}
	next.setPrecision(precision)
	a, b, c := order&3, order>>2&3, order>>4&3
	r.bad = r.bad || a == b || b == c || a == c
	next.order, next.sign = [4]uint8{a, b, c, a ^ b ^ c}, 1-int8(order>>6&1)*2
	next.bias, next.steered = r.varint(), order > 127
	if next.steered {
		next.turned = int32(r.varint())
	}
	for i := range next.axes {
		if !next.lacks(i) {
			r.axis(&next.axes[i])
		}
	}
	if r.bad {
		return 0, errKeyframe
	}
	next.settle(0, true)
	next.findLive()
	*t = next
	return len(src) - len(r.rest), nil
}

// Hash digests the predictor state. It is equal on sender and receiver, in Go and in TypeScript.
func (t *Track) Hash() uint32 {
	hash := uint32(t.one)
	mix := func(n int64) {
		hash = (hash ^ uint32(n)) * 0x9e3779b1
		hash ^= hash >> 15
	}
	mix(int64(t.packOrder()))
	mix(t.derivedOutput)
	mix(int64(t.turned))
	for i := range t.axes {
		a := &t.axes[i]
		mix(a.value)
		mix(a.value >> 32)
		mix(int64(a.velocity))
		mix(int64(a.acceleration))
		mix(int64(a.offset))
		mix(int64(a.mode<<6|a.quiet)<<16 | int64(a.size)<<8 | int64(a.packMood()))
	}
	return hash
}

func (t *Track) packOrder() byte {
	order := t.order[0] | t.order[1]<<2 | t.order[2]<<4 | byte(t.sign>>1)&64
	if t.steered {
		order |= 128
	}
	return order
}

func (h *history) packMood() byte { return byte(h.mood<<3) | h.sinceJolt<<1 | h.negative }

var powersOfTen = [...]float64{1, 10, 100, 1e3, 1e4, 1e5}

// appendStep takes one byte for a step like 0.01 or 0.025, and nine for any other.
func appendStep(dst []byte, step float64) []byte {
	for exponent, power := range powersOfTen {
		if digits := math.Round(step * power); digits >= 1 && digits < 32 && digits/power == step {
			return append(dst, byte(exponent<<5|int(digits)))
		}
	}
	return binary.LittleEndian.AppendUint64(append(dst, 0), math.Float64bits(step))
}

type keyframeReader struct {
	rest []byte
	bad  bool
}

func (r *keyframeReader) axis(a *axis) {
	head := r.byte()
	a.mode, a.quiet, a.value = head>>6, head&maxQuiet, r.varint()
	if a.mode != dormant {
		mood := r.byte()
		a.mood, a.sinceJolt, a.negative = int8(mood)>>3, mood>>1&3, mood&1
	}
	if a.moving() {
		a.velocity = int32(r.varint())
	}
	if a.mode == nudge {
		a.size, a.acceleration = r.byte(), int32(r.varint())
		if a.quiet == 0 {
			a.offset = int32(r.varint())
		}
	}
}

func (r *keyframeReader) step(low, high float64) (step float64) {
	if code := r.byte(); code == 0 {
		var raw [8]byte
		for i := range raw {
			raw[i] = r.byte()
		}
		step = math.Float64frombits(binary.LittleEndian.Uint64(raw[:]))
	} else if exponent := int(code >> 5); exponent < len(powersOfTen) {
		step = float64(code&31) / powersOfTen[exponent]
	}
	r.bad = r.bad || clamp(step, low, high) != step
	return step
}

func (r *keyframeReader) byte() (b byte) {
	if len(r.rest) == 0 {
		r.bad = true
		return 0
	}
	b, r.rest = r.rest[0], r.rest[1:]
	return b
}

// varint takes at most 8 bytes and 51 bits, which a double holds exactly.
func (r *keyframeReader) varint() int64 {
	n, size := binary.Varint(r.rest[:min(len(r.rest), 8)])
	if size <= 0 || abs(n) > 4*maxUnits {
		r.bad = true
		return 0
	}
	r.rest = r.rest[size:]
	return n
}
