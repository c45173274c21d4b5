package seat

import "time"

const (
	// Drift is how much faster than the server's an honest clock may run.
	Drift = 1.005
	// replayRate is how many ticks of the time that a room skipped are made up in each tick.
	replayRate = 3
	// maxSkipped bounds the skipped time that is made up. No link outlives it.
	maxSkipped = 30 * time.Second
)

// credit is the server time that a timeline has not played. Playback spends it and
// nothing else, so no client gets more time than has passed, whatever it claims.
//
// What a timeline leaves unplayed is kept only as far as its link was silent. A client that
// was idle by choice therefore has one tick to spend in each tick, however long its backlog.
type credit struct {
	earned  time.Duration // in total
	balance time.Duration
	span    time.Duration // this tick's length, with its share of skipped time

	skipped   time.Duration // by the room, in total
	owed      time.Duration // of that, not yet made up
	late      time.Duration // the room is, and will catch up by itself
	replaying time.Duration // server time since none was owed
}

// skip notes time that passed for the client and not for the room.
func (c *credit) skip(d time.Duration) {
	c.skipped, c.owed = c.skipped+d, min(c.owed+d, maxSkipped)
}

// earn adds a tick.
func (c *credit) earn(dt time.Duration) {
	share := min(c.owed, replayRate*dt)
	c.owed, c.span = c.owed-share, dt+share
	c.late, c.replaying = max(c.late-dt, 0), c.replaying+dt
	if share == 0 {
		c.replaying = 0
	}
	income := scaled(c.span, Drift)
	c.earned, c.balance = c.earned+income, c.balance+income
}

// earnMore gives a tick that has been earned its share of the time that was skipped since, and returns that.
func (c *credit) earnMore(dt time.Duration) time.Duration {
	share := min(c.owed, replayRate*dt-(c.span-dt))
	income := scaled(share, Drift)
	c.owed, c.span, c.replaying = c.owed-share, c.span+share, max(c.replaying, dt)
	c.earned, c.balance = c.earned+income, c.balance+income
	return share
}

// ahead returns how far the room's time trails an honest client's.
func (c *credit) ahead() time.Duration { return c.owed + c.late }

// forfeit gives up what a silence does not explain.
func (c *credit) forfeit(silence time.Duration) {
	c.balance = min(c.balance, silence+scaled(c.span, Drift))
}

// allowance returns the most that this tick, of length dt, may play. It may also make up
// what the tick before it, in the same sync period, was allowed and did not play.
func (c *credit) allowance(dt time.Duration, pace float64, makeUp time.Duration) time.Duration {
	return min(c.balance, c.span+scaled(dt, max(pace, Drift)-1)+makeUp)
}

// clock returns the time spent or forfeited. Cooldowns run on it. It stands still
// in a silence and then catches up, and never passes the server's by more than the drift.
func (c *credit) clock() time.Duration { return c.earned - c.balance }
