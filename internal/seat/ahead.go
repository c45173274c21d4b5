package seat

import "time"

// A drawn is the client's last word on what it was drawing.
type drawn struct {
	known       bool
	moment, age time.Duration // the server time that it drew, and how old that was when the word arrived
}

// Ahead returns for how long the client may have moved, beyond what the server has played, by the time that it
// draws a sync which is made now. The client can make that as long as it likes, so the caller must bound it.
//
// An update says which moment was being drawn as its moves were made, and the client's clock runs on from there with the
// server's. So the age of that moment covers both ways of the link, their jitter and the client's buffer, with no estimate of any.
func (s *Seat) Ahead(now time.Duration) time.Duration {
	t := &s.Timeline
	switch {
	case s.conn == nil:
		return 0
	case !s.drawn.known && s.firstSync == 0:
		return t.link.period
	case !s.drawn.known: // it has stood still until its first sync
		return now - s.firstSync + t.link.period
	}
	age := now - s.drawn.moment
	if t.link.actedAt != t.link.heardAt {
		// An idle client seldom speaks, but its first move would be on its way at once.
		age = min(age, s.drawn.age+t.link.period+t.link.jitter)
	}
	return max(age, 0) + t.Backlog() + s.config.Delta
}

// Behind returns about how far behind the server's time the client draws. It too is the client's to choose.
func (s *Seat) Behind() time.Duration {
	if s.conn == nil {
		return 0
	}
	return max(s.drawn.age-s.Timeline.link.roundTrip()/2, 0)
}
