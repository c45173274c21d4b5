package extrapolate

import (
	"slices"
	"time"
)

const (
	// MaxTerms is how many guesses a client draws at once.
	MaxTerms = 8
	// Travel is about how long a guess moves for, whatever its entity's limit. Weights are the same for all entities.
	Travel = 250 * time.Millisecond
	// pace is how many times its own speed an entity may be moved at by fading, on top of that speed.
	pace = 1.5
	// least is the share under which a term is dropped.
	least = 1e-4
)

// A Term is the guess from one sync, and how much of it is drawn.
type Term struct {
	Tick   uint64
	Base   time.Duration // the server time of that tick
	Weight float64       // from 0 to 1, of what the terms before it leave

	share float64 // of the whole pose
}

// apart returns how far from the truth the guess can be at a server time, in seconds at its entity's speed.
// The furthest is that of an entity which turned back just after the sync.
func (t *Term) apart(now time.Duration) float64 {
	lead := max(now-t.Base, time.Microsecond)
	return (lead + min(lead, Travel)).Seconds()
}

// Fade returns how much of the pose the term gives up in dt, by itself.
func (t *Term) Fade(now, dt time.Duration) float64 { return pace * dt.Seconds() / t.apart(now) }

// A Blend is what a client draws in place of its samples. Start with the interpolated pose, and for each
// term from the last to the first, go its weight of the way to its guess.
//
// While syncs are late, the guess from the newest has all that the older terms leave. A sync that
// arrives therefore changes nothing until that term fades, and the drawn pose never jumps.
type Blend struct {
	Time  time.Duration // the server time being drawn
	Terms []Term        // oldest first
}

// Advance moves to a server time, given the newest sync. It reports whether that began a term, whose paths the client must then take.
func (b *Blend) Advance(now time.Duration, newestTick uint64, newest time.Duration) (began bool) {
	if now < b.Time { // the clock was set back
		b.Terms = b.Terms[:0]
	}
	b.fade(now, newest)
	n, late := len(b.Terms), now > newest
	began = late && n < MaxTerms && (n == 0 || b.Terms[n-1].Base != newest)
	if began {
		b.Terms = append(b.Terms, Term{Tick: newestTick, Base: newest})
	}
	b.Time = now
	left := 1.0
	for i := range b.Terms {
		t := &b.Terms[i]
		// With no room for another term, the last stands in for all later syncs.
		if i == len(b.Terms)-1 && (late || i == MaxTerms-1) {
			t.share = left
		}
		t.Weight = 1
		if t.share < left {
			t.Weight = t.share / left
		}
		left -= t.share
	}
	return began
}

// fade lowers the shares of the terms that have been overtaken, so that together they keep to the pace.
func (b *Blend) fade(now, newest time.Duration) {
	dt, fading := now-b.Time, b.Terms
	if n := len(fading); n > 0 && (fading[n-1].Base == newest || n == MaxTerms) {
		fading = fading[:n-1]
	}
	moved := 0.0 // in seconds at an entity's speed
	for i := range fading {
		t := &fading[i]
		// This is how far apart a steady runner is. A young guess at one is right, and while syncs stay
		// late a share goes to a newer guess, which is near. Counting on the worst here too
		// would let old guesses build up without end on a link that is often a little late.
		apart := max(t.apart(now)-Travel.Seconds(), 0)
		if now > newest {
			apart = (newest - t.Base).Seconds()
		}
		moved += min(t.Fade(now, dt), t.share) * apart
	}
	scale := 1.0
	if most := pace * dt.Seconds(); moved > 0 && moved > most {
		scale = most / moved
	}
	for i := range fading {
		t := &fading[i]
		t.share -= min(t.Fade(now, dt), t.share) * scale
	}
	b.Terms = slices.DeleteFunc(b.Terms, func(t Term) bool { return t.share < least && t.Base != newest })
}
