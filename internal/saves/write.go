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
	// scoreBytes is how many bytes of a save take as long to write as one score may.
	scoreBytes = 1 << 10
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
		k.mu.Lock()
		wait, ready := l.nextWrite()
		k.mu.Unlock()
		if ready {
			return true
		}
		var due <-chan time.Time
		if wait > 0 {
			due = time.After(wait)
		}
		select {
		case <-due:
		case <-l.wake:
		case <-l.done:
			return false
		case <-k.ctx.Done():
			return false
		}
	}
}

// nextWrite reports whether a batch is ready, and if not when to look again, or 0 for when woken. It needs Keeper.mu.
func (l *Ledger) nextWrite() (wait time.Duration, ready bool) {
	switch {
	case l.sending != nil:
		return 0, true
	case l.needsSnapshot():
		return l.askForCheckpoint(), false
	case l.next == nil:
		return 0, false
	}
	wait = l.next.due()
	if wait <= 0 {
		l.sending, l.next = l.next, nil
	}
	return wait, wait <= 0
}

// due returns how much longer a batch may gather changes.
func (b *batch) due() time.Duration {
	if b.urgent {
		return 0
	}
	return writeDelay - time.Since(b.began)
}

// writeAll is a stepped ledger's writer.
func (l *Ledger) writeAll() {
	for l.hasWork() && l.write() == nil {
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

	if b.prepared == nil {
		b.prepared = l.prepare(b)
	}
	var err error
	if b.prepared.Writer != "" || len(b.prepared.Release) > 0 {
		limit := callTime + time.Duration((b.bytes+b.room.size()+scoreBytes*len(b.scores))/slowestRate)*time.Second
		err = k.call(k.ctx, limit, func(ctx context.Context) error { return k.Store.Write(ctx, *b.prepared) })
	}
	switch {
	case err == nil:
		k.share(b.prepared)
		l.stored(b)
	case isAnswer(err):
		l.abandon(b, err)
	default:
		return err
	}
	return nil
}

// prepare puts a batch in the store's terms.
func (l *Ledger) prepare(b *batch) *storage.Batch {
	prepared := &storage.Batch{Scores: b.scores}
	for s, data := range b.changes {
		value := s.hold.rows[s.name].with(data)
		prepared.Writes = append(prepared.Writes, storage.Write{Owner: s.hold.owner, Name: s.name, Fence: s.hold.fence, Value: value})
	}
	for _, h := range b.left {
		prepared.Release = append(prepared.Release, h.fence)
	}
	prepared.Room = l.prepareRoom(b.room)
	if len(prepared.Writes)+len(prepared.Scores) > 0 || prepared.Room != nil { // a release alone is safe to repeat
		l.series.seq++
		prepared.Writer, prepared.Seq = l.series.writer, l.series.seq
	}
	return prepared
}

// share lets the server's other rooms see what a batch has stored.
func (k *Keeper) share(stored *storage.Batch) {
	for _, w := range stored.Writes {
		if w.Owner == storage.Game {
			k.shareGame(map[string]storage.Value{w.Name: w.Value})
		}
	}
	if len(stored.Scores) > 0 {
		k.Boards.Forget()
	}
}

func (l *Ledger) stored(b *batch) {
	k := l.keeper
	k.mu.Lock()
	defer k.mu.Unlock()
	if b.prepared.Writer != "" {
		k.written++
	}
	close(b.settled)
	l.sending = nil
	k.backlog -= b.bytes
	for _, h := range b.left {
		h.end()
	}
	if b.serial > 0 {
		l.tell(host.SaveNews{Stored: b.serial})
	}
	if l.closed && l.next == nil {
		k.ledgers = slices.DeleteFunc(k.ledgers, func(other *Ledger) bool { return other == l })
		k.idle = append(k.idle, l.series)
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
	refused.dropped, rest.dropped = true, true
	close(refused.settled)
	close(rest.settled)
	l.sending, l.next = nil, newBatch()
	l.next.left, l.next.urgent = append(refused.left, rest.left...), true
}

// isAnswer reports whether an error is the store's own word, and no sign of an outage.
func isAnswer(err error) bool {
	_, held := errors.AsType[*storage.HeldError](err)
	_, lost := errors.AsType[*storage.LostError](err)
	return held || lost || errors.Is(err, storage.ErrInvalid)
}
