package game

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/fault"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/levelcode"
	"github.com/umpire/umpire/internal/sets"
	"github.com/umpire/umpire/internal/snapshot"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/level"
)

// maxTick is further than any room gets, and keeps times and marks from overflowing.
const maxTick = 1 << 34

// A restoration is a snapshot on its way into a room.
type restoration struct {
	roomState
	given                *host.Restore
	sameSchema, sameRate bool
	states               map[string]map[ecs.Entity]snapshot.Value // by input
	living               []ecs.Entity                             // the snapshot's, by index
}

// An unfit is the panic of a value that is decoded in the midst of the game's hook, and does not fit its type.
type unfit struct{ error }

// restore takes the place of Setup. After an error no hook of the game's runs, since the room is not whole.
func (r *Room) restore(given *host.Restore) {
	err := r.tryRestore(given)
	if err == nil {
		return
	}
	r.failed, r.restoration = true, nil
	r.status.Closed = &host.CloseError{
		Code: wire.CloseRoomFailed, Reason: "the room could not be restored", Cause: fmt.Errorf("the snapshot cannot be restored: %w", err),
	}
	r.status.Version++
}

func (r *Room) tryRestore(given *host.Restore) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case unfit:
			err = cause.error
		default:
			fault.Log(r.Log(), "the room's Restore panicked", fmt.Sprint(cause))
			err = fmt.Errorf("restoring it panicked: %v", cause)
		}
	}()
	x, err := r.readSnapshot(given)
	if err != nil {
		return err
	}
	for _, step := range []func(*restoration) error{r.loadRoom, r.seatAgain, r.loadWorld, r.loadSeats, r.runRestore, r.finishRestore} {
		if err := step(x); err != nil {
			return err
		}
	}
	return nil
}

func (r *Room) readSnapshot(given *host.Restore) (*restoration, error) {
	if r.snapshots == nil {
		return nil, fmt.Errorf("the room type %q has no Snapshot", r.kind.Name)
	}
	x := &restoration{given: given, states: map[string]map[ecs.Entity]snapshot.Value{}}
	value, err := snapshot.Open(given.Data)
	if err == nil {
		err = value.Decode(&x.roomState, nil)
	}
	switch {
	case err != nil:
		return nil, err
	case x.Type != r.kind.Name:
		return nil, fmt.Errorf("it is of the room type %.64q, and not of %q", x.Type, r.kind.Name)
	case x.TickRate < 1 || x.TickRate > 1000 || x.Tick > maxTick:
		return nil, errors.New("its time is impossible")
	}
	x.sameSchema = x.Protocol == wire.Version && x.Fingerprint == r.contract.fingerprint
	x.sameRate = x.TickRate == r.kind.TickRate && x.FramesPerSync == r.kind.FramesPerSync
	for name, c := range x.States {
		x.states[name] = map[ecs.Entity]snapshot.Value{}
		for _, row := range c.Rows {
			x.states[name][row.Entity] = row.Value
		}
	}
	return x, nil
}

// loadRoom sets what belongs to no entity, and makes the entities.
func (r *Room) loadRoom(x *restoration) error {
	r.core.Tick = (x.Tick*uint64(r.kind.TickRate) + uint64(x.TickRate) - 1) / uint64(x.TickRate) // so that its time goes on
	r.host.Params, r.closing, r.closingAt = x.Params, x.Closing, min(x.ClosingAt, r.core.Tick)
	r.status = host.Status{
		Version: r.status.Version, Metadata: map[string]string{}, Listed: x.Listed,
		Private: x.Private, Locked: x.Locked, KeepOpen: x.KeepOpen, Awaiting: x.Awaiting,
	}
	maps.Copy(r.status.Metadata, x.Metadata)
	r.timerSerial = restoredTimers
	return errors.Join(r.loadLevel(x.Level), loadScratch(r.saves.own, host.RoomSave, x.Saves), r.World().Populate(x.Layout))
}

func (r *Room) loadLevel(saved *savedLevel) error {
	if saved == nil {
		return nil
	}
	colliders, err := levelcode.Decode(saved.Colliders)
	var markers []level.Marker
	for _, m := range saved.Markers {
		err = errors.Join(err, json.Unmarshal(m.Properties, &m.Marker.Properties))
		markers = append(markers, m.Marker)
	}
	if err != nil {
		return fmt.Errorf("its level: %w", err)
	}
	r.SetLevel(level.New(colliders, markers...))
	return nil
}

func (r *Room) loadWorld(x *restoration) error {
	if err := r.loadValues(x); err != nil {
		return err
	}
	r.World().Arrange(x.Layout.Living)
	x.living = make([]ecs.Entity, 1+len(x.Layout.Living)+len(x.Layout.Dead))
	for _, e := range x.Layout.Living {
		x.living[e.Index()] = e
	}
	return r.core.LoadFamilies(&x.Tables)
}

// runRestore runs the game's hooks.
func (r *Room) runRestore(x *restoration) error {
	r.core.Load(&x.Tables)
	r.dismissGone(x)
	value, err := r.snapshots.value.decode(x.Game, r.findPlayer)
	if err != nil {
		return fmt.Errorf("the value that Take returned: %w", err)
	}
	r.restoration, r.reseating = x, true
	r.snapshots.restore(r, value)
	r.settle()
	r.restoration = nil
	if r.failure != nil {
		return fmt.Errorf("its Restore failed: %w", r.failure.Cause)
	}
	r.matchTimers(x)
	r.removeStrayShots(x)
	return nil
}

// removeStrayShots removes the projectiles that no weapon has taken up, which would hang in the air for ever.
func (r *Room) removeStrayShots(x *restoration) {
	for _, entry := range r.kind.Schema {
		if trigger, ok := entry.(*Trigger); ok {
			for _, row := range x.Props[trigger.Projectile.Key()].Rows {
				_, flew := x.Kept[row.Entity]["flight"]
				if list := r.kept.Get(row.Entity); flew && (list == nil || keptKey(*list, "flight") == "flight") {
					r.Despawn(row.Entity)
				}
			}
		}
	}
}

// restoredState gives an input's or a set's state what it had, if the room is being restored.
func (r *Room) restoredState(input string, e ecs.Entity, state any) {
	if r.restoration == nil {
		return
	}
	if stored, found := r.restoration.states[input][e]; found {
		if err := stored.Decode(state, nil); err != nil {
			panic(unfit{fmt.Errorf("the state of %q on %v: %w", input, e, err)})
		}
	}
}

// finishRestore gives what the scripts have set up again its order and its accounts.
func (r *Room) finishRestore(x *restoration) error {
	for i, state := range x.Random[:min(len(x.Random), len(r.sources))] {
		if err := r.sources[i].UnmarshalBinary(state); err != nil {
			return fmt.Errorf("its random state: %w", err)
		}
	}
	for hook := range r.hooks.restore.All() {
		hook()
	}
	r.settle()
	r.reseating = false

	c := r.core
	r.orderUpdates(x.Updates)
	r.World().Arrange(x.Layout.Living)
	r.referee().Load(x.Movement)
	for _, set := range c.Sets {
		set := set.(sets.Portable)
		set.Load(x.Sets[r.contract.Inputs[set.Input()].Name])
	}
	if x.sameRate {
		c.History.Load(&x.Tables)
	}
	if r.sensor != nil {
		r.sensor.Load(x.Volumes)
	}

	c.Early.After = c.Tick - c.Tick%uint64(r.kind.FramesPerSync)
	c.Survey() // so that the game knows who sees what before the next sync
	if x.sameRate {
		c.Early.Count = uint16(x.LastSync) // which the next early sync must follow
	}
	for _, saved := range x.Seats {
		p := c.Player(saved.Entity)
		if p == nil {
			continue
		}
		c.Encoder.LoadSightings(p.Viewer, saved.Viewer, x.Protocol == wire.Version)
		if p.Status.Bot && !p.Seat.Connected() { // no script has taken it up
			p.Seat.End(wire.CloseLeft, "")
		}
	}
	return nil
}
