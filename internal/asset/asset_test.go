package asset_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/asset"
	"github.com/umpire/umpire/internal/levelcode"
)

var update = flag.Bool("update", false, "rewrite the SDK's vectors")

func ball(radius float64) *collision.Level {
	return levelcode.Index([]collision.Collider{{Shape: collision.Sphere(radius)}})
}

func TestAnAssetLastsAsLongAsAnyOfItsPublishers(t *testing.T) {
	first := asset.Publish(ball(1))
	id, twin := first.Info.ID, asset.Publish(ball(1))
	if twin != first || asset.Publish(ball(2)).Info.ID == id {
		t.Fatal("assets are not named by their colliders")
	}
	runtime.GC()
	if asset.Built.Find(id) != twin {
		t.Fatal("an asset that is in use was dropped")
	}
	runtime.GC()
	if asset.Built.Find(id) != nil {
		t.Fatal("an asset that nothing uses was kept")
	}
}

func TestOpenRefusesAnotherLevel(t *testing.T) {
	if _, err := asset.Open(asset.Publish(ball(1)).Info, levelcode.Encode(nil)); err == nil {
		t.Fatal("bytes with another hash were accepted")
	}
}

// client/test/level.test.ts holds the SDK's decoder and index to these answers. The tiles give ties.
func TestVectors(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	between := func(low, high int) float64 { return float64(low*8+random.IntN((high-low)*8)) / 8 }
	point := func() r3.Vec { return r3.Vec{X: between(0, 12), Y: between(-1, 3), Z: between(0, 12)} }
	var colliders []collision.Collider
	for i := range 144 {
		colliders = append(colliders, collision.Collider{Shape: collision.Box(r3.Vec{X: 1, Y: 1, Z: 1}), Position: r3.Vec{X: float64(i % 12), Z: float64(i / 12)}})
	}
	for range 30 {
		turn := quat.Number{Real: 1, Imag: between(-1, 1) / 3, Jmag: between(-1, 1)}
		colliders = append(colliders, collision.Collider{Shape: collision.Capsule(between(0, 1)/2, 2), Position: point(), Rotation: turn})
	}
	colliders = append(colliders, collision.Collider{Shape: collision.Sphere(3), Position: r3.Vec{X: 6, Z: 6}, Blocks: collision.Sight})
	a := asset.Publish(levelcode.Index(colliders))
	var level collision.Level
	level.SetBase(a.Solids)

	numbers := func(v r3.Vec) []float64 { return []float64{v.X, v.Y, v.Z} }
	describe := func(hit collision.Hit, ok bool) []float64 {
		if !ok {
			return nil
		}
		return append([]float64{float64(hit.ID), hit.Fraction}, numbers(hit.Normal)...)
	}
	var queries []map[string]any
	for i := range 60 {
		from, to := point(), point()
		if i%3 == 0 { // straight down, on to a seam
			from = r3.Vec{X: float64(i/6) + 0.5, Y: 4, Z: 2.5}
			to = r3.Sub(from, r3.Vec{Y: 9})
		}
		body, overlaps := collision.Collider{Shape: collision.Sphere(0.25), Position: from}, []collision.ID{}
		level.Overlap(body, func(id collision.ID) bool {
			overlaps = append(overlaps, id)
			return true
		})
		queries = append(queries, map[string]any{
			"from": numbers(from), "to": numbers(to), "ray": describe(level.Ray(from, to)), "sweep": describe(level.Sweep(body, to)), "overlap": overlaps,
		})
	}
	want, err := json.Marshal(map[string]any{"info": a.Info, "data": levelcode.Encode(colliders), "queries": queries})
	if err != nil {
		t.Fatal(err)
	}
	const path = "../../client/testdata/level.json"
	if *update {
		if err := os.WriteFile(path, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(path); !bytes.Equal(got, want) {
		t.Fatal("the vectors are stale: run go test ./internal/asset -update")
	}
}
