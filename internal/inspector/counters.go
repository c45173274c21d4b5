package inspector

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// A game may invent names without end, so a set of counters keeps the first
	// maxLabels, cut to maxLabelBytes, and adds the rest up as otherLabel.
	maxLabels, maxLabelBytes = 64, 64
	otherLabel               = "(other)"
)

// counters is a bounded set of named counters, safe for concurrent use.
type counters struct {
	mu     sync.RWMutex
	byName map[string]*atomic.Uint64
}

func (c *counters) get(name string) *atomic.Uint64 {
	name = cmp.Or(strings.ToValidUTF8(name[:min(len(name), maxLabelBytes)], "?"), otherLabel)
	c.mu.RLock()
	counter := c.byName[name]
	c.mu.RUnlock()
	if counter != nil {
		return counter
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byName == nil {
		c.byName = map[string]*atomic.Uint64{}
	}
	if len(c.byName) >= maxLabels && c.byName[name] == nil {
		name = otherLabel
	}
	if c.byName[name] == nil {
		c.byName[strings.Clone(name)] = new(atomic.Uint64)
	}
	return c.byName[name]
}

// all yields the counts in order of name.
func (c *counters) all() iter.Seq2[string, uint64] {
	c.mu.RLock()
	defer c.mu.RUnlock()
	byName := maps.Clone(c.byName)
	return func(yield func(string, uint64) bool) {
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			if !yield(name, byName[name].Load()) {
				return
			}
		}
	}
}

// tickBounds are the histogram's upper bounds, in microseconds.
var tickBounds = [...]int64{50, 100, 200, 500, 1000, 1500, 2000, 3000, 4000, 6000, 8000, 12000, 16000, 24000, 33000, 50000, 100000, 250000, 1000000}

// totals are one room type's, over all its rooms, past and present. Times are in nanoseconds.
type totals struct {
	ticks                     [len(tickBounds) + 1]atomic.Uint64 // by bucket
	tickTime, skipped, failed atomic.Uint64
	systems, refused, excused counters
}

func (t *totals) addTick(took time.Duration) {
	bucket, _ := slices.BinarySearch(tickBounds[:], int64((took+time.Microsecond-1)/time.Microsecond))
	t.ticks[bucket].Add(1)
	t.tickTime.Add(uint64(took))
}
