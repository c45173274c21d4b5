package rooms

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/roomdata"
	"github.com/umpire/umpire/internal/runner"
)

const (
	// Before it is put away, a room has finishTime to finish what is under way, and moveTime for a move.
	finishTime, moveTime = 3 * time.Second, host.MoveTime + 2*time.Second
	// restGap is how long a busy room plays before it is asked again.
	restGap = 700 * time.Millisecond
	// storeTime is how long a room stands still for the store, before it plays on and drains.
	storeTime = 3 * time.Second
	// awayGap spaces out a cluster's rooms, so that the other servers need not restore them all at once.
	awayGap = 40 * time.Millisecond
)

var errArriving = fmt.Errorf("%w: players are on their way in", runner.ErrBusy)

// stopRooms has each room put away if it can be, and otherwise drained. It needs t.mu.
func (t *Table) stopRooms(deadline time.Time) {
	left, wait := time.Until(deadline), time.Duration(0)
	for _, r := range t.rooms {
		r.publish()
		if !t.Keeps(r.kind) || len(r.seats)+len(r.reserved) == 0 && !r.awaiting {
			r.drain(deadline)
			r.explainDrain()
			continue
		}
		turn := wait
		t.leaving.start(func() {
			t.pause(turn)
			if err := r.putAway(min(moveTime, left/2)); err != nil && r.runner.Ending() == nil {
				r.log.Error("the room could not be put away, so it drains", "error", err)
				r.drain(deadline)
			}
		})
		if t.config.Directory.Clustered() {
			wait += min(awayGap, left/4/time.Duration(len(t.rooms)))
		}
	}
}

// explainDrain tells whoever may have expected a room to be kept why it is not. It needs Table.mu.
func (r *room) explainDrain() {
	switch t := r.table; {
	case len(r.seats) == 0:
	case r.kind.Snapshots:
		t.mu.log(r.log, slog.LevelWarn, "the room drains, because the server has no Config.Store to put it away in")
	case t.config.Dev:
		t.mu.log(r.log, slog.LevelWarn, "the match is not kept, because its game.Type has no Snapshot")
	}
}

func (r *room) drain(deadline time.Time) {
	r.runner.Submit(runner.Drain{Left: max(time.Until(deadline), time.Millisecond)})
}

// pause waits, unless the server is told to stop at once.
func (t *Table) pause(d time.Duration) {
	select {
	case <-time.After(d):
	case <-t.hurried.Done():
	}
}

// putAway stores the room and ends it. It takes the lease first, so that a room never stands still for a store that is down.
func (r *room) putAway(patience time.Duration) error {
	t, began := r.table, time.Now()
	ctx, cancel := context.WithTimeout(t.work, storeTime)
	defer cancel()
	if why := r.ledger.Claim(ctx, false); why != nil {
		return errors.New("the store gave it no lease")
	}
	for {
		waited := time.Since(began)
		last := waited >= patience || t.hurried.Err() != nil
		err := r.runner.PutAway(runner.Rest{Insist: last || waited >= finishTime, Patience: storeTime, Keep: r.store})
		if last || !errors.Is(err, runner.ErrBusy) {
			return err
		}
		t.pause(min(restGap, patience-time.Since(began)))
	}
}

// store runs on the room's goroutine, so no seat is welcomed and no token spent between the snapshot and the room's end.
func (r *room) store(snapshot []byte) error {
	t, began := r.table, time.Now()
	t.mu.Lock()
	arriving := slices.ContainsFunc(r.reserved, func(held *reservation) bool { return held.lapse == nil || held.taker != nil })
	k, users := r.keep()
	t.mu.Unlock()
	if arriving {
		return errArriving
	}
	seats, err := json.Marshal(k)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(t.work, storeTime)
	defer cancel()
	if err := r.ledger.PutAway(ctx, roomdata.Data{Seats: seats, Snapshot: snapshot}, users); err != nil {
		return err
	}
	t.lastAway.Store(new(time.Now()))
	r.log.Info("put the room away", "seats", len(k.Seats), "bytes", len(snapshot), "took", time.Since(began).Round(time.Millisecond))
	return nil
}

// LastPutAway returns when the table last put a room away, or zero.
func (t *Table) LastPutAway() time.Time {
	if last := t.lastAway.Load(); last != nil {
		return *last
	}
	return time.Time{}
}
