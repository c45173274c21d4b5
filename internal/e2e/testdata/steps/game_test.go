package main

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/flat"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/e2e/testdata/steps/internal/rules"
	"github.com/umpire/umpire/level"
)

func TestRecord(t *testing.T) {
	room := gametest.Open(t, gems, gametest.WithSeed(7))
	var held rules.Keys
	runs := gametest.Record(room, run, rules.Runner{}, 3000, func(random *rand.Rand, _ rules.Runner) rules.Keys {
		if random.IntN(40) == 0 {
			held = rules.Keys{X: 2*random.Float32() - 1, Z: 2*random.Float32() - 1, Jump: random.IntN(3) == 0}
		}
		return held
	})
	var start rules.Pair
	start.Pieces[0].Position, start.Pieces[1].Position, start.Pieces[1].Ball = r3.Vec{Y: 1}, r3.Vec{X: 2, Y: 3, Z: 1}, true
	chases := gametest.Record(room, pair, start, 3000, func(random *rand.Rand, s rules.Pair) rules.Keys {
		to := r3.Unit(r3.Sub(s.Pieces[1].Position, s.Pieces[0].Position))
		return rules.Keys{X: float32(to.X) + random.Float32()/4, Z: float32(to.Z)}
	})
	if err := errors.Join(os.WriteFile("web/run.json", runs, 0o600), os.WriteFile("web/pair.json", chases, 0o600)); err != nil {
		t.Fatal(err)
	}
}

// The body jumps up through two floors, and can drop back through only the upper one.
func TestRecordFlat(t *testing.T) {
	floor := func(y float64, kind collision.OneWay) collision.Collider {
		return collision.Collider{Shape: flat.Rect(9000, 4), Position: r3.Vec{Y: y + 2}, OneWay: kind}
	}
	room := gametest.Open(t, game.Type{
		Name: "side", Flat: game.Flat{Unit: 16, YDown: true, Side: true},
		Level: level.New([]collision.Collider{floor(0, 0), floor(-20, collision.NoDrop), floor(-40, collision.DropThrough)}),
	})
	step, last := 0, rules.Hopper{}
	hops := gametest.Record(room, hop, last, 300, func(_ *rand.Rand, s rules.Hopper) flat.Input {
		step, last = step+1, s
		return flat.Input{X: 1, Jump: step < 120 && step%60 > 5, Drop: step > 150}
	})
	if err := os.WriteFile("web/hop.json", hops, 0o600); err != nil || math.Round(last.Position.Y) != -20 {
		t.Fatal(err, last)
	}
}
