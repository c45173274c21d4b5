package game

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/geom"
)

// maxPush is in metres a second, along each axis.
const maxPush = 1e4

// Push knocks back an entity that a player moves, by adding to its velocity.
// It trips no check, and does nothing to an entity that no player moves.
//
// For owner-sent movement the server carries the entity, along walls and
// slowing at the body's acceleration, so an owner cannot ignore it. Under
// gravity the vertical part is instead added to the owner's Control.Velocity.
// For an [Input], and for any member of a [Set], it is added to the state's Velocity.
func (r *Room) Push(e ecs.Entity, velocity r3.Vec) {
	velocity = r.core.Frame.Point(velocity)
	if most := maxPush * r.Flat().Metre(); !geom.Within(velocity, most) {
		panic(fmt.Sprintf("umpire: Push got the velocity %v: keep it finite, and within %v a second", velocity, most))
	}
	if o := r.host.Observer; o != nil {
		o.Pushed(e, velocity)
	}
	if member := r.core.Member(e); member != nil {
		member.Push(velocity)
	} else if _, may := r.core.Owner(e); !r.core.Drivers.Push(e, velocity) && may&components.MayMove != 0 {
		motion := r.core.Motions.Ensure(e)
		motion.Push = r3.Add(motion.Push, velocity)
	}
}

// Freeze holds still an entity that a player moves, as for a countdown or a stun, until release is called.
// It takes hold at once and blames nobody. Gravity, pushes and platforms still move the entity, and an owner
// who sends positions may still turn it. Freezes add up: it moves again once each has been released.
func (r *Room) Freeze(e ecs.Entity) (release func()) {
	if !r.World().Alive(e) {
		return func() {}
	}
	motion := r.core.Motions.Ensure(e)
	freeze := func(by int) {
		motion.Freezes += by
		if o := r.host.Observer; o != nil {
			o.Froze(e, by)
		}
	}
	freeze(1)
	return sync.OnceFunc(func() { freeze(-1) })
}

// Grant lets an entity's owner move in a locked mode of its SpeedLimit for d of their own time, which
// runs without a break from their first move in it. From an RPC's handler it covers the moves that
// follow the call, so a dash need not wait for the reply. It replaces an
// earlier grant of that mode, and what is not used by d from now, allowing for lag, lapses.
func (r *Room) Grant(e ecs.Entity, mode string, d time.Duration) {
	if !r.World().Alive(e) {
		return
	}
	limit := ecs.Get[components.SpeedLimit](r.World(), e)
	if limit == nil || !slices.ContainsFunc(limit.Modes, func(m components.Mode) bool { return m.Name == mode }) {
		panic(fmt.Sprintf("umpire: %v has no mode %q to grant: add it to the Modes of its scripts.SpeedLimit", e, mode))
	}
	if o := r.host.Observer; o != nil {
		o.Granted(e, mode, d)
	}
	motion := r.core.Motions.Ensure(e)
	grant := core.Grant{Mode: mode, Left: d, Ends: r.Now() + d}
	// A call has its place among the owner's moves. Of any other grant they know nothing yet.
	owner := r.On(e).Owner()
	if called := owner != nil && r.cause.account == &owner.caller.calls && !r.cause.delayed; !called {
		grant.From = r.Tick()
	}
	if grant.From == 0 {
		motion.Grants = slices.DeleteFunc(motion.Grants, func(g core.Grant) bool { return g.Mode == mode })
	}
	for i := range motion.Grants {
		if earlier := &motion.Grants[i]; earlier.Mode == mode { // it lasts until the owner has heard
			earlier.Ends = min(earlier.Ends, r.Now())
		}
	}
	motion.Grants = append(motion.Grants, grant)
}

// AddedDelay returns the mean time that the player's moves and inputs have
// waited on their timeline, over this connection. It is the price of smoothing their link's jitter.
func (p *Player) AddedDelay() time.Duration { return p.core.Seat.Timeline.MeanWait() }
