package boards

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/storage"
)

const (
	// mostEntries bounds an answer, since a client may have chosen its size.
	mostEntries = 1000
	// mostReaders leaves some of the database's connections for saves.
	mostReaders = 4
	// Timeout is how long a read may wait.
	Timeout = 5 * time.Second
	// ShareTime is how long a server's rooms share one reading of a board's top.
	ShareTime = time.Second
)

// A Reader reads one server's boards. It is safe for concurrent use.
type Reader struct {
	store    storage.Store
	log      *slog.Logger
	share    time.Duration
	warnings rate.Sometimes
	readers  chan struct{}

	mu    sync.Mutex
	tops  *sync.Map // of []Entry, by top; it is replaced, so a read that was under way adds to one that nobody uses
	since time.Time
}

type top struct {
	board storage.Board
	n     int
}

// NewReader returns a reader whose rooms share a board's top for a time.
func NewReader(store storage.Store, log *slog.Logger, share time.Duration) *Reader {
	return &Reader{store: store, log: log, share: share, warnings: rate.Sometimes{Interval: 10 * time.Second}, readers: make(chan struct{}, mostReaders)}
}

// Serve answers rooms' questions.
func (r *Reader) Serve(x *exchange.Exchange) {
	Read.Serve(x, func(ctx context.Context, q Query) ([]Entry, error) {
		if q.Around {
			return r.Read(ctx, q)
		}
		return r.read(ctx, q, r.sharedTops())
	})
}

// Forget says that this server has changed a board, so that later reads show that.
func (r *Reader) Forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tops = nil
}

func (r *Reader) sharedTops() *sync.Map {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tops == nil || time.Since(r.since) >= r.share {
		r.tops, r.since = new(sync.Map), time.Now()
	}
	return r.tops
}

// Read answers a query from the database.
func (r *Reader) Read(ctx context.Context, q Query) ([]Entry, error) {
	return r.read(ctx, q, new(sync.Map))
}

func (r *Reader) read(ctx context.Context, q Query, shared *sync.Map) ([]Entry, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	key := top{q.Spec.At(time.Now()), min(max(q.N, 0), mostEntries)}
	if err := storage.CheckKeys(key.board.Season, q.User); err != nil {
		return nil, err
	}
	select {
	case r.readers <- struct{}{}:
		defer func() { <-r.readers }()
	case <-ctx.Done():
		return nil, ErrUnavailable
	}
	if known, ok := shared.Load(key); ok { // perhaps from those whom this one waited for
		return known.([]Entry), nil
	}
	var found []storage.Entry
	var err error
	if q.Around {
		found, err = r.store.Around(ctx, key.board, q.User, min(key.n, mostEntries/2))
	} else {
		found, err = r.store.Top(ctx, key.board, key.n)
	}
	if err != nil {
		if !errors.Is(ctx.Err(), context.Canceled) {
			r.warnings.Do(func() { r.log.Warn("could not read a leaderboard", "board", key.board.Name, "error", err) })
		}
		return nil, ErrUnavailable
	}
	entries := make([]Entry, len(found))
	for i, e := range found {
		entries[i] = Entry{Rank: e.Rank, Name: e.Name, Score: int(e.Score), Me: q.Around && e.User == q.User, User: e.User}
	}
	shared.Store(key, entries)
	return entries, nil
}
