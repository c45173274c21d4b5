package movement

import (
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/internal/geom"
)

const (
	// slack is how far, in metres, a body may be from its owner's claim with no fault found.
	// The head obeys the rules exactly, so a cheater gains none of it.
	slack = 0.05
	// An owner who is off the head once they have caught up is reset: soon if they are this
	// many metres off horizontally, and otherwise only if a landing or a turn does not close the gap.
	wideGap              = 0.25
	soonAfter, lateAfter = 250 * time.Millisecond, 1500 * time.Millisecond
	// hugeGap, in metres, is not left to wait for corrections that never stop, as on a platform.
	hugeGap = 1
	// maxEase is how much of their own time an owner has to apply a correction to a body.
	maxEase = 3 * time.Second
)

// An excuse tells an owner's faults from those that the server caused. It suspends blame, and never a rule.
//
// A correction shifts the path that the owner has in flight, which may then meet a wall or miss
// the ground. The head stops where it must, and makes for the claims as the rules allow.
// Mostly that closes the gap. If not, one reset does.
type excuse struct {
	// disturbed excuses walls and gravity, from a change by the server until the owner is cleanly on the ground.
	disturbed bool
	// wasReset says that they have had an excused reset since. A second one ends the excuse.
	wasReset bool
	// conceded says that the gap has been sent to them as an offset since.
	conceded bool
	// serverMoved says that the owner is not to blame for the corrections in flight.
	serverMoved bool
	// leeway is how far, in metres, the owner's controller may have been thrown out of a solid in this move.
	leeway float64
	// replay is for how much of their time the owner may yet fly by a push that the server has played for them.
	replay time.Duration

	apart, caughtUp time.Duration // how long there has been a gap, and for how much of that with nothing in flight
	narrowest       float64       // that it has been since, in metres
}

// review decides, before a move, whether the owner has had every chance to get it right.
func (x *excuse) review(changing, landed bool, gap r3.Vec) {
	switch {
	case changing || x.leeway > 0 || x.replay > 0:
		x.disturbed = true
	case landed && geom.Length(gap) <= slack:
		x.disturbed, x.serverMoved, x.wasReset, x.conceded = false, false, false, false
	}
}

// applied notes that the owner has applied some metres of correction, which may have put them in a solid.
func (x *excuse) applied(distance float64) {
	if x.serverMoved && distance > 0 {
		x.leeway += distance + slack
	}
}

// resetSent notes that the owner has been put at the head, which their controller leaves if it is sunk in a solid.
func (x *excuse) resetSent(sunk bool) {
	x.serverMoved = false
	if x.disturbed && sunk {
		x.leeway = 2 * shrink
	}
}

// stuck lets some time pass, and reports whether a gap has lasted long enough to need a reset.
func (x *excuse) stuck(gap r3.Vec, inFlight bool, elapsed, grace time.Duration) bool {
	width := geom.Length(gap)
	if x.apart == 0 || width <= slack || width < x.narrowest-slack { // it is new, gone or closing
		x.apart, x.caughtUp, x.narrowest = 0, 0, width
	}
	if width <= slack {
		return false
	}
	x.apart, x.caughtUp = x.apart+elapsed, x.caughtUp+elapsed
	if inFlight {
		x.caughtUp = 0
	}
	wait := lateAfter
	if geom.Horizontal(gap) > wideGap {
		wait = soonAfter
	}
	return x.caughtUp > wait || width > hugeGap && x.apart > grace+lateAfter
}
