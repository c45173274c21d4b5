package seat

import "time"

const (
	// MaxInterpolation caps how far behind its newest sync a client may claim to draw.
	MaxInterpolation = 250 * time.Millisecond
	// viewSlew is how fast the offset may change. Honest clients change it half as fast.
	viewSlew = 0.1
	// maxViewShift is the most that the offset moves at once, however long the client was idle.
	maxViewShift = 100 * time.Millisecond
	// frameSlack, with a step, covers how far from its timeline a client draws.
	frameSlack = 8 * time.Millisecond
	// ageJitter is how much older than a client's youngest views one may arrive without explanation.
	ageJitter = 150 * time.Millisecond
	// The stall budget, and the share of server time at which it refills.
	stallBudget = 400 * time.Millisecond
	stallRefill = 0.03
)

// A view tracks which moment of server time a client is drawing. That moment
// runs at nearly the rate of the client's own clock, so the offset between the
// two is steady, and a client cannot choose a moment for each shot.
//
// A stalled link does hold the moment back: the client keeps drawing its last
// sync, or its calls come late. A cheat can fake either, by withholding acks or
// whole updates, so calls that need it pay from a budget that refills slowly.
type view struct {
	known    bool
	resumed  bool // the offset is an earlier connection's
	last     claim
	offset   time.Duration // client time less the server time drawn
	youngest time.Duration // the least age on arrival, of late
	earliest time.Duration // the oldest moment that needs no stall to explain it
	held     time.Duration // how far before that the present stall has been paid for
	spent    time.Duration // of the budget
}

// A claim is a client's word on what it was drawing.
type claim struct {
	at                      time.Duration // client time
	drawing, acked, arrived time.Duration // server times
	guessing                bool          // it draws past its newest sync, and does not hold that
}

// restart lets a new connection set its own offset. The ages and the budget stay, or reconnecting would pick a moment.
func (v *view) restart() { v.resumed, v.held = true, 0 }

// follow takes a claim from a client whose steps have a length, and returns the nearest moment that is plausible.
func (v *view) follow(c claim, step time.Duration) time.Duration {
	oldest := c.acked - MaxInterpolation
	drawing := max(c.drawing, oldest)
	if !v.known {
		*v = view{known: true, last: c, offset: c.at - drawing, youngest: c.arrived - min(drawing, c.acked)}
	}
	if v.resumed {
		v.resumed, v.offset = false, c.at-drawing
	}
	shift := slew(c.at - v.last.at)
	v.offset += clamp(c.at-drawing-v.offset, -shift, shift)
	v.offset = clamp(v.offset, c.at-c.arrived, c.at-oldest)
	steady, tolerance := c.at-v.offset, step+frameSlack
	// A guess's moment counts among the youngest, or a client could choose freely between it and a sync that it holds.
	newest := c.acked
	if c.guessing {
		newest = c.arrived
	}
	moment := min(clamp(drawing, steady-tolerance, steady+tolerance), newest)

	elapsed := c.arrived - v.last.arrived
	v.youngest = min(c.arrived-moment, v.youngest+slew(elapsed))
	freshest := c.arrived - v.youngest
	v.earliest = clamp(steady-tolerance, freshest-ageJitter, freshest)
	v.held = clamp(v.earliest-moment, 0, v.held)
	v.spent = max(v.spent-time.Duration(float64(elapsed)*stallRefill), 0)
	v.last = c
	return moment
}

// grant returns the moment to rewind a call to, which is never before limit.
// It takes what follow has just returned, and reports whether that was.
func (v *view) grant(moment, limit time.Duration) (granted time.Duration, tooOld bool) {
	tooOld, moment = moment < limit, max(moment, limit)
	paid := clamp(v.earliest-moment-v.held, 0, stallBudget-v.spent)
	v.held, v.spent = v.held+paid, v.spent+paid
	return max(moment, v.earliest-v.held), tooOld
}

func slew(elapsed time.Duration) time.Duration {
	return clamp(time.Duration(float64(elapsed)*viewSlew), 0, maxViewShift)
}

func clamp(d, low, high time.Duration) time.Duration { return min(max(d, low), high) }

// Drawing returns about the server time that the client said it was drawing, when it did what is now being played.
func (s *Seat) Drawing() time.Duration { return s.drawing - s.Timeline.Backlog() }
