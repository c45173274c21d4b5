package saves

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/storage"
)

const (
	// writeDelay is how long changes gather, unless somebody is waiting for them. It leaves a slow write time to be within 5 s.
	writeDelay = 2 * time.Second
	// A failed write is tried again after a pause, which doubles from the shortest to the longest.
	shortestPause, longestPause = 10 * time.Millisecond, time.Second
	// slowestRate is the bytes a second below which a large batch is taken to have failed.
	slowestRate = 1 << 20
)

// run is a ledger's writer. It has one batch under way at a time.
func (l *Ledger) run() {
	ctx := l.keeper.ctx
	for l.awaitBatch() {
		for pause := shortestPause; ; pause = min(2*pause, longestPause) {
			err := l.write()
			if err == nil {
				break
			}
			if isAnswer(err) { // another server is updating the whole game's saves, which is soon over
				pause = shortestPause
			}
			if !sleep(ctx, pause/2+rand.N(pause/2)) {
				return
			}
		}
	}
}

// awaitBatch reports false if there will be no more.
func (l *Ledger) awaitBatch() bool {
	k := l.keeper
	for {
		var due <-chan time.Time
		k.mu.Lock()
		b := l.next
		urgent := b != nil && b.urgent
		k.mu.Unlock()
		if urgent {
			return true
		}
		if b != nil {
			due = time.After(writeDelay - time.Since(b.began))
		}
		select {
		case <-due:
			return true
		case <-l.wake:
		case <-l.done:
			return false
		case <-k.ctx.Done():
			return false
		}
	}
}

func (l *Ledger) hasWork() bool {
	l.keeper.mu.Lock()
	defer l.keeper.mu.Unlock()
	return l.sending != nil || l.next != nil
}

// write makes one attempt at the oldest batch. An error means that it must be tried again.
//
// A call that fails may yet have been stored. So the very same batch is sent until the store answers,
// and the store knows it by its number, even if its leases have since passed to others.
func (l *Ledger) write() error {
	k := l.keeper
	k.mu.Lock()
	if l.sending == nil {
		l.sending, l.next = l.next, nil
	}
	b := l.sending
	k.mu.Unlock()

	if len(b.updates) > 0 {
		if !k.takeGameTurn(k.ctx) {
			return k.ctx.Err()
		}
		defer k.endGameTurn()
	}
	var game map[string]storage.Value
	var err error
	if b.prepared == nil {
		game, err = l.prepare(b)
	}
	if err == nil && len(b.prepared.Writes)+len(b.prepared.Release) > 0 {
		limit := callTime + time.Duration(b.bytes/slowestRate)*time.Second
		err = k.call(k.ctx, limit, func(ctx context.Context) error { return k.Store.Write(ctx, *b.prepared) })
	}
	lost, refused := errors.AsType[*storage.LostError](err)
	switch {
	case err == nil:
		k.shareGame(game)
		l.stored(b)
	case refused && slices.Equal(lost.Fences, []storage.Fence{b.gameAt}): // the updates must be made anew
		b.prepared = nil
		b.overtaken++
		return err
	case refused || errors.Is(err, storage.ErrInvalid):
		l.abandon(b, err)
	default:
		return err
	}
	return nil
}

// prepare puts a batch in the store's terms. It returns what its updates make of the whole game's saves.
func (l *Ledger) prepare(b *batch) (game map[string]storage.Value, err error) {
	var prepared storage.Batch
	if len(b.updates) > 0 {
		game, err = l.applyUpdates(b)
		if err != nil {
			return nil, err
		}
		for name, value := range game {
			prepared.Writes = append(prepared.Writes, storage.Write{Owner: storage.Game, Name: name, Fence: b.gameAt, Value: value})
		}
		prepared.Release = append(prepared.Release, b.gameAt)
	}
	for s, data := range b.changes {
		value := s.hold.rows[s.name].with(data)
		prepared.Writes = append(prepared.Writes, storage.Write{Owner: s.hold.owner, Name: s.name, Fence: s.hold.fence, Value: value})
	}
	for _, h := range b.left {
		prepared.Release = append(prepared.Release, h.fence)
	}
	if len(prepared.Writes) > 0 { // a release alone is safe to repeat
		prepared.Writer, prepared.Seq = l.id, l.seq+1
	}
	b.prepared = &prepared
	return game, nil
}

func (l *Ledger) stored(b *batch) {
	k := l.keeper
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(b.prepared.Writes) > 0 {
		l.seq++
		k.written++
	}
	l.sending = nil
	k.backlog -= b.bytes
	for _, h := range b.left {
		h.end()
	}
	if b.serial > 0 {
		l.tell(host.SaveNews{Stored: b.serial, Updated: b.outcomes})
	}
	if l.closed && l.next == nil {
		k.ledgers = slices.DeleteFunc(k.ledgers, func(other *Ledger) bool { return other == l })
		close(l.done)
	}
}

// abandon drops a batch that the store has refused, and every tick after it. Any of the room's other saves
// may have had something from the one that is lost, at once or by way of the match, so to store them could
// duplicate it. They stay as the last batch left them, and are let go.
func (l *Ledger) abandon(refused *batch, why error) {
	k := l.keeper
	l.room.Log.Error("the store refused the room's saves, so it closes, and they stay as last written", "error", why, "unwritten_for", time.Since(refused.began).Round(time.Millisecond))
	k.mu.Lock()
	defer k.mu.Unlock()
	l.tell(host.SaveNews{Lost: true})
	l.close()
	rest := l.gather(true)
	k.backlog -= refused.bytes + rest.bytes
	k.lost++
	l.sending, l.next = nil, &batch{left: append(refused.left, rest.left...), urgent: true}
}

// isAnswer reports whether an error is the store's own word, and no sign of an outage.
func isAnswer(err error) bool {
	_, held := errors.AsType[*storage.HeldError](err)
	_, lost := errors.AsType[*storage.LostError](err)
	return held || lost || errors.Is(err, storage.ErrInvalid)
}
