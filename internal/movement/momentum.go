package movement

import (
	"math"
	"time"
)

// maxBraking bounds, in seconds, how long a body may take to slow down.
const maxBraking = 60

// momentum gives a body room to brake when its horizontal limit falls.
type momentum struct {
	speed float64       // the limit that the last move left, in metres a second
	stops time.Duration // the server time by which it has braked, if its owner has no lag
}

// backdate has the braking begin at a server time that has passed, when the limit that the last move had was replaced.
func (m *momentum) backdate(replaced time.Duration, acceleration float64) {
	m.stops = min(m.stops, replaced+brakingTime(m.speed, acceleration))
}

func brakingTime(speed, acceleration float64) time.Duration {
	return time.Duration(min(speed/max(acceleration, 1e-9), maxBraking) * float64(time.Second))
}

// coast returns the limit for a move. A lower one comes in as fast as the body can slow down while it turns.
// Momentum lapses once its owner is later with that than their patience, and then coast reports so.
func (m *momentum) coast(limit, acceleration float64, delta, now, patience time.Duration) (_ float64, lapsed bool) {
	lapsed = m.speed > limit && now > m.stops+patience
	if m.speed <= limit || lapsed {
		*m = momentum{limit, now + brakingTime(limit, acceleration)}
		return limit, lapsed
	}
	braking, before := acceleration*delta.Seconds(), m.speed
	excess := math.Sqrt(before*before - limit*limit)
	m.speed = math.Hypot(limit, max(excess-braking, 0))
	return m.speed + (before-m.speed)/2*min(excess/braking, 1), false // the mean, since a long move outlasts the braking
}
