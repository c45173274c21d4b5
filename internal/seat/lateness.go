package seat

import (
	"time"

	"github.com/umpire/umpire/internal/jitter"
)

const (
	// ackEvery is how long an idle client waits before it acknowledges the next sync.
	ackEvery = 200 * time.Millisecond
	// maxFrame is the most time that a client runs steps for in one frame.
	maxFrame = 500 * time.Millisecond
	// maxRoundTrip is the longest that counts as a link's usual one.
	maxRoundTrip = 500 * time.Millisecond
	// tripSlew is how fast the usual round trip rises toward later acknowledgements.
	tripSlew = 0.05
	// jitterMemory is how many times more slowly than that a link's jitter is forgotten.
	jitterMemory = 10
	// minWear is the slowest that a peak wears off, in seconds a second.
	minWear = 0.05
)

// lateness measures how far a link has lately fallen short of delivering on time.
//
// Acknowledgements tell a stall from a pause. Those that a stall held up are old when they arrive,
// while a client that only stands still, or draws slowly, goes on acknowledging the newest sync.
type lateness struct {
	most    time.Duration // the longest silence that counts
	period  time.Duration // between the updates of a client that keeps acting
	liveGap time.Duration // the longest that a live link goes without an update

	usual   time.Duration // the least age of an acknowledgement, of late
	best    time.Duration // and ever
	known   bool          // those are
	ackedAt time.Duration
	heardAt time.Duration
	actedAt time.Duration // when an update last held more than acknowledgements
	// The last wait of over a period for an update, if the one before it held more than that, and when it ended.
	gap, gapEnded time.Duration
	behind        time.Duration // how much older than usual the last acknowledgement was
	jitter        time.Duration // the most of that beyond a period, of late, short of a stall

	silence peak
	frame   peak // the client time that one update held
	// delayed is the time that may be caught up: silence, and the delays that hold back no news.
	delayed peak
}

// heard notes the arrival of an update.
func (l *lateness) heard(now time.Duration) {
	l.silent(now - l.heardAt - l.liveGap)
	if wait := now - l.heardAt; wait > l.period && l.actedAt == l.heardAt {
		l.gap, l.gapEnded = wait, now
	}
	l.heardAt = now
}

// acted notes that the update being read holds some client time. A client that acted on both sides
// of a gap, and all through it, was not idle: its page froze for that long.
func (l *lateness) acted(held, now time.Duration) {
	l.frame.raise(min(held, maxFrame))
	if now-l.gapEnded < l.period { // a page that thaws may acknowledge before it draws
		l.delay(min(min(l.gap, held)-l.period, maxFrame))
	}
	l.actedAt = l.heardAt
}

// acknowledged notes the arrival of an acknowledgement of the sync that was sent at a time.
func (l *lateness) acknowledged(sent, now time.Duration) {
	age := now - sent
	if !l.known {
		l.usual, l.best, l.known = age, age, true
	}
	slew := scaled(min(now-l.ackedAt, l.liveGap), tripSlew)
	l.usual, l.jitter = min(age, l.usual+slew), max(l.jitter-slew/jitterMemory, 0)
	if varied := age - l.usual - l.period; now > l.ackedAt && varied <= jitter.MaxBuffer { // the rest of a bunch waited for its first
		l.jitter = max(l.jitter, varied)
	}
	l.ackedAt, l.behind, l.best = now, age-l.usual, min(l.best, age)
	l.silent(l.behind)
	l.delay(age - l.best) // a queue that filled slowly leaves a backlog too, once it drains
}

func (l *lateness) silent(d time.Duration) {
	l.silence.raise(min(d, l.most))
	l.delay(d)
}

func (l *lateness) delay(d time.Duration) { l.delayed.raise(min(d, l.most)) }

// replayed notes that the room is making up some skipped time. The hitch may hide a stall,
// and calls may keep playback from making it all up, so it counts as a silence short of an outage.
func (l *lateness) replayed(d time.Duration) {
	if d > 0 {
		l.silent(min(l.silence.value+d, l.most-SendSlack))
	}
}

func (l *lateness) roundTrip() time.Duration { return min(l.usual, maxRoundTrip) }

// pass lets time go by on a timeline that catches up at a pace.
func (l *lateness) pass(dt time.Duration, pace float64) {
	wear := scaled(dt, max(pace-1, minWear))
	l.silence.pass(dt, wear)
	l.frame.pass(dt, wear)
	l.delayed.pass(dt, wear)
}

// catchUpShare returns how much of a silence a timeline may catch up at a pace. Near 1 that is not all
// of it: the silence wears off sooner than the pace could spend it, and cooldowns would get the difference.
func catchUpShare(pace float64) float64 { return min((pace-1)/minWear, 1) }

// A peak is the longest of some recent delays. It lasts as long as the backlog that the
// delay left: it holds for its own length, and then wears off as playback catches up.
type peak struct{ value, hold time.Duration }

func (p *peak) raise(d time.Duration) {
	if d >= p.value {
		p.value, p.hold = d, d
	}
}

func (p *peak) pass(dt, wear time.Duration) {
	if p.hold > 0 {
		p.hold -= dt
	} else {
		p.value = max(p.value-wear, 0)
	}
}

func scaled(d time.Duration, by float64) time.Duration { return time.Duration(float64(d) * by) }
