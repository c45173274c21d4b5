package saves

import (
	"context"
	"fmt"
	"time"

	"github.com/umpire/umpire/internal/boards"
	"github.com/umpire/umpire/internal/storage"
)

// maxScores bounds the scores that gather in one ledger. A room that has more closes, and they are all still stored.
const maxScores = 1 << 16

// A scoreSlot is one user's entry on one board.
type scoreSlot struct {
	board storage.Board
	keep  storage.Keep
	user  string
}

// stamp returns the time of a new score. Each is later than the last, so that the order
// of two in one tick decides a tie, and which is the latest. It needs Keeper.mu.
func (k *Keeper) stamp() time.Time {
	k.latest = time.UnixMicro(max(time.Now().UnixMicro(), k.latest.UnixMicro()+1))
	return k.latest
}

// add merges one user's scores that have no ID, so that however long they wait, they take the space of one.
func (b *batch) add(s storage.Score) {
	at := scoreSlot{s.Board, s.Keep, s.User}
	if i, ok := b.folded[at]; ok && s.ID == "" {
		into := &b.scores[i]
		both := s.Board.Combine(s.Keep, into.Entry(), s.Entry())
		into.Name, into.Value, into.At = both.Name, both.Score, both.At
		return
	}
	if b.folded == nil {
		b.folded = map[scoreSlot]int{}
	}
	delete(b.folded, at) // nothing may overtake this one
	if s.ID == "" {
		b.folded[at] = len(b.scores)
	}
	b.scores = append(b.scores, s)
}

// Submit counts a score from outside any room, and waits until it is stored. If ctx ends first, it still will be.
func (k *Keeper) Submit(ctx context.Context, score boards.Submission) error {
	if err := score.Check(); err != nil || score.Ignored() {
		return err
	}
	k.mu.Lock()
	l := k.own
	if l.closed || l.next != nil && len(l.next.scores) >= maxScores {
		k.refused++
		k.mu.Unlock()
		return fmt.Errorf("%w: too many scores wait for the database, or the server has stopped", boards.ErrUnavailable)
	}
	b := l.gather(true)
	b.add(score.At(k.stamp()))
	k.mu.Unlock()
	return k.await(ctx, b)
}

// AwaitScores waits for those that the server has been given so far, for as long as a read may take.
func (k *Keeper) AwaitScores(ctx context.Context) error {
	var waiting []*batch
	k.mu.Lock()
	for _, l := range k.ledgers {
		for _, b := range []*batch{l.sending, l.next} {
			if b != nil && len(b.scores) > 0 {
				waiting = append(waiting, b)
			}
		}
	}
	k.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, boards.Timeout)
	defer cancel()
	for _, b := range waiting {
		if k.await(ctx, b) != nil {
			return boards.ErrUnavailable
		}
	}
	return nil
}

func (k *Keeper) await(ctx context.Context, b *batch) error {
	select {
	case <-b.settled:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-k.ctx.Done():
		return boards.ErrUnavailable
	}
}
