package seat

import (
	"testing"
	"time"
)

// play spends all that some ticks allow, on a link with a silence, and returns the total.
func (c *credit) play(ticks int, silence time.Duration) (total time.Duration) {
	for range ticks {
		c.earn(10 * ms)
		c.forfeit(silence)
		spent := c.allowance(10*ms, 1.21, 0)
		c.balance, total = c.balance-spent, total+spent
	}
	return total
}

func TestOnlySilenceIsCaughtUp(t *testing.T) {
	for silence, want := range map[time.Duration]time.Duration{0: 4020 * ms, 300 * ms: 4320 * ms, time.Second: 4840 * ms} {
		var c credit
		for range 300 {
			c.earn(10 * ms)
		}
		if got := c.play(400, silence); (got - want).Abs() > ms {
			t.Errorf("after a pause with %v of silence, 4 s play %v; want %v", silence, got, want)
		}
	}
}

func TestSkippedTimeIsMadeUpAndNotKept(t *testing.T) {
	var moving, idle credit
	moving.skip(3 * time.Second)
	idle.skip(3 * time.Second)
	for range 100 {
		idle.earn(10 * ms)
	}
	if got, later := moving.play(100, 0), idle.play(100, 0); got < 4*time.Second || later > 1010*ms {
		t.Errorf("the second after a skip of 3 s plays %v, and the next after idling through that %v", got, later)
	}
}
