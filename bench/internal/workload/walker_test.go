package workload

import (
	"math"
	"testing"
)

func TestAWalkerTakesThePathThatItDoesForColyseus(t *testing.T) {
	w := Arena.Player(7)
	for range 6000 {
		w.Step(1.0 / TickRate)
	}
	want := Pose{X: -47.262609382338255, Z: 2.151827527927837, Yaw: 0.8413153328326558} // from workloads.mjs
	if math.Abs(w.X-want.X)+math.Abs(w.Z-want.Z)+math.Abs(w.Yaw-want.Yaw) > 1e-6 {
		t.Errorf("after 100 s it is at %+v, want %+v", w.Pose, want)
	}
}
