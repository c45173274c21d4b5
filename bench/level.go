package main

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing/fstest"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bench/internal/terrain"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/level"
)

func init() { register("level", "loading a large mesh, and walking and shooting on it", runLevel) }

type levelFigures struct {
	Triangles int     `json:"triangles"`
	StepUS    float64 `json:"step_us"`
	RayUS     float64 `json:"ray_us"`
	LoadMS    float64 `json:"load_ms"`
	Stuck     int     `json:"stuck"`
	Steps     int     `json:"steps"`
	Climbed   int     `json:"stairs_climbed"`
}

func runLevel(args []string) error {
	flags := flag.NewFlagSet("level", flag.ExitOnError)
	triangles := flags.Int("triangles", 200_000, "the least that the level has")
	walkers := flags.Int("walkers", 100, "characters, who take their steps in turn")
	seconds := flags.Int("seconds", 30, "simulated time for which they walk")
	seed := flags.Uint64("seed", 1, "of the level and the walkers")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if min(*triangles, *walkers, *seconds) < 1 || flags.NArg() > 0 {
		return fmt.Errorf("want only flags, with -triangles, -walkers and -seconds at least 1; got %q", args)
	}
	world := terrain.Generate(*triangles, *seed)
	files := fstest.MapFS{"hills.glb": {Data: world.GLB()}}
	var loaded *level.Level
	var err error
	load := microsEach(1, func(int) {
		loaded, err = level.Load(files, "hills.glb")
		if err == nil {
			loaded.Hash() // which encodes it for clients, as a server does before its first join
		}
	})
	if err != nil {
		return err
	}
	var solids collision.Level // as a room has it
	solids.SetBase(loaded.Solids())

	walk := world.Walk(&solids, character.Config{}, *walkers, *seconds*60, *seed)
	rays := shots(walk.Steps, *seed)
	err = printJSON(levelFigures{
		Triangles: len(world.Triangles),
		StepUS: microsEach(len(walk.Steps), func(i int) {
			state := walk.Steps[i].State
			character.Config{}.Step(&solids, &state, walk.Steps[i].Input, terrain.Delta)
		}),
		RayUS:  microsEach(len(rays), func(i int) { solids.Ray(rays[i][0], rays[i][1]) }),
		LoadMS: math.Round(load / 1000), Stuck: walk.Caught + walk.Fell, Steps: len(walk.Steps), Climbed: walk.Climbed,
	})
	if err == nil && len(walk.Faults) > 0 {
		return fmt.Errorf("%d walkers were caught and %d fell through. The first %s", walk.Caught, walk.Fell, walk.Faults[0])
	}
	return err
}

// shots returns lines of 100 m from walkers' eyes, near to level, which is the dearest way to cross terrain.
func shots(steps []terrain.Step, seed uint64) [][2]r3.Vec {
	random := rand.New(rand.NewPCG(seed, 2))
	rays := make([][2]r3.Vec, 20_000)
	for i := range rays {
		eye := r3.Add(steps[random.IntN(len(steps))].State.Position, r3.Vec{Y: 1.6})
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		rays[i] = [2]r3.Vec{eye, r3.Add(eye, r3.Vec{X: 100 * cos, Y: 10 - 20*random.Float64(), Z: 100 * sin})}
	}
	return rays
}

// microsEach returns the mean time of some calls. It makes them all three times, in batches, and counts each batch's
// median, so that other work on the machine adds little.
func microsEach(count int, call func(i int)) float64 {
	const batch = 100
	times := make([][3]time.Duration, (count+batch-1)/batch)
	for pass := range 3 {
		runtime.GC()
		for n := range times {
			start := time.Now()
			for i := n * batch; i < min((n+1)*batch, count); i++ {
				call(i)
			}
			times[n][pass] = time.Since(start)
		}
	}
	var total time.Duration
	for _, passes := range times {
		slices.Sort(passes[:])
		total += passes[1]
	}
	return math.Round(total.Seconds()*1e8/float64(count)) / 100
}
