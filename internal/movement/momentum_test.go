package movement

import (
	"fmt"
	"testing"
	"time"
)

func TestALowerLimitLeavesRoomToBrake(t *testing.T) {
	var m momentum
	m.coast(30, 80, tick, 0, 0)
	speed, now := 30.0, time.Duration(0)
	for ; m.speed > 8; now += tick {
		speed = max(speed-80*tick.Seconds(), 8)
		if limit, _ := m.coast(8, 80, tick, now, 0); limit < speed {
			t.Fatalf("after %v the limit is %v, and a body that brakes still does %v", now, limit, speed)
		}
	}
	near(t, "the seconds that it lasts", now.Seconds(), 0.37, 0.02)
}

func TestMomentumCannotBeSavedForLater(t *testing.T) {
	for wait, want := range map[time.Duration]float64{500 * time.Millisecond: 30, time.Second: 8} {
		var m momentum
		m.coast(30, 80, tick, 0, 0)
		limit, _ := m.coast(8, 80, time.Microsecond, wait, 300*time.Millisecond)
		near(t, fmt.Sprint("the limit after ", wait), limit, want, 0.01)
	}
}
