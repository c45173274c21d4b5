package game

import "time"

const (
	// sendBurst is how much time at Limits.EventBytesPerSecond an account may use at once.
	sendBurst = 4 * time.Second
	// eventOverhead is about what an event takes on the wire besides its arguments, in bytes.
	eventOverhead = 8
	// leastPublished is the fewest bytes that a topic's message counts as. At the default limit
	// a burst is then 256 messages, a quarter of what may wait for a room or for the directory.
	leastPublished = 4 << 10

	// Steps may send stepBytes and publish stepMessages in each tick, however low the limit is.
	stepBytes, stepMessages = 1 << 10, 8
	// stepBurst is how many ticks' messages steps may publish at once: half of what may wait for a room.
	stepBurst = 64

	publishedTooMuch = "this player has published too much"
)

// A debt is the server time by which what has been sent so far is paid for.
type debt time.Duration

// add caps the debt, so that one call which sets off a great deal is soon forgiven.
func (d *debt) add(r *Room, cost, burst time.Duration) {
	*d = debt(min(max(time.Duration(*d), r.Now())+cost, r.Now()+2*burst))
}

func (d *debt) over(r *Room, burst time.Duration) bool { return time.Duration(*d) > r.Now()+burst }

func (a *account) bytesPerSecond(r *Room) int {
	if a.steps {
		return max(r.core.Limits.EventBytesPerSecond, stepBytes*r.kind.TickRate)
	}
	return r.core.Limits.EventBytesPerSecond
}

// timeFor returns how long the account takes to pay for some bytes.
func (a *account) timeFor(r *Room, bytes float64) time.Duration {
	return time.Duration(bytes / float64(a.bytesPerSecond(r)) * float64(time.Second))
}

// chargeEvent counts an event for a share of the room's players against the call that sends it, if any.
func (r *Room) chargeEvent(size int, share float64) {
	if r.cause.player == nil {
		return
	}
	r.cause.costs.sendsEvents = true
	a := r.cause.account
	a.events.add(r, a.timeFor(r, float64(size+eventOverhead)*share), sendBurst)
}

// chargePublish counts a topic's message against the call that publishes it, if any. Most code is held
// back before it runs. A move must not be, and a timer was let in earlier, so their messages are refused
// here once the account is far past its burst. One cause is never refused for its own messages alone.
func (r *Room) chargePublish(size int) error {
	c, a := &r.cause, r.cause.account
	if c.player == nil {
		return nil
	}
	c.costs.publishes = true
	least, burst := a.timeFor(r, leastPublished), sendBurst
	refusedPast := burst * 3 / 2
	if a.steps {
		tick := r.core.Seat.Delta
		least, burst = min(least, tick/stepMessages), stepBurst*tick
		refusedPast = burst
	}
	if c.unchecked && !c.exempt && a.publisher != c.serial && a.published.over(r, refusedPast) {
		return &Error{Code: "busy", Message: "you are sending too much; wait a moment"}
	}
	a.publisher = c.serial
	a.published.add(r, max(least, a.timeFor(r, float64(size+eventOverhead))), burst)
	return nil
}
