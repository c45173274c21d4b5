package movement

import (
	"testing"

	"gonum.org/v1/gonum/spatial/r3"
)

func TestAPushSlidesAsFarAsItsBrakingAllows(t *testing.T) {
	var p push
	p.add(r3.Vec{X: 20, Y: 5}, true)
	var at r3.Vec
	for p.drift != (r3.Vec{}) {
		at = r3.Add(at, p.slide(80, tick.Seconds()))
	}
	near(t, "its distance", at.X, 2.33, 0.01)
	near(t, "its height, which is the owner's to make", at.Y, 0, 0)
}

func TestAnImpulseCountsFromTheSyncThatCarriedIt(t *testing.T) {
	var p push
	p.add(r3.Vec{Y: 5}, true)
	near(t, "what is sent", p.send(10), 5, 0)
	near(t, "what is unknown before", p.unknownAt(8), 5, 0)
	near(t, "what is learnt before", p.learn(8), 0, 0)
	near(t, "what is learnt with it", p.learn(10), 5, 0)
	if p.active() {
		t.Error("the push is still under way")
	}
}
