package movement

import (
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/wire"
)

const (
	// maxLean is how a quaternion shows a tilt of one degree: the sine of half of it.
	maxLean = 0.0088
	// turnRounding is more than a quaternion's component loses on its way from a client.
	turnRounding = 1e-3
)

// A pose is a mover's rotation and scale at the head.
type pose struct {
	rotation quat.Number
	scale    r3.Vec
	given    float64 // the lean of the last rotation that the game chose

	// What the rules last left in the Transform. A difference from it is the game's write.
	lastRotation quat.Number
	lastScale    r3.Vec
	// The ticks at which the game last wrote each, or 0.
	turnedAt, scaledAt uint64
}

func (p *pose) restart(t components.Transform) {
	*p = pose{rotation: t.Rotation, scale: t.Scale, given: lean(t.Rotation)}
	p.placed(t)
}

func (p *pose) placed(t components.Transform) { p.lastRotation, p.lastScale = t.Rotation, t.Scale }

// absorb takes in the game's writes, and returns them as the flags of a correction.
func (p *pose) absorb(t components.Transform, tick uint64) (written uint8) {
	if t.Rotation != p.lastRotation {
		p.rotation, p.given, p.turnedAt, written = t.Rotation, lean(t.Rotation), tick, wire.HasRotation
	}
	if t.Scale != p.lastScale {
		p.scale, p.scaledAt, written = t.Scale, tick, written|wire.HasScale
	}
	p.placed(t)
	return written
}

// amended notes that a validator has turned the body from the rotation that it was offered.
func (p *pose) amended(offered, outcome quat.Number) {
	if lean(outcome) > max(lean(offered), lean(p.rotation)) {
		p.given = lean(outcome)
	}
}

// commit takes a move's outcome, and returns what differs from its claim as the flags of a correction.
func (p *pose) commit(claim, outcome components.Transform) (differs uint8) {
	p.rotation, p.scale = outcome.Rotation, outcome.Scale
	if !sameRotation(claim.Rotation, outcome.Rotation, turnRounding) {
		differs = wire.HasRotation
	}
	if claim.Scale != outcome.Scale {
		differs |= wire.HasScale
	}
	return differs
}

// upright returns a unit rotation without its tilt, if that is more than the game has given the body.
// What rounding adds is taken off and not kept, or a cheat would lean by that much again and again.
func (p *pose) upright(q quat.Number) (_ quat.Number, tilted bool) {
	switch claimed, allowed := lean(q), max(maxLean, p.given); {
	case claimed <= allowed:
		return q, false
	case claimed <= p.given+turnRounding:
		return p.leaning(q, allowed), false
	}
	return p.leaning(q, 0), true
}

// between keeps a rotation on the way from another to the head's from leaning more than either, as one may while it turns.
func (p *pose) between(q, from quat.Number) quat.Number {
	if most := max(lean(from), lean(p.rotation)); lean(q) > most {
		return p.leaning(q, most)
	}
	return q
}

// leaning returns a unit rotation with less of a lean. One that is upside down faces no way, and gives the head's.
func (p *pose) leaning(q quat.Number, by float64) quat.Number {
	yaw := quat.Number{Real: q.Real, Jmag: q.Jmag}
	if geom.Dot(yaw, yaw) < 1e-6 {
		return p.rotation
	}
	return quat.Add(quat.Scale(by/lean(q), quat.Sub(q, yaw)), quat.Scale(math.Sqrt(1-by*by), geom.Unit(yaw)))
}

func lean(q quat.Number) float64 { return math.Sqrt((q.Imag*q.Imag + q.Kmag*q.Kmag) / geom.Dot(q, q)) }

// sameRotation reports whether two rotations are within a distance as unit quaternions.
func sameRotation(a, b quat.Number, within float64) bool {
	return a == b || math.Abs(geom.Dot(geom.Unit(a), geom.Unit(b))) > 1-within*within/2
}
