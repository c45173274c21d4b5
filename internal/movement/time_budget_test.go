package movement

import (
	"testing"
	"time"

	"github.com/umpire/umpire/internal/seat"
)

func TestAnEntityGetsAheadByOneStallAtMost(t *testing.T) {
	var b timeBudget
	var played time.Duration
	for range 3600 {
		timeline := seat.Timeline{Pace: 1.21}
		b.hold(&timeline)
		step := time.Duration(float64(tick) * timeline.Pace)
		if timeline.Held {
			step = tick
		}
		b.pass(tick, step, time.Second)
		played += step
	}
	near(t, "the seconds played in a minute of catching up", played.Seconds(), 60*seat.Drift+1.05, 0.01)
}
