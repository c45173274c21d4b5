package load

import (
	"errors"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/umpire/umpire/bot"
)

// A sample is what one bot saw in a short spell of play.
type sample struct {
	played, latency                 time.Duration // latency is 0 if no ping was answered
	in, out                         uint64
	corrections, desyncs, overloads int
}

// A period sums samples.
type period struct {
	sum     sample
	latency histogram
}

func (p *period) add(s sample) {
	p.sum.played += s.played
	p.sum.in += s.in
	p.sum.out += s.out
	p.sum.corrections += s.corrections
	p.sum.desyncs += s.desyncs
	p.sum.overloads += s.overloads
	if s.latency > 0 {
		p.latency[bucket(s.latency)]++
	}
}

// A tally collects from every bot's goroutine.
type tally struct {
	mu          sync.Mutex
	start       time.Time
	counts      Report
	rooms       map[string]bool
	joins       histogram
	all, recent period
}

func newTally(o Options) *tally {
	return &tally{
		start: time.Now(), counts: Report{URL: o.URL, Bots: o.Bots, Errors: []Failure{}}, rooms: map[string]bool{},
		joins: histogram{}, all: period{latency: histogram{}}, recent: period{latency: histogram{}},
	}
}

func (t *tally) joined(room string, took time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts.Joined++
	t.rooms[room] = true
	t.joins[bucket(took)]++
}

func (t *tally) add(s sample) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.all.add(s)
	t.recent.add(s)
}

func (t *tally) dropped(err error) {
	t.failed(err)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts.Dropped++
}

func (t *tally) failed(err error) {
	cause := &bot.Error{Code: "connection", Message: err.Error()}
	errors.As(err, &cause)
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := slices.IndexFunc(t.counts.Errors, func(f Failure) bool { return f.Code == cause.Code }); i >= 0 {
		t.counts.Errors[i].Count++
	} else {
		t.counts.Errors = append(t.counts.Errors, Failure{Code: cause.Code, Count: 1, First: cause.Message})
	}
}

// sinceLast reports the rates and latency since it was last called.
func (t *tally) sinceLast() Report {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer func() { t.recent = period{latency: histogram{}} }()
	return t.report(t.recent)
}

func (t *tally) whole() Report {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.report(t.all)
}

func (t *tally) report(p period) Report {
	r := t.counts
	r.Seconds, r.Rooms, r.Errors = time.Since(t.start).Seconds(), len(t.rooms), slices.Clone(r.Errors)
	r.Join, r.Latency = t.joins.summary(), p.latency.summary()
	r.BytesIn, r.BytesOut, r.BotSeconds = p.sum.in, p.sum.out, p.sum.played.Seconds()
	r.Corrections, r.Desyncs, r.Overloads = p.sum.corrections, p.sum.desyncs, p.sum.overloads
	return r
}

// A histogram counts times by tenths of a millisecond, so a long run takes little memory.
type histogram map[int]int

func bucket(d time.Duration) int { return int(math.Round(d.Seconds() * 1e4)) }

func (h histogram) summary() (s Times) {
	for _, count := range h {
		s.Count += count
	}
	buckets := slices.Sorted(maps.Keys(h))
	percentile := func(p int) float64 {
		seen := 0
		for _, b := range buckets {
			if seen += h[b]; seen*100 >= p*s.Count {
				return float64(b) / 10
			}
		}
		return 0
	}
	s.P50, s.P95, s.P99, s.Max = percentile(50), percentile(95), percentile(99), percentile(100)
	return s
}
