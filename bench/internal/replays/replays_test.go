package replays

import (
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire/game"
)

func TestPaintReplaysUnlessItsCodeHasChanged(t *testing.T) {
	var report strings.Builder
	o := Options{Seed: 1, Matches: 1, Length: 14 * time.Second, Report: &report, CPUTime: func() time.Duration { return 0 }}
	if result, err := Run(o); err != nil || result.Diverged != 0 || result.BytesPerS > 20_000 || result.InputBytesPerS < 500 {
		t.Fatalf("%+v, %v: %s", result, err, &report)
	}
	o.Length, o.Replayed = 2*time.Second, func(kind *game.Type) {
		setup := kind.Setup
		kind.Setup = func(r *game.Room) {
			setup(r)
			r.After(time.Second, func() { r.Rand().Int() })
		}
	}
	if result, err := Run(o); err != nil || result.Diverged != 1 || !strings.Contains(report.String(), "differs at tick 6") {
		t.Errorf("with one more random number: %+v, %v: %s", result, err, &report)
	}
}
