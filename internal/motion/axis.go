package motion

import "math/bits"

// Values are integers, in units of 1/4096 of the precision.
const (
	unitsPerPrecision = 4096
	// step is what a residual counts in. It is a little under the precision, which pays for rounding to units.
	step     = unitsPerPrecision - 2
	halfStep = step / 2
	// grid is what a teleport's coordinates count in.
	grid = unitsPerPrecision / 4
	// velocityStep is what a glide's change of velocity counts in, in units a sync.
	velocityStep = 16
	// maxUnits bounds a coordinate, so that every sum is exact in a double.
	maxUnits = 1 << 48
	// leapLength is the bit length from which a residual moves an axis without teaching it a velocity.
	leapLength = 18
)

// An axis's mode is the kind of its last event.
const (
	dormant = iota // as a mode, long halted; as an event, none
	nudge          // corrects value, velocity and acceleration by shares of one residual
	glide          // sets an exact velocity and no acceleration
	halt           // holds the last output
)

const (
	maxQuiet     = 63
	maxSinceJolt = 3
	// dormantAfter is how many quiet syncs make a halted axis dormant, after which it costs neither bits nor time.
	dormantAfter = 24
	// joltSize is by how much an event must exceed the expected size to be a jolt.
	joltSize = 24
)

// event is what one axis is told in one sync.
type event struct {
	residual int64 // in steps
	velocity int32 // glide: the change, in velocitySteps
	quarter  uint8 // glide: which quarter of the step holds the value
	kind     uint8
}

// history sums up an axis's past events. It picks both the probabilities and the gains. A dormant one is all zeros.
type history struct {
	mode      uint8
	quiet     uint8 // syncs since the last event
	size      uint8 // running mean of eventSize; 0 unless the mode is nudge
	mood      int8  // -16 to 15: rises while residuals keep their sign (lag), falls while they alternate (noise)
	sinceJolt uint8 // events since the last jolt
	negative  uint8 // 1 if the last residual was
}

// axis predicts one coordinate. The 32-bit fields wrap on overflow.
type axis struct {
	value                  int64
	velocity, acceleration int32
	// offset is the output less the value. A nudge must output the middle of its step to be within the bound,
	// but the likeliest value lies nearer to the prediction.
	offset int32
	history
}

// ages maps quiet to a roughly logarithmic scale, 0 to 9.
var ages = func() (a [maxQuiet + 1]uint8) {
	for _, from := range []int{1, 2, 3, 4, 6, 9, 14, 24, 48} {
		for i := from; i < len(a); i++ {
			a[i]++
		}
	}
	return a
}()

func (h *history) age() int { return int(ages[h.quiet&maxQuiet]) }

// eventSize grows by 16 for each bit of a residual, and shrinks with the time that it took to build up.
func (h *history) eventSize(length int) int { return 16*min(length, 14) + 16 - 3*h.age() }

func (h *history) isJolt(length int) bool {
	if h.mode != nudge {
		return h.mode != glide || length > 1
	}
	return h.eventSize(length)-int(h.size) >= joltSize
}

func (h *history) moving() bool { return h.mode-nudge < 2 }

func (a *axis) output() int64 { return a.value + int64(a.offset) }

// coast advances one sync with no event. pull is taken off the velocity.
func (a *axis) coast(pull int32) {
	a.velocity += a.acceleration - pull
	a.value += int64(a.velocity)
	a.offset = 0
	a.quiet += (a.quiet - maxQuiet) >> 7
	if a.quiet == dormantAfter && a.mode == halt {
		a.history = history{}
	}
}

// apply advances one sync with an event.
func (a *axis) apply(e *event, pull int32) {
	if e.kind == halt {
		*a = axis{value: a.output(), history: a.history}
		a.mode, a.quiet, a.size = halt, 0, 0
		return
	}
	a.velocity += a.acceleration - pull
	a.value += int64(a.velocity) + e.residual*step
	a.offset = 0

	size, negative := magnitude(e.residual)
	length := bits.Len64(size)
	flipped := int(negative ^ a.negative)
	switch {
	case e.kind == glide:
		a.value += int64(e.quarter)*grid - 3*grid/2
		a.velocity += e.velocity * velocityStep
		a.acceleration = 0
	case length >= leapLength:
		a.velocity, a.acceleration = 0, 0
	default:
		value, velocity, acceleration, kept := a.gains(length, flipped)
		miss, sign := int64(size)*step, 1-2*int32(negative)
		a.offset = sign * int32(miss-miss*gain(value, unitGain)>>16)
		a.value -= int64(a.offset)
		a.velocity += sign * int32(miss*gain(velocity, unitGain+16)>>16)
		a.acceleration = int32(int64(a.acceleration)*gain(kept, unitGain)/(1<<16)) + sign*int32(miss*gain(acceleration, unitGain)>>16)
	}
	a.record(e.kind, length, flipped)
}

func (h *history) record(kind uint8, length, flipped int) {
	size := h.eventSize(length)
	if h.isJolt(length) {
		h.size, h.sinceJolt = uint8(max(size-8, 0)), 0
	} else {
		h.size, h.sinceJolt = uint8((size+int(h.size))>>1), min(h.sinceJolt+1, maxSinceJolt)
		if h.mode == nudge && h.quiet < 3 {
			h.mood = int8(min(max(int(h.mood)+1-2*flipped, -16), 15))
		}
	}
	if kind == glide {
		h.size = 0
	}
	h.mode, h.quiet = kind, 0
	h.negative ^= uint8(flipped)
}

// Where each feature's rows start in weights.
const (
	byAge      = 0
	byLength   = byAge + 13
	bySurprise = byLength + 12
	byMood     = bySurprise + 6
	bySize     = byMood + 9
	byJolt     = bySize + 7
	weightRows = byJolt + 9
)

// gains are the logarithms of the shares of a nudge that go to value, velocity and acceleration, and of the share of
// the old acceleration that is kept. Each is a sum of trained weights, one for each feature.
func (h *history) gains(length, flipped int) (value, velocity, acceleration, kept int) {
	age, mood, jolt := h.age(), 8, 8
	if h.mode == nudge {
		jolt = 2*int(h.sinceJolt) + flipped
		if h.quiet < 3 {
			mood = int(h.mood>>2) + 4
		}
	} else {
		flipped, age = 2, 10+int(h.mode+1)/2
	}
	a := &weights[byAge+age]
	b := &weights[byLength+4*flipped+min(length, 4)-1]
	c := &weights[bySurprise+min(max(h.eventSize(length)-int(h.size)+24, 0)/12, 5)]
	d := &weights[byMood+mood]
	e := &weights[bySize+min(int(h.size)/10, 6)]
	f := &weights[byJolt+jolt]
	return int(a[0]) + int(b[0]) + int(c[0]) + int(d[0]) + int(e[0]) + int(f[0]),
		int(a[1]) + int(b[1]) + int(c[1]) + int(d[1]) + int(e[1]) + int(f[1]),
		int(a[2]) + int(b[2]) + int(c[2]) + int(d[2]) + int(e[2]) + int(f[2]),
		int(a[3]) + int(b[3]) + int(c[3]) + int(d[3]) + int(e[3]) + int(f[3])
}

// unitGain is the logarithm, at 16 to the octave, of a gain of one.
const unitGain = 192

// gain turns a sum of weights into a share of 65,536.
func gain(sum, limit int) int64 {
	g := min(max(unitGain+sum, 0), limit)
	return int64(16+g&15) << (g >> 4 & 15)
}

func magnitude(n int64) (size uint64, negative uint8) {
	sign := n >> 63
	return uint64((n ^ sign) - sign), uint8(sign & 1)
}
