// Package motion is the predictive, entropy-coded codec for positions and rotations. Sender and receiver run the same
// predictor for each entity, and a chunk carries only what keeps it within half the precision of the truth.
// docs/codec.md gives the format; client/src/motion mirrors the receiver.
package motion

import (
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"
)

// The supported range of each half of a Precision. Reset clamps to it.
const (
	MinPosition, MaxPosition = 0.0001, 100.0
	MinRotation, MaxRotation = 0.00001, 0.1
)

// Precision is the step of a position's component, in metres, and of a quaternion's component. Coordinates are clamped
// to 2³⁶ steps either side of the origin: 6,871 km at MinPosition.
type Precision struct{ Position, Rotation float64 }

// sleepAfter is how many quiet syncs on six halted axes put a track to sleep, where it costs one cheap decision.
const sleepAfter = 15

// Track is one entity's predictor state. A sender starts it with Reset, a receiver with ReadState.
type Track struct {
	asleep    bool
	wasAsleep bool // sender: before the last Observe
	eventful  bool // update holds something
	input     pose // sender: the last observed
	precision Precision
	one       float64 // a quaternion component of 1, in units

	// Three axes of position, then three components of the quaternion. The fourth, which is the largest or nearly so,
	// follows from the quaternion's unit length.
	axes   [6]axis
	order  [4]uint8 // the component (x, y, z, w) on each rotation axis, then the derived one
	sign   int8     // of the derived component
	bias   int64    // what the derived component needs beyond unit length
	fourth int64    // the derived component's output

	update update     // sender: of the last Observe; receiver: pending
	before [6]history // sender: what update is coded against
	trails [7]trail   // sender: by component
}

type pose struct {
	position r3.Vec
	rotation quat.Number
}

// update is what one track is told in one sync.
type update struct {
	events     [6]event // a teleport keeps its coordinates in the residuals
	fourth     int64    // the derived component's residual
	teleported bool
	largest    uint8 // teleport: the derived component, plus 4 if it is negative
}

// Advance moves a receiver on by one sync, applying what Get left, if anything.
func (t *Track) Advance() {
	if t.asleep && !t.eventful {
		return
	}
	u := &t.update
	if u.teleported {
		t.place()
	} else {
		pulls := t.turn()
		for i := range t.axes {
			if e := &u.events[i]; e.kind == none {
				t.axes[i].coast(pulls[i])
			} else {
				t.axes[i].apply(e, pulls[i])
			}
		}
	}
	t.derive()
	t.finish()
	if t.eventful {
		t.update, t.eventful = update{}, false
	}
}

// place forgets everything and stands at a teleport's coordinates.
func (t *Track) place() {
	for i := range t.axes {
		t.axes[i] = axis{value: t.update.events[i].residual * grid, history: dormant}
		t.axes[i].quiet = 0
	}
	t.order, t.sign = arrange(t.update.largest)
	t.bias = 0
}

func arrange(largest uint8) (order [4]uint8, sign int8) {
	order = [4]uint8{0, 1, 2, 3}
	order[largest&3], order[3] = 3, largest&3
	return order, 1 - int8(largest&4)/2
}

// turn makes the largest component the derived one, and returns the pull on each axis that keeps a steadily spinning
// quaternion on its great circle: the squared speed times the value.
func (t *Track) turn() (pulls [6]int32) {
	r := (*[3]axis)(t.axes[3:])
	if r[0].mode == halt && r[1].mode == halt && r[2].mode == halt {
		return pulls
	}
	value := t.complete(r[0].value, r[1].value, r[2].value)
	velocity := value - t.complete(r[0].value-int64(r[0].velocity), r[1].value-int64(r[1].velocity), r[2].value-int64(r[2].velocity))
	speed := square(int64(r[0].velocity)) + square(int64(r[1].velocity)) + square(int64(r[2].velocity)) + square(velocity)
	speed = min(speed/(t.one*t.one), 1)

	largest, size := -1, abs(value)
	for i := range r {
		if s := abs(r[i].value); s > size {
			largest, size = i, s
		}
	}
	if largest >= 0 {
		t.exchange(largest, value, velocity)
	}
	for i := range r {
		if r[i].mode != halt {
			pulls[3+i] = int32(int64(math.Floor(float64(speed*float64(r[i].value)) + 0.5)))
		}
	}
	return pulls
}

// exchange gives rotation axis i to the derived component, whose value and velocity are given.
func (t *Track) exchange(i int, value, velocity int64) {
	a := &t.axes[3+i]
	sign := int8(a.value>>63 | 1)
	if t.bias != 0 || a.mode == halt {
		value = t.fourth
	}
	a.value, a.offset = value, int32(t.fourth-value)
	if a.mode != halt {
		// The two are about the same size, so one grows as the other shrinks.
		a.velocity, a.acceleration = int32(velocity), -a.acceleration*int32(sign*t.sign)
	}
	t.order[i], t.order[3] = t.order[3], t.order[i]
	t.sign, t.bias = sign, 0
}

// complete is the component that gives three others unit length.
func (t *Track) complete(a, b, c int64) int64 {
	rest := float64(t.one*t.one) - square(a) - square(b) - square(c)
	if rest <= 0 {
		return 0
	}
	return int64(t.sign) * int64(math.Sqrt(rest))
}

// derive predicts the derived component from the other three's outputs.
func (t *Track) derive() {
	for _, e := range t.update.events[3:] {
		if e.kind == nudge || e.kind == glide {
			t.bias = 0
		}
	}
	t.fourth = t.complete(t.axes[3].output(), t.axes[4].output(), t.axes[5].output()) + t.bias
}

// finish corrects the derived component and ends the sync.
func (t *Track) finish() {
	t.bias += t.update.fourth * step
	t.fourth += t.update.fourth * step
	for i := range t.axes {
		if a := &t.axes[i]; a.mode != halt || a.quiet < sleepAfter {
			t.asleep = false
			return
		}
	}
	t.asleep = true
}

// Position is the decoded position.
func (t *Track) Position() r3.Vec {
	unit := t.precision.Position / unitsPerPrecision
	return r3.Vec{X: float64(t.axes[0].output()) * unit, Y: float64(t.axes[1].output()) * unit, Z: float64(t.axes[2].output()) * unit}
}

// Rotation is the decoded rotation. Each component is within half the precision, so its length is only close to 1.
func (t *Track) Rotation() quat.Number {
	var q [4]float64
	for i := range 3 {
		q[t.order[i]] = float64(t.axes[3+i].output()) / t.one
	}
	q[t.order[3]] = float64(t.fourth) / t.one
	return quat.Number{Imag: q[0], Jmag: q[1], Kmag: q[2], Real: q[3]}
}

// Precision is the track's precision.
func (t *Track) Precision() Precision { return t.precision }

func (t *Track) setPrecision(p Precision) {
	t.precision, t.one = p, math.Ceil(unitsPerPrecision/p.Rotation)
}

// square rounds its product by itself: a fused multiply-add would differ from JavaScript.
func square(n int64) float64 { return float64(float64(n) * float64(n)) }

func abs(n int64) int64 { return max(n, -n) }
