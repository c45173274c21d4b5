package rolling

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// longestPause is what the 99th percentile of the pauses must stay under.
const longestPause = time.Second

// A Result is what a run found. All but RoomsDoubled leave out the rooms that were killed.
type Result struct {
	Seed         uint64 `json:"seed"`
	Bots         int    `json:"bots"`
	Dropped      int    `json:"dropped"`
	Blamed       int    `json:"blamed"`
	EventsLost   int    `json:"events_lost"`
	RoomsDoubled int    `json:"rooms_doubled"`
	PauseP99     int64  `json:"pause_p99_ms"`
	PauseP50     int64  `json:"pause_p50_ms"`
	PauseMax     int64  `json:"pause_max_ms"`
	Pauses       int    `json:"pauses"`
	Restores     int    `json:"rooms_restored"`
	RoomsKilled  int    `json:"rooms_killed"`

	firstDrop error
}

// Err says which figures are wrong.
func (r Result) Err() error {
	switch {
	case r.Dropped > 0:
		return fmt.Errorf("bots were dropped, one of them so: %w", r.firstDrop)
	case r.Blamed+r.EventsLost+r.RoomsDoubled > 0:
		return errors.New("blamed, events_lost and rooms_doubled must be 0")
	case r.Pauses == 0:
		return errors.New("no bot went through a restart")
	case r.PauseP99 >= longestPause.Milliseconds():
		return fmt.Errorf("the pause must be under %v", longestPause)
	}
	return nil
}

// A history is what the nodes have reported of one room.
type history struct {
	node     int // that it last played on, or 0 once that has put it away
	beats    map[uint32]bool
	doubled  bool // a beat was played twice
	refusals int
	restores int
	killed   bool
}

// note takes a node's report. Those of two nodes may come in any order.
func (h *history) note(node int, r report) {
	switch {
	case r.Beat > 0:
		h.doubled = h.doubled || h.beats[r.Beat]
		h.beats[r.Beat] = true
		h.node = node
	case r.Refusal != "":
		h.refusals++
	case r.Opened || r.Restored:
		h.node = node
		if r.Restored {
			h.restores++
		}
	case r.PutAway && h.node == node:
		h.node = 0
	}
}

func judge(rooms map[string]*history, stints []*stint) (r Result) {
	for _, h := range rooms {
		r.Restores += h.restores
		if h.doubled {
			r.RoomsDoubled++
		}
		if h.killed {
			r.RoomsKilled++
		} else {
			r.Blamed += h.refusals
		}
	}
	var pauses []time.Duration
	for _, s := range stints {
		if h := rooms[s.room]; h != nil && h.killed {
			continue
		}
		if s.ended != nil {
			r.Dropped, r.firstDrop = r.Dropped+1, s.ended
		}
		r.Blamed += s.corrections
		r.EventsLost += s.missed
		pauses = append(pauses, s.pauses...)
	}
	slices.Sort(pauses)
	r.Pauses = len(pauses)
	if r.Pauses > 0 {
		at := func(percent int) int64 { return pauses[(r.Pauses*percent+99)/100-1].Milliseconds() }
		r.PauseP50, r.PauseP99, r.PauseMax = at(50), at(99), at(100)
	}
	return r
}
