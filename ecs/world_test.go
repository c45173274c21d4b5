package ecs

import (
	"slices"
	"testing"
)

func TestSteadyStateDoesNotAllocate(t *testing.T) {
	w := NewWorld()
	q := NewQuery2[int, [40]float64](w, Without[string]())
	churn := func(n int) {
		e := w.Spawn(With(n), With([40]float64{float64(n)}))
		Set(w, e, "a")
		Remove[int](w, e)
		w.Despawn(e)
	}
	w.Spawn(With(1), With([40]float64{}))
	if n := testing.AllocsPerRun(100, func() {
		churn(w.Len())
		q.Each(func(_ Entity, n *int, _ *[40]float64) { churn(*n) })
		q.Columns(func(_ []Entity, n []int, _ [][40]float64) { churn(n[0]) })
	}); n != 0 {
		t.Errorf("%v allocations a run", n)
	}
}

func TestSpentIndexIsRetired(t *testing.T) {
	w := NewWorld()
	first := w.Spawn()
	w.Despawn(first)
	w.records[first.index].generation = 1<<29 - 2 // the SDK's ids hold 29 bits of it
	w.Despawn(w.Spawn())
	if e := w.Spawn(); e.Index() == first.Index() {
		t.Errorf("%v reuses a spent index", e)
	}
}

func TestDespawnHooksMayDespawn(t *testing.T) {
	w := NewWorld()
	a, b := w.Spawn(With(1)), w.Spawn(With(2))
	var seen []int
	w.OnDespawn(func(e Entity) {
		w.Despawn(a)
		w.Despawn(b)
		seen = append(seen, *Get[int](w, e))
	})
	if !w.Despawn(a) || w.Len() != 0 || !slices.Equal(seen, []int{2, 1}) {
		t.Errorf("hooks saw %v and left %d entities", seen, w.Len())
	}
}

func TestPanicEndsLoopAndRemovedRowIsZeroed(t *testing.T) {
	w := NewWorld()
	row := Get[*int](w, w.Spawn(With(new(int))))
	defer func() {
		if recover() == nil || w.loops != 0 || *row != nil {
			t.Errorf("want a panic, no loop and a zero row; got %d loops and %v", w.loops, *row)
		}
	}()
	NewQuery[*int](w).Each(func(e Entity, _ **int) {
		w.Despawn(e)
		Set(w, e, 1)
	})
}

func TestWideQueriesReadTheirOwnColumns(t *testing.T) {
	w := NewWorld()
	w.Spawn(With(int8(1)), With(int16(2)), With(int32(3)), With(int64(4)))
	w.Spawn(With(int8(9)))
	var got []int
	see := func(n ...int) { got = append(got, n...) }
	q3, q4 := NewQuery3[int32, int8, int16](w), NewQuery4[int64, int32, int16, int8](w)
	q3.Each(func(_ Entity, a *int32, b *int8, c *int16) { see(int(*a), int(*b), int(*c)) })
	q3.Columns(func(_ []Entity, a []int32, b []int8, c []int16) { see(int(a[0]), int(b[0]), int(c[0])) })
	q4.Each(func(_ Entity, a *int64, _ *int32, _ *int16, d *int8) { see(int(*a), int(*d)) })
	q4.Columns(func(_ []Entity, _ []int64, b []int32, c []int16, _ []int8) { see(int(b[0]), int(c[0])) })
	see(q3.Count(), q4.Count())
	if want := []int{3, 1, 2, 3, 1, 2, 4, 1, 3, 2, 1, 1}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestResourcesAreKeyedByType(t *testing.T) {
	w, n := NewWorld(), new(int)
	SetResource(w, n)
	if Resource[int](w) != n || Resource[string](w) != nil {
		t.Error("want the int resource and no string resource")
	}
}

func TestEachReachesEveryLivingEntity(t *testing.T) {
	w := NewWorld()
	bare, reused, dead := w.Spawn(), w.Spawn(With(1)), w.Spawn(With(2))
	w.Despawn(reused)
	reused = w.Spawn(With("a"))
	w.Despawn(dead)
	var got []Entity
	w.Each(func(e Entity) { got = append(got, e) })
	if want := []Entity{bare, reused}; !slices.Equal(got, want) {
		t.Errorf("Each reached %v, want %v", got, want)
	}
}
