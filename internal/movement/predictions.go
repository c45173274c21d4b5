package movement

import (
	"bytes"
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/body"
	"github.com/umpire/umpire/internal/wire"
)

// A stretch in which the server departs from an owner's prediction gets one
// correction, quietFor after its end or maxHold after its start.
const (
	quietFor = 100 * time.Millisecond
	maxHold  = 2 * time.Second
)

// told is what the owner of a driven entity has been sent.
type told struct {
	state                []byte // empty until they are told of the epoch
	number               uint64
	heldSince, heldUntil time.Duration
}

// hold delays the next state.
func (t *told) hold(now time.Duration) {
	if now >= t.heldUntil {
		t.heldSince = now
	}
	t.heldUntil = min(now+quietFor, t.heldSince+maxHold)
}

// held reports whether the state waits for a later sync. A hold that reaches its limit ends at the sync before.
func (t *told) held(now, nextSync time.Duration) bool {
	return len(t.state) > 0 && now < t.heldUntil && nextSync < t.heldSince+maxHold
}

// sendPrediction queues what has changed in a driven entity's state, for its owner.
func (r *Referee) sendPrediction(d *driver) {
	d.place()
	if _, may := r.room.Controller(d.entity); may&components.MayMove != 0 {
		panic("umpire: " + d.entity.String() + " is driven by an input, so its owner must not have MayMove: give it without")
	}
	now := r.room.Now()
	if d.owner == nil || !d.owner.Seat.Streaming() || d.told.held(now, now+r.room.Seat.Time(uint64(r.room.Seat.FramesPerSync))) {
		return
	}
	d.told.heldUntil = 0
	r.encoded = d.sim.AppendState(r.encoded[:0])
	if d.number == d.told.number && bytes.Equal(r.encoded, d.told.state) {
		return
	}
	r.changes = body.AppendChanges(r.changes[:0], r.room.Schema().Inputs[d.sim.Input()].Reply, d.told.state, r.encoded, r.room.Frame.Flat())
	d.owner.Seat.Queue(&wire.Private{
		Tag: wire.TagPrediction, Entity: d.entity, Epoch: d.epoch, Index: uint32(d.sim.Input()), Number: d.number, Data: r.changes,
	})
	d.told.state, d.told.number = append(d.told.state[:0], r.encoded...), d.number
}
