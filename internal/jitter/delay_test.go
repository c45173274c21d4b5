package jitter

import (
	"testing"
	"time"
)

func TestADelayIsRaisedByJitterAndNotByAStall(t *testing.T) {
	const ms = time.Millisecond
	var d Delay
	for _, c := range []struct {
		transit time.Duration
		count   int // one each 30 ms
		want    time.Duration
	}{
		{50 * ms, 300, 50 * ms},
		{600 * ms, 1, 50 * ms},
		{80 * ms, 1, 80 * ms},
		{50 * ms, 100, 71 * ms},
		{50 * ms, 300, 50 * ms},
		{120 * ms, 50, 120 * ms}, // a longer route
		{20 * ms, 300, 45 * ms},  // and a shorter
	} {
		for range c.count {
			d.Pass(30 * ms)
			d.Add(c.transit, 33*ms)
		}
		if got := d.Target(); (got - c.want).Abs() > 3*ms {
			t.Errorf("after %d messages of %v the delay is %v, want %v", c.count, c.transit, got, c.want)
		}
	}
}
