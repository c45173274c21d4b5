package digest

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/wire"
)

// ErrMalformed is the error of bytes that are no digest.
var ErrMalformed = errors.New("a checksum is malformed")

// The edits that turn one digest's cells into the next's. Each follows some cells that stay as they are.
const (
	remark = iota // the next cell has another mark
	drop
	insert
	edits
)

// lookAhead is how many cells in a row may be dropped before those that follow are written afresh.
const lookAhead = 64

// A Log turns one room's digests into bytes, or bytes into digests. Each is written as its changes from the last.
type Log struct {
	Digest // the last
	spare  Digest
}

// Append appends a digest. docs/formats.md has the layout.
func (l *Log) Append(dst []byte, d *Digest) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, d.Sum)
	dst = binary.AppendUvarint(dst, uint64(len(d.Fields)-len(l.Fields)))
	for _, name := range d.Fields[len(l.Fields):] {
		dst = append(binary.AppendUvarint(dst, uint64(len(name))), name...)
	}
	next, kept := 0, 0 // in the last digest
	edit := func(kind int) {
		dst, kept = binary.AppendUvarint(dst, uint64(kept*edits+kind)), 0
	}
	for i, c := range d.Cells {
		dropped := 0
		if next == len(l.Cells) || l.Cells[next] != c {
			dropped = find(l.Cells[next:], d.Cells[i:])
		}
		if dropped < 0 {
			edit(insert)
			dst = binary.AppendUvarint(binary.AppendUvarint(dst, uint64(c.Field)), uint64(c.Entity.Index()))
			dst = binary.LittleEndian.AppendUint16(binary.AppendUvarint(dst, c.Entity.Bits()>>32), d.Marks[i])
			continue
		}
		for range dropped {
			edit(drop)
		}
		next += dropped + 1
		if d.Marks[i] == l.Marks[next-1] {
			kept++
			continue
		}
		edit(remark)
		dst = binary.LittleEndian.AppendUint16(dst, d.Marks[i])
	}
	for range l.Cells[next:] {
		edit(drop)
	}
	l.Fields, l.Cells, l.Marks = d.Fields, append(l.Cells[:0], d.Cells...), append(l.Marks[:0], d.Marks...)
	return dst
}

// find returns how many old cells to drop to reach the first of the new, or -1 if that is better inserted.
func find(old, cells []Cell) int {
	if len(old) > 1 && len(cells) > 1 && old[1] == cells[1] { // the last row of a table has filled a gap
		return -1
	}
	return slices.Index(old[:min(len(old), lookAhead)], cells[0])
}

// Read makes the log's digest the one that Append made some bytes of.
func (l *Log) Read(data []byte) error {
	r := wire.NewReader(data)
	l.Sum = r.Fixed32()
	for range r.Count() {
		l.Fields = append(l.Fields, string(r.Bytes()))
	}
	cells, marks, next := l.spare.Cells[:0], l.spare.Marks[:0], 0
	for r.More() {
		n := r.Uint()
		kind, left := n%edits, uint64(len(l.Cells)-next)
		if n/edits > left || n/edits == left && kind != insert {
			return ErrMalformed
		}
		end := next + int(n/edits)
		cells, marks, next = append(cells, l.Cells[next:end]...), append(marks, l.Marks[next:end]...), end
		switch kind {
		case remark:
			cells, marks = append(cells, l.Cells[next]), append(marks, readMark(&r))
			next++
		case drop:
			next++
		case insert:
			field, index, generation := r.Uint32(), r.Uint32(), r.Uint32()
			if uint64(field) >= uint64(len(l.Fields)) {
				return ErrMalformed
			}
			cells, marks = append(cells, Cell{ecs.FromBits(uint64(generation)<<32 | uint64(index)), field}), append(marks, readMark(&r))
		}
	}
	if r.Err() != nil {
		return ErrMalformed
	}
	cells, marks = append(cells, l.Cells[next:]...), append(marks, l.Marks[next:]...)
	l.spare.Cells, l.spare.Marks, l.Cells, l.Marks = l.Cells, l.Marks, cells, marks
	return nil
}

func readMark(r *wire.Reader) uint16 { return uint16(r.Byte()) | uint16(r.Byte())<<8 }

// A Change is a cell that two digests disagree on.
type Change struct {
	Entity ecs.Entity
	Field  string
	// Missing says that only the first digest has it, and Added that only the second does.
	Missing, Added bool
}

// Compare returns the cells that differ, by entity, with the room's randomness last. One in 65,536 goes unnoticed.
func Compare(a, b *Digest) (changes []Change) {
	marks := map[Change]uint16{}
	for i, c := range a.Cells {
		marks[Change{Entity: c.Entity, Field: a.Fields[c.Field]}] ^= a.Marks[i] // two components may have one name
	}
	others := map[Change]uint16{}
	for i, c := range b.Cells {
		others[Change{Entity: c.Entity, Field: b.Fields[c.Field]}] ^= b.Marks[i]
	}
	for c, mark := range others {
		if was, had := marks[c]; !had || was != mark {
			c.Added = !had
			changes = append(changes, c)
		}
	}
	for c := range marks {
		if _, has := others[c]; !has {
			c.Missing = true
			changes = append(changes, c)
		}
	}
	slices.SortFunc(changes, func(x, y Change) int {
		return cmp.Or(cmp.Compare(uint32(x.Entity.Index()-1), uint32(y.Entity.Index()-1)), cmp.Compare(x.Field, y.Field), cmp.Compare(x.Entity.Bits(), y.Entity.Bits()))
	})
	return changes
}
