package movement

import (
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/wire"
)

const (
	// maxCorrection is the largest, in metres, that single precision carries well. Beyond it the owner is reset.
	maxCorrection = 1000
	// maxUnacknowledged is how many corrections may be in flight. Beyond it the owner is reset.
	maxUnacknowledged = 256
)

// A ledger relates an owner's claims to the head. It works on the entity's CorrectionState, and between moves keeps
//
//	Head + gap = ClientPosition + Unacknowledged + unsent
//
// so whatever the server changes or refuses becomes a correction, and is never charged twice.
type ledger struct {
	*components.CorrectionState // as of the mover's last observe

	gap    r3.Vec // from the head to where the owner claims to be, when a wall or gravity keeps them apart
	unsent r3.Vec
	due    uint8 // what to send at the next sync, however small: wire.HasPosition and the rest

	epochs   uint32 // so far. It outlasts the component.
	resetDue bool

	// Corrections are counted from the last reset, in wire.ProgressUnit.
	sent     []correction // not yet applied in full, oldest first
	progress uint64
	base     uint64        // where the count of the epoch being played starts
	ignored  time.Duration // client time since the owner had the oldest correction

	rewinds []rewind // sent, and not yet reached by playback
}

type correction struct {
	delta r3.Vec
	tick  uint64
}

// A rewind is an epoch that was begun ahead of playback, at one of the owner's own claims.
type rewind struct {
	at   r3.Vec
	base uint64
}

// overwritten reports whether the component is not the one that the ledger has been keeping.
func (l *ledger) overwritten() bool { return l.Epoch != l.epochs }

// restart puts the head at a position. A reset must follow.
func (l *ledger) restart(at r3.Vec) { l.Head, l.ServerPosition = at, at }

// reset begins a new epoch, which the next sync starts at the head.
func (l *ledger) reset() {
	*l = ledger{CorrectionState: l.CorrectionState, epochs: l.epochs + 1, resetDue: true, sent: l.sent[:0]}
	l.Epoch, l.ClientPosition, l.Unacknowledged = l.epochs, l.Head, r3.Vec{}
}

// resetSent notes that the owner has been sent the head.
func (l *ledger) resetSent() {
	l.resetDue, l.due, l.gap, l.unsent, l.ClientPosition = false, 0, r3.Vec{}, r3.Vec{}, l.Head
}

// plays reports whether moves of an epoch count.
func (l *ledger) plays(epoch uint32) bool {
	return !l.resetDue && epoch == l.Epoch-uint32(len(l.rewinds))
}

// target returns where the owner claims to be, once they have applied every correction.
func (l *ledger) target() r3.Vec { return r3.Add(l.Head, l.gap) }

// outstanding returns the sum of the corrections that the owner has yet to apply.
func (l *ledger) outstanding() r3.Vec { return r3.Add(l.Unacknowledged, l.unsent) }

// shift moves the head, and owes the owner the difference.
func (l *ledger) shift(by r3.Vec) { l.Head, l.unsent = r3.Add(l.Head, by), r3.Add(l.unsent, by) }

// displace moves the head, and owes the owner nothing.
func (l *ledger) displace(by r3.Vec) { l.Head, l.gap = r3.Add(l.Head, by), r3.Sub(l.gap, by) }

// concede takes part of the gap off the owner's path.
func (l *ledger) concede(part r3.Vec) { l.gap, l.unsent = r3.Sub(l.gap, part), r3.Sub(l.unsent, part) }

// commit makes a move's outcome the head. What differs from the claim, gap apart, is owed to the owner.
func (l *ledger) commit(claim, outcome r3.Vec) {
	l.Head, l.unsent = outcome, r3.Add(l.unsent, r3.Sub(r3.Add(outcome, l.gap), claim))
}

// count returns the progress of an owner who has applied all that was sent.
func (l *ledger) count() uint64 {
	return (l.progress/wire.ProgressUnit + uint64(len(l.sent))) * wire.ProgressUnit
}

// acknowledge takes the owner's progress in the epoch being played. It counts
// only against what was sent, and reports whether the claim was possible.
func (l *ledger) acknowledge(progress uint64) (possible bool) {
	most := l.count() - l.base
	possible = l.progress-l.base <= progress && progress <= most
	progress = max(l.base+min(progress, most), l.progress)
	l.Unacknowledged = l.remaining(progress)
	if finished := int(progress/wire.ProgressUnit - l.progress/wire.ProgressUnit); finished > 0 {
		l.sent, l.ignored = slices.Delete(l.sent, 0, finished), 0
	}
	l.progress = progress
	return possible
}

// remaining returns the sum of the corrections that are left at some progress, from the present one up to count.
func (l *ledger) remaining(progress uint64) (sum r3.Vec) {
	share := 1 - float64(progress%wire.ProgressUnit)/wire.ProgressUnit
	for _, sent := range l.sent[progress/wire.ProgressUnit-l.progress/wire.ProgressUnit:] {
		sum, share = r3.Add(sum, r3.Scale(share, sent.delta)), 1
	}
	return sum
}

// ignoredFor adds a move's time, if its owner had a correction that they have not applied, and returns the total.
func (l *ledger) ignoredFor(acked uint64, delta time.Duration) time.Duration {
	if len(l.sent) > 0 && acked >= l.sent[0].tick {
		l.ignored += delta
	}
	return l.ignored
}

// overloaded reports whether a reset would serve better than one more correction.
func (l *ledger) overloaded() bool {
	return !geom.Within(l.unsent, maxCorrection) || len(l.sent) >= maxUnacknowledged
}

// send moves what is unsent to the corrections in flight, unless it is shorter than least, in metres.
func (l *ledger) send(tick uint64, least float64) (delta r3.Vec, ok bool) {
	if geom.Length(l.unsent) < least {
		return r3.Vec{}, false
	}
	delta = wire.Round32(l.unsent)
	l.sent = append(l.sent, correction{delta, tick})
	l.Unacknowledged, l.unsent = r3.Add(l.Unacknowledged, delta), r3.Sub(l.unsent, delta)
	return delta, true
}

// rewind begins a new epoch at a claim, which has every correction that was sent. The last epoch plays on until cut.
func (l *ledger) rewind(at r3.Vec) {
	l.epochs++
	l.Epoch, l.rewinds = l.epochs, append(l.rewinds, rewind{at, l.count()})
}

// cut ends the epoch being played, and reports whether a rewind had begun the next.
func (l *ledger) cut() bool {
	if len(l.rewinds) == 0 {
		return false
	}
	next := l.rewinds[0]
	l.acknowledge(next.base - l.base)
	l.ClientPosition, l.base, l.rewinds = next.at, next.base, slices.Delete(l.rewinds, 0, 1)
	return true
}
