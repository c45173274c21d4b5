package scripts

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/flat"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/nav"
)

// Follow moves an entity through some places in turn, such as those of [nav.Grid.Path] or of a marker's Points.
// It detaches itself at the last.
type Follow struct {
	Path  []r3.Vec
	Speed float64 // units a second; required
	// Loop goes on from the last place to the first, for ever.
	Loop bool
	// KeepRotation stops the entity from turning the way it goes.
	KeepRotation bool
	// OnArrive runs at the last place.
	OnArrive func()
}

// Attach implements game.Script.
func (f Follow) Attach(s *game.Scope) {
	checkMover("Follow", s, f.Speed)
	path, next := slices.Clone(f.Path), 0
	s.Keep("follow", &next)
	next = max(next, 0)
	s.OnUpdate(0, func() {
		t := s.Transform()
		if t == nil {
			return
		}
		at, left := t.Position, f.Speed*s.Room().Delta()
		for ; next < len(path); next++ {
			way := r3.Sub(path[next], at)
			length := r3.Norm(way)
			if length > left {
				at = r3.Add(at, r3.Scale(left/length, way))
				break
			}
			at, left = path[next], left-length
		}
		moveTo(s.Room(), t, at, f.KeepRotation)
		if next < len(path) {
			return
		}
		next = 0
		if !f.Loop {
			s.Detach()
		}
		if f.OnArrive != nil {
			f.OnArrive()
		}
	})
}

// Chase moves an entity towards another, round the walls of a grid. All that chase one target share one search.
// It waits while there is no target or no way.
type Chase struct {
	Grid   *nav.Grid
	Target ecs.Entity
	// Choose, if set, gives the target on every tick. The zero Entity is none.
	Choose func() ecs.Entity
	Speed  float64 // units a second; required
	// Within is how near it stops, once nothing is between the two.
	Within float64
	// KeepRotation stops the entity from turning the way it goes.
	KeepRotation bool
	// OnReach runs on every tick that it ends at its target.
	OnReach func(target ecs.Entity)
}

// Attach implements game.Script.
func (c Chase) Attach(s *game.Scope) {
	checkMover("Chase", s, c.Speed)
	if c.Grid == nil {
		panic("scripts: Chase needs a Grid, from nav.Flat or nav.Sample")
	}
	r := s.Room()
	pack := packOn(r, c.Grid)
	var walker nav.Walker
	s.OnRestore(func() { walker = nav.Walker{} })
	s.OnUpdate(0, func() {
		if c.Choose != nil {
			c.Target = c.Choose()
		}
		goal, t := pack.goal(c.Target), s.Transform()
		if goal == nil || t == nil || s.Detached() {
			return
		}
		to, arrived := walker.Step(goal, t.Position, c.Speed*r.Delta(), max(c.Within, 0))
		moveTo(r, t, to, c.KeepRotation)
		if arrived && c.OnReach != nil {
			c.OnReach(c.Target)
		}
	})
}

func checkMover(script string, s *game.Scope, speed float64) {
	if !(speed > 0 && speed <= math.MaxFloat32) {
		panic(fmt.Sprintf("scripts: %s needs a positive and finite Speed, and has %v", script, speed))
	}
	if s.Transform() == nil {
		panic("scripts: " + script + " needs an entity with a Transform")
	}
}

// moveTo turns +Z the way of the move in 3D, and +X in 2D.
func moveTo(r *game.Room, t *components.Transform, to r3.Vec, keepRotation bool) {
	way := r3.Sub(to, t.Position)
	t.Position = to
	facing, moved := flat.Facing(way.X, way.Y)
	if !r.Flat().On() {
		facing, moved = flat.Facing(way.Z, way.X)
		facing.Jmag, facing.Kmag = facing.Kmag, 0 // the same angle, about Y
	}
	if moved && !keepRotation {
		t.Rotation = facing
	}
}

// packs is a room's resource.
type packs map[*nav.Grid]*pack

// pack is all that chase on one grid in one room.
type pack struct {
	room    *game.Room
	grid    *nav.Grid
	crowd   *nav.Crowd
	targets map[ecs.Entity]*quarry
	tick    uint64 // on which the crowd was last updated
}

type quarry struct {
	goal   *nav.Goal
	chased uint64 // the last tick on which it was
}

// forgetAfter is how many ticks a target's search is kept with nobody after it.
const forgetAfter = 120

func packOn(r *game.Room, grid *nav.Grid) *pack {
	all := ecs.Resource[packs](r.World())
	if all == nil {
		all = &packs{}
		ecs.SetResource(r.World(), all)
	}
	if (*all)[grid] == nil {
		(*all)[grid] = &pack{room: r, grid: grid, crowd: nav.NewCrowd(grid), targets: map[ecs.Entity]*quarry{}}
		r.OnRestore((*all)[grid].forget)
	}
	return (*all)[grid]
}

// forget drops the searches, which are no part of a snapshot.
func (p *pack) forget() {
	if p.tick != 0 {
		p.crowd, p.tick = nav.NewCrowd(p.grid), 0
		clear(p.targets)
	}
}

// goal returns the goal that follows an entity, or nil if that is nowhere. A tick's first call updates the crowd.
func (p *pack) goal(target ecs.Entity) *nav.Goal {
	now := p.room.Tick()
	if p.tick != now {
		p.tick = now
		p.update()
	}
	if ecs.Get[components.Transform](p.room.World(), target) == nil {
		return nil
	}
	q := p.targets[target]
	if q == nil {
		q = &quarry{goal: p.crowd.AddGoal()}
		p.targets[target] = q
	}
	q.chased = now
	return q.goal
}

// update may go through the targets in any order, since none affects another.
func (p *pack) update() {
	for target, q := range p.targets {
		if t := ecs.Get[components.Transform](p.room.World(), target); t != nil && p.tick-q.chased <= forgetAfter {
			q.goal.MoveTo(t.Position)
		} else {
			q.goal.Remove()
			delete(p.targets, target)
		}
	}
	p.crowd.Update()
}
