package rooms

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/singleflight"

	"github.com/umpire/umpire/internal/address"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/saves"
	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/internal/wire"
)

// Servers never hand rooms to each other, and need no directory to find one that was put away. A server restores
// it when it is asked for the room, or else finds it in a sweep. The room's lease then tells the others where it is.

const (
	// A cluster's servers tell each other when to sweep. In case that word is lost they also sweep each sweepGap, which
	// still keeps a pause under a second, and more often while it cannot come. A lone server is its own only source.
	sweepGap, cutOffSweepGap, loneSweepGap = 500 * time.Millisecond, 200 * time.Millisecond, 5 * time.Second
	// busyTime is how long after it last heard of a room that was just put away a server sweeps each recallGap, since more are coming.
	busyTime   = time.Second
	sweepRooms = 4 // that one sweep restores at once
	// recallTime is how long a client waits for its room. It is less than the silence after which the client would hang up.
	recallTime = 4 * time.Second
	recallGap  = 25 * time.Millisecond
	// buildTime is how long a room is left for servers of its own build, whose pages need not reload.
	buildTime = 2 * time.Second
	// A room that failed to load is tried again after a pause, which doubles from the first to the last.
	firstRetry, lastRetry = 10 * time.Second, time.Hour
)

// ErrAway says that a room is in the store, and that no server has brought it back yet.
var ErrAway = host.Errorf(wire.CloseUnavailable, "the room is on its way back; try again")

var errNoStore = host.Errorf(wire.CloseUnavailable, "the room may be in the store, which is out of reach; try again later")

// Restored is the player of a seat that has come back from the store.
type Restored struct {
	User           string
	Guest, Lasting bool
	Client         address.Client
}

// A Readmit returns what bans a restored player, and why they must go if they were banned meanwhile. The table calls it under its lock.
type Readmit func(Restored) (ban func(reason string, duration time.Duration), banned *host.CloseError)

// recalls is a table's record of the rooms that it is bringing back, or could not.
type recalls struct {
	lookups, restores singleflight.Group
	failures          sync.Map // by a room's key, a failure
}

type failure struct {
	why     *host.CloseError
	written time.Time // of the record that failed
	pause   time.Duration
	until   time.Time
}

// Sweep restores the rooms that wait in the store, from now until the table drains. Call it once, before any client comes.
func (t *Table) Sweep(readmit Readmit) {
	t.readmit = readmit
	if !t.keepsAny() {
		return
	}
	told := make(chan struct{}, 1)
	stopHearing := t.config.Directory.OnPutAway(func() {
		select {
		case told <- struct{}{}:
		default:
		}
	})
	t.tasks.start(func() {
		defer stopHearing()
		for busyUntil := time.Now(); ; {
			if t.sweep() {
				busyUntil = time.Now().Add(busyTime)
			}
			gap := t.nextSweep(busyUntil)
			select {
			case <-time.After(gap*3/4 + rand.N(gap/2)):
			case <-told:
				busyUntil = time.Now().Add(busyTime)
			case <-t.stopping.Done():
				return
			}
		}
	})
}

func (t *Table) nextSweep(busyUntil time.Time) time.Duration {
	switch member := t.config.Directory; {
	case time.Now().Before(busyUntil):
		return recallGap
	case member.CutOff():
		return cutOffSweepGap
	case member.Clustered():
		return sweepGap
	}
	return loneSweepGap
}

func (t *Table) keepsAny() bool {
	return slices.ContainsFunc(t.config.Types.Names(), func(name string) bool { return t.Keeps(t.config.Types[name]) })
}

// sweep reports whether any room was put away just now.
func (t *Table) sweep() (recent bool) {
	waiting, _ := t.config.Saves.Rooms(t.stopping, storage.RoomQuery{Waiting: true}) // the next sweep tries again
	rand.Shuffle(len(waiting), func(i, j int) { waiting[i], waiting[j] = waiting[j], waiting[i] })
	var restoring errgroup.Group
	restoring.SetLimit(sweepRooms)
	for _, record := range waiting {
		recent = recent || time.Since(record.Written).Abs() < busyTime
		restoring.Go(func() error { return t.offer(record) })
	}
	_ = restoring.Wait() // the log has said why
	return recent
}

// Recall finds a room's record, and if the room was put away waits until some server has restored it. With no record it
// returns a zero one. The error is ErrAway, the store's, or why the room cannot be restored.
func (t *Table) Recall(ctx context.Context, q storage.RoomQuery) (storage.StoredRoom, error) {
	if !t.keepsAny() || q == (storage.RoomQuery{}) {
		return storage.StoredRoom{}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, recallTime)
	defer cancel()
	select { // a room's players all ask at once
	case answer := <-t.recalls.lookups.DoChan(fmt.Sprintf("%#v", q), func() (any, error) { return t.recall(q) }):
		return answer.Val.(storage.StoredRoom), answer.Err
	case <-ctx.Done():
		return storage.StoredRoom{}, ErrAway
	}
}

func (t *Table) recall(q storage.RoomQuery) (storage.StoredRoom, error) {
	ctx, cancel := context.WithTimeout(t.work, recallTime)
	defer cancel()
	for {
		found, why := t.config.Saves.Rooms(ctx, q)
		switch {
		case why != nil:
			return storage.StoredRoom{}, errNoStore
		case len(found) == 0:
			return storage.StoredRoom{}, nil
		case !found[0].Waiting:
			return found[0], nil
		case !t.Ready() && !t.config.Directory.Clustered():
			return found[0], ErrAway
		}
		switch err := t.offer(found[0]); {
		case err == nil:
			continue
		case !errors.Is(err, ErrAway), q.User != "" && time.Since(found[0].Written) > host.RestartTime: // no server wants it
			return found[0], err
		}
		select {
		case <-time.After(recallGap):
		case <-ctx.Done():
			return found[0], ErrAway
		}
	}
}

// RecallSeats brings back the rooms that were put away with a seat of a user, so that the rules for a second join find
// that seat. It does what it can: a store that is down must not keep players out of rooms that need none.
func (t *Table) RecallSeats(ctx context.Context, user string) {
	if user != "" && t.keepsAny() && !t.config.Saves.Down() {
		_, _ = t.Recall(ctx, storage.RoomQuery{User: user})
	}
}

// Host returns the server that runs a room, as its lease says. It reports false if there is none, or that one has fallen silent.
func Host(record storage.StoredRoom) (node directory.Node, running bool) {
	if record.Held == nil {
		return node, false
	}
	node.ID, node.URL = saves.HolderOf(*record.Held)
	return node, !record.Held.Expired
}

// offer restores a room that is waiting, if this server should. It fails with ErrAway if the room is left for later or for another.
func (t *Table) offer(record storage.StoredRoom) error {
	known, _ := t.recalls.failures.Load(record.Key())
	last, _ := known.(failure)
	if last.written.Equal(record.Written) && time.Now().Before(last.until) {
		return last.why
	}
	_, err, _ := t.recalls.restores.Do(record.Key(), func() (any, error) {
		why := ErrAway
		if t.suits(record) {
			why = t.restore(record)
		}
		switch {
		case why == nil:
			t.recalls.failures.Delete(record.Key())
			return nil, nil
		case why.Cause == nil:
			return nil, ErrAway
		}
		pause := min(max(2*last.pause, firstRetry), lastRetry)
		t.recalls.failures.Store(record.Key(), failure{why, record.Written, pause, time.Now().Add(pause)})
		return nil, why
	})
	return err
}

func (t *Table) suits(record storage.StoredRoom) bool {
	kind := t.config.Types[record.Type]
	_, held := Host(record)
	t.mu.Lock()
	able := !t.draining && len(t.rooms) < t.config.Limits.Rooms
	t.mu.Unlock()
	switch {
	case held || !able:
		return false
	case !t.Keeps(kind): // a lone server must say that it cannot
		return !t.config.Directory.Clustered()
	case record.Build == kind.Build() || time.Since(record.Written) > buildTime:
		return true
	}
	nodes, _ := t.config.Directory.Nodes(t.stopping)
	return !slices.ContainsFunc(nodes, func(n directory.Node) bool { return n.Ready && n.Types[record.Type] == record.Build })
}
