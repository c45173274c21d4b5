package main

import (
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

func TestAPathCountsALandingThatNoTickShows(t *testing.T) {
	var level collision.Level
	level.Add(collision.Collider{Shape: collision.Box(r3.Vec{X: 9, Y: 1, Z: 9}), Position: r3.Vec{Y: -0.5}})
	for name, c := range map[string]struct {
		dip  []float64
		want time.Duration
	}{
		"a bounce":             {[]float64{0.15, 0.05}, 3},
		"a pause on the floor": {[]float64{0.029, 0.029}, 3},
		"a pause in the air":   {[]float64{0.15, 0.15}, 6},
	} {
		path := movementPath{level: &level}
		for i, y := range []float64{0, 1, c.dip[0], c.dip[1], 1, 1, 1} {
			path.add(r3.Vec{Y: y}, time.Duration(i+1))
		}
		if path.air != c.want {
			t.Errorf("%s: %v in the air, want %v", name, path.air, c.want)
		}
	}
}
