package seat

import (
	"time"

	"github.com/umpire/umpire/internal/jitter"
)

// lateBy is how far behind its buffer playback falls before it speeds up.
const lateBy = 8 * time.Millisecond

// A buffer decides how far behind their arrival a client's moves play, so that they play evenly.
// It only asks: credit has the last word on how much is played.
type buffer struct {
	jitter     jitter.Estimator
	catchingUp bool
}

// arrived notes when an update came, and the client time of its first move.
func (b *buffer) arrived(now, at time.Duration) { b.jitter.Add(now - at) }

// holds reports whether a move that follows a pause, at a client time, should still wait.
func (b *buffer) holds(now, at, waited time.Duration) bool {
	return now < at+b.jitter.Target() && waited < jitter.MaxBuffer
}

// wanted returns how much to play in a tick of some length: that, or more while playback is further behind than the link's jitter needs.
func (b *buffer) wanted(now, cursor, span time.Duration) time.Duration {
	late := now - cursor - b.jitter.Target()
	b.catchingUp = late > lateBy || b.catchingUp && late > 0
	if !b.catchingUp {
		return span
	}
	return span + max(late/4, min(late, time.Millisecond))
}
