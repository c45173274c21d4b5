package ecs_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/umpire/umpire/ecs"
)

func TestACopyByLayoutHasTheSameHandlesAndOrder(t *testing.T) {
	churn := func(w *ecs.World, random *rand.Rand) {
		for i := range 300 {
			living := w.Layout().Living
			switch e := append(living, ecs.Entity{})[random.IntN(len(living)+1)]; {
			case e.IsZero() || i%3 == 0:
				w.Spawn(ecs.With(i))
			case i%4 == 0:
				w.Despawn(e)
			case i%5 == 0:
				ecs.Set(w, e, "tag")
			default:
				ecs.Set(w, e, true)
			}
		}
	}
	visit := func(q *ecs.Query[int]) (seen []uint64) {
		q.Each(func(e ecs.Entity, n *int) { seen = append(seen, e.Bits(), uint64(*n)) })
		return seen
	}
	original, twin := ecs.NewWorld(), ecs.NewWorld()
	originals, twins := ecs.NewQuery[int](original), ecs.NewQuery[int](twin)
	churn(original, rand.New(rand.NewPCG(1, 1)))
	layout := original.Layout()
	if err := twin.Populate(layout); err != nil {
		t.Fatal(err)
	}
	for _, e := range slices.Backward(layout.Living) {
		if ecs.Has[string](original, e) {
			ecs.Set(twin, e, "tag")
		}
		if ecs.Has[bool](original, e) {
			ecs.Set(twin, e, true)
		}
		ecs.Set(twin, e, *ecs.Get[int](original, e))
	}
	twin.Arrange(layout.Living)
	if !slices.Equal(visit(originals), visit(twins)) {
		t.Fatal("the copy is visited in another order")
	}
	churn(original, rand.New(rand.NewPCG(2, 2)))
	churn(twin, rand.New(rand.NewPCG(2, 2)))
	if !slices.Equal(visit(originals), visit(twins)) || twin.Len() != original.Len() {
		t.Error("the copy went another way")
	}
}

func TestALayoutThatNoWorldCouldHaveIsRefused(t *testing.T) {
	id := func(index, generation uint64) ecs.Entity { return ecs.FromBits(generation<<32 | index) }
	for name, layout := range map[string]ecs.Layout{
		"a repeat":         {Living: []ecs.Entity{id(1, 1)}, Dead: []ecs.Entity{id(1, 2)}},
		"a gap":            {Living: []ecs.Entity{id(1, 1), id(1<<31, 1)}},
		"no generation":    {Living: []ecs.Entity{id(1, 1), id(2, 0)}},
		"a missing entity": {Living: []ecs.Entity{id(1, 2)}},
	} {
		w := ecs.NewWorld()
		first := w.Spawn()
		if w.Populate(layout) == nil || !w.Alive(first) || w.Len() != 1 {
			t.Errorf("%s was taken", name)
		}
	}
}
