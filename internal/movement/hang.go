package movement

import "time"

// pushLasts is for how much of an entity's time a push counts as being under way.
const pushLasts = time.Second

// A hang is the time for which an owner has left an entity where it cannot stay, as in the air.
// Past a limit the server plays that time itself, so that an owner cannot stop time by sending nothing.
type hang struct {
	debt   time.Duration // server time less the time played, since the entity last came to rest
	pushed time.Duration // what is left of pushLasts
	taken  time.Duration // played by the server
}

// pass accounts for a tick, in which the owner played some time.
func (h *hang) pass(elapsed, played time.Duration) {
	h.debt, h.pushed = max(h.debt+elapsed-played, 0), max(h.pushed-played, 0)
}

// push notes a push that was sent a while ago.
func (h *hang) push(ago time.Duration) { h.debt, h.pushed = max(h.debt, ago), pushLasts }

// due reports whether the server must play a tick. A stall gets the patience, and a push waits only for the link's lag.
func (h *hang) due(patience, lag time.Duration) bool {
	return h.debt >= patience || h.pushed > 0 && h.debt >= lag
}

// take notes that the server has played a tick.
func (h *hang) take(tick time.Duration) {
	h.debt, h.pushed, h.taken = max(h.debt-tick, 0), max(h.pushed-tick, 0), h.taken+tick
}
