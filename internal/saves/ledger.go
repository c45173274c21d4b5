package saves

import (
	"context"
	"crypto/rand"
	"log/slog"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/runner"
	"github.com/umpire/umpire/internal/storage"
)

// A Room is what a ledger knows of its room.
type Room struct {
	Type     *host.Type
	Name     string
	Log      *slog.Logger
	LoadTime time.Duration // the longest that a load may take
	// Yield has the room end the seat of a key, whose saves another seat wants, unless this one wins.
	Yield func(key string) (kept bool)
}

// A Ledger is one room's leases, and its changes that are not yet stored. It is safe for concurrent use.
type Ledger struct {
	keeper *Keeper
	room   Room
	id     string        // names its series of batches
	wake   chan struct{} // tells its writer to look again
	done   chan struct{} // closed when the room has, and all is stored
	seq    int64         // of the last batch that was stored; its writer owns it

	// Keeper.mu guards the rest.
	runner  *runner.Room     // nil unless the room is open
	holds   map[string]*hold // that the room is using, by the key of their seat, or "" for its own
	sending *batch           // sent again and again, until the store answers
	next    *batch           // gathers the ticks since
	game    map[string]storage.Value
	closed  bool
}

// A batch is some consecutive ticks of one room.
type batch struct {
	changes map[slot][]byte
	updates []host.SaveUpdate
	left    []*hold
	serial  uint64 // of its last entry
	bytes   int
	began   time.Time
	urgent  bool

	// The ledger's writer owns the rest.
	prepared  *storage.Batch // as it was last sent
	outcomes  []host.SaveOutcome
	gameAt    storage.Fence // the lease on the whole game's saves, if there are updates
	overtaken int           // how often that lease was lost
}

// A slot is one save of a hold.
type slot struct {
	hold *hold
	name string
}

// Ledger returns a new room's ledger, which must be closed. It is nil if the room's type has no saves.
func (k *Keeper) Ledger(room Room) *Ledger {
	if k == nil || len(room.Type.Saves) == 0 {
		return nil
	}
	l := &Ledger{
		keeper: k, room: room, id: rand.Text(), wake: make(chan struct{}, 1), done: make(chan struct{}),
		holds: map[string]*hold{},
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.ledgers = append(k.ledgers, l)
	if !k.Stepped && k.ctx.Err() == nil {
		k.running.Go(l.run)
	}
	return l
}

// ForRunner returns the ledger as a runner takes it, which is nil for a nil one.
func (l *Ledger) ForRunner() runner.Ledger {
	if l == nil {
		return nil
	}
	return l
}

// Open implements runner.Ledger.
func (l *Ledger) Open(ctx context.Context, room *runner.Room) (loaded host.RoomSaves, why *host.CloseError) {
	l.keeper.mu.Lock()
	l.runner = room
	l.keeper.mu.Unlock()
	loaded.Game, why = l.loadGame(ctx)
	if why == nil && l.room.Name != "" {
		loaded.Own, why = l.load(ctx, host.RoomSave, storage.Room(l.room.Type.Name+"/"+l.room.Name), "")
	}
	return loaded, why
}

// Load takes a user's saves for the seat of a key, from whichever seat has them. They are the room's
// until it records that the seat has left, or until [Ledger.Drop]. A nil ledger loads nothing.
func (l *Ledger) Load(ctx context.Context, user, key string) (host.SaveData, *host.CloseError) {
	if l == nil {
		return nil, nil
	}
	return l.load(ctx, host.AccountSave, storage.Account(user), key)
}

// Drop lets go of what was loaded for a seat that the room never gave.
func (l *Ledger) Drop(key string) {
	if l != nil {
		l.Record(host.SaveEntry{Left: []string{key}})
	}
}

// Record implements host.Ledger.
func (l *Ledger) Record(entry host.SaveEntry) {
	k := l.keeper
	k.mu.Lock()
	defer k.mu.Unlock()
	if l.closed {
		return
	}
	b := l.gather(entry.Urgent || len(entry.Left) > 0)
	for _, change := range entry.Changes {
		s := slot{l.holds[change.Key], change.Name}
		grown := len(change.Data) - len(b.changes[s])
		b.changes[s] = change.Data
		b.bytes += grown
		k.backlog += grown
	}
	b.updates = append(b.updates, entry.Updates...)
	b.serial = max(b.serial, entry.Serial)
	for _, key := range entry.Left {
		if h := l.holds[key]; h != nil {
			b.left = append(b.left, h)
			delete(l.holds, key)
		}
	}
}

// gather returns the batch that takes new ticks. It needs Keeper.mu.
func (l *Ledger) gather(urgent bool) *batch {
	if l.next == nil || urgent && !l.next.urgent {
		select {
		case l.wake <- struct{}{}:
		default:
		}
	}
	if l.next == nil {
		l.next = &batch{changes: map[slot][]byte{}, began: time.Now()}
	}
	l.next.urgent = l.next.urgent || urgent
	return l.next
}

// Close implements runner.Ledger. A nil ledger has nothing to close.
func (l *Ledger) Close() {
	if l == nil {
		return
	}
	l.keeper.mu.Lock()
	defer l.keeper.mu.Unlock()
	l.close()
}

// close needs Keeper.mu.
func (l *Ledger) close() {
	if l.closed {
		return
	}
	b := l.gather(true)
	for _, h := range l.holds {
		b.left = append(b.left, h)
	}
	l.closed, l.holds, l.runner = true, nil, nil
}

// tell needs Keeper.mu, which keeps the news in order.
func (l *Ledger) tell(news host.SaveNews) {
	if l.runner != nil {
		l.runner.Submit(runner.Saved{SaveNews: news})
	}
}

// savesOf returns a room type's saves of one kind.
func savesOf(t *host.Type, kind host.SaveKind) []host.Save {
	return slices.DeleteFunc(slices.Clone(t.Saves), func(s host.Save) bool { return s.Kind != kind })
}

func namesOf(saves []host.Save) (names []string) {
	for _, s := range saves {
		names = append(names, s.Name)
	}
	return names
}
