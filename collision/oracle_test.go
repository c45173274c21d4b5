package collision_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

type dice struct{ *rand.Rand }

func newDice(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 0))} }

// between draws in steps of 1/64, which keeps the shared vectors short and makes exact ties common.
func (d dice) between(low, high int) float64 { return float64(low*64+d.IntN((high-low)*64+1)) / 64 }

func (d dice) vec(low, high int) r3.Vec {
	return r3.Vec{X: d.between(low, high), Y: d.between(low, high), Z: d.between(low, high)}
}

func (d dice) collider(spread int) collision.Collider {
	shapes := []collision.Shape{
		collision.Sphere(d.between(0, 1)),
		collision.Capsule(d.between(0, 1), d.between(1, 4)),
		collision.Box(d.vec(0, 4)),
		collision.Box(r3.Vec{X: d.between(0, 4), Z: d.between(0, 4)}),
		{Half: d.vec(0, 1), Radius: d.between(0, 1)},
	}
	c := collision.Collider{Shape: shapes[d.IntN(len(shapes))], Position: d.vec(-spread, spread)}
	if v := d.vec(-1, 1); d.IntN(3) > 0 {
		c.Rotation = quat.Number{Real: d.between(-1, 1), Imag: v.X, Jmag: v.Y, Kmag: v.Z}
	}
	return c
}

// halfEdges turns a collider's core by gonum's arithmetic rather than ours.
func halfEdges(c collision.Collider) []r3.Vec {
	edges := []r3.Vec{{X: c.Shape.Half.X}, {Y: c.Shape.Half.Y}, {Z: c.Shape.Half.Z}}
	if size := quat.Abs(c.Rotation); size > 0 {
		for i, edge := range edges {
			edges[i] = r3.Rotation(quat.Scale(1/size, c.Rotation)).Rotate(edge)
		}
	}
	return edges
}

// slowGap shares no method with the package. It nudges a point about in each core, one coordinate at a time, until
// the two come no closer. For cores that meet it gives only a bound on the depth.
func slowGap(a, b collision.Collider) float64 {
	edges := append(halfEdges(a), halfEdges(b)...)
	between := r3.Sub(a.Position, b.Position)
	var at [6]float64
	for range 200_000 {
		before := r3.Norm2(between)
		for i, edge := range edges {
			if size := r3.Norm2(edge); size > 0 {
				next := min(max(at[i]-r3.Dot(between, edge)/size, -1), 1)
				between, at[i] = r3.Add(between, r3.Scale(next-at[i], edge)), next
			}
		}
		if before < 1e-14 || r3.Norm2(between) > before*(1-1e-13) {
			break
		}
	}
	return r3.Norm(between) - a.Shape.Radius - b.Shape.Radius
}

func moved(c collision.Collider, by r3.Vec, times float64) collision.Collider {
	c.Position = r3.Add(c.Position, r3.Scale(times, by))
	return c
}

const oracleError = 1e-4

func TestGapMatchesTheOracle(t *testing.T) {
	d, overlaps := newDice(1), 0
	for range 3000 {
		a, b := d.collider(2), d.collider(2)
		gap, normal := a.Gap(b)
		want := slowGap(a, b)
		if gap > want+oracleError || want > oracleError && gap < want-oracleError {
			t.Fatalf("gap %v, want %v: %+v and %+v", gap, want, a, b)
		}
		if math.Abs(gap) > oracleError && a.Overlaps(b) != (want < oracleError/2) {
			t.Fatalf("Overlaps is %v at a gap of %v: %+v and %+v", a.Overlaps(b), want, a, b)
		}
		if gap < 0 {
			overlaps++
		}
		if got := slowGap(moved(a, normal, 0.1-gap), b); math.Abs(got-0.1) > oracleError {
			t.Fatalf("following the normal to a gap of 0.1 gave %v: %+v and %+v", got, a, b)
		}
	}
	if overlaps < 300 {
		t.Errorf("only %d pairs overlapped", overlaps)
	}
}

func TestCastsMatchTheOracle(t *testing.T) {
	d, hits := newDice(2), 0
	for i := range 2000 {
		a, b, to := d.collider(5), d.collider(1), d.vec(-3, 3)
		hit, ok := a.Sweep(to, b)
		if i%2 == 0 {
			a.Shape = collision.Shape{}
			hit, ok = b.Ray(a.Position, to)
		}
		if slowGap(a, b) < oracleError {
			continue
		}
		motion, free := r3.Sub(to, a.Position), 1.0
		if ok {
			hits++
			free = hit.Fraction
			end := moved(a, motion, free)
			point := collision.Collider{Position: hit.Point}
			if math.Abs(slowGap(end, b)) > oracleError || slowGap(point, b) > oracleError ||
				slowGap(point, end) > oracleError || math.Abs(slowGap(moved(end, hit.Normal, 1), b)-1) > oracleError {
				t.Fatalf("%+v is no contact: %+v to %v against %+v", hit, a, to, b)
			}
		}
		// Nothing comes nearer than the gap allows, so stepping by it cannot miss a contact.
		for at := 0.0; at < free-0.01; {
			gap := slowGap(moved(a, motion, at), b)
			if gap < 2e-7 {
				t.Fatalf("contact at %v, but got %+v, %v: %+v to %v against %+v", at, hit, ok, a, to, b)
			}
			at += gap / r3.Norm(motion)
		}
	}
	if hits < 200 {
		t.Errorf("only %d casts hit", hits)
	}
}
