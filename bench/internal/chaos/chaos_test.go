//go:build linux

package chaos

import (
	"log"
	"os"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if IsServer() {
		log.Fatal(Serve())
	}
	os.Exit(m.Run())
}

func TestHonestBotsAreUnharmed(t *testing.T) {
	for name, kind := range mischiefs {
		kind.clients = 1
		mischiefs[name] = kind
	}
	// A slow machine needs longer to get through every mischief. Harm counts in any run.
	for length := 3 * time.Second; ; length *= 3 {
		result, err := Run(4, length)
		if err != nil {
			t.Fatal(err)
		}
		if result.harm() == nil && result.doubt() != nil && length < 20*time.Second {
			continue
		}
		if err := result.Fault(); err != nil {
			t.Errorf("%v: %+v", err, result)
		}
		return
	}
}

func TestFiguresComeFromTheMeasuredWindow(t *testing.T) {
	at := func(mib, fast, slow float64) sample {
		return sample{
			"process_resident_memory_bytes": mib * (1 << 20), `umpire_tick_seconds_count{type="arena"}`: fast + slow,
			`umpire_tick_seconds_bucket{type="arena",le="0.001"}`: fast, `umpire_tick_seconds_bucket{type="arena",le="0.024"}`: fast + slow,
			`umpire_tick_seconds_bucket{type="arena",le="+Inf"}`: fast + slow,
		}
	}
	r := Result{Seconds: 60}
	if r.measure([]sample{at(10, 9000, 0), at(20, 9000, 0), at(21, 9000, 0), at(25, 9098, 2)}); r.TickP99 != 24 || r.RSSGrowth != 5 {
		t.Errorf("got %+v", r)
	}
}
