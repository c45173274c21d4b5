package movement

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
)

func TestABodyLeansNoFurtherThanTheGameLeantIt(t *testing.T) {
	pitched := func(angle float64) quat.Number {
		return quat.Mul(components.Yaw(1), quat.Number(r3.NewRotation(angle, r3.Vec{X: 1})))
	}
	var p pose
	p.restart(components.At(0, 0, 0))
	for angle := 0.0; angle < 1; angle += 0.0005 { // not by creeping either
		q, _ := p.upright(pitched(angle))
		outcome := components.Transform{Rotation: q}.Filled()
		p.commit(outcome, outcome)
	}
	if !sameRotation(p.rotation, components.Yaw(1), 1e-6) {
		t.Errorf("it ends at %v, want the turn about y alone", p.rotation)
	}
	p.absorb(components.Transform{Rotation: pitched(0.5)}.Filled(), 1)
	for angle, want := range map[float64]bool{0.2: false, 0.5: false, 0.6: true, math.Pi: true} {
		if q, tilted := p.upright(pitched(angle)); tilted != want || math.IsNaN(q.Real) {
			t.Errorf("a lean of %v is refused: %v, and becomes %v", angle, tilted, q)
		}
	}
}
