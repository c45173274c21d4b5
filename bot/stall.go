package bot

import (
	"time"

	"github.com/umpire/umpire/internal/seat"
)

// A silence is how long a client has played since some kind of message last came.
// The time for which the client itself did not run is no part of it, since messages may be waiting.
type silence struct {
	length    time.Duration
	checkedAt time.Duration // on the client's clock
}

func (s *silence) end(now time.Duration) { *s = silence{checkedAt: now} }

// measure returns the silence's length, for a client that checks at least once in every period while it runs.
func (s *silence) measure(now, period time.Duration) time.Duration {
	s.length += min(now-s.checkedAt, max(period, dormantAfter))
	s.checkedAt = now
	return s.length
}

// Stalled reports whether the room has gone quiet: its next sync is 0.75 s overdue, beyond any wait that the server announced,
// or the connection has ended. The next sync ends a stall, on this connection or after a resume.
func (c *Client) Stalled() bool { return c.stalled }

// OnStall runs f when [Client.Stalled] changes.
func (c *Client) OnStall(f func(stalled bool)) { c.on.stall = append(c.on.stall, f) }

func (c *Client) checkStall(now time.Duration) {
	interval := c.timeOf(uint64(c.welcome.FramesPerSync))
	if c.unsynced.measure(now, interval) > interval+seat.StallAfter+c.wait {
		c.setStalled(true)
	}
}

func (c *Client) setStalled(stalled bool) {
	if c.stalled != stalled {
		c.stalled = stalled
		each(c, c.on.stall, func(f func(bool)) { f(stalled) })
	}
}
