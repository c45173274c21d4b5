package movement

import (
	"math"
	"testing"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
)

const tick = time.Second / 60

var standard = shape{character.Config{}.WithDefaults()}

func near(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func box(centre, size r3.Vec) collision.Collider {
	return collision.Collider{Shape: collision.Box(size), Position: centre, Rotation: quat.Number{Real: 1}}
}

// floorLevel has its top at height 0.
func floorLevel() *collision.Level {
	level := &collision.Level{}
	level.Add(box(r3.Vec{Y: -0.5}, r3.Vec{X: 100, Y: 1, Z: 100}))
	return level
}

func limitOf(t *testing.T, c components.SpeedLimit) *limit {
	t.Helper()
	c.Fill()
	l, err := newLimit(&c, collision.Flat{})
	if err != nil {
		t.Fatal(err)
	}
	return l
}
