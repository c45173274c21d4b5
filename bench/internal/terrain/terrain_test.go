package terrain

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
)

func walkOn(t *testing.T, w *World, triangles [][3]uint32, config character.Config, steps int) Walk {
	t.Helper()
	mesh, err := collision.NewMesh(w.Vertices, triangles)
	if err != nil {
		t.Fatal(err)
	}
	var level collision.Level
	level.Add(collision.Collider{Mesh: mesh})
	return w.Walk(&level, config, 30, steps, 1)
}

func TestNobodyIsCaughtOrFallsThrough(t *testing.T) {
	w := Generate(20_000, 1)
	if walk := walkOn(t, w, w.Triangles, character.Config{}, 1800); len(walk.Faults) > 0 || walk.Climbed < 10 {
		t.Errorf("%d caught, %d fell and %d climbed: %q", walk.Caught, walk.Fell, walk.Climbed, walk.Faults[:min(len(walk.Faults), 3)])
	}
}

func TestTheJudgeSeesHolesAndSnags(t *testing.T) {
	w := Generate(5000, 1)
	holed := slices.DeleteFunc(slices.Clone(w.Triangles), func(t [3]uint32) bool { return t[0]%23 < 2 })
	if walk := walkOn(t, w, holed, character.Config{Radius: 0.3}, 200); walk.Fell == 0 {
		t.Error("nobody fell through a level with holes")
	}
	snagged := slices.Clone(w.Triangles)
	for i := 0; i < 8000; i += 13 {
		t := w.Triangles[i]
		snagged = append(snagged, [3]uint32{t[0], t[1], w.vertex(r3.Add(w.Vertices[t[0]], r3.Vec{Y: 0.6}))})
	}
	if walk := walkOn(t, w, snagged, character.Config{}, 200); walk.Caught == 0 {
		t.Error("nobody was caught by edges that stand up")
	}
	if walk := walkOn(t, w, w.Triangles, character.Config{StepHeight: -1}, 300); walk.Caught == 0 || walk.Climbed > 0 {
		t.Errorf("of walkers who take no steps, %d were caught and %d climbed", walk.Caught, walk.Climbed)
	}
}
