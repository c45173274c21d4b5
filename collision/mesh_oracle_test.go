package collision_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// slowGapToTriangle works as slowGap does. Its point in the triangle is a blend of the corners, and moves by passing
// weight from one corner to another.
func slowGapToTriangle(a collision.Collider, corners []r3.Vec) float64 {
	edges, between := halfEdges(a), r3.Sub(a.Position, corners[0])
	at, weights := [3]float64{}, [3]float64{1}
	for range 200_000 {
		before := r3.Norm2(between)
		for i, edge := range edges {
			if size := r3.Norm2(edge); size > 0 {
				next := min(max(at[i]-r3.Dot(between, edge)/size, -1), 1)
				between, at[i] = r3.Add(between, r3.Scale(next-at[i], edge)), next
			}
			j := (i + 1) % 3
			side := r3.Sub(corners[j], corners[i])
			passed := min(max(r3.Dot(between, side)/r3.Norm2(side), -weights[j]), weights[i])
			between, weights[i], weights[j] = r3.Sub(between, r3.Scale(passed, side)), weights[i]-passed, weights[j]+passed
		}
		if before < 1e-14 || r3.Norm2(between) > before*(1-1e-13) {
			break
		}
	}
	return r3.Norm(between) - a.Shape.Radius
}

// triangle returns a mesh of one, which is often level or upright, and where its corners are in the world.
func (d dice) triangle() (c collision.Collider, corners []r3.Vec) {
	for c.Mesh == nil || r3.Norm(r3.Triangle(corners).Normal()) < 0.1 {
		corners = []r3.Vec{d.vec(-3, 3), d.vec(-3, 3), d.vec(-3, 3)}
		switch d.IntN(4) {
		case 0:
			corners[1].Y, corners[2].Y = corners[0].Y, corners[0].Y
		case 1:
			corners[1].X, corners[1].Z = corners[0].X, corners[0].Z
		}
		c = d.collider(1)
		c.Mesh = soup(corners...)
	}
	p := pose{turn: r3.Rotation{Real: 1}, shift: c.Position}
	if size := quat.Abs(c.Rotation); size > 0 {
		p.turn = r3.Rotation(quat.Scale(1/size, c.Rotation))
	}
	return c, p.all(corners)
}

func TestGapToATriangleMatchesTheOracle(t *testing.T) {
	d, overlaps := newDice(3), 0
	for range 3000 {
		a := d.collider(2)
		b, corners := d.triangle()
		gap, normal := a.Gap(b)
		want := slowGapToTriangle(a, corners)
		if gap > want+oracleError || want > oracleError && gap < want-oracleError {
			t.Fatalf("gap %v, want %v: %+v and %v", gap, want, a, corners)
		}
		if math.Abs(gap) > oracleError && a.Overlaps(b) != (want < oracleError/2) {
			t.Fatalf("Overlaps is %v at a gap of %v: %+v and %v", a.Overlaps(b), want, a, corners)
		}
		if got := slowGapToTriangle(moved(a, normal, 0.1-gap), corners); math.Abs(got-0.1) > oracleError {
			t.Fatalf("following the normal to a gap of 0.1 gave %v: %+v and %v", got, a, corners)
		}
		if gap > -0.01 {
			continue
		}
		overlaps++
		if way := d.vec(-1, 1); way != (r3.Vec{}) && slowGapToTriangle(moved(a, r3.Unit(way), -gap-0.005), corners) > oracleError {
			t.Fatalf("%v is a shorter way out than %v: %+v and %v", way, gap, a, corners)
		}
	}
	if overlaps < 300 {
		t.Errorf("only %d pairs overlapped", overlaps)
	}
}

func TestCastsAtATriangleMatchTheOracle(t *testing.T) {
	d, hits := newDice(4), 0
	for i := range 2000 {
		a, to := d.collider(5), d.vec(-3, 3)
		b, corners := d.triangle()
		hit, ok := a.Sweep(to, b)
		if i%3 == 0 {
			a.Shape = collision.Shape{}
			hit, ok = b.Ray(a.Position, to)
		}
		gapOf := func(c collision.Collider) float64 { return slowGapToTriangle(c, corners) }
		if gapOf(a) < oracleError {
			continue
		}
		motion, free := r3.Sub(to, a.Position), 1.0
		if ok {
			hits++
			free = hit.Fraction
			end, point := moved(a, motion, free), collision.Collider{Position: hit.Point}
			if math.Abs(gapOf(end)) > oracleError || gapOf(point) > oracleError ||
				slowGap(point, end) > oracleError || math.Abs(gapOf(moved(end, hit.Normal, 1))-1) > oracleError {
				t.Fatalf("%+v is no contact: %+v to %v against %v", hit, a, to, corners)
			}
		}
		for at := 0.0; at < free-0.01; {
			gap := gapOf(moved(a, motion, at))
			if gap < 2e-7 {
				t.Fatalf("contact at %v, but got %+v, %v: %+v to %v against %v", at, hit, ok, a, to, corners)
			}
			at += gap / r3.Norm(motion)
		}
	}
	if hits < 200 {
		t.Errorf("only %d casts hit", hits)
	}
}

// shards scatters triangles of very different sizes, and returns them as one mesh and as a mesh each.
func shards(d dice, count int) (whole, apart *collision.Level) {
	whole, apart = new(collision.Level), new(collision.Level)
	var all []r3.Vec
	for range count {
		at, size := d.vec(-20, 20), math.Ldexp(1, d.IntN(7)-3)
		corners := []r3.Vec{at, r3.Add(at, r3.Scale(size, d.vec(-1, 1))), r3.Add(at, r3.Scale(size, d.vec(-1, 1)))}
		apart.Add(collision.Collider{Mesh: soup(corners...)})
		all = append(all, corners...)
	}
	whole.Add(collision.Collider{Mesh: soup(all...)})
	return whole, apart
}

func TestAMeshsIndexMatchesAScan(t *testing.T) {
	d, hits := newDice(5), 0
	whole, apart := shards(d, 1500)
	mesh, _ := whole.Get(1)
	for i := range 600 {
		c := d.collider(20)
		to := r3.Add(c.Position, r3.Scale([]float64{0.5, 4, 40}[i%3], d.vec(-1, 1)))
		cast := func(l *collision.Level) (collision.Hit, bool) { return l.Sweep(c, to) }
		if i%4 == 0 {
			cast = func(l *collision.Level) (collision.Hit, bool) { return l.Ray(c.Position, to) }
		}
		got, ok := cast(whole)
		want, wanted := cast(apart)
		if ok != wanted || got.Fraction != want.Fraction || got.Fraction > 0 && got.Triangle != int(want.ID-1) {
			t.Fatalf("%+v to %v: got %+v, want %+v", c, to, got, want)
		}
		if ok {
			hits++
		}
		var found, missing int
		least := math.Inf(1)
		apart.Near(c, 6, func(n collision.Neighbour) { missing, least = missing+int(n.ID), min(least, n.Gap) })
		whole.Near(c, 6, func(n collision.Neighbour) { found += n.Triangle + 1 })
		if gap, _ := c.Gap(mesh); found != missing || least > 0 && least < 6 && gap != least || c.Overlaps(mesh) != (least < -1e-6) {
			t.Fatalf("%+v: its neighbours sum to %d, want %d; its gap is %v, want %v", c, found, missing, gap, least)
		}
	}
	if hits < 100 {
		t.Errorf("only %d casts hit", hits)
	}
}

// Each triangle is far larger than the last, which would make a tree that always took the cheapest split a list.
func TestAMeshOfEverySizeIsFound(t *testing.T) {
	var corners []r3.Vec
	for size := 1e-4; size < 1e8; size *= 1.05 {
		corners = append(corners, r3.Vec{X: size}, r3.Vec{X: size, Y: size}, r3.Vec{X: size, Z: size})
	}
	var level collision.Level
	level.Add(collision.Collider{Mesh: soup(corners...)})
	found := 0
	level.Near(collision.Collider{}, math.Inf(1), func(collision.Neighbour) { found++ })
	if found != len(corners)/3 {
		t.Errorf("found %d of %d", found, len(corners)/3)
	}
}

func TestMeshQueriesDoNotAllocate(t *testing.T) {
	d := newDice(6)
	base, _ := shards(d, 3000)
	mesh, _ := base.Get(1)
	var level collision.Level
	level.SetBase(base)
	allocations := testing.AllocsPerRun(1, func() {
		for i := range 100 {
			c := collision.Collider{Shape: movers[i%3], Position: d.vec(-20, 20)}
			level.Ray(c.Position, d.vec(-20, 20))
			level.Sweep(c, d.vec(-20, 20))
			level.Sweep(c, r3.Add(c.Position, r3.Vec{X: 0.5}))
			level.Penetration(c)
			level.Near(c, 2, func(collision.Neighbour) {})
			c.Gap(mesh)
			c.Overlaps(mesh)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func BenchmarkMesh(b *testing.B) {
	const side = 317 // points, for 200,000 triangles
	d, heights := newDice(7), make([]float64, side*side)
	for i := range heights {
		heights[i] = 3 * math.Sin(float64(i%side)/9) * math.Cos(float64(i/side)/7)
	}
	terrain, _ := collision.NewHeightField(heights, side, 1)
	b.Run("index", func(b *testing.B) {
		for b.Loop() {
			_, _ = collision.NewMesh(terrain.Vertices(), terrain.Triangles())
		}
	})
	ground := collision.Collider{Mesh: terrain}
	for i, shape := range movers {
		b.Run(fmt.Sprint("land-", []string{"sphere", "capsule", "box"}[i]), func(b *testing.B) {
			for b.Loop() {
				at := terrain.Vertices()[d.IntN(len(heights))]
				collision.Collider{Shape: shape, Position: r3.Add(at, r3.Vec{X: 0.3, Y: 1})}.Sweep(r3.Add(at, r3.Vec{Y: 0.3}), ground)
			}
		})
	}
}

// Sliding makes the hard cases: each sweep starts in contact, and runs along what it touches to the next edge or crease.
func TestWhatSlidesOverCragsNeverSinksInOrPassesThrough(t *testing.T) {
	d, heights, hits := newDice(8), make([]float64, 17*17), 0
	for i := range heights {
		heights[i] = d.between(0, 2) * float64(d.IntN(2))
	}
	crags, _ := collision.NewHeightField(heights, 17, 1)
	ground := collision.Collider{Mesh: crags, Position: r3.Vec{X: -8, Z: -8}}
	for range 150 {
		c := d.collider(3)
		c.Position.Y = 7
		for range 12 {
			by := r3.Sub(r3.Add(d.vec(-4, 4), r3.Vec{Y: -5}), c.Position)
			by = r3.Scale(min(d.between(0, 3)/r3.Norm(by), 1), by)
			for range 4 {
				hit, ok := c.Sweep(r3.Add(c.Position, by), ground)
				if !ok {
					c.Position = r3.Add(c.Position, by)
					break
				}
				hits++
				c = moved(c, by, hit.Fraction)
				by = r3.Scale(1-hit.Fraction, r3.Sub(by, r3.Scale(r3.Dot(by, hit.Normal), hit.Normal)))
			}
			if max(math.Abs(c.Position.X), math.Abs(c.Position.Z)) > 7 {
				break
			}
			_, under := ground.Ray(r3.Add(c.Position, r3.Vec{Y: 9}), r3.Add(c.Position, r3.Vec{Y: 1e-4}))
			if gap, _ := c.Gap(ground); under || c.Overlaps(ground) {
				t.Fatalf("%+v is under the ground (%v), or has a gap of %v", c, under, gap)
			}
		}
	}
	if hits < 1000 {
		t.Errorf("only %d sweeps hit", hits)
	}
}
