package collision_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

func overlaps(level *collision.Level, c collision.Collider) []collision.ID {
	ids := []collision.ID{}
	level.Overlap(c, func(id collision.ID) bool {
		ids = append(ids, id)
		return true
	})
	return ids
}

func scan(level *collision.Level, cast func(collision.Collider) (collision.Hit, bool)) (first collision.Hit) {
	for id, c := range level.All() {
		if hit, ok := cast(c); ok && (first.ID == 0 || hit.Fraction < first.Fraction) {
			first, first.ID = hit, id
		}
	}
	return first
}

func TestIndexMatchesAScanAsTheLevelChanges(t *testing.T) {
	d := newDice(3)
	var level collision.Level
	for range 600 {
		last := level.Add(d.collider(8))
		some := func() collision.ID { return last - collision.ID(d.IntN(min(int(last), 30))) }
		if twin, ok := level.Get(some()); ok && d.IntN(4) == 0 {
			level.Add(twin)
		}
		level.Move(some(), d.collider(8))
		level.Remove(some())
		level.Remove(some())
		level.Remove(some())

		c, to := d.collider(8), d.vec(-8, 8)
		want := scan(&level, func(o collision.Collider) (collision.Hit, bool) { return o.Ray(c.Position, to) })
		if got, ok := level.Ray(c.Position, to); got != want || ok != (want.ID != 0) {
			t.Fatalf("ray: got %+v, want %+v", got, want)
		}
		want = scan(&level, func(o collision.Collider) (collision.Hit, bool) { return c.Sweep(to, o) })
		if got, _ := level.Sweep(c, to); got != want {
			t.Fatalf("sweep: got %+v, want %+v", got, want)
		}
		var ids []collision.ID
		for id, other := range level.All() {
			if c.Overlaps(other) {
				ids = append(ids, id)
			}
		}
		if got := overlaps(&level, c); !slices.Equal(got, ids) {
			t.Fatalf("overlap: got %v, want %v", got, ids)
		}
	}
}

func TestOverlapMayStopOrChangeTheLevel(t *testing.T) {
	var level collision.Level
	c := box(unit, r3.Vec{})
	for range 4 {
		level.Add(c)
	}
	level.Overlap(c, func(id collision.ID) bool {
		level.Remove(id)
		return id < 2
	})
	if got := overlaps(&level, c); !slices.Equal(got, []collision.ID{3, 4}) {
		t.Errorf("left %v", got)
	}
}

func TestNilLevelIsEmpty(t *testing.T) {
	var level *collision.Level
	c := box(unit, r3.Vec{})
	_, struck := level.Ray(r3.Vec{}, unit)
	_, swept := level.Sweep(c, unit)
	_, got := level.Get(1)
	if struck || swept || got || len(overlaps(level, c)) > 0 {
		t.Error("found something")
	}
	for id := range level.All() {
		t.Errorf("listed %v", id)
	}
}

// field scatters colliders over a plain, one to 25 square metres.
func field(d dice, count int) (level *collision.Level, place func() r3.Vec) {
	level = new(collision.Level)
	side := int(math.Sqrt(float64(count)) * 5)
	place = func() r3.Vec { return r3.Vec{X: d.between(0, side), Y: d.between(0, 2), Z: d.between(0, side)} }
	for range count {
		level.Add(moved(d.collider(0), place(), 1))
	}
	return level, place
}

func TestQueriesDoNotAllocate(t *testing.T) {
	level, place := field(newDice(4), 100)
	allocations := testing.AllocsPerRun(200, func() {
		c := collision.Collider{Shape: collision.Capsule(2, 5), Position: place()}
		level.Ray(c.Position, place())
		level.Sweep(c, place())
		level.Penetration(c)
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func BenchmarkLevel(b *testing.B) {
	for _, count := range []int{100, 10_000} {
		level, place := field(newDice(5), count)
		run := func(name string, query func(collision.Collider)) {
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					query(collision.Collider{Shape: collision.Capsule(0.4, 1.8), Position: place()})
				}
			})
		}
		for _, length := range []float64{0.2, 100, 1e9} {
			to := func(c collision.Collider) r3.Vec { return moved(c, r3.Vec{X: 0.6, Z: 0.8}, length).Position }
			run(fmt.Sprint("ray-", length), func(c collision.Collider) { level.Ray(c.Position, to(c)) })
			run(fmt.Sprint("sweep-", length), func(c collision.Collider) { level.Sweep(c, to(c)) })
		}
		run("overlap", func(c collision.Collider) { level.Overlap(c, func(collision.ID) bool { return true }) })
		run("move", func(c collision.Collider) { level.Move(1, c) })
	}
}
