package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire/gametest"
)

func inBothKinds(t *testing.T, name string, c movementCase, check func(movementResult) bool) {
	for _, c.inputs = range []bool{false, true} {
		t.Run(fmt.Sprintf("%s/inputs=%v", name, c.inputs), func(t *testing.T) {
			result := measureMovement(t, c)
			if c.inputs {
				result.Kind = "input"
			}
			if !check(result) {
				t.Errorf("%+v", result)
			}
		})
	}
}

// stallingLink records an uplink that carries a packet every 5 ms, but for one gap every 6 s.
func stallingLink(t *testing.T, gap time.Duration) gametest.Link {
	var trace strings.Builder
	for ms := int64(5); ms <= 6000; ms += 5 {
		if ms <= 1000 || ms >= 1000+gap.Milliseconds() {
			fmt.Fprintln(&trace, ms)
		}
	}
	file := filepath.Join(t.TempDir(), "stalls.up")
	if err := os.WriteFile(file, []byte(trace.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	link, err := gametest.LoadLink(file)
	if err != nil {
		t.Fatal(err)
	}
	return link
}

func TestHonestPlayersAreNeverCorrected(t *testing.T) {
	links := []gametest.Link{gametest.Broadband(), gametest.WiFi(), gametest.Mobile(), stallingLink(t, 990*time.Millisecond)}
	for i, name := range []string{"broadband", "wifi", "mobile", "stalls"} {
		inBothKinds(t, name, movementCase{link: links[i], cheat: "none", grace: time.Second, seed: uint64(i), length: 30 * time.Second}, func(r movementResult) bool {
			played := r.DistanceRatio > 0.3 && r.Height > 1.5 && r.AddedDelayMs > 0
			return played && r.Corrections == 0 && r.Suspicion == 0 && r.LargestStep <= 0.34 && (i > 0 || r.AddedDelayMs < 35)
		})
	}
}

func TestAnOutageCostsThreeCorrectionsAtMost(t *testing.T) {
	for _, gap := range []time.Duration{1200 * time.Millisecond, 3 * time.Second} {
		inBothKinds(t, gap.String(), movementCase{link: stallingLink(t, gap), cheat: "none", grace: time.Second, seed: 1, length: 23 * time.Second}, func(r movementResult) bool {
			return r.Corrections > 0 && r.Corrections <= 3*4 && r.Suspicion == 0 && r.Kicks == 0
		})
	}
}

func TestCheatsGainNoDistance(t *testing.T) {
	const length = 15 * time.Second
	most := 1.005 + 0.15/length.Seconds() // the drift of a clock, and the jitter buffer
	for _, cheat := range []string{"clock", "clock-slight", "speed", "flood", "blink", "teleport", "forged-ack", "no-ack"} {
		inBothKinds(t, cheat, movementCase{link: gametest.Broadband(), cheat: cheat, grace: time.Second, seed: 1, length: length}, func(r movementResult) bool {
			return (r.DistanceRatio > 0.85 || cheat == "no-ack") && r.DistanceRatio <= most && r.LargestStep <= 0.34
		})
	}
}

func TestCheatsGainNoHeightAndPassNoWall(t *testing.T) {
	for _, cheat := range []string{"fly", "hover", "wall"} {
		inBothKinds(t, cheat, movementCase{link: gametest.Mobile(), cheat: cheat, grace: time.Second, seed: 1, length: 30 * time.Second}, func(r movementResult) bool {
			tried := r.Suspicion > 0 || r.AirTime > 1.5
			mostAir := 1.72
			if r.Kind == "input" { // which also waits for an update, and for the link's jitter
				mostAir += 0.2
			}
			// Feet within 3 mm of the ground can jump.
			return tried && r.Height <= 1.623 && r.AirTime <= mostAir && r.WallCrossings == 0
		})
	}
}

// This also shows that the benchmark can tell when either promise is broken.
func TestWithNoGraceLagIsPunishedAndAFastClockGains(t *testing.T) {
	c := movementCase{link: gametest.Mobile(), cheat: "none", seed: 1, length: 20 * time.Second}
	if result := measureMovement(t, c); result.Corrections < 20 {
		t.Errorf("honest: %+v", result)
	}
	c.link, c.cheat = gametest.Broadband(), "clock"
	if result := measureMovement(t, c); result.DistanceRatio < 1.15 {
		t.Errorf("clock: %+v", result)
	}
}

func TestATokenBucketSparesLagAndHoldsAClockButLetsABlinkThrough(t *testing.T) {
	c := movementCase{cheat: "none", bucket: true, grace: time.Second, seed: 1, length: 30 * time.Second}
	for _, c.link = range []gametest.Link{gametest.Mobile(), stallingLink(t, 990*time.Millisecond)} {
		if result := measureMovement(t, c); result.Corrections > 0 || result.DistanceRatio < 0.3 {
			t.Errorf("honest: %+v", result)
		}
	}
	c.link, c.cheat = gametest.Broadband(), "clock"
	if result := measureMovement(t, c); result.DistanceRatio > 1.005+1.05/c.length.Seconds() {
		t.Errorf("clock: %+v", result)
	}
	c.cheat = "blink"
	if result := measureMovement(t, c); result.LargestStep < 7 {
		t.Errorf("blink: %+v", result)
	}
}
