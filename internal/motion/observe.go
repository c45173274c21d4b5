package motion

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"
)

// Reset starts a sender's track at rest. The precision is clamped to the supported range.
func (t *Track) Reset(p Precision, pos r3.Vec, rot quat.Number) {
	*t = Track{}
	t.setPrecision(Precision{clamp(p.Position, MinPosition, MaxPosition), clamp(p.Rotation, MinRotation, MaxRotation), p.Flat})
	var unsent [maxSymbols]symbol
	t.observe(&script{symbols: unsent[:]}, &pos, &rot, true)
}

// Observe picks a track's residual and advances it. Call it exactly once a sync. After a teleport neither the state nor
// the residual says anything of the old place.
//
// A coordinate that is not a number counts as 0. A rotation far from unit length is normalised, or if that cannot be
// done, counts as the identity.
func (e *Encoder) Observe(t *Track, pos r3.Vec, rot quat.Number, teleported bool) Residual {
	if t.live == 0 && !teleported && pos == t.input.position && rot == t.input.rotation {
		return Residual{}
	}
	s := &e.script
	s.reserve()
	start := s.length
	eventful := t.observe(s, &pos, &rot, teleported)
	return Residual{start: uint32(start), length: uint8(s.length - start), eventful: eventful}
}

func (t *Track) observe(s *script, pos *r3.Vec, rot *quat.Number, teleported bool) (eventful bool) {
	var truth [8]int64
	t.quantise(&truth, pos, rot)
	if teleported {
		t.teleport(s, &truth)
	} else {
		t.follow(s, &truth)
	}
	if t.live == 0 {
		t.input = pose{*pos, *rot}
	}
	eventful, t.eventful = t.eventful, false
	return eventful
}

func (t *Track) quantise(truth *[8]int64, p *r3.Vec, q *quat.Number) {
	if t.unused != 0 {
		p, q = &r3.Vec{X: p.X, Y: p.Y}, &quat.Number{Real: q.Real, Kmag: q.Kmag}
	}
	x, y, z := p.X*t.perMetre, p.Y*t.perMetre, p.Z*t.perMetre
	if !(x*x+y*y+z*z <= maxUnits*maxUnits) {
		x, y, z = limit(x), limit(y), limit(z)
	}
	truth[0], truth[1], truth[2] = round(x), round(y), round(z)

	// A nearly unit quaternion is left alone, so that the error bound holds for the very numbers given.
	scale := t.one
	if norm := q.Real*q.Real + q.Imag*q.Imag + q.Jmag*q.Jmag + q.Kmag*q.Kmag; !(norm > 0.98 && norm < 1.02) {
		if norm > 1e-300 && norm < 1e300 {
			scale /= math.Sqrt(norm)
		} else {
			q = &quat.Number{Real: 1}
		}
	}
	truth[3], truth[4], truth[5], truth[6] = round(q.Imag*scale), round(q.Jmag*scale), round(q.Kmag*scale), round(q.Real*scale)
}

func (t *Track) teleport(s *script, truth *[8]int64) {
	var u update
	for i := range uint8(4) {
		if abs(truth[3+i]) > abs(truth[3+u.largest]) {
			u.largest = i
		}
	}
	if truth[3+u.largest] < 0 {
		u.largest += 4
	}
	t.order, t.sign = arrange(u.largest)
	s.decide(rareContext(t.live), true)
	s.decide(onTeleport, true)
	s.bits(uint64(u.largest), 3)
	for i := range u.events {
		if t.lacks(i) {
			continue
		}
		u.events[i].residual = (truth[t.component(i)] + grid/2) >> 10
		s.signed(u.events[i].residual, lengthPlace, placeLength)
	}
	t.place(&u)
	t.finish(s, truth, onFourth)
	t.trail = trail{}
	for i, value := range truth {
		t.trail.anchor[i] = int32(value)
	}
	t.trail.recent = [2][8]int32{t.trail.anchor, t.trail.anchor}
	t.eventful = true
}

// lacks reports whether an axis is one that a flat track leaves out.
func (t *Track) lacks(axis int) bool { return t.unused>>axis&1 != 0 }

// component is the index, among x, y, z, qx, qy, qz and qw, of what axis i predicts, or for 6 of the derived one.
func (t *Track) component(i int) int {
	if i < 3 {
		return i
	}
	return 3 + int(t.order[(i-3)&3]&3)
}

// follow codes one sync. Rotation comes first, so that it can steer the prediction of position.
func (t *Track) follow(s *script, truth *[8]int64) {
	var pulls [6]int32
	var before [4]int64
	coded, steered := t.live, t.trail.steers(t.steered)
	if steered {
		t.facing(&before)
	}
	exchanged := t.turn(&pulls)
	if truth[t.component(6)]*int64(t.sign) < 0 { // q and -q are the same rotation
		truth[3], truth[4], truth[5], truth[6] = -truth[3], -truth[4], -truth[5], -truth[6]
	}
	components := [6]int{0, 1, 2, t.component(3), t.component(4), t.component(5)}

	rare := steered != t.steered || coded&rotationAxes == 0 && beyond(truth[t.component(6)]-t.derivedOutput)
	for rest := coded ^ allAxes; rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros8(rest)
		rare = rare || beyond(truth[components[i]&7]-t.axes[i].value)
	}
	if s.decide(rareContext(coded), rare) {
		s.decide(onTeleport, false)
		if s.decide(onSteer, steered != t.steered) {
			t.switchSteering()
			t.eventful = true
		}
		coded = allAxes ^ t.unused
	}

	t.trail.syncs++
	last, seekCalm := t.trail.last(), t.trail.syncs%calmPeriod == 0
	var n neighbours
	for rest := coded & rotationAxes; ; {
		for ; rest != 0; rest &= rest - 1 {
			i := bits.TrailingZeros8(rest)
			a, c := &t.axes[i], components[i]&7
			context := a.eventContext(n.stir)
			miss := truth[c] - a.value - int64(a.velocity+a.acceleration-pulls[i])
			if (int32(truth[c]) == last[c] || seekCalm) && a.moving() && t.trail.stopped(c, truth[c], a) {
				s.decide(context, true)
				t.tell(s, a, &event{kind: halt}, pulls[i], &n)
			} else if s.decide(context, beyond(miss)) {
				e := t.choose(a, c, truth[c], miss, pulls[i])
				t.tell(s, a, &e, pulls[i], &n)
			} else if n.stir = afterQuiet[n.stir&7]; a.mode != dormant {
				a.coast(pulls[i])
			}
		}
		if n.position {
			break
		}
		t.settle(n.kinds, exchanged)
		if coded&rotationAxes != 0 {
			t.finish(s, truth, n.fourthContext())
		}
		if steered {
			t.steer(&before, &pulls)
		}
		n.enterPosition()
		rest = coded &^ rotationAxes
	}
	t.findLive()
	if n.kinds != 0 && t.trail.syncs%votePeriod == 0 && t.live&rotationAxes != 0 {
		t.trail.vote(truth, t.perOne2)
	}

	next := t.trail.before()
	next[0], next[1], next[2] = int32(truth[0]), int32(truth[1]), int32(truth[2])
	next[3], next[4], next[5], next[6] = int32(truth[3]), int32(truth[4]), int32(truth[5]), int32(truth[6])
	if seekCalm {
		t.trail.review(next)
	}
}

func (t *Track) tell(s *script, a *axis, e *event, pull int32, n *neighbours) {
	s.event(&a.history, e, n)
	a.apply(e, pull)
	t.eventful = true
}

// finish codes and applies the derived component's residual.
func (t *Track) finish(s *script, truth *[8]int64, context int) {
	if miss := truth[t.component(6)] - t.derivedOutput; s.decide(context, beyond(miss)) {
		size, negative := magnitude(steps(miss))
		s.number(size, lengthFourth, 1)
		s.bits(uint64(negative), 1)
		t.correct(steps(miss))
		t.eventful = true
	}
}

// beyond reports whether a miss needs a residual.
func beyond(miss int64) bool { return uint64(miss+halfStep) > step }

// steps is the residual that brings a miss within half a step.
func steps(miss int64) int64 {
	size, negative := magnitude(miss)
	return int64((size+halfStep-1)/step) * (1 - 2*int64(negative))
}

func limit(x float64) float64 {
	if math.IsNaN(x) {
		return 0
	}
	return clamp(x, -maxUnits, maxUnits)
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
