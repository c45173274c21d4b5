package seat

import (
	"iter"
	"time"

	"github.com/umpire/umpire/internal/wire"
)

const (
	// A seat reads no further op in a tick once it has this many inputs for sets, or bytes of them.
	maxStamps, maxStampBytes = 1024, 64 << 10
	// maxStampWait bounds how long a call waits for the tick of the input before it.
	maxStampWait = 250 * time.Millisecond
)

// stamps are a client's inputs for sets. Each is stamped with the tick that it is for, so none goes on the timeline.
type stamps struct {
	ops  []wire.Op
	data []byte
	last uint64 // the tick of the newest
}

func (s *stamps) full() bool { return len(s.ops) >= maxStamps || len(s.data) >= maxStampBytes }

func (s *stamps) add(op wire.Op) {
	start := len(s.data)
	s.data = append(s.data, op.Data...)
	op.Data = s.data[start:]
	s.ops, s.last = append(s.ops, op), op.Number
}

// due returns when a call that arrives now may run: at the tick that its client was playing, since that is what they saw.
func (s *stamps) due(tick uint64, c *Config) time.Duration {
	return min(c.Time(min(s.last, tick+uint64(c.TickRate))), c.Time(tick)+maxStampWait)
}

// TakeStamped yields the inputs for sets that have arrived since it was last called.
func (s *Seat) TakeStamped() iter.Seq[*wire.Op] {
	return func(yield func(*wire.Op) bool) {
		for i := 0; i < len(s.stamps.ops) && !s.Ended(); i++ {
			if !yield(&s.stamps.ops[i]) {
				break
			}
		}
		clear(s.stamps.ops)
		s.stamps.ops, s.stamps.data = s.stamps.ops[:0], emptied(s.stamps.data)
	}
}
