package movement

import (
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"
)

func TestASyncIsHeldToItsFastestStep(t *testing.T) {
	var s syncLimit
	s.allow(reach{horizontal: 30})
	s.allow(reach{horizontal: 10})
	for _, want := range []float64{3, 4} {
		at, over := s.reachable(r3.Vec{X: 100}, 100*time.Millisecond)
		near(t, "the end of a period", at.X, want, 0.005)
		if over.rule == "" {
			t.Error("nothing is refused")
		}
		s.begin(at)
	}
}
