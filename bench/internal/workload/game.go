package workload

import (
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/scripts"
	"github.com/umpire/umpire/systems"
	"github.com/umpire/umpire/validate"
)

// Precision matches Colyseus's fields: centimetres, and yaw within 0.7 degrees.
var Precision = components.Precision{Position: 0.01, Rotation: 0.008}

// IDOption is the join option that holds a client's number.
const IDOption = "id"

// The requests that the server answers, each a line on its standard input.
const (
	AskSample = "sample" // for a Sample
	AskFreeze = "freeze" // for what Game.Freeze returns
)

// A Sample is the server's totals since it started.
type Sample struct {
	At, User, System      time.Duration
	PeakRSS               uint64 // bytes
	Allocations           uint64
	Ticks, Moves, Refused uint64 // over all rooms
}

// A Game runs a workload's rooms, and counts what they do.
type Game struct {
	Workload
	Ticks, Moves, Refused atomic.Uint64

	mu       sync.Mutex
	freezers []func(map[uint64]Pose)
}

// Type returns the room type.
func (g *Game) Type() game.Type {
	return game.Type{
		Name: g.Name, MaxPlayers: g.Clients, TickRate: TickRate, FramesPerSync: FramesPerSync,
		Precision: Precision, Interest: game.Interest{Radius: g.Radius, Cell: g.Cell}, Setup: g.setup,
	}
}

func (g *Game) setup(r *game.Room) {
	var moves uint64 // in this tick
	r.AddSystem("count", systems.Gameplay, func(*game.Room) {
		g.Ticks.Add(1)
		g.Moves.Add(moves)
		moves = 0
	})
	r.OnRefusal(func(game.Refusal) { g.Refused.Add(1) })
	r.OnAdmit(func(a *game.Applicant) error {
		if _, err := strconv.Atoi(a.Options[IDOption]); err != nil {
			return errors.New("join with a number as the option " + IDOption)
		}
		return nil
	})
	if g.Swarm > 0 {
		g.addSwarm(r)
	}
	if g.Watching {
		return
	}
	edge := r3.Vec{X: g.HalfField + 1, Y: 1, Z: g.HalfField + 1}
	r.OnJoin(func(p *game.Player) {
		id, _ := strconv.Atoi(p.Options[IDOption]) // checked on admission
		var at components.Transform
		g.Player(id).Place(&at)
		e := p.Spawn(components.MayMove, ecs.With(at.Filled()))
		r.Attach(e, scripts.SpeedLimit{Max: PlayerSpeed}, scripts.Bounds{Min: r3.Scale(-1, edge), Max: edge}).
			ValidateMove(func(*validate.Move) validate.Result {
				moves++
				return validate.Pass
			})
	})
}

// addSwarm steps the walkers on each tick and, as the Colyseus server does, publishes them once a sync.
func (g *Game) addSwarm(r *game.Room) {
	for i := range g.Swarm {
		r.Spawn(ecs.With(newWalker(i, SwarmSpeed, g.HalfField)), ecs.With(components.At(0, 0, 0)))
	}
	swarm := ecs.NewQuery2[Walker, components.Transform](r.World())
	walk := func(_ []ecs.Entity, walkers []Walker, _ []components.Transform) {
		dt := r.Delta()
		for i := range walkers {
			walkers[i].Step(dt)
		}
	}
	place := func(_ []ecs.Entity, walkers []Walker, transforms []components.Transform) {
		for i := range walkers {
			walkers[i].Place(&transforms[i])
		}
	}
	r.AddSystem("walk", systems.Gameplay, func(*game.Room) { swarm.Columns(walk) })
	r.AddSystem("place", systems.Gameplay, func(*game.Room) { swarm.Columns(place) }, game.SyncOnly)

	g.mu.Lock()
	defer g.mu.Unlock()
	g.freezers = append(g.freezers, func(poses map[uint64]Pose) {
		done := make(chan struct{})
		r.Post(func() {
			defer close(done)
			r.RemoveSystem("walk")
			swarm.Each(func(e ecs.Entity, w *Walker, _ *components.Transform) { poses[e.Bits()] = w.Pose })
		})
		<-done
	})
}

// Freeze stops the swarm, and returns its true poses by entity. The rooms must be running.
func (g *Game) Freeze() map[uint64]Pose {
	g.mu.Lock()
	defer g.mu.Unlock()
	poses := map[uint64]Pose{}
	for _, freeze := range g.freezers {
		freeze(poses)
	}
	return poses
}
