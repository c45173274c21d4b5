package movement

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/body"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/wire"
)

// A driver is an entity that its owner's inputs move. The simulation's state is its head.
type driver struct {
	body.Body
	room       *core.Room
	sim        core.Simulation // nil once the game has taken the entity back
	entity     ecs.Entity
	listed     bool // in Referee.drivers
	owner      *core.Player
	connection int
	teleports  uint32
	frozen     bool
	transform  *components.Transform // as of the last observe
	placed     components.Transform  // as the rules last left it

	epoch    uint32
	number   uint64  // of the last input decided in this epoch
	dropping bool    // that input did not fit on the timeline
	unpaced  float64 // inputs ahead of the server's ticks, in a room with no grace period

	standing bool   // after its last step, on ground that is still there
	carried  r3.Vec // see Prospect
	pushed   r3.Vec // the part of the velocity that recent pushes have added, which a freeze leaves

	stance stance
	stride stride
	time   timeBudget
	rate   moveRate
	hang   hang
	rest   rest
	wake   wake
	ground ground
	told   told
}

// Drive implements core.Drivers.
func (r *Referee) Drive(e ecs.Entity, sim core.Simulation) {
	if sim == nil {
		if d := r.driverOf.Get(e); d != nil {
			d.release()
		}
		return
	}
	d, at := r.driverOf.Ensure(e), r.room.Transform(e).Filled()
	if !d.listed {
		r.drivers = append(r.drivers, d)
	}
	*d = driver{
		Body: sim.Body(), room: r.room, sim: sim, entity: e, listed: true, teleports: r.room.TeleportCount(e), placed: at,
		epoch: d.epoch, time: d.time, rate: d.rate, hang: d.hang, stance: d.stance,
	}
	*d.Position, *d.Rotation = at.Position, at.Rotation
	if d.Config == nil {
		return
	}
	if err := checkCrouch(d.Config.WithDefaultsFor(r.room.Flat)); err != nil {
		panic("umpire: the Config of " + e.String() + ": " + err.Error())
	}
}

// Simulation implements core.Drivers.
func (r *Referee) Simulation(e ecs.Entity) core.Simulation {
	d := r.driverOf.Get(e)
	if d == nil {
		return nil
	}
	d.observe()
	return d.sim
}

// Push implements core.Drivers.
func (r *Referee) Push(e ecs.Entity, velocity r3.Vec) bool {
	if r.Simulation(e) == nil {
		return false
	}
	d := r.driverOf.Get(e)
	*d.Velocity, d.rest.resting = r3.Add(*d.Velocity, velocity), false
	d.pushed = r3.Add(d.pushed, velocity)
	d.hang.push(0)
	return true
}

// Drives reports whether a simulation moves an entity.
func (r *Referee) Drives(e ecs.Entity) bool {
	d := r.driverOf.Get(e)
	return d != nil && d.sim != nil
}

// release ends the simulation, and tells the owner. The driver stays, to excuse the inputs in flight.
func (d *driver) release() {
	if d.owner != nil {
		d.owner.Seat.Queue(&wire.Private{Tag: wire.TagPrediction, Entity: d.entity, Epoch: d.epoch})
	}
	*d = driver{room: d.room, entity: d.entity, listed: d.listed, epoch: d.epoch, time: d.time, rate: d.rate, hang: d.hang}
}

// observe takes in what the game has done to the entity, and reports whether there is anything to move.
func (d *driver) observe() bool {
	d.transform = d.room.Transform(d.entity)
	if d.transform == nil || d.sim == nil {
		return false
	}
	epoch := d.epoch
	now, teleports, frozen := d.transform.Filled(), d.room.TeleportCount(d.entity), d.room.Frozen(d.entity)
	if teleports != d.teleports || frozen && !d.frozen {
		if teleports != d.teleports {
			d.pushed = r3.Vec{}
		}
		*d.Position, *d.Velocity = now.Position, d.pushed
		d.ground, d.rest, d.hang, d.standing = ground{}, rest{}, hang{}, false
		d.restart()
	} else if now.Position != d.placed.Position {
		*d.Position, d.rest = r3.Add(*d.Position, r3.Sub(now.Position, d.placed.Position)), rest{}
		d.carried = r3.Add(d.carried, r3.Sub(now.Position, d.placed.Position))
	}
	if teleports != d.teleports || frozen != d.frozen {
		d.time.start(d.room.Seat.Grace)
	}
	if now.Rotation != d.placed.Rotation {
		*d.Rotation, d.stride.facing = now.Rotation, now.Rotation
	}
	d.teleports, d.frozen, d.placed = teleports, frozen, now
	ridden := d.ground.carry(d.room, *d.Position)
	*d.Position, d.carried = ridden, r3.Add(d.carried, r3.Sub(ridden, *d.Position))
	if !d.Finite() {
		panic("umpire: the game wrote a state that is not finite to " + d.entity.String() + ": check for a division by zero")
	}

	owner, _ := d.room.Controller(d.entity)
	if owner != d.owner {
		d.restart()
	}
	switch {
	case owner == nil:
	case d.epoch != epoch:
		d.hang.awaitReset(owner.Seat.Timeline.Lag())
	case owner.Connection != d.connection:
		d.reset()
		d.hang.awaitReset(min(owner.Seat.Timeline.Lag(), maxResume))
	}
	d.owner = owner
	if owner != nil {
		d.connection = owner.Connection
	}
	return true
}

// restart is reset with the transform at the head.
func (d *driver) restart() {
	d.stride.stop()
	d.wake = wake{}
	d.reset()
}

// reset begins a new epoch. The owner is sent the state whole, and what they had in flight is dropped.
// The accounts of time stay, so that reconnecting buys none.
func (d *driver) reset() {
	d.epoch, d.number = d.epoch+1, 0
	d.told = told{state: d.told.state[:0]}
}

// stepped notes that the state has taken a step.
func (d *driver) stepped() {
	f := d.room.Frame
	*d.Position, *d.Velocity, *d.Rotation = f.Point(*d.Position), f.Point(*d.Velocity), f.Turn(*d.Rotation)
	d.standing, d.pushed = !*d.Airborne, f.Out(pushedPart(f.In(d.pushed), f.In(*d.Velocity)))
	if d.hang.pushed == 0 {
		d.pushed = r3.Vec{}
	}
	d.takeStance()
}

// place puts the transform short of the head by what has yet to play.
func (d *driver) place() {
	t := d.transform
	t.Position, t.Rotation = d.wake.back(*d.Position, d.stride.unplayed), d.stride.turn(*d.Rotation, d.stride.unplayed)
	d.placed = t.Filled()
}

// A ground is the solid that a driven entity stands on, as it was when last seen.
type ground struct {
	entity    ecs.Entity
	at        components.Transform
	teleports uint32
}

func groundOf(room *core.Room, id collision.ID) ground {
	solid := room.Solids[id]
	if solid == nil {
		return ground{}
	}
	at := components.Transform{Position: solid.Collider.Position, Rotation: solid.Collider.Rotation}
	return ground{solid.Entity, at, room.TeleportCount(solid.Entity)}
}

// carry returns where the solid has taken a point, unless it has teleported.
func (g *ground) carry(room *core.Room, point r3.Vec) r3.Vec {
	t := room.Transform(g.entity)
	if t == nil || room.TeleportCount(g.entity) != g.teleports {
		return point
	}
	from := g.at
	g.at = t.Filled()
	return carried(point, from.Position, g.at.Position, from.Rotation, g.at.Rotation)
}
