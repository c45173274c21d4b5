package replica

import "github.com/umpire/umpire/internal/wire"

// A Tally counts the bytes of changes, once for each viewer that gets them.
// What an entity costs as it comes into view, and the framing, are left out.
type Tally struct {
	Transforms uint64
	Slots      []uint64 // by index in the schema
}

// StartTally returns the encoder's running tally, and starts one if there is none.
func (e *Encoder) StartTally() *Tally {
	if e.tally == nil {
		e.tally = &Tally{Slots: make([]uint64, len(e.schema.Slots))}
	}
	return e.tally
}

// StopTally ends the counting, and its cost.
func (e *Encoder) StopTally() { e.tally = nil }

func (t *Tally) addMotion(g *group, size int) {
	for _, v := range g.viewers {
		if v.streaming && v.watches(g, true) && v.watches(g, false) {
			t.Transforms += uint64(size)
		}
	}
}

// addChange runs before End, so the record's groups and audience are those that viewers hold.
func (t *Tally) addChange(r *Record, s *slot, size int) {
	for _, g := range r.groups {
		for _, v := range g.viewers {
			if v.streaming && (s.audience == wire.Public || r.audience.reach(v) >= s.audience) {
				t.Slots[s.index] += uint64(size)
			}
		}
	}
}
