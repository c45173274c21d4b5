package saves

import (
	"time"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/roomdata"
)

// A world's saves and scores are stored only in a batch that ends with its snapshot, of the same tick.
// So whenever a crash comes, the world and its players' saves are as one tick left them.
// The ledger asks for that snapshot when it would otherwise have written.

// checkpointRate is how many bytes of snapshots a world takes in a second, at most. It bounds
// the time that a large world spends on them while its players leave or commit without pause.
const checkpointRate = 4 << 20

// checkpoints times a world's snapshots. Keeper.mu guards it.
type checkpoints struct {
	asked bool
	last  time.Time
	rest  time.Duration // that the last one has earned
}

func (l *Ledger) isWorld() bool { return l.room.Type.Persist > 0 && l.room.Record.Name != "" }

// Checkpoint has a world stored without the usual delay. Any other room's ledger, or a nil one, does nothing.
func (l *Ledger) Checkpoint() {
	if l == nil || !l.isWorld() {
		return
	}
	l.keeper.mu.Lock()
	defer l.keeper.mu.Unlock()
	if !l.closed && l.standing == running {
		l.gather(true)
	}
}

// The rest need Keeper.mu.

// needsSnapshot reports whether nothing may be written until the room has given one. A room that
// has closed gave its last with its last tick, and only a loan that it had asked for can follow that.
func (l *Ledger) needsSnapshot() bool {
	return l.isWorld() && !l.closed && !l.orderly && (l.next == nil || l.next.room == nil)
}

// askForCheckpoint does so if one is due, and otherwise returns how long it is until then.
func (l *Ledger) askForCheckpoint() (wait time.Duration) {
	c := &l.checkpoints
	if c.asked || l.standing != running {
		return 0
	}
	since := time.Since(c.last)
	wait = l.room.Type.Persist - since
	if l.next != nil {
		wait = min(wait, l.next.due())
	}
	wait = max(wait, c.rest-since)
	if wait > 0 {
		return wait
	}
	c.asked = true
	l.tell(host.SaveNews{Checkpoint: true})
	return 0
}

// seal ends a batch with the snapshot of its last tick.
func (l *Ledger) seal(b *batch, snapshot []byte) {
	b.room, b.urgent = &roomChange{fence: l.holds[roomKey].fence, data: roomdata.Data{Snapshot: snapshot}}, true
	l.checkpoints = checkpoints{last: time.Now(), rest: time.Duration(len(snapshot)) * time.Second / checkpointRate}
	l.wakeWriter()
}

// outdate keeps a later tick out of a world's batch that has its snapshot.
func (l *Ledger) outdate(entry host.SaveEntry) {
	switch {
	case !l.isWorld() || l.orderly || l.next == nil || l.next.room == nil:
	case l.sending == nil:
		l.sending, l.next = l.next, nil
	case len(entry.Changes)+len(entry.Scores) > 0:
		l.next.room = nil
	}
}
