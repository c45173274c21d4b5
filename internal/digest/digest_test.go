package digest_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/digest"
	"github.com/umpire/umpire/internal/props"
)

type mood struct {
	Calm   bool // with padding after it
	anger  float64
	Grudge map[string][]int
	Friend *mood
	Seen   time.Time
	Cache  int `replay:"-"`
}

func take(w *ecs.World) *digest.Digest {
	t := digest.NewTaker()
	t.Take(w, nil)
	return &t.Digest
}

func TestAChangeIsNamedByItsEntityAndField(t *testing.T) {
	for want, change := range map[string]func(*ecs.World, ecs.Entity){
		"mood.Calm":          func(w *ecs.World, e ecs.Entity) { ecs.Get[mood](w, e).Calm = true },
		"mood.anger":         func(w *ecs.World, e ecs.Entity) { ecs.Get[mood](w, e).anger = 1e-300 },
		"mood.Grudge":        func(w *ecs.World, e ecs.Entity) { ecs.Get[mood](w, e).Grudge["bo"][1] = 7 },
		"mood.Friend":        func(w *ecs.World, e ecs.Entity) { ecs.Get[mood](w, e).Friend = nil },
		"Transform.Position": func(w *ecs.World, e ecs.Entity) { ecs.Get[components.Transform](w, e).Position.Z += 1e-12 },
		"score": func(w *ecs.World, e ecs.Entity) {
			(*props.Table)(ecs.Get[components.Properties](w, e)).Store("score", new(3))
		},
		"": func(w *ecs.World, e ecs.Entity) {
			m := ecs.Get[mood](w, e)
			m.Seen, m.Cache, m.Friend = time.Now(), 5, &mood{Calm: true}
		},
	} {
		w := ecs.NewWorld()
		var e ecs.Entity
		for range 3 {
			m := mood{Grudge: map[string][]int{"al": {1}, "bo": {2, 3}, "cy": nil}, Friend: new(mood)}
			e = w.Spawn(ecs.With(m), ecs.With(components.At(1, 2, 3)), ecs.With(components.Properties{}))
		}
		before := take(w)
		change(w, e)
		after := take(w)
		changes := digest.Compare(before, after)
		if want == "" && (len(changes) > 0 || before.Sum != after.Sum) {
			t.Errorf("what does not count gave %v", changes)
		} else if want != "" && (len(changes) != 1 || changes[0].Entity != e || changes[0].Field != want || before.Sum == after.Sum) {
			t.Errorf("a change to %s of %v gave %v", want, e, changes)
		}
	}
}

func TestAValueThatContainsItselfHasADigest(t *testing.T) {
	type knot struct{ Within []knot }
	w, loop := ecs.NewWorld(), make([]knot, 1)
	loop[0].Within = loop
	w.Spawn(ecs.With(loop[0]))
	if d := take(w); len(d.Cells) != 2 {
		t.Errorf("its cells are %v", d.Cells)
	}
}

func TestALogGivesBackEachDigest(t *testing.T) {
	random, w, taker := rand.New(rand.NewPCG(1, 1)), ecs.NewWorld(), digest.NewTaker()
	var written, read digest.Log
	var living []ecs.Entity
	for round := range 300 {
		for range random.IntN(1 + round%7*round%40) {
			i := random.IntN(len(living) + 1)
			switch {
			case i == len(living) || random.IntN(3) == 0:
				living = append(living, w.Spawn(ecs.With(components.At(random.Float64(), 0, 0))))
			case random.IntN(2) == 0:
				w.Despawn(living[i])
				living = slices.Delete(living, i, i+1)
			default:
				ecs.Set(w, living[i], mood{anger: random.Float64()})
			}
		}
		taker.Take(w, nil)
		data := written.Append(nil, &taker.Digest)
		if err := read.Read(data); err != nil || read.Sum != taker.Sum || !slices.Equal(read.Cells, taker.Cells) || !slices.Equal(read.Marks, taker.Marks) {
			t.Fatalf("round %d came back otherwise: %v", round, err)
		}
	}
	if still := written.Append(nil, &taker.Digest); len(still) != 5 {
		t.Errorf("a world that has not changed takes %d bytes", len(still))
	}
}
