package systems

import (
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/geom"
)

const (
	// slack is how far, in metres, a body may be from its owner's claim with no fault found.
	// The head obeys the rules exactly, so a cheater gains none of it.
	slack = 0.05
	// An owner who is astray once they have caught up is reset: soon if they are this
	// many metres off horizontally, and otherwise only if a landing or a turn does not mend it.
	farAstray            = 0.25
	soonAfter, lateAfter = 250 * time.Millisecond, 1500 * time.Millisecond
	// lostAstray, in metres, is not left to wait for corrections that never stop, as on a platform.
	lostAstray = 1
	// maxEase is how much of their own time an owner has to apply a correction to a body.
	maxEase = 3 * time.Second
)

// blame tells an owner's faults from those that the server caused.
//
// A correction shifts the path that the owner has in flight, which may then
// meet a wall or miss the ground. The head stops where it must, and makes for
// the claims as the rules allow. Mostly it gets there. If not, one reset ends it.
type blame struct {
	astray r3.Vec // from the head to where the owner claims to be
	// shaken excuses walls and gravity, from a change by the server until the owner is cleanly on the ground.
	shaken bool
	// pardoned says that they have had an excused reset since. A second one ends the excuse.
	pardoned bool
	// nudged says that the owner is not to blame for the corrections in flight.
	nudged bool
	// leeway is how far, in metres, the owner's controller may have been thrown out of a solid in this move.
	leeway float64

	strayed, caughtUp time.Duration // how long the owner has been astray, and for how much of that with nothing in flight
	ignored           time.Duration // client time since the owner had the oldest correction
}

func (m *mover) inFlight() bool {
	return len(m.sent) > 0 || geom.Length(m.unsent) >= minBodyCorrection ||
		len(m.impulses) > 0 || m.impulse != 0 || m.drift != (r3.Vec{})
}

// settle decides, before a move, whether the owner has had every chance to get it right.
func (m *mover) settle(r rule, disturbed bool) {
	switch {
	case disturbed || m.inFlight():
		m.shaken = true
	case (m.grounded || r.gravity == 0) && geom.Length(m.astray) <= slack:
		m.shaken, m.nudged, m.pardoned = false, false, false
	}
}

// mend resets an owner who has stayed astray. It runs on sync frames.
func (o *ownership) mend(m *mover) {
	distance := geom.Length(m.astray)
	if distance <= slack || m.resetDue {
		m.strayed, m.caughtUp = 0, 0
		return
	}
	period, wait := o.Seat.Time(uint64(o.FramesPerSync)), lateAfter
	if m.strayed, m.caughtUp = m.strayed+period, m.caughtUp+period; m.inFlight() {
		m.caughtUp = 0
	}
	if geom.Horizontal(m.astray) > farAstray {
		wait = soonAfter
	}
	if m.caughtUp > wait || distance > lostAstray && m.strayed > o.Seat.Grace+lateAfter {
		o.Game.Refused(core.Refusal{
			Player: m.owner, Entity: m.entity, Rule: "astray", Claimed: distance, Allowed: slack, Excused: true,
			Detail: "after a change by the server, the owner's path met a wall or missed the ground",
		})
		again := m.pardoned
		m.reset()
		m.shaken, m.pardoned = !again, true
	}
}

// convict resets an owner who is at fault. The reset tells them all that they need, so it excuses nothing.
func (m *mover) convict() {
	m.reset()
	m.shaken = false
}

// ignoresCorrections reports whether an owner keeps moving without applying a
// correction that they have had, which would excuse them for ever.
func (m *mover) ignoresCorrections(acked uint64, delta time.Duration) bool {
	if len(m.sent) > 0 && acked >= m.sent[0].tick {
		m.ignored += delta
	}
	return m.ignored > maxEase
}
