package patch

import (
	"bytes"

	"github.com/umpire/umpire/internal/wire"
)

// A sequence is the encoded elements of a list, a map or bytes.
type sequence struct {
	data   []byte
	count  int
	starts []int32 // in data, of each element and then of the end; nil if each is a byte
}

// span returns the bytes of the elements from i up to j.
func (s *sequence) span(i, j int) []byte {
	if s.starts == nil {
		return s.data[i:j]
	}
	return s.data[s.starts[i]:s.starts[j]]
}

func (s *sequence) at(i int) []byte { return s.span(i, i+1) }

func (d *Differ) split(t *wire.Type, encoded []byte) sequence {
	r := wire.NewReader(encoded)
	count := r.Count()
	s := sequence{data: r.Rest(), count: count}
	if t.Kind == wire.Bytes {
		return s
	}
	first := len(d.starts)
	d.starts = append(d.starts, 0)
	for range count {
		t.Elem.Skip(&r)
		d.starts = append(d.starts, int32(len(s.data)-len(r.Rest())))
	}
	s.starts = d.starts[first:]
	return s
}

// A cut is a place in the old sequence, and the place in the new one that stands for it.
type cut struct{ old, new int }

// A pair is one sequence before and after.
type pair struct{ old, new sequence }

func (p *pair) equal(i, j int) bool { return bytes.Equal(p.old.at(i), p.new.at(j)) }

// trim narrows the block between two cuts, so that it neither starts nor ends with equal elements.
func (p *pair) trim(from, to cut) (cut, cut) {
	for from.old < to.old && from.new < to.new && p.equal(from.old, from.new) {
		from = cut{from.old + 1, from.new + 1}
	}
	for from.old < to.old && from.new < to.new && p.equal(to.old-1, to.new-1) {
		to = cut{to.old - 1, to.new - 1}
	}
	return from, to
}

// differences visits, in order, each part of the old sequence that gives way to a part of the new one.
// Within each block between two cuts, elements stand for each other by their place, and the rest are removed or inserted.
func (p *pair) differences(cuts []cut, visit func(from, to cut)) {
	for i := range len(cuts) - 1 {
		at, end := p.trim(cuts[i], cuts[i+1])
		for at.old < end.old && at.new < end.new {
			next := cut{at.old + 1, at.new + 1}
			if !p.equal(at.old, at.new) {
				visit(at, next)
			}
			at = next
		}
		if at != end {
			visit(at, end)
		}
	}
}

// cost is about how many bytes the edits take for a list of cuts, if no element is patched.
func (p *pair) cost(cuts []cut) (size int) {
	p.differences(cuts, func(from, to cut) { size += 1 + len(p.new.span(from.new, to.new)) })
	return size
}

func (d *Differ) appendEdits(dst []byte, t *wire.Type, from, to []byte) []byte {
	starts, cuts := len(d.starts), len(d.cuts)
	p := pair{d.split(t, from), d.split(t, to)}
	w := editWriter{dst: dst, new: p.new}
	elem := elemOf(t)
	p.differences(d.align(t, &p), func(from, to cut) {
		if to == (cut{from.old + 1, from.new + 1}) && Applies(elem) {
			start, value := len(w.dst), p.new.at(from.new)
			w.dst = d.Append(w.dst, elem, p.old.at(from.old), value)
			if len(w.dst)-start <= len(value) {
				w.change(from.old, start)
				return
			}
			w.dst = w.dst[:start]
		}
		w.splice(from, to)
	})
	d.starts, d.cuts = d.starts[:starts], d.cuts[:cuts]
	return w.finish()
}

// An editWriter writes a run of edits, and joins splices that touch.
type editWriter struct {
	dst      []byte
	new      sequence
	done     int // old elements that the edits so far cover
	from, to cut // the splice that has yet to be written, if they differ
	last     int // where in dst the last header starts
}

func (w *editWriter) header(at, op int) {
	w.last = len(w.dst)
	w.dst = wire.AppendUint(w.dst, (at-w.done)<<keepShift|op)
}

// change takes the bytes of dst from start on as the patch of an old element.
func (w *editWriter) change(at, start int) {
	end := len(w.dst)
	w.flush()
	w.header(at, opChange)
	w.dst = moveTail(w.dst, start, end)
	w.last -= end - start
	w.done = at + 1
}

func (w *editWriter) splice(from, to cut) {
	if from != w.to {
		w.flush()
		w.from = from
	}
	w.to = to
}

func (w *editWriter) flush() {
	removed, inserted := w.to.old-w.from.old, w.to.new-w.from.new
	switch {
	case w.from == w.to:
		return
	case removed == 1 && inserted == 1:
		w.header(w.from.old, opReplace)
	case removed == 0 && inserted == 1:
		w.header(w.from.old, opInsert)
	default:
		w.header(w.from.old, opSplice)
		w.dst = wire.AppendUint(wire.AppendUint(w.dst, removed), inserted)
	}
	w.dst = append(w.dst, w.new.span(w.from.new, w.to.new)...)
	w.done, w.from = w.to.old, w.to
}

func (w *editWriter) finish() []byte {
	w.flush()
	w.dst[w.last] |= lastEdit // a varint's first byte has its lowest bits
	return w.dst
}
