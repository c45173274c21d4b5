package seat

import (
	"testing"
	"time"
)

const ms = time.Millisecond

// listen runs a link with a round trip of 80 ms, whose client acknowledges so often. One stall starts at 2 s.
func listen(every, stall, until time.Duration) *lateness {
	l := &lateness{most: 1050 * ms, liveGap: 250 * ms}
	sent := 100 * ms
	for now := time.Duration(0); now < until; now += 10 * ms {
		l.pass(10*ms, 1.21)
		for ; sent+80*ms <= now && (now < 2*time.Second || now >= 2*time.Second+stall); sent += every {
			l.heard(now)
			l.acknowledged(sent, now)
		}
	}
	return l
}

func TestOnlyLateAcknowledgementsAreSilence(t *testing.T) {
	for _, c := range []struct{ every, stall, until, want time.Duration }{
		{30 * ms, 0, 3 * time.Second, 0},
		{240 * ms, 0, 3 * time.Second, 0},
		{400 * ms, 0, 3 * time.Second, 150 * ms},
		{30 * ms, 600 * ms, 3 * time.Second, 600 * ms},
		{30 * ms, 600 * ms, 5200 * ms, 180 * ms},
		{30 * ms, 600 * ms, 7 * time.Second, 0},
		{30 * ms, 5 * time.Second, 7100 * ms, 1050 * ms},
	} {
		if got := listen(c.every, c.stall, c.until).silence.value; (got - c.want).Abs() > 45*ms {
			t.Errorf("%+v: a silence of %v", c, got)
		}
	}
}
