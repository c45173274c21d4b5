package seat

import (
	"iter"
	"time"

	"github.com/umpire/umpire/internal/wire"
)

const (
	// SendSlack widens the grace period, since the burst after a stall also holds the update that was due anyway.
	SendSlack = 50 * time.Millisecond
	// tripSlack is how much of a round trip widens it too. An owner who is reset after an outage loses one.
	tripSlack = 200 * time.Millisecond
	// minSilence is the longest silence that counts, in a room with less grace.
	minSilence = 250 * time.Millisecond
	// reaction is how long a client has to act on news, with the wait for the sync that carries it.
	reaction = 150 * time.Millisecond
)

// An Overflow says why a step did not fit on its timeline.
type Overflow uint8

// The reasons.
const (
	Accepted  Overflow = iota
	Outage             // the link was silent for longer than the grace period
	FastClock          // the client claims time that never passed
)

// A Timeline holds what one client did, in order and at the client times it was
// done, and plays it back in server time. It makes two separate allowances for lag:
//
//   - Tolerance, here. Anybody may have a backlog of the grace period, at no cost.
//   - Catching up, in playback.go. Only silence earns the right to play that faster than real time.
type Timeline struct {
	// Pace is the fastest that a backlog clears, in client seconds a second.
	Pace float64
	// Overflowed says that a move which arrived in this tick was not accepted.
	Overflowed bool

	config *Config
	now    time.Duration // server time
	queue  queue
	link   lateness

	end    time.Duration // client time of the newest step's end
	steps  uint64
	queued time.Duration // client time of the moves that are accepted and have not begun to play
	frame  time.Duration // how much of it the update being read has brought
	paid   time.Duration // see Entry.Paid
	paidAt time.Duration // client time
	paidOn time.Duration // server time

	// From an overflow, steps are dropped until the client has a sync from that tick on, which tells it so.
	overflow   Overflow
	overflowAt uint64

	playback
}

func newTimeline(c *Config) Timeline {
	link := lateness{most: max(c.Grace+SendSlack, minSilence), liveGap: ackEvery + c.Time(uint64(c.FramesPerSync)+1)}
	return Timeline{Pace: c.Pace, config: c, link: link}
}

// restart empties the timeline for a new connection. Its accounts stay, and the
// step that has begun plays to its end, so that reconnecting buys no time.
func (t *Timeline) restart(now time.Duration) {
	paid := t.paid + now - t.paidOn + SendSlack // the new timeline starts a little later still
	*t = Timeline{Pace: t.Pace, config: t.config, now: now, link: t.link, steps: t.steps, playback: t.playback}
	t.paid, t.paidOn = paid, now
	t.link.heardAt = now
	t.playback.restart()
}

// beginTick forgets what the last tick released, and earns the new one's time.
func (t *Timeline) beginTick(now time.Duration) {
	t.queue.drop(t.due)
	t.now, t.due, t.Overflowed = now, 0, false
	t.credit.earn(t.config.Delta)
	t.link.pass(t.config.Delta, t.Pace)
}

// beginUpdate notes that an update has arrived.
func (t *Timeline) beginUpdate() {
	t.link.heard(t.now)
	t.frame = 0
}

// acknowledge notes the newest sync that the client has.
func (t *Timeline) acknowledge(tick uint64) {
	t.link.acknowledged(t.config.Time(tick), t.now)
	if tick >= t.overflowAt {
		t.overflow = Accepted
	}
}

// idle records a step in which nothing moved.
func (t *Timeline) idle(d time.Duration) { t.end += max(d, 0) }

// beginStep records a step that moves something and arrived in a tick, and fills in what its entries share.
func (t *Timeline) beginStep(d time.Duration, tick uint64, e *Entry) {
	t.idle(d - wire.MaxStep)
	d = min(d, wire.MaxStep)
	t.steps++
	e.At, e.Delta, e.Step, e.Overflow = t.end, d, t.steps, Accepted
	if d < 0 {
		return // validation refuses it
	}
	t.end += d
	if t.overflow == Accepted && t.paced() && t.queued > t.tolerance() {
		t.overflow, t.overflowAt = FastClock, tick
		if t.link.silence.value+t.link.frame.value >= t.config.Grace*3/4 {
			t.overflow = Outage
			t.link.frame.raise(min(2*t.link.frame.value, maxFrame)) // room for a slow page's next frame, which may come at once
		}
	}
	if t.overflow != Accepted {
		e.Delta, e.Overflow, t.Overflowed = 0, t.overflow, true
		return
	}
	t.queued += d
	t.frame = min(t.frame+d, maxFrame)
	t.link.frame.raise(t.frame)
}

// paced reports whether the room has a grace period. With none, everything plays as it arrives.
func (t *Timeline) paced() bool { return t.config.Grace > 0 }

// tolerance returns the longest backlog that a step may find waiting.
func (t *Timeline) tolerance() time.Duration {
	return t.config.Grace + SendSlack + min(t.link.usual, tripSlack) + t.link.frame.value + t.credit.owed
}

// realTime is the server's time with what the room has skipped, which keeps step with an honest client's.
func (t *Timeline) realTime() time.Duration { return t.now + t.credit.skipped }

// pay returns the Paid time of an entry at the end of the timeline.
func (t *Timeline) pay() time.Duration {
	now := scaled(t.realTime(), Drift)
	t.paid = clamp(t.paid+t.end-t.paidAt, now-t.config.Grace-SendSlack, now)
	t.paidAt, t.paidOn = t.end, t.now
	return t.paid
}

// Waiting yields the entries that are due in this tick or later, oldest first.
func (t *Timeline) Waiting() iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		for i := 0; i < t.queue.size && yield(t.queue.at(i)); i++ {
		}
	}
}

// Backlog returns the client time of the moves that wait to be played.
func (t *Timeline) Backlog() time.Duration { return t.queued }

// Live reports whether updates are arriving.
func (t *Timeline) Live() bool { return t.now-t.link.heardAt <= t.link.liveGap }

// Lag returns how long after the server sends some news the moves that it plays must show it. A silence
// that has ended counts twice, since it held up the news, and the moves made without that have yet to play.
func (t *Timeline) Lag() time.Duration {
	silence := max(2*t.link.silence.value, min(t.now-t.link.heardAt, t.link.most))
	return t.link.roundTrip() + reaction + t.link.frame.value + silence + t.credit.replaying
}

// MaxLag returns the longest Lag in a room that skips no time.
func (c *Config) MaxLag() time.Duration {
	return maxRoundTrip + reaction + maxFrame + 2*max(c.Grace+SendSlack, minSilence)
}
