package plan

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

func TestAShapeCoversItsColliderInEachView(t *testing.T) {
	box := collision.Collider{Shape: collision.Box(r3.Vec{X: 2, Y: 4, Z: 6}), Position: r3.Vec{X: 10, Y: 20, Z: 30}}
	tipped := box
	tipped.Rotation = quat.Number{Real: 1, Imag: 1} // a quarter turn about x, and not of length 1
	for _, c := range []struct {
		view               View
		collider           collision.Collider
		down, wide, length float64 // its place down the map, and half its size across and down the map
	}{
		{FromAbove, box, 30, 1, 3}, {FromAbove, tipped, 30, 1, 2}, {YDown, box, 20, 1, 2}, {YUp, box, -20, 1, 2}, {YUp, tipped, -20, 1, 3},
	} {
		s := c.view.Shape(c.collider)
		sin, cos := math.Sincos(float64(s.Yaw))
		across, along := float64(s.Solid[0]), float64(s.Solid[1])
		wide, length := math.Abs(across*cos)+math.Abs(along*sin), math.Abs(across*sin)+math.Abs(along*cos)
		if s.X != 10 || float64(s.Z) != c.down || math.Abs(wide-c.wide) > 1e-5 || math.Abs(length-c.length) > 1e-5 {
			t.Errorf("with %s down, %v is drawn as %+v", c.view, c.collider, s)
		}
	}
}

func TestAReliefShowsFloorsHolesAndWallsWithNoThickness(t *testing.T) {
	mesh, err := collision.NewMesh(
		[]r3.Vec{{}, {X: 100}, {Z: 10}, {X: 20}, {X: 20, Z: 5}, {X: 20, Y: 3}},
		[][3]uint32{{0, 2, 1}, {3, 4, 5}},
	)
	if err != nil {
		t.Fatal(err)
	}
	var level collision.Level
	level.Add(collision.Collider{Mesh: mesh, Position: r3.Vec{X: 1000}})
	r := FromAbove.Of(&level).Relief
	inkAt := func(x, z float64) byte { return r.Ink[int((z-r.Top)/r.Pixel)*r.Width+int((x-r.Left)/r.Pixel)] }
	if floor, hole, wall := inkAt(1005, 2), inkAt(1090, 9), inkAt(1020, 2); hole != 0 || floor == 0 || wall <= floor || r.Width != reliefSide {
		t.Errorf("the floor has ink %d, the hole %d and the wall %d, in rows of %d", floor, hole, wall, r.Width)
	}
}

func TestAPlanIsBounded(t *testing.T) {
	var level collision.Level
	for i := range maxShapes + 7 {
		level.Add(collision.Collider{Position: r3.Vec{X: float64(i)}})
	}
	if p := YDown.Of(&level); len(p.Shapes) != maxShapes || p.Omitted != 7 {
		t.Errorf("it has %d shapes and omits %d", len(p.Shapes), p.Omitted)
	}
}
