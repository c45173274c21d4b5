package scripts_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/level"
	"github.com/umpire/umpire/scripts"
)

// meshWall is 9 m high and has no thickness. It runs from x = -60 to 0, so its end is in line with the origin.
func meshWall(z float64) collision.Collider {
	mesh, _ := collision.NewMesh([]r3.Vec{{X: -60}, {}, {Y: 9}, {X: -60, Y: 9}}, [][3]uint32{{0, 1, 2}, {0, 2, 3}})
	return collision.Collider{Mesh: mesh, Position: r3.Vec{Z: z}}
}

// moor is rough ground from 1 to 4 m high, around the origin, with a wall at z = 10.
func moor() *level.Level {
	random, heights := rand.New(rand.NewPCG(1, 2)), make([]float64, 121*121)
	for i := range heights {
		heights[i] = 2.3 + math.Sin(float64(i%121)/3)*math.Cos(float64(i/121)/4) + 0.4*random.Float64()
	}
	ground, _ := collision.NewHeightField(heights, 121, 1)
	return level.New([]collision.Collider{{Mesh: ground, Position: r3.Vec{X: -60, Z: -60}}, meshWall(10)})
}

func anyStick(random *rand.Rand) character.Input {
	return character.Input{X: 2*random.Float32() - 1, Z: 2*random.Float32() - 1, Jump: random.IntN(4) == 0}
}

func TestAnHonestRunnerOnAMeshIsNeverCorrected(t *testing.T) {
	kind, random := game.Type{Level: moor()}, rand.New(rand.NewPCG(3, 4))
	for _, link := range []gametest.Link{gametest.Broadband(), gametest.WiFi(), gametest.Mobile()} {
		r := newRunnerIn(t, kind, link, scripts.SpeedLimit{})
		r.place(r3.Vec{X: -5, Y: 4, Z: 8})
		var way float64
		for range 60 {
			from := r.at()
			r.input = anyStick(random)
			r.Run(500 * time.Millisecond)
			way += r3.Norm(r3.Sub(r.at(), from))
		}
		if r.corrections != 0 || way < 100 || r.at().Y < 1 {
			t.Errorf("%d corrections in %.0f m, which ended at %v", r.corrections, way, r.at())
		}
	}
}

func TestAMeshStopsACheat(t *testing.T) {
	kind := game.Type{Level: moor()}
	for name, by := range map[string]r3.Vec{"through the wall": {Z: 0.1}, "into the ground": {Y: -0.1}} {
		r := newRunnerIn(t, kind, gametest.WiFi(), scripts.SpeedLimit{})
		r.place(r3.Vec{X: -5, Y: 4, Z: 9})
		start, at := r.at(), r.at()
		r.after = func(k *bot.Control, _ float64) {
			at = r3.Add(at, by)
			k.Position = at
		}
		r.Run(2 * time.Second)
		if r.corrections == 0 || r.at().Z > 9.7 || r.at().Y < start.Y-0.6 {
			t.Errorf("%s: it went from %v to %v, with %d corrections", name, start, r.at(), r.corrections)
		}
	}
}

func TestACharacterOnAMeshIsPredictedExactly(t *testing.T) {
	r := gametest.Open(t, game.Type{Name: "moor", Schema: game.Schema{scripts.Walk}, Level: moor()})
	client, random := r.Join(gametest.Over(gametest.WiFi())), rand.New(rand.NewPCG(5, 6))
	e := client.Player.Spawn(0, ecs.With(components.At(-20, 4, 0)))
	r.Game.Attach(e, scripts.Character{})
	input, corrections := character.Input{Z: 1}, 0
	bot.Predict(client.Client, scripts.Walk, func(*bot.Entity, scripts.WalkState) scripts.WalkInput {
		return scripts.WalkInput{X: input.X, Z: input.Z, Jump: input.Jump}
	})
	client.OnCorrection(func(*bot.Entity, bot.Correction) { corrections++ })
	r.Run(4 * time.Second)
	if at := r.Game.On(e).Transform().Position; math.Abs(at.Z-9.6) > 0.01 || at.Y < 1 {
		t.Errorf("walking at the wall ended at %v", at)
	}
	corrections = 0
	for range 30 {
		input = anyStick(random)
		r.Run(500 * time.Millisecond)
	}
	if corrections != 0 {
		t.Errorf("%d corrections", corrections)
	}
}

func TestAMeshStopsAShot(t *testing.T) {
	wall := meshWall(8)
	wall.Position.X = 1
	kind := game.Type{Level: level.New([]collision.Collider{wall})}
	eachKindOfWeapon(t, func(t *testing.T, w scripts.Weapon) {
		g := openGalleryOf(t, kind, gametest.WiFi(), w)
		hidden := g.dummy(10, 2)
		if hit := g.shoot(downrange); !hit.Wall || !hit.Entity.IsZero() || math.Abs(hit.Point.Z-8) > 1e-6 || hit.Normal.Z != -1 {
			t.Errorf("with a mesh in the way, the shot struck %+v", hit)
		}
		g.Game.Teleport(hidden, r3.Vec{X: 3, Z: 10})
		g.Run(time.Second)
		if hit := g.shoot(r3.Vec{X: 3, Z: 10}); hit.Entity != hidden {
			t.Errorf("past the mesh's end, the shot struck %+v", hit)
		}
	})
}

func TestAMeshSheltersFromABlast(t *testing.T) {
	r := gametest.Open(t, game.Type{Name: "blast", Level: level.New([]collision.Collider{meshWall(1)})})
	stand := func(z float64) ecs.Entity {
		return r.Game.Spawn(ecs.With(components.At(-5, 0, z)), ecs.With(components.Standing(0.4, 1.8)))
	}
	exposed := stand(-2)
	stand(2)
	r.Run(time.Second)
	blast := collision.Collider{Shape: collision.Sphere(4), Position: r3.Vec{X: -5, Y: 1}}
	if got := slices.Collect(r.Game.Rewind(r.Game.Now()).Overlap(blast)); !slices.Equal(got, []ecs.Entity{exposed}) {
		t.Errorf("the blast reached %v, want only %v", got, exposed)
	}
}
