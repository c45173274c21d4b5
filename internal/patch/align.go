package patch

import (
	"math/bits"
	"slices"

	"github.com/umpire/umpire/internal/wire"
)

// anchorBytes is about how much of two lists must be alike for them to count as in step again.
// With less, a list of small numbers would find itself everywhere.
const anchorBytes = 8

// align returns the cuts at which two sequences come back into step, from where they first differ to where they last do.
// The cuts decide only how short a patch is, and never what it makes, so hashes may collide.
func (d *Differ) align(t *wire.Type, p *pair) []cut {
	from, to := p.trim(cut{}, cut{p.old.count, p.new.count})
	first := len(d.cuts)
	d.cuts = append(d.cuts, from)
	if from.old < to.old && from.new < to.new {
		d.findCuts(t, p, from, to)
	}
	d.cuts = append(d.cuts, to)
	// Where many elements are alike, changes in place can look like moves.
	if cuts := d.cuts[first:]; len(cuts) > 2 && t.Kind != wire.Map && p.cost([]cut{from, to}) <= p.cost(cuts) {
		d.cuts = append(d.cuts[:first+1], to)
	}
	return d.cuts[first:]
}

func (d *Differ) findCuts(t *wire.Type, p *pair, from, to cut) {
	count := to.new - from.new
	window := min(max(anchorBytes*count/len(p.new.span(from.new, to.new)), 1), anchorBytes)
	before, after := &d.sides[0], &d.sides[1]
	before.reset(t, &p.old, from.old, to.old, window)
	after.reset(t, &p.new, from.new, to.new, window)
	for i, j := 0, 0; ; {
		var found bool
		if i, j, found = meet(before, after, i, j); !found {
			return
		}
		d.cuts = append(d.cuts, cut{from.old + i, from.new + j})
		for i < len(before.hashes) && j < len(after.hashes) && before.hashes[i] == after.hashes[j] {
			i, j = i+1, j+1
		}
	}
}

// meet returns the nearest places from i and j on whose hashes are equal. It looks no farther
// than it then advances on one side, so all the searches of one list together take linear time.
func meet(before, after *side, i, j int) (int, int, bool) {
	for n := 0; i+n < len(before.hashes) || j+n < len(after.hashes); n++ {
		a, b := i+n, j+n
		if a < len(before.hashes) && b < len(after.hashes) && before.hashes[a] == after.hashes[b] {
			return a, b, true
		}
		if a < len(before.hashes) {
			if at := after.find(before.hashes[a], j, b); at >= 0 {
				return a, at, true
			}
			before.note(i, a)
		}
		if b < len(after.hashes) {
			if at := before.find(after.hashes[b], i, a); at >= 0 {
				return at, b, true
			}
			after.note(j, b)
		}
	}
	return 0, 0, false
}

// A side is the part of one sequence that differs, with a table of the places that a search has passed.
type side struct {
	hashes []uint64 // of each map entry's key, or of the window of a list's elements that starts at each
	table  []int32  // places plus 1, by hash. Of two that collide it keeps the first.
	shift  int
}

func (s *side) reset(t *wire.Type, seq *sequence, from, to, window int) {
	s.hashes = s.hashes[:0]
	for i := from; i < to; i++ {
		identity := seq.span(i, min(i+window, to))
		if t.Kind == wire.Map {
			entry := wire.NewReader(identity)
			identity = t.Key().Skip(&entry)
		}
		s.hashes = append(s.hashes, hash(identity))
	}
	width := bits.Len(uint(to-from)) + 1
	s.table, s.shift = slices.Grow(s.table[:0], 1<<width)[:1<<width], 64-width
	clear(s.table)
}

// note records a place, in a search that began at start.
func (s *side) note(start, at int) {
	slot := &s.table[s.hashes[at]>>s.shift]
	if held := int(*slot) - 1; held < start || held > at {
		*slot = int32(at + 1)
	}
}

// find returns a noted place from first to last that has a hash, or -1.
func (s *side) find(hash uint64, first, last int) int {
	at := int(s.table[hash>>s.shift]) - 1
	if at < first || at > last || s.hashes[at] != hash {
		return -1
	}
	return at
}

// hash has no seed, so that a sync's bytes depend on the state alone. Its high bits are the well mixed ones.
func hash(data []byte) uint64 {
	h := uint64(len(data))
	for _, b := range data {
		h = (bits.RotateLeft64(h, 23) + uint64(b) + 1) * 0x9e3779b97f4a7c15
	}
	return h
}
