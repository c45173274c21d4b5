package predictor

import (
	"math"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/setwire"
)

const (
	// firstLead is how far ahead of the server's state a client starts, in seconds, until it has had a report.
	firstLead = 0.1
	// An offset from an earlier start is kept if it is within sameLead seconds of what the lead gives. That is a mean over about leadFrames frames.
	sameLead, leadFrames = 0.1, 16
	// A miss of the lead shrinks by a factor of e in steerTime seconds, at up to maxSteer of real time. One of over jumpOver seconds behind is jumped.
	steerTime, maxSteer, jumpOver = 0.5, 0.5, 0.5
	// The link's delay is taken from the last few reports, so that it follows a change, and its jitter from many.
	delayReports, jitterReports = 31, 256
)

// The lead covers a share of the reports, which leaves out the few that stalls make. On top come a part of that jitter and a margin in seconds.
const covered, jitterMargin, margin = 0.9, 0.5, 0.03

// A clock says which of the server's ticks the client plays. It runs far enough ahead that inputs
// arrive before their ticks, changes its pace gently to get there, and never runs backwards.
//
// An offset is the clock less the client's own time, in ticks. The server reports how early an input came.
// The offset at which it was sent, less that, is the offset that it needed, whatever the clock has done since.
type clock struct {
	at   float64 // in ticks
	rate float64 // ticks a second
	now  time.Duration

	offsets []sentAt // a ring, by tick
	needed  window   // offsets
	jitter  window   // each of those, less the usual one at the time
	goal    float64  // the offset to steer to
	lead    float64  // how far that has lately been ahead of the server's frames, in ticks
	sorted  []float64
}

type sentAt struct {
	tick   uint64
	offset float64
}

// A window holds the latest of some values.
type window struct {
	values []float64
	added  int
}

func (w *window) add(v float64, size int) {
	if len(w.values) < size {
		w.values = append(w.values, v)
	}
	w.values[w.added%size] = v
	w.added++
}

func newClock(tickRate int, horizon uint64) clock {
	return clock{rate: float64(tickRate), lead: firstLead * float64(tickRate), offsets: make([]sentAt, 2*horizon)}
}

func (c *clock) offset() float64 { return c.at - c.now.Seconds()*c.rate }

// start sets the clock ahead of a tick that the server has reached, and no earlier than least. What it has learnt
// of the link still holds, as after a respawn. Its offsets do too, unless the two ends' clocks have moved apart meanwhile.
func (c *clock) start(now time.Duration, tick, least float64) {
	goal := tick + c.lead - now.Seconds()*c.rate
	if c.needed.added == 0 || math.Abs(goal-c.goal) > sameLead*c.rate {
		c.needed, c.goal = window{}, goal
	}
	c.now, c.at = now, max(c.goal+now.Seconds()*c.rate, least)
}

// noteLead takes a tick that the server has reached, as news of it comes.
func (c *clock) noteLead(now time.Duration, tick float64) {
	c.lead += (max(c.goal+now.Seconds()*c.rate-tick, 0) - c.lead) / leadFrames
}

// reach moves the clock on to a tick that the server has overtaken it with. That time is not counted again.
func (c *clock) reach(tick float64) {
	if tick > c.at {
		c.now += time.Duration((tick - c.at) / c.rate * float64(time.Second))
		c.at = tick
	}
}

// sent notes that the inputs for a tick have been made.
func (c *clock) sent(tick uint64) { c.offsets[tick%uint64(len(c.offsets))] = sentAt{tick, c.offset()} }

func (c *clock) hear(report setwire.Report) {
	sent := c.offsets[report.For%uint64(len(c.offsets))]
	if report.For == 0 || sent.tick != report.For {
		return
	}
	needed := sent.offset - float64(report.Slack)
	c.needed.add(needed, delayReports)
	usual := c.usual()
	c.jitter.add(needed-usual, jitterReports)
	c.sort(c.jitter)
	jitter := max(c.sorted[int(covered*float64(len(c.sorted)-1))], 0)
	c.goal = usual + (1+jitterMargin)*jitter + margin*c.rate
}

// usual returns the mean of the middle half of the needed offsets. A median would flicker by whole ticks.
func (c *clock) usual() (mean float64) {
	c.sort(c.needed)
	middle := c.sorted[len(c.sorted)/4 : len(c.sorted)-len(c.sorted)/4]
	for _, v := range middle {
		mean += v / float64(len(middle))
	}
	return mean
}

func (c *clock) sort(w window) {
	c.sorted = append(c.sorted[:0], w.values...)
	slices.Sort(c.sorted)
}

// advance runs the clock to a time, but not past a tick, and returns how many seconds have passed.
func (c *clock) advance(now time.Duration, limit float64) (elapsed float64) {
	elapsed, c.now = max(now-c.now, 0).Seconds(), now
	from := c.at
	c.at += elapsed * c.rate
	miss, most := c.goal-c.offset(), maxSteer*elapsed*c.rate
	if miss > jumpOver*c.rate {
		c.at += miss
	} else {
		c.at += min(max(miss*min(elapsed/steerTime, 1), -most), most)
	}
	c.at = max(min(c.at, limit), from)
	return elapsed
}
