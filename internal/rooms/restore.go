package rooms

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/roomdata"
	"github.com/umpire/umpire/internal/runner"
	"github.com/umpire/umpire/internal/saves"
	"github.com/umpire/umpire/internal/snapshot"
	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/internal/wire"
)

// errMovedOn says that a room's record is not what it was when it was looked up.
var errMovedOn = host.Errorf(wire.CloseRoomClosed, "the room has opened elsewhere")

// unrestorable is the end of a room whose snapshot does not load.
func unrestorable(cause error) *host.CloseError {
	return &host.CloseError{Code: wire.CloseRoomFailed, Reason: "the room could not be restored", Cause: cause}
}

// restore brings back a room that was put away with its players, and waits until it runs. The table lists
// it only once it has the lease, so that a server which loses the race for that has published nothing.
func (t *Table) restore(record storage.StoredRoom) *host.CloseError {
	kind, began := t.config.Types[record.Type], time.Now()
	if !t.Keeps(kind) {
		return report(t.config.Log, record, unrestorable(fmt.Errorf("this build has no room type %q with a Snapshot", record.Type)))
	}
	r := t.newRoom(kind, directory.Room{ID: record.ID, Invite: record.Invite, Name: record.Name})
	restored, why := r.fetch()
	if why == nil {
		why = t.reopen(r, restored)
	}
	if why != nil {
		r.ledger.Close()
		return report(r.log, r.record, why)
	}
	select {
	case <-r.running:
		r.ledger.Checkpoint() // a world's snapshot must not go on holding these seats
		r.log.Info("restored the room", "seats", len(restored.seats), "took", time.Since(began).Round(time.Millisecond))
		return nil
	case <-r.gone:
		return r.runner.Ending()
	}
}

// A restoration is a room that has been read from the store.
type restoration struct {
	kept
	snapshot []byte
	expected []host.Join
	seats    map[string]host.SaveData // by key; it lacks those whose users have gone on to play elsewhere
}

// fetch takes the leases on a room and on its players' saves, and reads them.
func (r *room) fetch() (found restoration, why *host.CloseError) {
	ctx := r.table.work
	record, data, why := r.claim(ctx, false)
	if why != nil {
		return found, why
	}
	if !record.Waiting {
		return found, errMovedOn
	}
	found.snapshot, found.seats = data.Snapshot, map[string]host.SaveData{}
	summary, err := snapshot.Describe(data.Snapshot)
	if err := errors.Join(err, json.Unmarshal(data.Seats, &found.kept)); err != nil {
		return found, unrestorable(err)
	}
	found.expected = summary.Expected
	var (
		loading sync.WaitGroup
		mu      sync.Mutex
	)
	for _, s := range found.Seats {
		if !slices.ContainsFunc(summary.Seats, func(seated host.StoredSeat) bool { return seated.Key == s.Key }) {
			continue
		}
		loading.Go(func() {
			loaded, free, failure := r.ledger.Reload(ctx, s.User, s.Key)
			mu.Lock()
			defer mu.Unlock()
			switch {
			case saves.Passing(failure):
				why = failure
			case failure == nil && free:
				found.seats[s.Key] = loaded
			}
		})
	}
	loading.Wait()
	return found, why
}

// claim takes the room's lease and reads its record, which is zero if it has none.
func (r *room) claim(ctx context.Context, wait bool) (record storage.StoredRoom, data roomdata.Data, why *host.CloseError) {
	if why := r.ledger.Claim(ctx, wait); why != nil {
		return record, data, why
	}
	found, why := r.table.config.Saves.Rooms(ctx, storage.RoomQuery{Key: r.record.Key(), Data: true})
	if why != nil || len(found) == 0 || found[0].Bytes == 0 {
		return record, data, why
	}
	record = found[0]
	if record.ID != r.record.ID {
		return record, data, errMovedOn
	}
	data, err := roomdata.Decode(record.Data)
	if err != nil {
		return record, data, unrestorable(err)
	}
	return record, data, nil
}

// reopen lists a room with its seats, and starts it. It stands still until one of its players is back.
func (t *Table) reopen(r *room, from restoration) *host.CloseError {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.draining:
		return host.ErrShutdown
	case t.rooms[r.listing.ID] != nil:
		return errMovedOn
	}
	r.opener = from.Opener
	t.opened.Exceed(r.opener)
	r.restore = &host.Restore{Data: from.snapshot, Seats: map[string]host.RestoredSeat{}, Grace: host.RestoredGrace}
	var banned []runner.Kick
	for _, k := range from.Seats {
		loaded, back := from.seats[k.Key]
		if !back {
			continue
		}
		s := r.reseat(k)
		r.restore.Seats[s.key] = host.RestoredSeat{Watcher: newLink(s, nil, s.client), Saves: loaded, Claims: maps.Clone(k.Claims), Options: maps.Clone(k.Options)}
		var why *host.CloseError
		s.ban, why = t.readmit(Restored{User: s.user, Guest: s.guest, Lasting: s.holder.lasting, Client: s.client})
		if why != nil {
			banned = append(banned, runner.Kick{Key: s.key, Why: why})
		}
	}
	t.start(r, nil)
	for _, kick := range banned {
		r.runner.Submit(kick)
	}
	for _, j := range from.expected { // the room may not have heard that one had lapsed
		if !slices.ContainsFunc(from.Reserved, func(k keptReservation) bool { return k.Key == j.Key }) {
			r.runner.Submit(runner.Unreserve{Key: j.Key})
		}
	}
	for _, k := range from.Reserved {
		r.reserveAgain(k)
	}
	r.setIdle(restored)
	r.review()
	return nil
}

// A keeping is a room's side of its record, for its runner.
type keeping struct{ *room }

// Load implements runner.Keeping. A room with a name takes its lease, and opens from the snapshot that is stored under that name.
func (k keeping) Load(ctx context.Context) (*host.Restore, *host.CloseError) {
	if k.restore != nil || k.record.Name == "" {
		return k.restore, nil
	}
	record, data, why := k.claim(ctx, true)
	switch {
	case why != nil:
		return nil, report(k.log, k.record, why)
	case record.Waiting: // it was put away since it was looked up, and must come back with its seats
		return nil, errMovedOn
	case data.Snapshot != nil:
		k.restore = &host.Restore{Data: data.Snapshot}
	}
	return k.restore, nil
}

// Opened implements runner.Keeping.
func (k keeping) Opened(ctx context.Context, failure *host.CloseError) *host.CloseError {
	var data []byte
	restored := k.restore != nil
	if restored {
		data, k.restore = k.restore.Data, nil
	}
	switch {
	case failure != nil && restored:
		return report(k.log, k.record, unrestorable(causeOf(failure)))
	case failure != nil:
		return failure
	case restored || k.record.Name != "":
		if why := k.ledger.Run(ctx, data); why != nil {
			return why
		}
	}
	close(k.running)
	return nil
}

func causeOf(failure *host.CloseError) error {
	if failure.Cause != nil {
		return failure.Cause
	}
	return failure
}

// report tells the operator of a snapshot that does not load.
func report(log *slog.Logger, record storage.StoredRoom, why *host.CloseError) *host.CloseError {
	if why.Cause != nil {
		log.Error("a stored room cannot be restored; it is kept as it is, and joins are refused", "key", record.Key(), "error", why.Cause,
			"hint", "run a build that can load it, or see `data room` and `data delete-room`")
	}
	return why
}
