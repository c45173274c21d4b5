package collision_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

func box(size, at r3.Vec) collision.Collider {
	return collision.Collider{Shape: collision.Box(size), Position: at}
}

var (
	unit   = r3.Vec{X: 1, Y: 1, Z: 1}
	movers = []collision.Shape{collision.Sphere(0.5), collision.Capsule(0.3, 1), collision.Box(unit)}
)

func TestSweepFromContactGoesAnywhereButIn(t *testing.T) {
	floor := box(r3.Vec{X: 100, Y: 2, Z: 100}, r3.Vec{Y: -1})
	for _, shape := range movers {
		for _, height := range []float64{0.5, 0.4, -0.2} {
			c := collision.Collider{Shape: shape, Position: r3.Vec{Y: height}}
			for by, blocked := range map[r3.Vec]bool{{}: false, {X: 3}: false, {Y: 1}: false, {X: 3, Y: -1e-6}: true, {Y: -9}: true} {
				if hit, ok := c.Sweep(r3.Add(c.Position, by), floor); ok != blocked || hit.Fraction > 1e-9 {
					t.Errorf("%+v by %v: got %+v, %v", c, by, hit, ok)
				}
			}
		}
	}
}

func TestSeamsPassSweepsAndStopRays(t *testing.T) {
	var level collision.Level
	for x := range 10 {
		level.Add(box(unit, r3.Vec{X: float64(x), Y: -0.5}))
	}
	for _, shape := range movers {
		if hit, ok := level.Sweep(collision.Collider{Shape: shape, Position: r3.Vec{Y: 0.5}}, r3.Vec{X: 9, Y: 0.5}); ok {
			t.Errorf("%+v caught on a seam: %+v", shape, hit)
		}
	}
	want := collision.Hit{ID: 3, Fraction: 0.5, Point: r3.Vec{X: 2.5}, Normal: r3.Vec{Y: 1}}
	if hit, _ := level.Ray(r3.Vec{X: 2.5, Y: 4}, r3.Vec{X: 2.5, Y: -4}); hit != want {
		t.Errorf("a ray down a seam: got %+v, want %+v", hit, want)
	}
}

func TestRayFromInsideOrOnTheSurface(t *testing.T) {
	c, top := box(unit, r3.Vec{}), r3.Vec{Y: 0.5}
	for _, ray := range []struct {
		from, to r3.Vec
		hits     bool
	}{{r3.Vec{Y: 0.4}, unit, true}, {top, r3.Vec{}, true}, {top, unit, false}, {top, r3.Vec{X: 5, Y: 0.5}, false}} {
		if hit, ok := c.Ray(ray.from, ray.to); ok != ray.hits || hit.Fraction != 0 {
			t.Errorf("%+v: got %+v, %v", ray, hit, ok)
		}
	}
}

func TestNothingTunnelsThroughASheet(t *testing.T) {
	var level collision.Level
	level.Add(box(r3.Vec{Y: 9, Z: 9}, r3.Vec{X: 5}))
	for _, x := range []float64{6, 1e6, 1e30, math.MaxFloat64} {
		to := r3.Vec{X: x}
		if hit, ok := level.Ray(r3.Vec{}, to); !ok || math.Abs(hit.Point.X-5) > 1e-5 {
			t.Errorf("ray to %v: %+v, %v", x, hit, ok)
		}
		for _, shape := range append(movers, collision.Shape{}, collision.Box(r3.Vec{Y: 1, Z: 1})) {
			c := collision.Collider{Shape: shape}
			for range 100 {
				hit, ok := level.Sweep(c, to)
				c = moved(c, r3.Sub(to, c.Position), hit.Fraction)
				if !ok || c.Position.X >= 5 || c.Position.X < 4.49 {
					t.Fatalf("sweep to %v ended at %+v: %+v, %v", x, c, hit, ok)
				}
			}
		}
	}
}

func TestUnusableNumbersTouchNothing(t *testing.T) {
	good := box(unit, r3.Vec{})
	for _, x := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), -1e300} {
		var level collision.Level
		id := level.Add(good)
		for _, bad := range []collision.Collider{
			{Position: r3.Vec{X: x}},
			{Shape: collision.Shape{Radius: x}},
			{Shape: collision.Shape{Half: r3.Vec{Z: x}}},
			{Rotation: quat.Number{Real: x}},
		} {
			level.Add(bad)
			_, swept := level.Sweep(bad, unit)
			_, inside := level.Penetration(bad)
			if _, struck := bad.Ray(unit, r3.Vec{}); struck || swept || inside || bad.Overlaps(good) {
				t.Errorf("%+v touched something", bad)
			}
		}
		if hit, ok := level.Ray(unit, r3.Vec{}); !ok || hit.ID != id || len(overlaps(&level, good)) != 1 {
			t.Errorf("colliders with %v spoiled the level: %+v", x, hit)
		}
		if hit, ok := level.Ray(unit, r3.Vec{Y: x}); ok {
			t.Errorf("a ray to %v hit: %+v", x, hit)
		}
	}
}

func TestBadSizePanicsWithItsCause(t *testing.T) {
	defer func() {
		if message := fmt.Sprint(recover()); !strings.Contains(message, "collision.Capsule: a size is -2") {
			t.Errorf("got %q", message)
		}
	}()
	collision.Capsule(1, -2)
}
