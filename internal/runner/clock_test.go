package runner

import (
	"testing"
	"time"
)

func TestRoomsOpenedApartTickTogether(t *testing.T) {
	for _, age := range []time.Duration{time.Second, 50 * 365 * 24 * time.Hour} {
		early, late, slow := NewClock(60, age+time.Millisecond), NewClock(60, age+16*time.Millisecond), NewClock(30, age-time.Millisecond)
		if early.wait(age) != late.wait(age) || early.wait(age) != 16666667 {
			t.Errorf("the first ticks are %v and %v away", early.wait(age), late.wait(age))
		}
		now := age
		for tick := 1; tick <= 600; tick++ {
			now += early.wait(now)
			if skipped := early.advance(now); skipped != 0 {
				t.Fatalf("a punctual tick skipped %v", skipped)
			}
			if tick%2 == 0 {
				if slow.advance(now); slow.wait(now) != 0 {
					t.Fatalf("at tick %d the slower room is %v out of step", tick, slow.wait(now))
				}
			}
		}
		if now-age != 10*time.Second {
			t.Errorf("600 ticks took %v", now-age)
		}
	}
}

func TestALateRoomCatchesUpByABoundedAmount(t *testing.T) {
	for stall, want := range map[time.Duration]struct {
		steps   int
		skipped time.Duration
	}{
		200 * time.Millisecond: {10, 0},
		time.Minute:            {14, time.Minute - 280*time.Millisecond},
	} {
		c := NewClock(50, time.Second)
		steps, skipped, now := 0, time.Duration(0), time.Second+stall
		for ; c.wait(now) <= 0; steps++ {
			skipped += c.advance(now)
		}
		if steps != want.steps || skipped != want.skipped {
			t.Errorf("after %v: %d steps and %v skipped, want %+v", stall, steps, skipped, want)
		}
	}
}
