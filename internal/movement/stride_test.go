package movement

import (
	"testing"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"
)

func TestAStrideCountsTheTimeOfEachStepOnce(t *testing.T) {
	var s stride
	upright := quat.Number{Real: 1}
	s.extend(1, tick, r3.Vec{X: 1}, upright)
	s.extend(2, 3*tick, r3.Vec{X: 2}, upright)
	s.extend(2, 0, r3.Vec{X: 2}, upright)
	at, _ := s.back(r3.Vec{X: 5}, upright, 0.25)
	near(t, "the point a quarter short of the end", at.X, 4, 0)
	if first, second := s.advance(nil), s.advance(nil); first != 4*tick || second != 0 {
		t.Errorf("two ticks played %v and %v, want %v and 0", first, second, 4*tick)
	}
}
