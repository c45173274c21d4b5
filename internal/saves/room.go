package saves

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/roomdata"
	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/internal/wire"
)

// roomKey stands for the room's own record where a seat's key could be.
const roomKey = "/room"

// ErrRoomHeld says that a room's lease is another's.
var ErrRoomHeld = host.Errorf(wire.CloseUnavailable, "the room is still open on another server; try again later")

var errNotStored = errors.New("the store did not take it")

// A standing is what a room has done to its record. Only one that runs may change it, so a snapshot
// that fails to load stays as it is. And one that runs has made sure that its players' seats cannot
// be restored from the record again, since their saves are about to move on.
type standing uint8

const (
	untouched standing = iota
	running
	putAway
)

// A roomChange is a batch's write to the room's record.
type roomChange struct {
	fence  storage.Fence
	data   roomdata.Data // zero for a room that has nothing to come back from
	users  []string
	remove bool
}

func (c *roomChange) size() int {
	if c == nil {
		return 0
	}
	return len(c.data.Seats) + len(c.data.Snapshot)
}

// prepareRoom compresses, so it is not for the room's goroutine.
func (l *Ledger) prepareRoom(c *roomChange) *storage.RoomWrite {
	if c == nil {
		return nil
	}
	w := &storage.RoomWrite{StoredRoom: l.room.Record, Fence: c.fence, Remove: c.remove}
	w.Waiting, w.Users = len(c.data.Seats) > 0, c.users
	if c.data.Snapshot != nil {
		w.Data = c.data.Encode()
	}
	return w
}

// Rooms reads rooms' records, for somebody who is waiting.
func (k *Keeper) Rooms(ctx context.Context, q storage.RoomQuery) (found []storage.StoredRoom, why *host.CloseError) {
	if q.Check() != nil { // a client's text, which names no room
		return nil, nil
	}
	err := k.callForJoin(ctx, func(ctx context.Context) (err error) {
		found, err = k.Store.Rooms(ctx, q)
		return err
	})
	return found, k.refusal(err)
}

// Down reports whether the last call of the store failed.
func (k *Keeper) Down() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.down
}

// HolderOf returns the server that has a room's lease. Its URL is "" if it has no public one.
func HolderOf(lease storage.Held) (node, url string) {
	node, _, _ = strings.Cut(lease.Holder, "/")
	_, url, _ = strings.Cut(lease.Holder, " ")
	return node, url
}

// Claim takes the room's lease, unless it has it. With wait it gives another holder time to close.
func (l *Ledger) Claim(ctx context.Context, wait bool) *host.CloseError {
	k, claim := l.keeper, l.room.Record.Claim()
	if l.roomFence() != 0 {
		return nil
	}
	h := l.newHold(claim.Owner, roomKey)
	h.holder += " " + l.room.URL
	if why := k.begin(h); why != nil {
		return why
	}
	ctx, cancel := context.WithTimeout(ctx, l.room.LoadTime)
	defer cancel()
	claim.Holder, claim.TTL = h.holder, LeaseTime
	lease, why := k.acquire(ctx, claim, manner(wait))
	if why == nil {
		why = l.adopt(h, lease.Fence, nil)
	}
	if why != nil {
		k.giveUp(h, lease.Fence)
	}
	if why == errInUse {
		return ErrRoomHeld
	}
	return why
}

// roomFence returns the room's lease, or 0.
func (l *Ledger) roomFence() storage.Fence {
	l.keeper.mu.Lock()
	defer l.keeper.mu.Unlock()
	if h := l.holds[roomKey]; h != nil {
		return h.fence
	}
	return 0
}

// Reload is [Ledger.Load] for a seat that is being restored. It takes the saves from
// nobody: it reports false if the user has gone on to play elsewhere meanwhile.
func (l *Ledger) Reload(ctx context.Context, user, key string) (data host.SaveData, free bool, why *host.CloseError) {
	data, why = l.load(ctx, host.AccountSave, storage.Account(user), key, yielding)
	if why == errInUse || why == host.ErrPlaying {
		return nil, false, nil
	}
	return data, true, why
}

// Run records that a room which has its lease is about to play, and waits until that is durable.
// A world keeps the snapshot that it opened from, which may be nil, until it has a newer one.
func (l *Ledger) Run(ctx context.Context, snapshot []byte) *host.CloseError {
	k, change := l.keeper, &roomChange{fence: l.roomFence()}
	if l.isWorld() {
		change.data.Snapshot = snapshot
	}
	// It is a series of its own, so that a try which was given up cannot land on top of a later snapshot.
	b := storage.Batch{Writer: rand.Text(), Seq: 1, Room: l.prepareRoom(change)}
	ctx, cancel := context.WithTimeout(ctx, l.room.LoadTime)
	defer cancel()
	for {
		err := k.call(ctx, callTime+time.Duration(change.size()/slowestRate)*time.Second, func(ctx context.Context) error { return k.Store.Write(ctx, b) })
		if err == nil {
			break
		}
		if isAnswer(err) || !sleep(ctx, loanPause) {
			return k.refusal(err)
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	l.standing, l.checkpoints.last = running, time.Now()
	l.wakeWriter()
	return nil
}

// PutAway stores a room that has its lease, with all that it has recorded. The room must stand still until this
// returns, and then close unless it failed. The leases last until then, so that a room whose write
// went unanswered can play on: nobody else restores it, and its next batch takes the snapshot back.
func (l *Ledger) PutAway(ctx context.Context, data roomdata.Data, users []string) error {
	if err := data.Check(); err != nil {
		return err
	}
	k, fence := l.keeper, l.roomFence()
	k.mu.Lock()
	if l.closed {
		k.mu.Unlock()
		return errNotStored
	}
	b := l.gather(true)
	b.room, l.standing = &roomChange{fence: fence, data: data, users: users}, putAway
	l.wakeWriter()
	k.mu.Unlock()

	err := k.await(ctx, b)

	k.mu.Lock()
	defer k.mu.Unlock()
	if err == nil && !b.dropped {
		return nil
	}
	l.standing = running
	switch {
	case l.closed:
	case l.isWorld():
		l.gather(true).room = nil // so it needs a checkpoint
	default:
		l.gather(true).room = &roomChange{fence: fence}
	}
	l.wakeWriter()
	return errNotStored
}

// closeRecord adds to the last batch of a room that is closing. It needs Keeper.mu.
func (l *Ledger) closeRecord(last *batch) {
	switch {
	case l.isWorld() && last.room == nil && !l.orderly:
		// It failed since its last snapshot, and its saves must stay as that has them.
		l.keeper.backlog -= last.bytes
		clear(last.changes)
		last.scores, last.folded, last.bytes = nil, nil, 0
	case !l.isWorld() && l.standing == running:
		last.room = &roomChange{fence: l.holds[roomKey].fence, remove: true}
	}
}
