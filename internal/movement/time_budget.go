package movement

import (
	"time"

	"github.com/umpire/umpire/internal/seat"
)

// A timeBudget is an entity's own account of time. Each owner's timeline keeps to real
// time, but without this two of them could take turns at earning silence and catching it up.
type timeBudget struct {
	ahead time.Duration // how much more time it has moved for than has passed, since it was last behind
	spent bool
}

// pass accounts for a tick, in which the entity moved for some time. It may get ahead by as much as a stall puts it behind.
func (b *timeBudget) pass(elapsed, played, grace time.Duration) {
	b.ahead = max(b.ahead+played-time.Duration(float64(elapsed)*seat.Drift), 0)
	b.spent = b.ahead > grace+seat.SendSlack
}

// start notes that the game has placed or released the entity. Its owner can have made
// no move from here until now, so a silence before that leaves it nothing to catch up.
func (b *timeBudget) start(grace time.Duration) { b.ahead = max(b.ahead, grace+seat.SendSlack) }

// hold keeps a timeline from catching up while the budget is spent.
func (b *timeBudget) hold(timeline *seat.Timeline) {
	if b.spent {
		timeline.Held = true
	}
}
