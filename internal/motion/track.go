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
	MinPosition = 0.0001
	MaxPosition = 100.0
	MinRotation = 0.00001
	MaxRotation = 0.1
)

// Precision is the step of a position's component, in metres, and of a quaternion's component. Coordinates are clamped
// to 2³⁶ steps either side of the origin: 6,871 km at MinPosition.
type Precision struct {
	Position, Rotation float64
	// Flat leaves out z, and the x and y of the quaternion. They are 0, and are never coded.
	Flat bool
}

// allAxes has a bit for each axis, as Track.live does.
const allAxes, rotationAxes = 0o77, 0o70

// flatAxes are those of a flat track. Its derived component is z or w, so the other of those is always on the last axis.
const flatAxes = 0o43

// Track is one entity's predictor state. A sender starts it with Reset, a receiver with ReadState.
type Track struct {
	live     uint8    // a bit for each axis that is not dormant
	unused   uint8    // a bit for each axis that a flat track lacks
	eventful bool     // sender: this Observe needs a residual; receiver: pending holds one
	steered  bool     // the velocity turns with the entity
	sign     int8     // of the derived component
	order    [4]uint8 // the component (x, y, z, w) on each rotation axis, then the derived one

	// Three axes of position, then three components of the quaternion. The fourth, which is the largest or nearly so,
	// is derived from the quaternion's unit length.
	axes   [6]axis
	turned int32 // if steered, the last sync's turn about the vertical, in turnUnits
	bias   int64 // what the derived component's output needs beyond unit length
	// These follow from the above.
	derived, derivedVelocity, derivedOutput int64

	precision Precision
	one       float64 // a quaternion component of 1, in units
	perOne2   float64 // 1/one²
	perMetre  float64 // units

	trail trail // sender
	// A sender leaves the rest alone while the track moves, which keeps it out of the cache.
	input   pose   // sender: the last observed, if that left every axis dormant
	pending update // receiver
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
	switched   bool  // steering goes on or off
	largest    uint8 // teleport: the derived component, plus 4 if it is negative
}

// Advance moves a receiver on by one sync, applying what Get left, if anything.
func (t *Track) Advance() {
	u := &t.pending
	if u.teleported {
		t.place(u)
	} else if t.live != 0 || t.eventful {
		t.move(u)
	}
	if t.eventful {
		t.correct(u.fourth)
		*u, t.eventful = update{}, false
	}
}

func (t *Track) move(u *update) {
	var pulls [6]int32
	var before [4]int64
	if u.switched {
		t.switchSteering()
	}
	t.facing(&before)
	exchanged := t.turn(&pulls)
	t.settle(t.applyThree(3, u, &pulls), exchanged)
	if t.steered {
		t.steer(&before, &pulls)
	}
	t.applyThree(0, u, &pulls)
	t.findLive()
}

// applyThree advances the axes of position or of rotation, and returns a bit for each kind of event that they had.
func (t *Track) applyThree(first int, u *update, pulls *[6]int32) (kinds uint8) {
	for i := first; i < first+3; i++ {
		if a, e := &t.axes[i], &u.events[i]; e.kind != dormant {
			a.apply(e, pulls[i])
			kinds |= 1 << e.kind
		} else if a.mode != dormant {
			a.coast(pulls[i])
		}
	}
	return kinds
}

// place forgets everything and stands at a teleport's coordinates.
func (t *Track) place(u *update) {
	for i := range t.axes {
		t.axes[i] = axis{value: u.events[i].residual * grid}
	}
	t.order, t.sign = arrange(u.largest)
	t.bias, t.steered, t.turned = 0, false, 0
	t.settle(0, true)
	t.findLive()
}

func arrange(largest uint8) (order [4]uint8, sign int8) {
	order = [4]uint8{0, 1, 2, 3}
	order[largest&3], order[3] = 3, largest&3
	return order, 1 - int8(largest&4)/2
}

// turn makes the largest component the derived one. It sets the pull on each axis that keeps a steadily spinning
// quaternion on its great circle: the squared speed times the value.
func (t *Track) turn(pulls *[6]int32) (exchanged bool) {
	a, b, c := &t.axes[3], &t.axes[4], &t.axes[5]
	if !a.moving() && !b.moving() && !c.moving() {
		return false
	}
	speed := square(int64(a.velocity)) + square(int64(b.velocity)) + square(int64(c.velocity)) + square(t.derivedVelocity)
	if speed *= t.perOne2; speed > 1 {
		speed = 1
	}
	if largest := max(abs(a.value), abs(b.value), abs(c.value)); largest > abs(t.derived) {
		i := 0
		for abs(t.axes[3+i].value) != largest {
			i++
		}
		t.exchange(i)
		exchanged = true
	}
	pulls[3], pulls[4], pulls[5] = a.pull(speed), b.pull(speed), c.pull(speed)
	return exchanged
}

func (a *axis) pull(speed float64) int32 {
	pull := int32(round(speed * float64(a.value)))
	if !a.moving() {
		pull = 0
	}
	return pull
}

// exchange gives rotation axis i to the derived component.
func (t *Track) exchange(i int) {
	a := &t.axes[3+i]
	sign := int8(a.value>>63 | 1)
	a.value, a.offset = t.derivedOutput, 0
	if a.moving() {
		// The two are about the same size, so one grows as the other shrinks.
		a.velocity, a.acceleration = int32(t.derivedVelocity), -a.acceleration*int32(sign*t.sign)
		if t.bias == 0 {
			a.value, a.offset = t.derived, int32(t.derivedOutput-t.derived)
		}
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

// settle brings up to date what follows from the rotation axes. kinds has a bit for each kind of event that rotation had, and
// anew says that it changed in some other way than by its velocities.
func (t *Track) settle(kinds uint8, anew bool) {
	a, b, c := &t.axes[3], &t.axes[4], &t.axes[5]
	if kinds != 0 || anew {
		if kinds&(1<<nudge|1<<glide) != 0 {
			t.bias = 0
		}
		t.derived = t.complete(a.value, b.value, c.value)
		t.derivedVelocity = t.derived - t.complete(a.value-int64(a.velocity), b.value-int64(b.velocity), c.value-int64(c.velocity))
		t.derivedOutput = t.complete(a.output(), b.output(), c.output()) + t.bias
	} else if t.live&rotationAxes != 0 { // the same, with one square root
		derived := t.complete(a.value, b.value, c.value)
		t.derived, t.derivedVelocity, t.derivedOutput = derived, derived-t.derived, derived+t.bias
	}
}

func (t *Track) findLive() {
	a := &t.axes
	t.live = a[0].bit() | a[1].bit()<<1 | a[2].bit()<<2 | a[3].bit()<<3 | a[4].bit()<<4 | a[5].bit()<<5
}

func (h *history) bit() uint8 { return (h.mode + 3) >> 2 }

// correct applies the derived component's residual.
func (t *Track) correct(residual int64) {
	t.bias += residual * step
	t.derivedOutput += residual * step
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
	q[t.order[3]] = float64(t.derivedOutput) / t.one
	return quat.Number{Imag: q[0], Jmag: q[1], Kmag: q[2], Real: q[3]}
}

// Precision is the track's precision.
func (t *Track) Precision() Precision { return t.precision }

func (t *Track) setPrecision(p Precision) {
	t.precision, t.one = p, math.Ceil(unitsPerPrecision/p.Rotation)
	if p.Flat {
		t.unused = allAxes ^ flatAxes
	}
	t.perOne2, t.perMetre = 1/(t.one*t.one), unitsPerPrecision/p.Position
}

// square rounds its product by itself: a fused multiply-add would differ from JavaScript.
func square(n int64) float64 { return float64(float64(n) * float64(n)) }

func abs(n int64) int64 { return max(n, -n) }
