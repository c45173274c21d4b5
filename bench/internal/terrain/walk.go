package terrain

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
)

// Delta is the length of a step, in seconds.
const Delta = 1.0 / 60

// A Step is what the controller was given once.
type Step struct {
	State character.State
	Input character.Input
}

// A Walk is what walkers did.
type Walk struct {
	Steps   []Step // a step of each walker in turn
	Caught  int    // times that one made under half of its way, with no wall in it
	Fell    int    // times that one was under a surface
	Climbed int    // flights of stairs
	Faults  []string
}

type walker struct {
	character.State
	route    []r3.Vec
	pace     float64 // as a share of full speed
	patience int     // steps until it gives up on the route
	settled  int     // steps since it jumped or was off the ground
	moved    r3.Vec  // in the last step, over the ground
	onStairs bool    // it came to them at the foot, and has not left them
}

// Walk sends seeded walkers over the hills, up and down stairs and ramps and along walls. The level should hold the
// world's triangles. One that is caught or falls through starts again elsewhere.
func (w *World) Walk(level *collision.Level, config character.Config, walkers, steps int, seed uint64) Walk {
	random := rand.New(rand.NewPCG(seed, 1))
	config = config.WithDefaults()
	all := make([]walker, walkers)
	for i := range all {
		all[i] = w.newWalker(random)
	}
	var walk Walk
	for range steps {
		for i := range all {
			k := &all[i]
			step := Step{k.State, w.choose(k, random)}
			walk.Steps = append(walk.Steps, step)
			config.Step(level, &k.State, step.Input, Delta)
			if fault := w.judge(k, step, config, &walk); fault != "" {
				walk.Faults = append(walk.Faults, fmt.Sprintf("%s: %+v led to %+v", fault, step, k.State))
				*k = w.newWalker(random)
			}
		}
	}
	return walk
}

func (w *World) newWalker(random *rand.Rand) walker {
	p := &w.plots[random.IntN(len(w.plots))]
	at := p.toWorld(r3.Vec{X: 12*random.Float64() - 6, Y: 0.5, Z: -4})
	return walker{State: character.State{Position: at}}
}

// choose returns a walker's input. It always wants to move.
func (w *World) choose(k *walker, random *rand.Rand) character.Input {
	k.patience--
	if len(k.route) > 0 && r3.Norm(flatten(r3.Sub(k.route[0], k.Position))) < 0.5 {
		k.route = k.route[1:]
	}
	if len(k.route) == 0 || k.patience < 0 {
		k.route, k.pace = w.route(k.Position, random), []float64{1, 1, 0.5, 0.2}[random.IntN(4)]
		k.patience = int(300 / k.pace)
	}
	way := r3.Scale(k.pace, r3.Unit(flatten(r3.Sub(k.route[0], k.Position))))
	return character.Input{X: float32(way.X), Z: float32(way.Z), Jump: random.IntN(400) == 0}
}

func (w *World) route(from r3.Vec, random *rand.Rand) []r3.Vec {
	p := w.plotAt(from)
	around := func(size float64) float64 { return size * (2*random.Float64() - 1) }
	at := func(x, z float64) r3.Vec { return p.toWorld(r3.Vec{X: x, Z: z}) }
	foot, bottom := at(stairsEnd-1.5, around(0.8)), at(rampEnd+1.5, around(0.8))
	switch random.IntN(6) {
	case 0, 1:
		return []r3.Vec{at(stairsEnd-2, -3), foot, at(0, around(0.8)), bottom}
	case 2:
		return []r3.Vec{at(rampEnd+2, -3), bottom, at(0, around(0.8)), foot}
	case 3:
		// The way to the last leads into the house, so the walker leans on its wall while it follows that.
		return []r3.Vec{at(houseEnd+2, houseBack+1.5), at(houseEnd-1, houseBack+0.1), at(-houseEnd-2, houseBack-2)}
	}
	inside := func(x float64) float64 { return min(max(x, 3), float64(w.side*plotSize)-3) }
	return []r3.Vec{{X: inside(from.X + around(30)), Z: inside(from.Z + around(30))}}
}

// judge counts what a step shows. It goes by positions and the world's formulas, and asks nothing of package collision.
func (w *World) judge(k *walker, step Step, config character.Config, walk *Walk) (fault string) {
	from, before := step.State.Position, k.moved
	k.moved = flatten(r3.Sub(k.Position, from))
	above := k.Position.Y - w.Height(k.Position)
	if !(above > -0.001) {
		walk.Fell++
		return "fell through"
	}
	k.settled++
	if step.Input.Jump || above > config.Radius {
		k.settled = 0
	}
	v := w.plotAt(from).toLocal(k.Position)
	k.onStairs = k.settled > 0 && math.Abs(v.Z) < terraceSide && (k.onStairs || math.Abs(v.X-stairsEnd) < tread)
	if k.onStairs && v.X > -terraceEnd {
		k.onStairs = false
		walk.Climbed++
	}
	// The velocity that it had, brought towards the one that it wants.
	had := r3.Scale(1/Delta, before)
	change := r3.Sub(r3.Scale(config.Speed, r3.Vec{X: float64(step.Input.X), Z: float64(step.Input.Z)}), had)
	due := r3.Add(had, r3.Scale(min(config.Acceleration*Delta/r3.Norm(change), 1), change))
	due = w.free(from, due, config.Radius+config.Speed*Delta+0.01)
	// In the air, rising ground is rightly a wall.
	if k.settled > 12 && r3.Norm(due) > 0.5 && r3.Dot(k.moved, due) < r3.Norm2(due)*Delta/2 {
		walk.Caught++
		return "caught"
	}
	return ""
}

func flatten(v r3.Vec) r3.Vec { return r3.Vec{X: v.X, Z: v.Z} }
