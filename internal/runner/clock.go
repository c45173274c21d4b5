package runner

import "time"

// maxCatchUp is how much lateness a room makes up by stepping faster. It skips the rest.
const maxCatchUp = 250 * time.Millisecond

// minLate is the least lateness that a room is told of.
const minLate = 50 * time.Millisecond

// A Clock numbers a room's ticks from an instant that all rooms share. Rooms of
// one tick rate therefore fall due together, and one wake-up serves them all.
type Clock struct {
	rate int64 // ticks a second
	next int64 // the tick to run
}

// NewClock starts at the first tick after now, which like every time here is since the shared instant.
func NewClock(rate int, now time.Duration) Clock {
	c := Clock{rate: int64(rate)}
	c.next = c.tickAt(now) + 1
	return c
}

// tickAt and timeOf split off whole seconds, so that they neither drift nor overflow.
func (c *Clock) tickAt(t time.Duration) int64 {
	return int64(t/time.Second)*c.rate + int64(t%time.Second)*c.rate/int64(time.Second)
}

func (c *Clock) timeOf(tick int64) time.Duration {
	return time.Duration(tick/c.rate)*time.Second + time.Duration((tick%c.rate*int64(time.Second)+c.rate-1)/c.rate)
}

// wait returns how long it is until the next tick, which is 0 or less if it is due.
func (c *Clock) wait(now time.Duration) time.Duration { return c.timeOf(c.next) - now }

// Due reports whether the next tick is due.
func (c *Clock) Due(now time.Duration) bool { return c.wait(now) <= 0 }

// advance counts a tick as run. If it is too late, it first passes over the
// ticks that will not be caught up, and returns their time.
func (c *Clock) advance(now time.Duration) (skipped time.Duration) {
	if now > maxCatchUp {
		if oldest := c.tickAt(now - maxCatchUp); oldest > c.next {
			skipped, c.next = c.timeOf(oldest)-c.timeOf(c.next), oldest
		}
	}
	c.next++
	return skipped
}
