package rooms

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/roomdata"
	"github.com/umpire/umpire/internal/runner"
	"github.com/umpire/umpire/internal/storage"
)

const (
	// Before it is put away, a room has finishTime to finish what is under way, and moveTime for a move.
	finishTime, moveTime = 3 * time.Second, host.MoveTime + 2*time.Second
	// restGap is how long a busy room plays before it is asked again.
	restGap = 700 * time.Millisecond
	// storeTime is how long a room stands still for the store, before it plays on and drains.
	storeTime = 3 * time.Second
	// In a cluster, a room waits for its turn until another has been restored. That is taken to last for turnTime, and is waited for up to longestTurn.
	turnTime, longestTurn = 250 * time.Millisecond, time.Second
	leastTurns            = 2 // that run at once
)

var errArriving = fmt.Errorf("%w: players are on their way in", runner.ErrBusy)

// stopRooms has each room put away if it can be, and otherwise drained. It needs t.mu.
func (t *Table) stopRooms(deadline time.Time) {
	patience := time.Until(deadline) / 2
	turns := t.newTurns(patience)
	for _, r := range t.rooms {
		r.publish()
		if !t.Keeps(r.kind) || len(r.seats)+len(r.reserved) == 0 && !r.awaiting {
			r.drain(deadline)
			r.explainDrain()
			continue
		}
		t.leaving.start(func() {
			if err := r.putAway(turns, min(moveTime, patience)); err != nil && r.runner.Ending() == nil {
				r.log.Error("the room could not be put away, so it drains", "error", err)
				r.drain(deadline)
			}
		})
	}
}

// turns lets a cluster's rooms go a few at a time, so that each plays on until another server is free to restore it.
// A room's pause is then its own restore, however many rooms there are.
type turns struct {
	taken chan struct{} // nil on a lone server, whose rooms all go at once
	until time.Time     // after which no room waits
}

// newTurns needs t.mu.
func (t *Table) newTurns(patience time.Duration) turns {
	if !t.config.Directory.Clustered() || patience < turnTime {
		return turns{}
	}
	atOnce := max(leastTurns, 1+len(t.rooms)/int(patience/turnTime))
	return turns{make(chan struct{}, atOnce), time.Now().Add(patience)}
}

// inTurn makes one try at putting the room away.
func (r *room) inTurn(turns turns, try func() error) error {
	t := r.table
	ctx, cancel := context.WithDeadline(t.hurried, turns.until)
	defer cancel()
	select {
	case turns.taken <- struct{}{}:
		defer func() { <-turns.taken }()
	case <-ctx.Done():
		return try()
	}
	if err := try(); err != nil {
		return err
	}
	ctx, cancel = context.WithTimeout(ctx, longestTurn)
	defer cancel()
	nodes, complete := t.config.Directory.Nodes(ctx)
	if !complete || slices.ContainsFunc(nodes, func(n directory.Node) bool { return n.Ready }) {
		_, _ = t.Recall(ctx, storage.RoomQuery{ID: r.record.ID}) // only the time that it takes matters
	}
	return nil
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

// putAway stores the room and ends it.
func (r *room) putAway(turns turns, patience time.Duration) error {
	t, began := r.table, time.Now()
	for tries := 0; ; tries++ {
		var last bool
		err := r.inTurn(turns, func() error {
			waited := time.Since(began)
			last = waited >= patience || t.hurried.Err() != nil
			return r.tryPutAway(last || tries > 0 && waited >= finishTime)
		})
		if last || !errors.Is(err, runner.ErrBusy) {
			return err
		}
		t.pause(min(restGap, patience-time.Since(began)))
	}
}

// tryPutAway takes the lease first, so that a room never stands still for a store that is down.
func (r *room) tryPutAway(insist bool) error {
	ctx, cancel := context.WithTimeout(r.table.work, storeTime)
	defer cancel()
	if why := r.ledger.Claim(ctx, false); why != nil {
		return errors.New("the store gave it no lease")
	}
	return r.runner.PutAway(runner.Rest{Insist: insist, Patience: storeTime, Keep: r.store})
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
	t.config.Directory.TellPutAway()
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
