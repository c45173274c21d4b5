package saves

import (
	"time"

	"github.com/umpire/umpire/internal/inspector"
)

// Figures describes the backlog. It returns nil for a nil keeper.
func (k *Keeper) Figures() *inspector.Saves {
	if k == nil {
		return nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	f := &inspector.Saves{Up: !k.down, Held: len(k.holds), Bytes: k.backlog, Writes: k.written, Errors: k.failed, Lost: k.lost, ScoresRefused: k.refused}
	for _, l := range k.ledgers {
		if l.borrower != nil {
			f.Waiting++
		}
		for _, b := range []*batch{l.sending, l.next} {
			if b != nil && len(b.changes)+len(b.scores) > 0 {
				f.Waiting += len(b.changes)
				f.Scores += len(b.scores)
				f.OldestSeconds = max(f.OldestSeconds, time.Since(b.began).Seconds())
			}
		}
	}
	return f
}
