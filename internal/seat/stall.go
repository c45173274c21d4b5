package seat

import "time"

const (
	// StallAfter is how long a link is silent before either end calls it stalled. An idle client answers a sync
	// within ackEvery, and one that draws three frames a second within a frame more. The rest is for jitter.
	StallAfter = 750 * time.Millisecond
	// reportGap is the extra silence of a client that is downloading, which reports only once a second.
	reportGap = 1250 * time.Millisecond
)

// A stall tells a silent link from an idle one.
//
// A client need speak only to acknowledge a sync, so silence counts only while it has one to acknowledge. That
// spares a room whose syncs are far apart. It is counted in ticks, which spares the time that a room skips.
type stall struct {
	stalled bool
	silent  time.Duration
	// hurried is the most that the room has been behind meanwhile. It ran those ticks before any answer could come.
	hurried time.Duration
}

func (s *stall) heard() { *s = stall{} }

// unanswered counts a tick that began with a sync unacknowledged, and brought nothing.
func (s *stall) unanswered(dt time.Duration, downloading bool) {
	patience := StallAfter + s.hurried + dt // a room is not told that it is less than a tick behind
	if downloading {
		patience += reportGap
	}
	s.silent += dt
	s.stalled = s.stalled || s.silent > patience
}
