package ecs

import (
	"math"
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
	w.records[first.index].generation = math.MaxUint32 - 1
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
