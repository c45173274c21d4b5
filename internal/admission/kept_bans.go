package admission

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/storage"
)

const (
	// mostUnkept bounds the bans that wait for the store. More are enforced, and not kept.
	mostUnkept  = 1 << 16
	bansAtOnce  = 256
	keepTimeout = 5 * time.Second
	keepAgain   = time.Second
)

// KeptBans writes the bans that a server learns of to its store, so that they outlast
// it, and the directory too. It is safe for concurrent use.
type KeptBans struct {
	store  storage.Store
	log    *slog.Logger
	loaded []directory.Ban
	woken  chan struct{}

	mu      sync.Mutex
	waiting map[string]storage.Ban // the newest on each subject
}

// LoadBans reads those that the store has.
func LoadBans(ctx context.Context, store storage.Store, log *slog.Logger) (*KeptBans, error) {
	stored, err := store.Bans(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading the bans: %w", err)
	}
	k := &KeptBans{store: store, log: log, woken: make(chan struct{}, 1), waiting: map[string]storage.Ban{}}
	for _, b := range stored {
		k.loaded = append(k.loaded, directory.Ban{Subject: b.Subject, Guest: b.Guest, Reason: b.Reason, Made: b.Made.UnixMicro(), Until: b.Until})
	}
	return k, nil
}

// Start gives a member that has yet to start the bans that were loaded, and writes those given to Keep.
// Stop tries to write the rest until its context ends, and then fails if any are left. It may be called again.
func (k *KeptBans) Start(member *directory.Member) (stop func(context.Context) error) {
	member.Recall(k.loaded)
	k.loaded = nil
	running, cancel := context.WithCancel(context.Background())
	var task sync.WaitGroup
	task.Go(func() {
		for {
			select {
			case <-k.woken:
				k.writeAll(running)
			case <-running.Done():
				return
			}
		}
	})
	return func(ctx context.Context) error {
		cancel()
		task.Wait()
		if !k.writeAll(ctx) {
			return fmt.Errorf("umpire: some bans were not stored, as the database was out of reach: %w", ctx.Err())
		}
		return nil
	}
}

// Keep queues a ban, or the record that lifts one. It never waits.
func (k *KeptBans) Keep(b directory.Ban) {
	k.mu.Lock()
	defer k.mu.Unlock()
	last, replaces := k.waiting[b.Subject]
	if err := storage.CheckKeys(b.Subject); err != nil || !replaces && len(k.waiting) >= mostUnkept {
		k.log.Error("a ban will not outlast the server", "waiting", len(k.waiting), "error", err)
		return
	}
	if made := time.UnixMicro(b.Made); !replaces || made.After(last.Made) {
		k.waiting[b.Subject] = storage.Ban{Subject: b.Subject, Guest: b.Guest, Reason: b.Reason, Made: made, Until: b.Until}
	}
	select {
	case k.woken <- struct{}{}:
	default:
	}
}

// writeAll reports whether it left none waiting before ctx ended.
func (k *KeptBans) writeAll(ctx context.Context) bool {
	for warned := false; ; warned = true {
		err := k.write(ctx)
		if err == nil || ctx.Err() != nil {
			return err == nil
		}
		if !warned {
			k.log.Warn("bans are in force, and waiting for the database", "error", err)
		}
		select {
		case <-time.After(keepAgain):
		case <-ctx.Done():
			return false
		}
	}
}

func (k *KeptBans) write(ctx context.Context) error {
	k.mu.Lock()
	all := slices.Collect(maps.Values(k.waiting))
	k.mu.Unlock()
	for some := range slices.Chunk(all, bansAtOnce) {
		ctx, cancel := context.WithTimeout(ctx, keepTimeout)
		err := k.store.PutBans(ctx, some)
		cancel()
		if err != nil {
			return err
		}
		k.mu.Lock()
		for _, ban := range some {
			if k.waiting[ban.Subject].Made.Equal(ban.Made) {
				delete(k.waiting, ban.Subject)
			}
		}
		k.mu.Unlock()
	}
	return nil
}
