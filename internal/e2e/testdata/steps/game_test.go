package main

import (
	"errors"
	"math/rand/v2"
	"os"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/e2e/testdata/steps/internal/rules"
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
