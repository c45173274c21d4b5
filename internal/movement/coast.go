package movement

import (
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/internal/seat"
)

const (
	// restEvery is how often an entity that gets no inputs is checked for being at rest.
	restEvery = 100 * time.Millisecond
	// shoveRange is how near, in metres, a moving solid must be to an entity for it to be tried for a shove.
	shoveRange = 5
)

// rest is whether a driven entity would stay where it is with the zero input.
type rest struct {
	resting   bool
	checkedAt time.Duration // when it last had an input, or was checked
}

// A wake is the last few steps of a driven entity, whoever took them. The transform
// trails the state along it, by what the server has stepped and it has yet to show.
type wake struct {
	steps   [4]r3.Vec // newest first
	coasted float64   // ticks
}

func (w *wake) add(step r3.Vec) {
	copy(w.steps[1:], w.steps[:])
	w.steps[0] = step
}

// coast adds a step of the server's.
func (w *wake) coast(step r3.Vec) {
	w.add(step)
	w.coasted = min(w.coasted+1, float64(len(w.steps)-1))
}

// show lets the transform make up some ticks.
func (w *wake) show(ticks float64) { w.coasted = max(w.coasted-max(ticks, 0), 0) }

// back returns the transform's position, with a fraction of the owner's last step unplayed.
func (w *wake) back(head r3.Vec, unplayed float64) r3.Vec {
	for i, ticks := 0, w.coasted+unplayed; ticks > 0; i, ticks = i+1, ticks-1 {
		head = r3.Sub(head, r3.Scale(min(ticks, 1), w.steps[i]))
	}
	return head
}

// patience is how far an owner's inputs may be from the server's ticks. With no grace period it still covers the gap between two updates.
func (d *driver) patience() time.Duration {
	return max(d.room.Seat.Grace, 2*time.Duration(d.room.Seat.FramesPerSync)*d.room.Seat.Delta)
}

// hangLimit is how far an owner may fall behind before the server steps for them. That corrects them,
// so it also waits for the update that would end a pause of the grace period.
func (d *driver) hangLimit(timeline *seat.Timeline) time.Duration {
	limit := d.patience() - d.room.Seat.Delta/2
	if d.room.Seat.Grace > 0 {
		limit += seat.SendSlack + timeline.Jitter()
	}
	return limit
}

// travel moves the transform as far as the timeline has played, and steps for an owner who does not.
func (d *driver) travel(s *scenery) {
	tick, now := d.room.Seat.Delta, d.room.Now()
	var timeline *seat.Timeline
	span, pace := tick, d.room.Seat.Pace
	if d.owner != nil {
		timeline = &d.owner.Seat.Timeline
		span, pace = timeline.Span(), timeline.Pace
	}
	played, stepped := d.stride.advance(timeline), d.rest.checkedAt == now
	d.time.pass(span, played, d.room.Seat.Grace)
	d.unpaced = max(d.unpaced-seat.Drift*float64(span)/float64(tick), 0)

	// A step leaves a solid that has come into the entity. With no step for a while, the solid would pass through.
	if !stepped && len(s.trails) > 0 && s.changedIn(around(*d.Position, shoveRange*d.room.Flat.Metre()), d.room.Tick-1) && d.sim.Shove() {
		d.rest = rest{}
	}
	d.coast(played, timeline)
	// The server's steps show in the time that the owner's leave, so the two never add up to a leap.
	d.wake.show(pace - float64(played)/float64(tick))
	if d.rest.checkedAt == now || !d.rest.resting {
		under := groundOf(d.room, d.sim.Ground())
		d.standing = d.standing && (stepped || under != ground{} || d.ground == ground{})
		d.ground = under
	}
	d.place()
}

// coast steps with the zero input for an owner who leaves the entity hanging:
// in the air, sliding, or over ground that has gone.
func (d *driver) coast(played time.Duration, timeline *seat.Timeline) {
	tick, now := d.room.Seat.Delta, d.room.Now()
	if !*d.Airborne && now-d.rest.checkedAt >= restEvery {
		d.rest = rest{d.sim.Resting(), now}
	}
	if d.rest.resting && !*d.Airborne {
		d.hang, d.standing = hang{}, true
		return
	}
	d.hang.pass(tick, played)
	waits := d.owner != nil && !d.frozen
	if waits && !d.hang.due(tick, d.hangLimit(timeline), timeline.Lag()) {
		return
	}
	from := *d.Position
	if d.frozen {
		d.sim.Drift()
	} else {
		d.sim.Step()
	}
	d.stepped()
	d.hang.take(tick)
	d.wake.coast(r3.Sub(*d.Position, from))
	if waits {
		d.told.hold(now)
	}
}
