package queue

import (
	"maps"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/inspector"
)

// A game may invent names without end, so the figures keep the first maxNames and add up the rest.
const maxNames, otherName = 64, "(other)"

var passBounds = [...]time.Duration{time.Millisecond, 5 * time.Millisecond, 10 * time.Millisecond, 25 * time.Millisecond, 50 * time.Millisecond, 100 * time.Millisecond, 250 * time.Millisecond}

// A tally keeps a node's running totals. It is safe for concurrent use.
type tally struct {
	mu     sync.Mutex
	totals inspector.Queues
}

func change(all *inspector.Queues, name string, f func(*inspector.Queue)) {
	if all.ByName == nil {
		all.ByName = map[string]inspector.Queue{}
	}
	if _, known := all.ByName[name]; !known && len(all.ByName) >= maxNames {
		name = otherName
	}
	q := all.ByName[name]
	f(&q)
	all.ByName[name] = q
}

func (t *tally) offered(name string, players int, waited time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.totals, name, func(q *inspector.Queue) {
		q.Matched += uint64(players)
		q.WaitSeconds += float64(players) * waited.Seconds()
	})
}

func (t *tally) made(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.totals, name, func(q *inspector.Queue) { q.Matches++ })
}

func (t *tally) passed(took time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.totals.PassesWithin == nil {
		t.totals.PassesWithin = map[time.Duration]uint64{}
	}
	t.totals.Passes++
	t.totals.PassTime += took
	for _, bound := range passBounds {
		within := t.totals.PassesWithin[bound]
		if took <= bound {
			within++
		}
		t.totals.PassesWithin[bound] = within
	}
}

// Figures returns this node's share of each queue.
func (s *Service) Figures() inspector.Queues {
	s.tally.mu.Lock()
	all := s.tally.totals
	all.ByName, all.PassesWithin = maps.Clone(all.ByName), maps.Clone(all.PassesWithin)
	s.tally.mu.Unlock()
	for _, pool := range s.desk.waiting() {
		change(&all, pool.Rules.Name, func(q *inspector.Queue) {
			for _, t := range pool.Tickets {
				if t.Free == nil {
					q.Waiting += len(t.Users)
					q.LongestSeconds = max(q.LongestSeconds, t.Waited.Seconds())
				}
				for _, seats := range t.Free {
					q.FreeSeats += seats
				}
			}
		})
	}
	return all
}
