package movement

import (
	"fmt"
	"testing"
	"time"
)

func TestTheServerPlaysWhatAnOwnerLeavesPastItsPatience(t *testing.T) {
	for _, c := range []struct {
		played time.Duration // in each tick
		want   int           // ticks of 120
	}{{tick, 0}, {0, 61}, {tick / 4, 31}} {
		h, taken := hang{}, 0
		for range 120 {
			h.pass(tick, c.played)
			if h.due(tick, 60*tick, 10*tick) {
				h.take(tick)
				taken++
			}
		}
		near(t, fmt.Sprintf("the ticks taken from %+v", c), float64(taken), float64(c.want), 1)
	}
}

func TestAPushWaitsOnlyForTheLag(t *testing.T) {
	var h hang
	h.push(4 * tick)
	ticks := 0
	for ; !h.due(tick, 60*tick, 10*tick); ticks++ {
		h.pass(tick, 0)
	}
	near(t, "the ticks that it waits", float64(ticks), 6, 0)
}
