package movement

import (
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/seat"
)

// Input judges an input for an entity that its sender owns, and simulates a tick with it.
func (r *Referee) Input(p *core.Player, e *seat.Entry) {
	refuse := func(over excess, excused bool) {
		r.room.Game.Refused(core.Refusal{Player: p, Entity: e.Entity, Rule: over.rule, Detail: over.detail, Excused: excused})
	}
	d := r.driverOf.Get(e.Entity)
	if d == nil {
		refuse(excess{rule: "undeclared", detail: "the entity takes no input"}, false)
		return
	}
	if !d.observe() || e.Epoch != d.epoch || len(d.told.state) == 0 {
		return
	}
	if outage := e.Overflow != seat.Accepted && e.Number > d.number; !outage && !d.rate.admits(r.room.Now()) {
		refuse(excess{rule: "move-rate"}, false)
		d.reset()
		return
	}
	if e.Number <= d.number {
		refuse(excess{rule: "input-order", detail: "an input's number must be above the last one's"}, false)
		return
	}
	d.number = e.Number
	tick := r.room.Seat.Delta
	switch {
	case d.frozen:
	case e.Overflow != seat.Accepted:
		if !d.dropping {
			refuse(overflowed(e))
		}
		d.dropping = true
		d.told.hold(r.room.Now())
	case e.Step == d.stride.step || (e.Delta-tick).Abs() > time.Microsecond:
		refuse(excess{rule: "input-step", detail: "each input needs a step of its own, one tick long"}, false)
	case r.room.Seat.Grace == 0 && d.unpaced > float64(d.patience()/tick):
		refuse(excess{rule: "server-speed", detail: "inputs came faster than ticks"}, true)
	default:
		d.simulate(e, refuse)
	}
}

func (d *driver) simulate(e *seat.Entry, refuse func(over excess, excused bool)) {
	sim, p := d.sim, d.owner
	passed, err := true, error(nil)
	if d.room.Game.Affords(p, core.ActInput, e.Entity) { // or the step has the zero input
		d.room.ActFor(p, core.ActInput, func() { passed, err = sim.Read(e.Data) })
	}
	if err != nil {
		d.room.RefuseValue(p, e.Entity, d.room.Schema().Inputs[sim.Input()].Name, err)
	} else if !passed {
		refuse(excess{rule: "validator", detail: "input"}, false)
	}
	if !d.observe() || d.sim != sim { // a validator may do anything
		return
	}
	from, facing := *d.Position, components.Transform{Rotation: *d.Rotation}.Filled().Rotation
	stood := d.standing
	if d.wake.coasted == 0 { // or the Transform has yet to get here
		d.room.Passed(d.entity, from)
	}
	if !sim.Step() {
		refuse(excess{rule: "not-finite", detail: "the input led to a state that is not finite"}, false)
	}
	d.stepped()
	by := r3.Sub(*d.Position, from)
	d.stride.extend(e.Step, d.room.Seat.Delta, by, facing)
	d.wake.add(by)
	d.unpaced, d.dropping, d.rest = d.unpaced+1, false, rest{checkedAt: d.room.Now()}
	if stood || !*d.Airborne {
		d.hang.land()
	}
}
