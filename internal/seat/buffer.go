package seat

import (
	"time"

	"github.com/umpire/umpire/internal/jitter"
)

const (
	// lateBy is how far behind its buffer playback falls before it catches up at full pace. Less is left to the drift.
	lateBy = 8 * time.Millisecond
	// roughly is by how much two transit times of as many ticks may differ, since clocks drift.
	roughly = time.Millisecond
)

// A buffer decides how far behind their arrival a client's moves play, so that they play evenly.
// It only asks: credit has the last word on how much is played.
//
// Others see a player only at sync frames, and each change of pace between those shows, and costs bytes for
// every viewer. So there are two paces, normal and full, and they change only from one sync period to the next.
// A tick that starved is made up by the next one of its period, and then nobody sees it.
type buffer struct {
	delay      jitter.Delay
	opening    bool          // this tick is the first of a sync period
	sampled    bool          // an update has arrived in this period
	catchingUp bool          // in this period
	missed     time.Duration // what the last tick of this period wanted to play, and had no moves for
	unplayed   time.Duration // the same, of this tick
}

// beginTick starts the tick at a server time. Until playback says otherwise, all of it goes unplayed.
func (b *buffer) beginTick(now time.Duration, c *Config) {
	tick := int64((now + c.Delta/2) / c.Delta)
	b.opening = (tick-1)%int64(c.FramesPerSync) == 0
	b.missed, b.unplayed = b.unplayed, c.Delta
	if b.opening {
		b.missed, b.sampled = 0, false
	}
	b.delay.Pass(c.Delta)
}

// arrived notes when an update came, and the client time of its first move.
func (b *buffer) arrived(now, at time.Duration, c *Config) {
	if b.sampled {
		return // it was held up with the one before, and a stall counts once
	}
	b.sampled = true
	if !b.opening {
		now -= c.Delta // as good as a tick sooner, since that tick is made up
	}
	// An update that misses one sync frame is jitter, and one that misses more is a stall.
	b.delay.Add(now-at, min(c.Time(uint64(c.FramesPerSync))+roughly, jitter.MaxBuffer))
}

// holds reports whether a move that follows a pause, at a client time, should still wait.
func (b *buffer) holds(now, at, waited time.Duration) bool {
	return now+roughly < at+b.delay.Target() && waited < jitter.MaxBuffer
}

// wanted returns how much to play from a client time, in a tick of some length, and how much more to make up the last tick.
func (b *buffer) wanted(now, from, span time.Duration, pace float64) (even, makeUp time.Duration) {
	late := now - from - b.delay.Target()
	makeUp = clamp(late, 0, b.missed)
	late -= makeUp
	if b.opening || b.missed > 0 {
		b.catchingUp = late > lateBy
	}
	if !b.catchingUp {
		pace = Drift
	}
	return span + clamp(late, 0, scaled(span, max(pace, Drift)-1)), makeUp
}
