package movement

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
)

func newLedger() *ledger {
	l := &ledger{CorrectionState: &components.CorrectionState{}}
	l.reset()
	l.resetSent()
	return l
}

func (l *ledger) nudge(x float64) {
	l.shift(r3.Vec{X: x})
	l.send(1, 0)
}

// claim is a move to a position that no rule objects to.
func (l *ledger) claim(x float64) {
	l.ClientPosition = r3.Vec{X: x}
	to := r3.Add(l.ClientPosition, l.outstanding())
	l.commit(to, to)
}

func TestACorrectionCountsOnceHoweverItIsApplied(t *testing.T) {
	l := newLedger()
	l.nudge(4)
	l.nudge(2)
	for _, c := range []struct {
		progress uint64
		owner    float64
	}{{0, 0}, {64, 1}, {256, 4}, {384, 5}, {512, 6}} {
		if !l.acknowledge(c.progress) {
			t.Fatalf("progress %d is refused", c.progress)
		}
		l.claim(c.owner)
		near(t, fmt.Sprint("the head at progress ", c.progress), l.Head.X, 6, 1e-9)
	}
}

func TestOnlyWhatWasSentCanBeAcknowledged(t *testing.T) {
	l := newLedger()
	l.nudge(4)
	if l.acknowledge(math.MaxUint64) || l.progress != 256 {
		t.Errorf("an endless progress is possible, or leaves %d", l.progress)
	}
	if l.acknowledge(0) || l.Unacknowledged.X != 0 {
		t.Errorf("progress can be taken back, and leaves %v to apply again", l.Unacknowledged)
	}
}

func TestSmallCorrectionsAddUpUntilTheyAreWorthSending(t *testing.T) {
	l, sent := newLedger(), 0
	for range 10 {
		l.shift(r3.Vec{X: 0.02})
		if _, ok := l.send(1, 0.05); ok {
			sent++
		}
	}
	if sent != 3 || math.Abs(l.outstanding().X-0.2) > 1e-9 {
		t.Errorf("%d corrections, and %v outstanding; want 3 and 0.2", sent, l.outstanding())
	}
}

func TestARewoundEpochPlaysOnUntilItIsCut(t *testing.T) {
	l := newLedger()
	old := l.Epoch
	l.nudge(4)
	l.rewind(r3.Vec{X: 10 + 4})
	l.nudge(1) // the owner gets this one in the new epoch
	if !l.plays(old) || l.plays(l.Epoch) {
		t.Fatal("the new epoch plays before the old one has ended")
	}
	l.claim(10)
	if !l.cut() || l.plays(old) || !l.plays(l.Epoch) {
		t.Fatal("the cut does not begin the new epoch")
	}
	l.claim(14)
	near(t, "the head before the last correction is applied", l.Head.X, 15, 1e-9)
	l.acknowledge(256)
	l.claim(15)
	near(t, "the head after it", l.Head.X, 15, 1e-9)
}
