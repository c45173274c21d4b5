package seat

import (
	"testing"
	"time"

	"github.com/umpire/umpire/internal/wire"
)

func TestCallsKeepTheirDistanceWithinTheirWindow(t *testing.T) {
	var s spacing
	s.played(&Entry{At: time.Second, Clock: 5 * time.Second}, 0, 300*ms)
	for at, want := range map[time.Duration]time.Duration{1100 * ms: 5100 * ms, time.Minute: 5300 * ms} {
		if got := s.turn(&Entry{At: at}); got != want {
			t.Errorf("a call made at %v has its turn at %v, want %v", at, got, want)
		}
	}
	if got := s.turn(&Entry{Op: wire.Op{Index: 1}, At: 1100 * ms}); got != 0 {
		t.Errorf("another RPC waits until %v", got)
	}
	s.restart()
	if got := s.turn(&Entry{}); got != 5300*ms {
		t.Errorf("the first call of a new connection has its turn at %v, want 5.3s", got)
	}
}

func TestOldCallsAreForgotten(t *testing.T) {
	var s spacing
	for i := range 10_000 {
		s.played(&Entry{Op: wire.Op{Index: uint32(i)}, Clock: time.Duration(i) * ms}, 0, 10*ms)
	}
	if len(s.last) > 50 {
		t.Errorf("%d calls are remembered", len(s.last))
	}
}
