package movement

import (
	"time"

	"github.com/umpire/umpire/internal/seat"
)

const (
	// pushLasts is for how much of an entity's time a push counts as being under way.
	pushLasts = time.Second
	// maxResume is the longest that a hang waits for an owner who has reconnected, which they may do at will.
	maxResume = 400 * time.Millisecond
)

// A hang is the time for which an owner has left an entity where it cannot stay, as in the air.
// Past a limit the server plays that time itself, so that an owner cannot stop time by sending nothing.
type hang struct {
	debt   time.Duration // server time less the time played, since the entity last came to rest
	pushed time.Duration // what is left of pushLasts
	late   time.Duration // the part of the debt that dates from the push
	lag    time.Duration // the most that the link has had since the push
	taken  time.Duration // played by the server
	played time.Duration // by the owner, in the last tick

	waiting time.Duration // for the owner to hear of a reset
	waited  bool
}

// pass accounts for a tick, in which the owner played some time.
func (h *hang) pass(elapsed, played time.Duration) {
	owed := elapsed - played
	h.late = max(h.late+owed, 0)
	if played > 0 { // they have heard
		h.waiting = 0
	}
	if h.waiting > 0 {
		h.waiting, owed = h.waiting-elapsed, min(owed, 0)
	}
	h.debt, h.pushed, h.played = max(h.debt+owed, 0), max(h.pushed-played, 0), played
}

// awaitReset stops the count while a reset is on its way, since the owner can play nothing
// until then. It does so once in a hang, or reconnecting would be a way to hover.
func (h *hang) awaitReset(lag time.Duration) {
	if h.pushed > 0 {
		h.debt, h.pushed = max(h.debt, h.late), 0
	}
	if !h.waited {
		h.waiting, h.waited = lag, true
	}
}

// push notes a push that was sent a while ago.
func (h *hang) push(ago time.Duration) {
	if h.pushed == 0 {
		h.late, h.lag = 0, 0
	}
	h.debt, h.late, h.pushed = max(h.debt, ago), max(h.late, ago), pushLasts
}

// land ends the hang. A push that is under way still waits for no longer than the lag.
func (h *hang) land() { *h = hang{pushed: h.pushed, late: h.late, lag: h.lag} }

// due reports whether the server must play what the owner has left of a tick.
// A stall gets the patience, and a push waits only for the link's lag.
func (h *hang) due(tick, patience, lag time.Duration) bool {
	h.lag = max(h.lag, lag)
	if h.taken == 0 && h.pushed < pushLasts { // the owner began in time, and stays that late
		lag = h.lag
	}
	return h.played < tick-time.Microsecond && h.waiting <= 0 && (h.debt >= patience || h.pushed > 0 && h.late >= lag)
}

// hurry keeps a timeline from dawdling between calls once half of the grace period has gone.
func (h *hang) hurry(timeline *seat.Timeline, grace time.Duration) {
	if h.debt > grace/2 {
		timeline.Hurried = true
	}
}

// take notes that the server has played a tick.
func (h *hang) take(tick time.Duration) {
	h.debt, h.pushed, h.taken = max(h.debt-tick, 0), max(h.pushed-tick, 0), h.taken+tick
	h.late = max(h.late-tick, 0)
}
