package ball

import (
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/gametest"
)

// Hard bounces pop on the server too, as often as the play has them, so only the false pops are bounded.
// A fade can hardly pop, so the error is the real guard. Its bounds are one and a half times the documented figures.
func TestThePredictedBallKeepsToItsFigures(t *testing.T) {
	for name, most := range map[string]struct{ pops, error float64 }{"broadband": {0, 0.15}, "wifi": {2, 0.45}, "mobile": {15, 1.9}} {
		link, err := gametest.LoadLink(name)
		if err != nil {
			t.Fatal(err)
		}
		got := Measure(t, Options{Link: link, Seed: 1, Length: time.Minute})
		if got.OwnTouches < 20 || got.SoloTouches < 20 || got.BallSpeedP50 < 3 {
			t.Errorf("%s: there was too little play to judge: %+v", name, got)
		}
		if got.OwnTouchDelayMs > 17 || got.FalsePopsPerMinute > most.pops || got.ErrorP95M > most.error || got.DownBytesPerS > 3000 {
			t.Errorf("%s: %+v", name, got)
		}
		if all := float64(got.ServerEffects); all < 100 || got.MispredictedEffects > all/8 || got.RepeatedEffects+got.MissedEffects > all/100 || got.OwnEffectLateMs > 0 {
			t.Errorf("%s: its effects are off: %+v", name, got)
		}
		if name == "broadband" && (got.SoloCorrections > 0 || got.SoloErrorMaxM > 0.05) {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestTheMeasuresShowABallThatIsNotPredicted(t *testing.T) {
	got := Measure(t, Options{Link: gametest.Mobile(), Seed: 1, Length: time.Minute, Unpredicted: true})
	if got.OwnTouchDelayMs < 150 || got.FalsePopsPerMinute < 2 || got.AheadMs > -75 {
		t.Errorf("%+v", got)
	}
}

func TestTheEyeTimesAnAnswer(t *testing.T) {
	for _, late := range []int{0, 1, 7, 1000} {
		var e eye
		for frame := range 100 { // the kart is in contact from frame 10 on
			e.see(r3.Vec{X: 0.4 * float64(max(frame-9-late, 0))}, r3.Vec{X: 0.1*float64(frame) - 0.95 - touchReach})
		}
		if want := float64(min(late, longestWait)); !slices.Equal(e.delays, []float64{want}) || e.unanswered != late/1000 || e.pops > 0 {
			t.Errorf("%d frames late: the delays are %v, with %d unanswered and %d pops", late, e.delays, e.unanswered, e.pops)
		}
	}
}

func TestTheEyeCountsAJumpButNotAKickOff(t *testing.T) {
	var e eye
	for i, x := range []float64{0, 1, 2, 3.6, 4.6, 5.6, 0, 0, 0} {
		if i == 6 {
			e.cut()
		}
		e.see(r3.Vec{X: x}, r3.Vec{Y: 100})
	}
	if e.pops != 2 { // the jump, and the frame that does not go on as fast
		t.Errorf("it counts %d pops", e.pops)
	}
}
