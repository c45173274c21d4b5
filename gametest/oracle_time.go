package gametest

import (
	"math"

	"github.com/umpire/umpire/ecs"
)

const (
	// steadyPace is the most time that anybody may play in a second, over a long window.
	steadyPace = 1.02
	// clockDrift is the pace that is allowed where a game has none.
	clockDrift = 1.005
)

// always is a time before every window.
var always = math.Inf(-1)

var pace = guarantee{"pace", "s"}

// A timeCheck holds something that takes time, such as distance at a speed limit, to the time that could have been
// played in every window of server time. The oracle cannot see time being played, but only the least that an outcome needs.
type timeCheck struct {
	steady windows // against steadyPace, where silence counts
	quick  windows // against the catch-up pace, where it does not
	// unbuffered is for what no jitter buffer delays, and so may not gain that buffer's time.
	unbuffered bool
}

// open begins a window. A check needs one wherever the worst window could begin.
func (c *timeCheck) open(o *Oracle) {
	c.steady, c.quick = append(c.steady, window{opened: o.now}), append(c.quick, window{opened: o.now})
}

// pass lets a tick pass.
func (c *timeCheck) pass(o *Oracle) {
	c.steady.charge(-steadyPace*o.dt, always)
	c.quick.charge(-max(o.pace, clockDrift)*o.dt, always)
}

// excuse tells every window of the link's silence, and of the seconds that are put down to rounding.
func (c *timeCheck) excuse(o *Oracle, silence, slack float64) {
	if o.dt > o.tick { // the room may begin to make up for a hitch a tick sooner
		slack += o.dt - o.tick
	}
	if !c.unbuffered {
		silence = max(silence, jitterBuffer)
	}
	for _, all := range []windows{c.steady, c.quick} {
		for i, w := range all {
			all[i].silence, all[i].slack = max(w.silence, silence), max(w.slack, slack)
		}
	}
}

// charge adds time that was needed to the windows that opened after a time. Less than 0 is a credit.
func (c *timeCheck) charge(seconds, after float64) {
	c.steady.charge(seconds, after)
	c.quick.charge(seconds, after)
}

// judge notes each window's lead against what it may be.
func (c *timeCheck) judge(o *Oracle, g guarantee, e ecs.Entity) {
	c.steady, c.quick = c.steady.worst(), c.quick.worst()
	for _, w := range c.steady {
		o.note(g, e, w.lead-w.slack, w.silence, w.silence)
	}
	for _, w := range c.quick {
		o.note(pace, e, w.lead-w.slack, o.tick, w.silence)
	}
}

// A window is the server time from when it opened until now.
type window struct {
	opened  float64
	lead    float64 // seconds that were needed, less those that passed
	silence float64 // the most that it has seen
	slack   float64 // likewise
}

// windows are in the order that they opened, so none has less silence or slack than a later one.
type windows []window

func (all windows) charge(seconds, after float64) {
	for i := range all {
		if all[i].opened > after {
			all[i].lead += seconds
		}
	}
}

// worst drops each window that another will always be worse than.
func (all windows) worst() windows {
	kept := all[:0]
	for _, w := range all {
		for len(kept) > 0 && kept[len(kept)-1].lead <= w.lead {
			kept = kept[:len(kept)-1]
		}
		if n := len(kept); n == 0 || kept[n-1].silence > w.silence || kept[n-1].slack > w.slack {
			kept = append(kept, w)
		}
	}
	return kept
}
