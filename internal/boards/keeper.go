package boards

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/umpire/umpire/internal/storage"
)

const (
	// MostWaiting bounds the queue. A score that finds it full is refused.
	MostWaiting = 1 << 16
	batchSize   = 256
	// mostReaders leaves some of the database's connections for saves.
	mostReaders = 4
	timeout     = 5 * time.Second
	retryPause  = 500 * time.Millisecond
)

// A Ticket is a score's place in the queue. They rise from 1, and are stored in order.
type Ticket uint64

// A Keeper queues one server's scores, and reads its boards. It is safe for concurrent use.
type Keeper struct {
	store    storage.Store
	log      *slog.Logger
	warnings rate.Sometimes
	readers  chan struct{}
	woken    chan struct{}

	// turn is held while a batch is written, and guards the fields up to mu.
	turn     chan struct{}
	failure  error // of the last batch
	failedAt time.Time
	pause    time.Duration // before a batch that failed is tried again

	mu      sync.Mutex
	waiting []storage.Score // the first has the ticket after stored
	stored  Ticket
	// open has the waiting scores that a later one can be folded into. They have no id of the game's,
	// and have never been sent, so the database cannot have counted them.
	open    map[slot]Ticket
	latest  time.Time
	refused int64
	closed  bool
}

type slot struct {
	board storage.Board
	keep  storage.Keep
	user  string
}

// New returns a keeper that stores scores only when it is asked about them or flushed, until it is started.
func New(store storage.Store, log *slog.Logger) *Keeper {
	return &Keeper{
		store: store, log: log, warnings: rate.Sometimes{Interval: 10 * time.Second}, open: map[slot]Ticket{},
		readers: make(chan struct{}, mostReaders), woken: make(chan struct{}, 1), turn: make(chan struct{}, 1),
	}
}

// Add queues a score, and never waits. It fails for one that no database takes, and with ErrUnavailable if there is no room.
// A bot's is ignored, and has the ticket 0: each has a new id, so they would fill the board.
func (k *Keeper) Add(spec Spec, score Score) (Ticket, error) {
	if strings.HasPrefix(score.User, "bot:") {
		return 0, nil
	}
	ticket, err := k.add(spec, score)
	if err != nil {
		k.warnings.Do(func() { k.log.Error("a score was refused", "board", spec.Name, "user", score.User, "error", err) })
	}
	select {
	case k.woken <- struct{}{}:
	default:
	}
	return ticket, err
}

func (k *Keeper) add(spec Spec, score Score) (Ticket, error) {
	s := storage.Score{Keep: spec.Keep, User: score.User, ID: score.ID, Name: plainName(score.Name), Value: int64(score.Value)}
	if s.ID == "" {
		s.ID = rand.Text()
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	// Each is later than the last, so that the order of two in one tick decides a tie, and which is the latest.
	s.At = time.UnixMicro(max(time.Now().UnixMicro(), k.latest.UnixMicro()+1))
	s.Board, k.latest = spec.At(s.At), s.At
	if err := s.Check(); err != nil {
		return 0, err
	}

	at := slot{s.Board, s.Keep, s.User}
	if ticket, ok := k.open[at]; ok && score.ID == "" && !k.closed {
		into := &k.waiting[ticket-k.stored-1]
		both := s.Board.Combine(s.Keep, into.Entry(), s.Entry())
		into.Name, into.Value, into.At = both.Name, both.Score, both.At
		return ticket, nil
	}
	if len(k.waiting) >= MostWaiting || k.closed {
		k.refused++
		return 0, fmt.Errorf("%w: %d scores wait for the database, or the server has stopped", ErrUnavailable, len(k.waiting))
	}
	k.waiting = append(k.waiting, s)
	ticket := k.stored + Ticket(len(k.waiting))
	delete(k.open, at) // nothing may overtake this one
	if score.ID == "" {
		k.open[at] = ticket
	}
	return ticket, nil
}

type progress struct{ stored, added Ticket }

func (k *Keeper) progress() progress {
	k.mu.Lock()
	defer k.mu.Unlock()
	return progress{k.stored, k.stored + Ticket(len(k.waiting))}
}

// Backlog counts the scores that wait, and those that have found no room.
func (k *Keeper) Backlog() (waiting int, refused int64) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return len(k.waiting), k.refused
}

// Flush tries once to store all that waits.
func (k *Keeper) Flush(ctx context.Context) error { return k.catchUp(ctx, k.progress().added) }

// catchUp stores batches until the ticket's is among them, or one fails.
func (k *Keeper) catchUp(ctx context.Context, ticket Ticket) error {
	for p := k.progress(); p.stored < min(ticket, p.added); p = k.progress() {
		select {
		case k.turn <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
		err := k.storeBatch(ctx, ticket)
		<-k.turn
		if err != nil {
			return err
		}
	}
	return nil
}

// storeBatch needs the turn.
func (k *Keeper) storeBatch(ctx context.Context, ticket Ticket) error {
	if p := k.progress(); p.stored >= min(ticket, p.added) {
		return nil // whoever had the turn stored it
	}
	if k.failure != nil && time.Since(k.failedAt) < k.pause {
		return k.failure
	}
	batch := k.nextBatch()
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := k.store.Submit(limited, batch)
	switch {
	case err != nil && ctx.Err() != nil: // only this caller gave up
		return err
	case err != nil && k.failure == nil:
		k.log.Warn("scores are waiting for the database", "error", err)
	case err == nil && k.failure != nil:
		k.log.Info("scores are being stored again")
	}
	k.failure, k.failedAt = err, time.Now()
	if err != nil {
		return err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	clear(k.waiting[:len(batch)])
	k.waiting, k.stored = k.waiting[len(batch):], k.stored+Ticket(len(batch))
	return nil
}

// nextBatch returns the oldest scores, which can no longer change.
func (k *Keeper) nextBatch() []storage.Score {
	k.mu.Lock()
	defer k.mu.Unlock()
	batch := slices.Clone(k.waiting[:min(len(k.waiting), batchSize)])
	for _, s := range batch {
		if at := (slot{s.Board, s.Keep, s.User}); k.open[at] <= k.stored+Ticket(len(batch)) {
			delete(k.open, at)
		}
	}
	return batch
}

// Wait tries to store the scores up to a ticket until it has, or ctx ends.
func (k *Keeper) Wait(ctx context.Context, ticket Ticket) error {
	for k.catchUp(ctx, ticket) != nil {
		select {
		case <-time.After(retryPause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// Start stores scores as they come. Stop takes no more, tries to store the rest
// until its context ends, and then fails if any are left. It may be called again.
func (k *Keeper) Start() (stop func(context.Context) error) {
	k.pause = retryPause
	running, cancel := context.WithCancel(context.Background())
	var task sync.WaitGroup
	task.Go(func() {
		for {
			select {
			case <-k.woken:
				_ = k.Wait(running, k.progress().added) // it fails only when stopped
			case <-running.Done():
				return
			}
		}
	})
	return func(ctx context.Context) error {
		k.mu.Lock()
		k.closed = true
		k.mu.Unlock()
		err := k.Wait(ctx, k.progress().added)
		cancel()
		task.Wait()
		if waiting, _ := k.Backlog(); err != nil && waiting > 0 {
			return fmt.Errorf("umpire: %d scores were not stored, as the database was out of reach", waiting)
		}
		return nil
	}
}
