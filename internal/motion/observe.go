package motion

import (
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"
)

// These steer the sender's choices only. They are no part of the format.
const (
	// straightness is the largest change of velocity, in units a sync, that still counts as gliding.
	straightness = 12
	// calmAfter is how many syncs a value must tremble within half a step to count as stopped.
	calmAfter = 45
)

// trail is what a sender remembers of one true coordinate, in units.
type trail struct {
	last     int64
	velocity int32
	wander   int16 // distance from where the calm began
	calm     uint8 // syncs
}

// Reset starts a sender's track at rest. The precision is clamped to the supported range.
func (t *Track) Reset(p Precision, pos r3.Vec, rot quat.Number) {
	*t = Track{}
	t.setPrecision(Precision{clamp(p.Position, MinPosition, MaxPosition), clamp(p.Rotation, MinRotation, MaxRotation)})
	t.Observe(pos, rot, true)
	for i := range t.axes {
		t.axes[i].history = dormant
	}
	t.update, t.eventful, t.asleep, t.wasAsleep = update{}, false, true, true
}

// Observe picks this sync's residual and advances. Call it exactly once a sync. After a teleport neither the state nor
// the residual says anything of the old place.
//
// A coordinate that is not a number counts as 0. A rotation far from unit length is normalised, or if that cannot be
// done, counts as the identity.
func (t *Track) Observe(pos r3.Vec, rot quat.Number, teleported bool) {
	if t.eventful {
		t.update, t.eventful = update{}, false
	}
	t.wasAsleep = t.asleep
	if t.asleep && !teleported && pos == t.input.position && rot == t.input.rotation {
		return
	}
	t.input = pose{pos, rot}
	var truth [7]int64
	t.quantise(&truth)
	for i := range t.axes {
		t.before[i] = t.axes[i].history
	}
	if teleported {
		t.teleport(&truth)
	} else {
		t.follow(&truth)
	}
	t.derive()
	if t.update.fourth = steps(truth[3+t.order[3]] - t.fourth); t.update.fourth != 0 {
		t.eventful = true
	}
	if t.wasAsleep && !t.eventful {
		for i := range t.axes { // a sleeping receiver does not count this sync
			t.axes[i].history = t.before[i]
		}
	}
	t.finish()
}

// Predicted reports whether the last Observe needs no residual: a receiver that only calls Advance stays in step.
func (t *Track) Predicted() bool { return !t.eventful }

func (t *Track) quantise(truth *[7]int64) {
	p, q := t.input.position, t.input.rotation
	scale := unitsPerPrecision / t.precision.Position
	truth[0], truth[1], truth[2] = units(p.X*scale), units(p.Y*scale), units(p.Z*scale)

	// A nearly unit quaternion is left alone, so that the error bound holds for the very numbers given.
	scale = t.one
	if norm := q.Real*q.Real + q.Imag*q.Imag + q.Jmag*q.Jmag + q.Kmag*q.Kmag; !(norm > 1e-300 && norm < 1e300) {
		q = quat.Number{Real: 1}
	} else if math.Abs(norm-1) > 0.02 {
		scale /= math.Sqrt(norm)
	}
	truth[3], truth[4], truth[5], truth[6] = round(q.Imag*scale), round(q.Jmag*scale), round(q.Kmag*scale), round(q.Real*scale)
}

func (t *Track) teleport(truth *[7]int64) {
	u := &t.update
	for i := range uint8(4) {
		if abs(truth[3+i]) > abs(truth[3+u.largest]) {
			u.largest = i
		}
	}
	if truth[3+u.largest] < 0 {
		u.largest += 4
	}
	t.order, t.sign = arrange(u.largest)
	for i := range u.events {
		u.events[i].residual = (truth[t.component(i)] + grid/2) >> 10
	}
	for i, value := range truth {
		t.trails[i] = trail{last: value}
	}
	u.teleported, t.eventful = true, true
	t.place()
}

// component is the index, among x, y, z, qx, qy, qz and qw, of what axis i predicts.
func (t *Track) component(i int) int {
	if i < 3 {
		return i
	}
	return 3 + int(t.order[i-3]&3)
}

func (t *Track) follow(truth *[7]int64) {
	pulls := t.turn()
	if truth[3+t.order[3]]*int64(t.sign) < 0 { // q and -q are the same rotation
		for i := 3; i < 7; i++ {
			truth[i] = -truth[i]
		}
	}
	for i := range t.axes {
		a, c := &t.axes[i], t.component(i)
		miss := truth[c] - a.value - int64(a.velocity+a.acceleration-pulls[i])
		e := &t.update.events[i]
		switch {
		case a.mode != halt && t.trails[c].stopped(truth[c], a):
			e.kind = halt
		case uint64(miss+halfStep) <= step:
			a.coast(pulls[i])
			continue
		default:
			e.kind, e.residual = nudge, steps(miss)
			if a.mode == halt {
				t.trails[c].calm = 0
			} else if velocity := truth[c] - t.trails[c].last; t.straight(c, velocity) {
				change := velocity - int64(a.velocity+a.acceleration-pulls[i])
				e.kind, e.quarter = glide, uint8((miss-e.residual*step+2*grid)/grid)
				e.velocity = int32((change + velocityStep/2) >> 4)
			}
		}
		a.apply(e, pulls[i])
		t.eventful = true
	}
	for i := range t.trails {
		t.trails[i].extend(truth[i])
	}
}

// stopped reports whether the axis should hold its output.
func (tr *trail) stopped(truth int64, a *axis) bool {
	if truth == tr.last {
		return abs(truth-a.output()) <= halfStep
	}
	return tr.calm >= calmAfter && abs(truth-a.output()) <= step/4
}

// straight reports whether a component, now at the given velocity, moves as it would with no force or torque.
func (t *Track) straight(component int, velocity int64) bool {
	tr := &t.trails[component]
	change := float64(velocity - int64(tr.velocity))
	if component >= 3 {
		var speed float64
		for i := 3; i < 7; i++ {
			speed += square(int64(t.trails[i].velocity))
		}
		change += float64(speed / (t.one * t.one) * float64(tr.last))
	}
	return math.Abs(change) <= straightness
}

func (tr *trail) extend(truth int64) {
	moved := truth - tr.last
	tr.last, tr.velocity = truth, int32(moved)
	if wander := int64(tr.wander) + moved; uint64(wander+halfStep) <= step {
		tr.wander, tr.calm = int16(wander), min(tr.calm+1, calmAfter)
	} else {
		tr.wander, tr.calm = 0, 0
	}
}

// steps is the residual that brings a miss within half a step.
func steps(miss int64) int64 {
	if miss < 0 {
		return -((halfStep - 1 - miss) / step)
	}
	return (miss + halfStep - 1) / step
}

func units(x float64) int64 {
	if math.Abs(x) <= maxUnits {
		return round(x)
	}
	if math.IsNaN(x) {
		return 0
	}
	return int64(math.Copysign(maxUnits, x))
}

// round is the nearest integer to x, which must be below 2⁵¹ in size. The sum leaves it in the mantissa's low bits.
func round(x float64) int64 {
	const shift = 3 << 51
	return int64(math.Float64bits(float64(x)+shift) - math.Float64bits(shift))
}

func clamp(x, low, high float64) float64 {
	if x >= low {
		return min(x, high)
	}
	return low
}
