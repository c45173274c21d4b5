// Package saves is a server's side of its rooms' saves and scores: it loads each save under a lease,
// writes the changes behind the rooms' backs, and hands a save over when another room wants it.
//
// Three rules make sure that nothing is lost or duplicated:
//   - A save is written only under its newest lease, and a lease is released only with or after its last write.
//   - A room's ticks are stored in order and whole. What the database has of a room is always as some one tick left it.
//   - If the database refuses a batch, no later tick of that room is stored either, and the room closes.
package saves

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/boards"
	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/storage"
)

const (
	// LeaseTime is how long a holder may be silent, to the database and to other servers alike, before
	// it can lose a save. With silenceTime it is under the 10 s that a join has by default.
	LeaseTime = 6 * time.Second
	renewGap  = LeaseTime / 3
	// callTime is how long the database has to answer, before the call is made again.
	callTime = 4 * time.Second
	// maxBacklog is how many bytes may wait before the server loads no more saves. Later changes
	// to a save replace those that wait, so from then on the backlog is bounded by the saves that are held.
	maxBacklog = 64 << 20
	// maxLoads is how many joins use the database at once. It leaves connections for writes, which a rush of joins would otherwise starve.
	maxLoads = 6
)

// Config is what a keeper needs of its server.
type Config struct {
	Store    storage.Store
	Exchange *exchange.Exchange
	Log      *slog.Logger
	// Stepped has the keeper start no goroutine. Its owner calls [Keeper.Step].
	Stepped bool
}

// A Keeper has the ledgers of a server's rooms, which outlive the rooms. It is safe for concurrent use.
type Keeper struct {
	Config
	Boards   *boards.Reader
	own      *Ledger         // for the scores of code outside rooms; nil if stepped
	ctx      context.Context // ends when the keeper gives up
	cancel   context.CancelFunc
	running  sync.WaitGroup
	loads    chan struct{} // has a token for each join that is using the database
	gameTurn chan struct{} // has a token while the whole game's saves are being read, or are lent

	mu      sync.Mutex       // guards the rest, and the fields of ledgers and holds that say so
	ledgers []*Ledger        // oldest first
	holds   map[string]*hold // by holder, from before the lease is asked for until it has ended
	idle    []*series        // of ledgers that are done
	latest  time.Time        // of any score
	refused int64            // scores from outside rooms
	backlog int              // bytes
	down    bool             // the last call of the store failed
	written int64            // batches
	failed  int64            // calls of the store
	lost    int64            // ledgers that had to drop changes
}

// New returns a keeper that is at work until [Keeper.Close].
func New(config Config) *Keeper {
	k := &Keeper{Config: config, holds: map[string]*hold{}, loads: make(chan struct{}, maxLoads), gameTurn: make(chan struct{}, 1)}
	k.ctx, k.cancel = context.WithCancel(context.Background())
	letGo.Serve(k.Exchange, k.letGo)
	k.Boards = boards.NewReader(k.Store, k.Log, 0)
	if !k.Stepped {
		k.Boards = boards.NewReader(k.Store, k.Log, boards.ShareTime)
		k.own = k.Ledger(Room{Type: &host.Type{NeedsStore: true}, Log: k.Log})
		k.running.Go(func() { k.repeat(renewGap, k.renew) })
		k.running.Go(func() { k.repeat(pollGap, k.pollGame) })
	}
	return k
}

func (k *Keeper) repeat(gap time.Duration, work func()) {
	for sleep(k.ctx, gap) {
		work()
	}
}

// Step does at once all that a stepped keeper has to do, if the store is up.
func (k *Keeper) Step() {
	for _, l := range k.allLedgers() {
		l.writeAll() // which may end another loan
		if l.wantsLoan() && k.tryGameTurn() {
			l.borrow()
			l.writeAll()
		}
	}
	k.renew()
	if len(k.gameTurn) == 0 {
		k.pollGame()
	}
}

func (k *Keeper) allLedgers() []*Ledger {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Clone(k.ledgers)
}

// renew extends the leases, and ends the seats whose lease has been lost.
func (k *Keeper) renew() {
	k.mu.Lock()
	holds, fences, down := map[storage.Fence]*hold{}, []storage.Fence{}, k.down
	for _, h := range k.holds {
		if h.fence != 0 {
			holds[h.fence], fences = h, append(fences, h.fence)
		}
	}
	k.mu.Unlock()
	if len(fences) == 0 && !down {
		return
	}
	slices.Sort(fences)
	var lost []storage.Fence
	_ = k.call(k.ctx, callTime, func(ctx context.Context) (err error) { // the next round tries again
		if len(fences) == 0 { // only to learn whether the store is back
			_, err = k.Store.Read(ctx, storage.Game)
			return err
		}
		lost, err = k.Store.Renew(ctx, fences, LeaseTime)
		return err
	})
	for _, fence := range lost {
		holds[fence].evict(errTaken)
	}
}

// call makes one call of the store, and notes whether that is within reach.
func (k *Keeper) call(ctx context.Context, limit time.Duration, f func(context.Context) error) error {
	timed, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := f(timed)
	if err != nil && ctx.Err() != nil {
		return err
	}
	down := err != nil && !isAnswer(err)
	k.mu.Lock()
	changed := down != k.down
	k.down = down
	if down {
		k.failed++
	}
	k.mu.Unlock()
	if changed && down {
		k.Log.Error("the store is out of reach; matches go on, saves wait, and joins that need one are refused", "error", err)
	} else if changed {
		k.Log.Info("the store is back")
	}
	return err
}

// Close waits for the ledgers of rooms that have closed, until ctx has ended and a grace has passed.
// Its error says what was left unwritten. A second call can bring the end forward. A nil keeper has nothing to close.
func (k *Keeper) Close(ctx context.Context, grace time.Duration) error {
	if k == nil || k.ctx.Err() != nil {
		return nil
	}
	k.own.Close()
	graced, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	for _, l := range k.allLedgers() {
		for _, deadline := range []context.Context{graced, ctx} {
			select {
			case <-l.done:
			case <-deadline.Done():
			case <-k.ctx.Done():
			}
		}
	}
	k.mu.Lock()
	k.cancel() // under the lock, so that no ledger starts later
	k.mu.Unlock()
	k.running.Wait()
	if f := k.Figures(); f.Waiting+f.Scores > 0 {
		return fmt.Errorf("umpire: the server stopped with %d changes to saves and %d scores that the store had not taken", f.Waiting, f.Scores)
	}
	return nil
}

// sleep reports false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}
