package seat

import "time"

const (
	// SendSlack widens the grace period, since the burst after a stall also holds the update that was due anyway.
	SendSlack = 50 * time.Millisecond
	// tripSlack is how much of a round trip widens it too. An owner who is reset after an outage loses one.
	tripSlack = 300 * time.Millisecond
	// headroom, with a frame, is added after an outage. It leaves the backlog full, and jitter must not overflow that again.
	headroom = 150 * time.Millisecond
)

// An Overflow says why a step did not fit on its timeline.
type Overflow uint8

// The reasons.
const (
	Accepted  Overflow = iota
	Outage             // the link was silent for longer than the grace period
	FastClock          // the client claims time that never passed
)

// tolerance decides how long a backlog of moves may be. It is the same for any client,
// since a backlog gains nothing by itself: how fast it plays is a matter of credit.
type tolerance struct {
	queued time.Duration // client time of the moves that are accepted and have not begun to play
	// A backlog that was accepted stays so. These two fall only once it has drained.
	limit, extra time.Duration

	// From an overflow, steps are dropped until the client has a sync from that tick on, which tells it so.
	overflow   Overflow
	overflowAt uint64
}

// admit decides on a step that arrived in a tick, behind calls that wait for some time, while the room owes some skipped time.
func (t *tolerance) admit(d time.Duration, tick uint64, link *lateness, grace, calls, owed time.Duration) Overflow {
	if t.queued < grace/2 {
		t.limit, t.extra = 0, 0
	}
	ahead := link.frame.value
	if link.behind < headroom { // the link is back, and calls may have filled the backlog with no overflow to make room
		ahead = max(ahead, calls)
	}
	t.limit = max(t.limit, grace+SendSlack+min(link.usual, tripSlack)+ahead)
	if t.overflow == Accepted && t.queued > t.limit+t.extra+owed {
		t.overflow, t.overflowAt = FastClock, tick
		// The part of a silence that a hitch overlapped was not measured.
		if max(link.silence.value+link.frame.value, link.delayed.value) >= grace*3/4 || owed > 0 {
			t.overflow, t.extra = Outage, min(t.extra+headroom+link.frame.value, grace)
		}
	}
	if t.overflow == Accepted {
		t.queued += d
	}
	return t.overflow
}

// acknowledge notes the newest sync that the client has.
func (t *tolerance) acknowledge(tick uint64) {
	if tick >= t.overflowAt {
		t.overflow = Accepted
	}
}
