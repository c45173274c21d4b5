package honest

import "slices"

// A reason is why an owner may be corrected.
type reason string

const (
	byPush      reason = "push"
	byNudge     reason = "nudge"
	byTeleport  reason = "teleport"
	byHandOver  reason = "hand-over"
	byFreeze    reason = "freeze"
	bySolid     reason = "moving-solid"
	byNewSpeed  reason = "predicted-speed"    // the game changed the state that inputs drive
	byNewScript reason = "predicted-script"   // or the script that drives it
	byLateLimit reason = "limit-in-outage"    // which takes hold before its owner can hear, as the guarantees demand
	byStraying  reason = "astray"             // the one late correction that ends what a push, a nudge or a solid began
	byCooldown  reason = "inherited-cooldown" // a new owner's dash, which the last one had used up
	byOutage    reason = "outage"             // an absence of longer than the grace period
	byBadLink   reason = "bad-link"           // a stall or a drop, which by itself explains no correction
	byReset     reason = "reset"              // one that the game asked for, which drops the moves in flight and explains no other
)

// strayTicks is how long after a cause has closed the server may give up on a gap that it left.
const strayTicks = 2 * second

// lingerTicks is how long after a cause has closed the server may take to send its last correction.
const lingerTicks = 10

// A cause explains the corrections that the server sends from when it starts, until it has
// played a step that the owner took in full knowledge of it. Its times are the room's ticks.
type cause struct {
	why         reason
	first, last uint64 // when it acted
	closed      uint64 // 0 while it is open
	strays      int    // how many astray corrections it has explained
	spent       bool   // it explains one reset, and has
}

func (c cause) covers(sync uint64) bool {
	return sync >= c.first && (c.closed == 0 || sync <= c.closed+lingerTicks)
}

func (c cause) isTheGames() bool { return c.why != byOutage && c.why != byBadLink }

type correction struct {
	sync  uint64
	reset bool
}

type causes []cause

// add starts a cause, or prolongs one for the same reason that is still open.
func (cs *causes) add(why reason, first, last uint64) {
	i := slices.IndexFunc(*cs, func(c cause) bool { return c.why == why && c.closed == 0 })
	if i < 0 || why.isOneReset() {
		*cs = append(*cs, cause{why: why, first: first, last: last})
		return
	}
	(*cs)[i].first, (*cs)[i].last = min((*cs)[i].first, first), max((*cs)[i].last, last)
}

func (why reason) isOneReset() bool {
	return why == byTeleport || why == byHandOver || why == byStraying
}

// mostStrays is two for an outage, whose gap gets an offset before it gets a reset.
func (why reason) mostStrays() int {
	if why == byOutage {
		return 2
	}
	return 1
}

// strayed explains the reset that the rules announce as astray, if the owner's path was
// shifted or cut shortly before. A cause explains few, since the rules wait to see whether the gap closes.
func (cs *causes) strayed(now uint64) (cause, bool) {
	for _, why := range []reason{byPush, byNudge, bySolid, byOutage} {
		i := slices.IndexFunc(*cs, func(c cause) bool {
			return c.why == why && c.strays < why.mostStrays() && (c.closed == 0 || now <= c.closed+strayTicks)
		})
		if i < 0 {
			continue
		}
		(*cs)[i].strays++
		c := (*cs)[i]
		switch {
		case c.closed == 0:
		case c.why == byOutage:
			cs.add(byOutage, now, now)
		default:
			cs.add(byStraying, now, now)
		}
		return c, true
	}
	return cause{}, false
}

// refusedDash puts a refused dash down to an outage that has just closed, which made the last one late, or to a hand-over.
func (cs *causes) refusedDash(now uint64) {
	if cs.lately(byOutage, now) {
		cs.add(byOutage, now, now)
	} else if cs.lately(byHandOver, now) {
		cs.add(byCooldown, now, now)
	}
}

// lately reports whether a cause is open, or has just closed.
func (cs causes) lately(why reason, now uint64) bool {
	return slices.ContainsFunc(cs, func(c cause) bool { return c.why == why && (c.closed == 0 || now <= c.closed+strayTicks) })
}

// inOutage reports whether an outage is open.
func (cs causes) inOutage() bool {
	return slices.ContainsFunc(cs, func(c cause) bool { return c.why == byOutage && c.closed == 0 })
}

// awaits reports whether a mark from an owner who has applied a sync would close a cause.
func (cs causes) awaits(sync uint64) bool {
	return slices.ContainsFunc(cs, func(c cause) bool { return c.closed == 0 && c.last <= sync })
}

// heard closes what the owner knew of, having applied a sync.
func (cs causes) heard(sync, now uint64) {
	for i, c := range cs {
		if c.closed == 0 && c.last <= sync {
			cs[i].closed = now
		}
	}
}

// moved reports whether the game has had a hand in the avatar's path after a tick.
func (cs causes) moved(since uint64) bool {
	return slices.ContainsFunc(cs, func(c cause) bool {
		return c.isTheGames() && (c.closed == 0 || c.closed > since)
	})
}

// linkIsQuiet reports whether all that the link's troubles held up has played.
func (cs causes) linkIsQuiet() bool {
	return !slices.ContainsFunc(cs, func(c cause) bool { return c.closed == 0 && !c.isTheGames() })
}

// explain returns the reason for a correction, or "". Call it once for each, in order.
func (cs causes) explain(k correction) reason {
	for i, c := range cs {
		if !c.covers(k.sync) || c.why == byBadLink || c.why == byReset || c.why.isOneReset() && (c.spent || !k.reset && c.why != byStraying) {
			continue
		}
		cs[i].spent = true
		return c.why
	}
	return ""
}
