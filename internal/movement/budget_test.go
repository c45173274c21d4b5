package movement

import (
	"math"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"
)

func TestSpareDistanceDoesNotAddUp(t *testing.T) {
	b, speeds, at := fullBudget(claimSpare), reach{8, 12, 55}, r3.Vec{}
	for range 1000 { // standing still saves nothing either
		b.spend(speeds.over(tick, tick), at, at)
	}
	for range 100_000 {
		at, _ = b.spend(speeds.over(10*time.Microsecond, tick), at, r3.Vec{X: 1e3})
	}
	near(t, "the distance of a second in tiny steps", at.X, 8+claimSpare, 0.002)
}

func TestEachDirectionHasItsOwnLimit(t *testing.T) {
	for claim, want := range map[r3.Vec]struct {
		to   r3.Vec
		rule string
	}{
		{X: 3, Y: 2, Z: 4}: {r3.Vec{X: 3, Y: 2, Z: 4}, ""},
		{X: 6, Y: 1, Z: 8}: {r3.Vec{X: 3, Y: 1, Z: 4}, "speed"},
		{X: 1, Y: 3}:       {r3.Vec{X: 1, Y: 2}, "vertical-speed"},
		{Y: -30}:           {r3.Vec{Y: -7}, "vertical-speed"},
	} {
		var b budget
		if to, over := b.spend(reach{5, 2, 7}, r3.Vec{}, claim); to != want.to || over.rule != want.rule {
			t.Errorf("a claim of %v gets to %v with %q, want %+v", claim, to, over.rule, want)
		}
	}
}

func TestARoundedPathAtTheLimitIsNeverTooFast(t *testing.T) {
	for _, c := range []struct {
		speed float64
		step  time.Duration
	}{{8, tick}, {1.5, time.Second / 240}, {0.5, tick}} {
		b, from := fullBudget(claimSpare), r3.Vec{}
		for i := range 200_000 {
			d := c.speed * c.step.Seconds() * float64(i)
			to := r3.Vec{X: math.Round(d*math.Cos(0.7)/grid) * grid, Z: math.Round(d*math.Sin(0.7)/grid) * grid}
			if _, over := b.spend(reach{horizontal: c.speed}.over(c.step, c.step), from, to); over.rule != "" {
				t.Fatalf("%+v: step %d is refused: %+v", c, i, over)
			}
			from = to
		}
	}
}

func TestRoundingIsNotRefusedAfterACut(t *testing.T) {
	b, earned := fullBudget(claimSpare), reach{horizontal: 8}.over(tick, tick)
	cut, _ := b.spend(earned, r3.Vec{}, r3.Vec{X: 1e3})
	from := cut
	for i := range 100 {
		to := r3.Vec{X: cut.X + 8*tick.Seconds()*float64(i+1) + grid*float64(i%2)}
		if _, over := b.spend(earned, from, to); over.rule != "" {
			t.Fatalf("step %d is refused: %+v", i, over)
		}
		from = to
	}
}
