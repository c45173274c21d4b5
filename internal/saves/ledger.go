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
	Type *host.Type
	Name string
	// Record names the room in the store. It is zero unless the room can outlive its process.
	Record   storage.StoredRoom
	URL      string // of its server, which the room's lease tells others
	Log      *slog.Logger
	LoadTime time.Duration // the longest that a load may take
	// Yield has the room end the seat of a key, whose saves another seat wants, unless this one wins.
	Yield func(key string) (kept bool)
}

// A Ledger is one room's leases, and its changes that are not yet stored. It is safe for concurrent use.
type Ledger struct {
	keeper *Keeper
	room   Room
	series *series       // its writer owns it
	wake   chan struct{} // tells its writer to look again
	done   chan struct{} // closed when the room has, and all is stored

	// Keeper.mu guards the rest.
	runner  *runner.Room     // nil unless the room is open
	holds   map[string]*hold // that the room is using, by the key of their seat, host.GameKey, roomKey, or "" for its own
	sending *batch           // sent again and again, until the store answers
	next    *batch           // gathers the ticks since
	game    map[string]storage.Value
	closed  bool

	borrower func(*host.Loan) // nil unless the room has asked for a loan, and not given it back
	loan     *host.Loan       // that the room was told of
	orderly  bool             // the room has closed without a fault

	standing    standing
	checkpoints checkpoints
}

// A series numbers one ledger's batches. The store keeps a row for each, so a later ledger goes on with one that is done.
type series struct {
	writer string
	seq    int64 // of the last batch that was prepared
}

// A batch is some consecutive ticks of one room.
type batch struct {
	changes map[slot][]byte
	scores  []storage.Score
	folded  map[scoreSlot]int // where the score is that a later one can be added to
	room    *roomChange       // or nil
	left    []*hold
	serial  uint64 // of its last entry
	bytes   int
	began   time.Time
	urgent  bool
	settled chan struct{} // closed once it is stored or dropped
	dropped bool

	prepared *storage.Batch // as it was first sent; the ledger's writer owns it
}

func newBatch() *batch {
	return &batch{changes: map[slot][]byte{}, began: time.Now(), settled: make(chan struct{})}
}

// A slot is one save of a hold.
type slot struct {
	hold *hold
	name string
}

// Ledger returns a new room's ledger, which must be closed. It is nil if the room's type needs no store.
func (k *Keeper) Ledger(room Room) *Ledger {
	if k == nil || !room.Type.NeedsStore && room.Record.ID == "" {
		return nil
	}
	l := &Ledger{
		keeper: k, room: room, series: &series{writer: rand.Text()}, wake: make(chan struct{}, 1), done: make(chan struct{}),
		holds: map[string]*hold{},
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if last := len(k.idle) - 1; last >= 0 {
		l.series, k.idle = k.idle[last], k.idle[:last]
	}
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
		loaded.Own, why = l.load(ctx, host.RoomSave, storage.Room(l.room.Type.Name+"/"+l.room.Name), "", insisting)
	}
	return loaded, why
}

// Load takes a user's saves for the seat of a key, from whichever seat has them. They are the room's
// until it records that the seat has left, or until [Ledger.Drop]. A nil ledger loads nothing.
func (l *Ledger) Load(ctx context.Context, user, key string) (host.SaveData, *host.CloseError) {
	if l == nil {
		return nil, nil
	}
	return l.load(ctx, host.AccountSave, storage.Account(user), key, insisting)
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
	l.outdate(entry)
	b := l.gather(entry.Urgent || len(entry.Left)+len(entry.Scores) > 0)
	for _, change := range entry.Changes {
		s := slot{l.holds[change.Key], change.Name}
		grown := len(change.Data) - len(b.changes[s])
		b.changes[s] = change.Data
		b.bytes += grown
		k.backlog += grown
	}
	for _, score := range entry.Scores {
		b.add(score.At(k.stamp()))
	}
	if len(b.scores) > maxScores && l.runner != nil { // to drop one instead could leave its price paid
		l.runner.Stop(errBehind)
	}
	b.serial = max(b.serial, entry.Serial)
	for _, key := range entry.Left {
		if h := l.holds[key]; h != nil {
			b.left = append(b.left, h)
			delete(l.holds, key)
		}
		if key == host.GameKey {
			l.borrower, l.loan = nil, nil
		}
	}
	l.orderly = l.orderly || entry.Closed
	if entry.Snapshot != nil && l.isWorld() {
		l.seal(b, entry.Snapshot)
	}
	if entry.Borrow != nil {
		l.borrower = entry.Borrow
		if !k.Stepped {
			go l.awaitLoan()
		}
	}
}

// gather returns the batch that takes new ticks. It needs Keeper.mu.
func (l *Ledger) gather(urgent bool) *batch {
	if l.next == nil || urgent && !l.next.urgent {
		l.wakeWriter()
	}
	if l.next == nil {
		l.next = newBatch()
	}
	l.next.urgent = l.next.urgent || urgent
	return l.next
}

func (l *Ledger) wakeWriter() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

// Close implements runner.Ledger. If updates are waiting, the room's saves stay until those have run. A nil ledger has nothing to close.
func (l *Ledger) Close() {
	if l == nil {
		return
	}
	l.keeper.mu.Lock()
	defer l.keeper.mu.Unlock()
	if !l.orderly || l.borrower == nil {
		l.close()
		return
	}
	if l.runner != nil && l.loan != nil { // the room never took that news
		go l.lendDirectly(l.borrower, l.loan)
	}
	l.runner = nil
}

// close needs Keeper.mu.
func (l *Ledger) close() {
	if l.closed {
		return
	}
	b := l.gather(true)
	l.closeRecord(b)
	l.wakeWriter()
	for _, h := range l.holds {
		b.left = append(b.left, h)
	}
	l.closed, l.holds, l.runner, l.borrower, l.loan = true, nil, nil, nil, nil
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
