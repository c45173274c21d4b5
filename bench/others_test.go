package main

import (
	"testing"
	"time"

	"github.com/umpire/umpire/gametest"
)

func TestOthersMoveOnThroughAStall(t *testing.T) {
	for _, name := range []string{"wifi", "mobile"} {
		t.Run(name, func(t *testing.T) {
			link, err := gametest.LoadLink(name)
			if err != nil {
				t.Fatal(err)
			}
			run := othersRun{viewer: link, seed: 1, length: 2 * time.Minute}
			held, got := run.measure(t, 0), run.measure(t, 250*time.Millisecond)
			if held.Steady.FrozenRate < 0.01 || held.Steady.LargestStep < 6 {
				t.Errorf("the link is too good to need extrapolation: %+v", held)
			}
			mostFrozen := map[string]float64{"wifi": 0, "mobile": held.Steady.FrozenRate / 2}[name]
			if got.Steady.FrozenRate > mostFrozen || got.Steady.LargestStep > 3 || got.Dodging.LargestStep > 3 {
				t.Errorf("with extrapolation: %+v", got)
			}
			if got.FeltHitRate < held.FeltHitRate-0.01 || got.FalseHitRate > 0.01 {
				t.Errorf("shots fare worse with extrapolation: %+v, and without: %+v", got, held)
			}
		})
	}
}
