package movement

import (
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"
)

func TestAnExcuseLastsUntilTheOwnerHasLandedOnTheHead(t *testing.T) {
	var x excuse
	for i, c := range []struct {
		changing, landed bool
		gap              float64
		want             bool
	}{{false, false, 0, false}, {true, true, 0, true}, {false, false, 0, true}, {false, true, 0.2, true}, {false, true, 0.01, false}} {
		x.review(c.changing, c.landed, r3.Vec{Y: c.gap})
		if x.disturbed != c.want {
			t.Errorf("move %d is excused: %v, want %v", i, x.disturbed, c.want)
		}
	}
}

func TestAGapIsGivenTimeToClose(t *testing.T) {
	for _, c := range []struct {
		gap      r3.Vec
		inFlight bool
		want     time.Duration
	}{{r3.Vec{X: 0.3}, false, soonAfter}, {r3.Vec{Y: 0.3}, false, lateAfter}, {r3.Vec{X: 2}, true, time.Second + lateAfter}, {r3.Vec{X: 0.3}, true, time.Minute}} {
		var x excuse
		var waited time.Duration
		for waited < time.Minute && !x.stuck(c.gap, c.inFlight, 10*time.Millisecond, time.Second) {
			waited += 10 * time.Millisecond
		}
		if waited != c.want {
			t.Errorf("%+v: the reset comes after %v", c, waited)
		}
	}
}
