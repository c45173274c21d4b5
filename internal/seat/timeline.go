package seat

import (
	"iter"
	"time"

	"github.com/umpire/umpire/internal/wire"
)

const (
	// minSilence is the longest silence that counts, in a room with less grace.
	minSilence = 250 * time.Millisecond
	// reaction is how long a client has to act on news, with the wait for the sync that carries it.
	reaction = 150 * time.Millisecond
)

// A Timeline holds what one client did, in order and at the client times it was
// done, and plays it back in server time. It makes two separate allowances for lag:
//
//   - Tolerance. Anybody may have a backlog of the grace period, at no cost.
//   - Credit. Only silence earns the right to play that faster than real time.
type Timeline struct {
	// Pace is the fastest that a backlog clears, in client seconds a second.
	Pace float64
	// Held stops it from catching up at all. Silence wears off as it would at Pace.
	Held bool
	// Hurried makes it skip the pauses between calls that no cooldown needs.
	Hurried bool
	// Spare reports whether a call's rules would pass it at a reading of the clock, with room to spare. It may be nil.
	Spare func(call *Entry, clock time.Duration) bool
	// Overflowed says that a move which arrived in this tick was not accepted.
	Overflowed bool

	config     *Config
	now        time.Duration // server time
	early      bool          // the tick at that time has begun for the timeline, and has yet to come
	queue      queue
	link       lateness
	tolerance  tolerance
	outageEnds time.Duration // server time
	outageLag  time.Duration // the most that an outage may have left of a backlog that has not drained since

	end        time.Duration // client time of the newest step's end
	steps      uint64
	frameStart time.Duration // client time of the first entry of the update being read, or -1
	paid       time.Duration // see Entry.Paid
	paidAt     time.Duration // client time
	paidOn     time.Duration // server time

	playback
}

func newTimeline(c *Config) Timeline {
	period := c.Time(uint64(c.FramesPerSync) + 1)
	link := lateness{most: max(c.Grace+SendSlack, minSilence), period: period, liveGap: ackEvery + period}
	return Timeline{Pace: c.Pace, config: c, link: link}
}

// restart empties the timeline for a new connection. Its accounts stay, and the
// step that has begun plays to its end, so that reconnecting buys no time.
func (t *Timeline) restart(now time.Duration) {
	paid := t.paid + now - t.paidOn + SendSlack // the new timeline starts a little later still
	*t = Timeline{Pace: t.Pace, Spare: t.Spare, config: t.config, now: now, link: t.link, steps: t.steps, early: t.early, playback: t.playback}
	t.paid, t.paidOn = paid, now
	t.link.heardAt = now
	t.playback.restart()
}

// beginTick forgets what the last tick released, and earns the new one's time.
func (t *Timeline) beginTick(now time.Duration) {
	t.forgetDue()
	t.now, t.spent, t.Overflowed = now, 0, false
	t.credit.earn(t.config.Delta)
	t.link.replayed(t.credit.span - t.config.Delta)
	if t.inOutage() {
		t.outageEnds, t.outageLag = now+2*t.config.Grace, t.config.Grace
	} else if t.queue.size == 0 {
		t.outageLag = 0
	}
	t.buffer.beginTick(now, t.config)
	t.link.pass(t.config.Delta, t.Pace)
}

func (t *Timeline) forgetDue() {
	t.queue.drop(t.due)
	t.due = 0
}

// beginUpdate notes that an update has arrived.
func (t *Timeline) beginUpdate() {
	t.link.heard(t.now)
	t.frameStart = -1
}

// acknowledge notes the newest sync that the client has.
func (t *Timeline) acknowledge(tick uint64) {
	t.link.acknowledged(t.config.Time(tick), t.link.heardAt)
	t.tolerance.acknowledge(tick)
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
	t.stretchFrame(e.At)
	if t.paced() {
		e.Overflow = t.tolerance.admit(d, tick, &t.link, t.config.Grace, t.callsAhead(e.At), t.credit.ahead())
	} else {
		t.tolerance.queued += d
	}
	if e.Overflow != Accepted {
		e.Delta, t.Overflowed = 0, true
	}
}

// callsAhead returns how much of the client time that has yet to play before a step is taken by calls, and not by moves.
func (t *Timeline) callsAhead(step time.Duration) time.Duration {
	if oldest := t.queue.at(0); oldest != nil && oldest.Kind == wire.OpCall {
		return min(step-oldest.At-t.tolerance.queued, maxFrame+headroom+t.uncleared())
	}
	return 0
}

// act places a write, call or destroy at the end of the timeline.
func (t *Timeline) act(e *Entry) {
	t.stretchFrame(t.end)
	e.At, e.Delta, e.Step, e.Overflow, e.Paid = t.end, 0, 0, t.tolerance.overflow, t.pay()

	// A call may wait for as long as credit will repay, and for what a slow page or a slow pace leaves on top.
	// An outage would fill any allowance, and the delay would last for as long as the calls went on.
	frame := maxFrame
	if t.inOutage() {
		frame = t.link.frame.value
	}
	e.earned = t.credit.earned - t.credit.span
	e.deadline = t.credit.earned + t.credit.ahead() + SendSlack + frame + t.uncleared()
	// Accepted moves may hold it up for longer than that, and it must still make up for the few that an outage dropped.
	e.deadline = max(e.deadline, t.credit.clock()+t.tolerance.queued+headroom)
}

// uncleared returns how much of the longest silence a timeline at its pace never catches up.
func (t *Timeline) uncleared() time.Duration { return scaled(t.link.most, 1-catchUpShare(t.Pace)) }

// stretchFrame notes that the update being read has entries from a client time to the end of the timeline.
func (t *Timeline) stretchFrame(from time.Duration) {
	if t.frameStart < 0 {
		t.frameStart = from
	}
	t.link.acted(t.end-t.frameStart, t.now)
}

// inOutage reports whether the link has just been silent for longer than the grace period.
func (t *Timeline) inOutage() bool { return t.paced() && t.link.silence.value > t.config.Grace }

// AfterOutage reports whether the backlog of an outage may still be playing.
func (t *Timeline) AfterOutage() bool { return t.inOutage() || t.now < t.outageEnds }

// pace returns the fastest that this tick may play.
func (t *Timeline) pace() float64 {
	if t.Held {
		return 1
	}
	return t.Pace
}

// paced reports whether the room has a grace period. With none, everything plays as it arrives.
func (t *Timeline) paced() bool { return t.config.Grace > 0 }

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
func (t *Timeline) Backlog() time.Duration { return t.tolerance.queued }

// Live reports whether updates are arriving.
func (t *Timeline) Live() bool { return t.now-t.link.heardAt <= t.link.liveGap }

// Jitter returns by how much the link has lately varied, stalls apart.
func (t *Timeline) Jitter() time.Duration { return t.link.jitter }

// LinkLag returns how long after the server sends some news a client that acts at once is heard from. A silence
// that has ended counts twice, since it held up the news, and the moves made without that have yet to play.
func (t *Timeline) LinkLag() time.Duration {
	silence := max(2*t.link.silence.value, min(t.now-t.link.heardAt, t.link.most))
	return t.link.roundTrip() + reaction + silence + t.credit.replaying
}

// Lag returns how long after the server sends some news the moves that it plays must show it. Beside the link's
// lag that is a slow page's frame: the last one, one that may be under way, or the backlog that one has left.
func (t *Timeline) Lag() time.Duration {
	quiet := t.now - t.link.heardAt // which LinkLag has counted
	frame := max(t.link.frame.value, min(t.now-t.link.actedAt, maxFrame)-quiet)
	if oldest := t.queue.at(0); oldest != nil {
		frame = max(frame, min(t.now-oldest.Arrived-t.link.silence.value, maxFrame+t.uncleared()))
	}
	return t.LinkLag() + frame
}

// MaxLag returns the longest Lag in a room that skips no time.
func (c *Config) MaxLag() time.Duration {
	return maxRoundTrip + reaction + maxFrame + 3*max(c.Grace+SendSlack, minSilence)
}
