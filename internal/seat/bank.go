package seat

import "time"

const (
	// drift is how much faster than the server's an honest clock may run.
	drift = 1.005
	// sendSlack widens the bank, since the burst after an outage also holds the update that was due anyway.
	sendSlack = 50 * time.Millisecond
	// maxSilence is the longest outage that excuses an overdraft. No link outlives it.
	maxSilence = 30 * time.Second
	// burstWindow is how often an overdrawn bank checks whether the burst is over.
	burstWindow = 100 * time.Millisecond
)

// An Overdraft says why a step's time was not paid for.
type Overdraft uint8

// The reasons.
const (
	Paid      Overdraft = iota
	Outage              // the link was silent for longer than the grace period
	FastClock           // the client claims time that never passed
)

// A bank holds the time that a client may still claim. Server time fills it,
// and steps spend it as they arrive, so the timeline holds only time that is paid for.
type bank struct {
	capacity time.Duration
	filled   time.Duration // in total
	// movable is what moves may still spend. Idle time takes none: a cheat need not own up
	// to it, and a hidden tab may report it only after a move that it had left unsent.
	movable time.Duration
	// balance is what is left after idle time too, and keeps the clock. It may pass
	// capacity, so that an idle stretch can be paid for in full.
	// The excess is forfeited when the client next acts.
	balance time.Duration
	// unclaimed is like balance but never forfeited. It tells an outage from a fast clock.
	unclaimed time.Duration

	overdraft     Overdraft
	windowEnd     time.Duration // in filled time
	windowClaimed time.Duration
}

func newBank(grace time.Duration) bank {
	capacity := grace + sendSlack
	return bank{capacity: capacity, filled: capacity, movable: capacity, balance: capacity, unclaimed: capacity}
}

func (b *bank) fill(elapsed time.Duration) {
	income := time.Duration(float64(elapsed) * drift)
	b.filled += income
	b.balance += income
	b.movable = min(b.movable+income, b.capacity)
	b.unclaimed = min(b.unclaimed+income, maxSilence)
}

// clock returns the time spent or forfeited. Between two of an honest client's
// actions it advances by at least the time between them, and for any client it
// stays within the capacity of the server's time.
func (b *bank) clock() time.Duration {
	b.balance = min(b.balance, b.capacity)
	return b.filled - b.balance
}

func (b *bank) spendIdle(d time.Duration) {
	b.balance -= min(d, b.balance)
	b.unclaimed = max(b.unclaimed-d, min(b.unclaimed, b.capacity))
}

// spend pays for a step that moves something, unless the queue is too long.
// Once overdrawn it refuses a whole stretch, so that one correction covers it.
func (b *bank) spend(d time.Duration, queueFull bool) Overdraft {
	b.balance = min(b.balance, b.capacity)
	b.unclaimed = max(b.unclaimed-d, -b.capacity)
	if b.overdraft != Paid && b.filled >= b.windowEnd {
		burstOver := b.overdraft == FastClock || b.windowClaimed <= 2*burstWindow
		if burstOver && b.movable >= b.capacity/4 {
			b.overdraft = Paid
		}
		b.windowEnd, b.windowClaimed = b.filled+burstWindow, 0
	}
	if b.overdraft == Paid {
		if d <= b.movable && !queueFull {
			b.movable, b.balance = b.movable-d, max(b.balance-d, 0)
			return Paid
		}
		b.overdraft, b.windowEnd, b.windowClaimed = Outage, b.filled+burstWindow, 0
	}
	if b.unclaimed < 0 {
		b.overdraft = FastClock
	}
	b.windowClaimed += d
	return b.overdraft
}
