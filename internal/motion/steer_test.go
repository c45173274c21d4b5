package motion

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"
)

// A runner weaves at 8 m/s. It faces the way that it goes, or sideways to that, or spins with no regard to it.
func runner(facing func(heading, seconds float64) float64) mover {
	var p pose
	var seconds float64
	return func() pose {
		seconds += dt
		heading := 2 * math.Sin(seconds)
		p.move(r3.Vec{X: 8 * math.Sin(heading), Z: 8 * math.Cos(heading)}, r3.Vec{})
		return pose{p.position, look(facing(heading, seconds), 0.4)}
	}
}

func TestATrackIsSteeredWhileItGoesWhereItFaces(t *testing.T) {
	var facing func(heading, seconds float64) float64
	next := runner(func(heading, seconds float64) float64 { return facing(heading, seconds) })
	l := newLink(t, usual, pose{})
	for _, c := range []struct {
		name    string
		facing  func(heading, seconds float64) float64
		steered bool
	}{
		{"ahead", func(heading, _ float64) float64 { return heading }, true},
		{"turning the other way", func(heading, _ float64) float64 { return -heading }, false},
		{"sideways", func(heading, _ float64) float64 { return heading + math.Pi/2 }, true},
		{"spinning", func(_, seconds float64) float64 { return 7 * seconds }, false},
	} {
		facing = c.facing
		for sync := range 400 {
			p := next()
			l.send(p, false)
			l.expect(p)
			if sync > 200 && l.receiver.steered != c.steered {
				t.Fatalf("%s: steered is %v at sync %d", c.name, l.receiver.steered, sync)
			}
		}
	}
}
