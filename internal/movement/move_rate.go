package movement

import "time"

const (
	// moveEvery is how often an entity may move over a long time. Steps can be a microsecond
	// long and take a few bits, so neither time nor bytes bound the work that they cause.
	moveEvery = time.Millisecond
	// moveBurst is how far ahead of that it may get.
	moveBurst = time.Second
)

// A moveRate counts an entity's moves against server time.
type moveRate struct{ due time.Duration }

// admits counts a move, unless there have been too many.
func (r *moveRate) admits(now time.Duration) bool {
	if r.due >= now+moveBurst {
		return false
	}
	r.due = max(r.due, now) + moveEvery
	return true
}
