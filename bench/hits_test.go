package main

import (
	"testing"
	"time"

	"github.com/umpire/umpire/gametest"
)

func TestHitsMatchWhatTheShooterSaw(t *testing.T) {
	for name, mostTooOld := range map[string]float64{"broadband": 0.01, "wifi": 0.01, "mobile": 0.15} {
		t.Run(name, func(t *testing.T) {
			link, err := gametest.LoadLink(name)
			if err != nil {
				t.Fatal(err)
			}
			got := measureHits(t, link, 1, 2*time.Minute, 0)
			if got.Shots != 1200 || got.Refused > 0 || got.HitRate < 0.99 || got.FalseHitRate > 0.01 || got.TooOldRate > mostTooOld {
				t.Errorf("%+v", got)
			}
			// A late shot hits only by luck.
			if lost := got.HitRate - got.FeltHitRate; lost < got.TooOldRate/2 || lost > got.TooOldRate+0.01 {
				t.Errorf("late shots cost %.4f of the hits: %+v", lost, got)
			}
			if got.HitRateWithoutRewind > 0.5 {
				t.Errorf("the target is too easy to need a rewind: %+v", got)
			}
		})
	}
}
