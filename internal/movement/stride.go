package movement

import (
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/seat"
)

// A stride is the last step that was accepted. The head moves to its end at once, and the Transform follows over the step's time.
type stride struct {
	step     uint64
	by       r3.Vec
	facing   quat.Number // at its start
	length   time.Duration
	unplayed float64       // a fraction of it
	played   time.Duration // in this tick, of the steps before it
}

// extend adds a displacement to a step, which may be a new one.
func (s *stride) extend(step uint64, length time.Duration, by r3.Vec, facing quat.Number) {
	if step != s.step {
		*s = stride{step: step, facing: facing, length: length, unplayed: 1, played: s.played + s.left()}
	}
	s.by = r3.Add(s.by, by)
}

func (s *stride) left() time.Duration { return time.Duration(s.unplayed * float64(s.length)) }

// stop gives up what is left of the step.
func (s *stride) stop() { *s = stride{played: s.played} }

// advance follows a timeline, which may be nil, and returns how long the entity has moved for in this tick.
func (s *stride) advance(timeline *seat.Timeline) (played time.Duration) {
	played = s.played + s.left()
	s.played, s.unplayed = 0, 0
	if timeline != nil && s.step != 0 {
		s.unplayed = timeline.Unplayed(s.step)
	}
	return played - s.left()
}

// back returns the position and rotation that are a fraction of the step short of its end.
func (s *stride) back(end r3.Vec, rotation quat.Number, fraction float64) (r3.Vec, quat.Number) {
	if fraction == 0 {
		return end, rotation
	}
	return r3.Sub(end, r3.Scale(fraction, s.by)), s.turn(rotation, fraction)
}

// turn is back for the rotation alone.
func (s *stride) turn(rotation quat.Number, fraction float64) quat.Number {
	if fraction == 0 || s.facing == rotation {
		return rotation
	}
	return geom.Nlerp(rotation, s.facing, fraction)
}
