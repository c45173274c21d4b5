package movement

import (
	"fmt"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/components"
)

// flyFrom runs a flight over a floor for a second, or until it lands. Its owner asks for a vertical
// speed in each step. It returns the greatest height, and the last one and when that was.
func flyFrom(f flight, r rule, height float64, wish func(step int) float64) (highest, last float64, took time.Duration) {
	level, at := floorLevel(), r3.Vec{Y: height}
	for step := 0; step < 60 && (step == 0 || at.Y > 0.002); step++ {
		a := f.arc(level, standard, r, at, tick, tick)
		to, _ := a.clamp(level, standard, r, raised(at, max(wish(step)*tick.Seconds(), -at.Y)), tick)
		f.fly(r, &a, to.Y, wish(step) > 0)
		f.probe(to, false)
		at, highest, took = to, max(highest, to.Y), took+tick
	}
	return highest, at.Y, took
}

func always(speed float64) func(int) float64 { return func(int) float64 { return speed } }

func TestGravityBoundsAFlightOnBothSides(t *testing.T) {
	r := limitOf(t, components.SpeedLimit{Body: &character.Config{}}).rule("", false)
	highest, _, took := flyFrom(flight{grounded: true}, r, 0, always(12))
	near(t, "the height of the highest jump", highest, 1.62, 0.005)
	near(t, "its seconds", took.Seconds(), 0.72, 0.02)

	_, last, _ := flyFrom(flight{}, r, 50, always(-55))
	near(t, "the fastest fall in a second", 50-last, 12.7, 0.05)
	_, last, _ = flyFrom(flight{}, r, 50, always(0))
	near(t, "the slowest", 50-last, 12.5, 0.5)

	diver := limitOf(t, components.SpeedLimit{Body: &character.Config{}, Dives: true}).rule("", false)
	_, last, _ = flyFrom(flight{}, diver, 100, always(-55))
	near(t, "a dive that the game allows", 100-last, 55, 1)
}

func TestAJumpMayBeCutShortButNotResumed(t *testing.T) {
	r := limitOf(t, components.SpeedLimit{Body: &character.Config{}}).rule("", false)
	highest, _, _ := flyFrom(flight{grounded: true}, r, 0, func(step int) float64 { return []float64{9, 0, 9}[min(step/6, 2)] })
	near(t, "the height", highest, 0.775, 0.01)
}

func TestALaunchMustBeFollowed(t *testing.T) {
	for _, dives := range []bool{false, true} {
		f := flight{grounded: true}
		f.launch(15)
		highest, _, _ := flyFrom(f, limitOf(t, components.SpeedLimit{Body: &character.Config{}, Dives: dives}).rule("", false), 0, always(0))
		near(t, fmt.Sprint("the height of an owner who stays put, with dives ", dives), highest, 4.5, 0.15)
	}
}
