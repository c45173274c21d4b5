package seat

import "time"

const (
	// MaxInterpolation caps how far behind its newest sync a client may claim to draw.
	MaxInterpolation = 250 * time.Millisecond
	// viewSlew is how fast the offset may change. Honest clients change it half as fast.
	viewSlew = 0.1
	// maxViewShift is the most that the offset moves at once, however long the client was idle.
	maxViewShift = 100 * time.Millisecond
	// viewTolerance covers a frame, since clients draw between their steps.
	viewTolerance = 20 * time.Millisecond
)

// A view tracks which moment of server time a client is drawing. That moment
// runs at nearly the rate of the client's own clock, so the offset between the
// two is steady, and a client cannot choose a moment for each shot.
type view struct {
	known    bool
	offset   time.Duration // client time less the server time drawn
	followed time.Duration // the client time of the last claim
}

// follow takes a claim to be drawing a server time at a client time, with the
// sync of server time acked in hand. It returns the moment that the server accepts.
func (v *view) follow(at, claimed, acked time.Duration) time.Duration {
	claimed = max(claimed, acked-MaxInterpolation)
	if !v.known {
		v.known, v.offset = true, at-claimed
	}
	shift := min(time.Duration(float64(at-v.followed)*viewSlew), maxViewShift)
	v.offset += clamp(at-claimed-v.offset, -shift, shift)
	v.offset = min(v.offset, at-(acked-MaxInterpolation))
	v.followed = at
	steady := at - v.offset
	// Clients hold the newest sync rather than guess beyond it.
	return min(clamp(claimed, steady-viewTolerance, steady+viewTolerance), acked)
}

func clamp(d, low, high time.Duration) time.Duration { return min(max(d, low), high) }
