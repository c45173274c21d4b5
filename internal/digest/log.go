package digest

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/umpire/umpire/ecs"
)

// ErrMalformed is the error of bytes that are no digest.
var ErrMalformed = errors.New("a checksum is malformed")

// A Log turns one room's digests into bytes, or bytes into digests. Each is written as its changes from the last.
type Log struct {
	Digest // the last
	fields int
}

// Append appends a digest. docs/formats.md has the layout.
func (l *Log) Append(dst []byte, d *Digest) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, d.Sum)
	if slices.Equal(l.Cells, d.Cells) {
		dst = append(dst, 0)
		last := -1
		for i, mark := range d.Marks {
			if mark != l.Marks[i] {
				dst = append(binary.AppendUvarint(dst, uint64(i-last)), mark)
				l.Marks[i], last = mark, i
			}
		}
		return dst
	}
	dst = binary.AppendUvarint(dst, uint64(1+len(d.Fields)-l.fields))
	for _, name := range d.Fields[l.fields:] {
		dst = append(binary.AppendUvarint(dst, uint64(len(name))), name...)
	}
	dst = binary.AppendUvarint(dst, uint64(len(d.Cells)))
	var last Cell
	for _, c := range d.Cells {
		dst = binary.AppendVarint(dst, int64(c.Field)-int64(last.Field))
		dst = binary.AppendVarint(dst, int64(c.Entity.Index()-last.Entity.Index()))
		dst = binary.AppendUvarint(dst, c.Entity.Bits()>>32)
		last = c
	}
	l.fields, l.Cells, l.Marks = len(d.Fields), append(l.Cells[:0], d.Cells...), append(l.Marks[:0], d.Marks...)
	return append(dst, d.Marks...)
}

// Read makes the log's digest the one that Append made some bytes of.
func (l *Log) Read(data []byte) error {
	if len(data) < 4 {
		return ErrMalformed
	}
	l.Sum, data = binary.LittleEndian.Uint32(data), data[4:]
	failed := false
	number := func(limit uint64) uint64 {
		n, size := binary.Uvarint(data)
		if size <= 0 || n > limit {
			failed, data = true, nil
			return 0
		}
		data = data[size:]
		return n
	}
	signed := func() int64 {
		n := number(1 << 33)
		return int64(n>>1) ^ -int64(n&1)
	}
	added := number(uint64(len(data)))
	if added == 0 {
		for at := -1; len(data) > 0; data = data[1:] {
			at += int(number(uint64(len(l.Marks) - 1 - at)))
			if at < 0 || len(data) == 0 {
				return ErrMalformed
			}
			l.Marks[at] = data[0]
		}
		return nil
	}
	for range added - 1 {
		size := number(uint64(len(data)))
		if size > uint64(len(data)) {
			return ErrMalformed
		}
		l.Fields, data = append(l.Fields, string(data[:size])), data[size:]
	}
	l.Cells, l.Marks = l.Cells[:0], l.Marks[:0]
	var cell Cell
	for range number(uint64(len(data) / 4)) {
		cell.Field += uint32(signed())
		index := uint32(int64(cell.Entity.Index()) + signed())
		cell.Entity = ecs.FromBits(number(1<<32-1)<<32 | uint64(index))
		failed = failed || int(cell.Field) >= len(l.Fields)
		l.Cells = append(l.Cells, cell)
	}
	if failed || len(data) != len(l.Cells) {
		l.Cells = nil
		return ErrMalformed
	}
	l.Marks = append(l.Marks, data...)
	return nil
}

// A Change is a cell that two digests disagree on.
type Change struct {
	Entity ecs.Entity
	Field  string
	// Missing says that only the first digest has it, and Added that only the second does.
	Missing, Added bool
}

// Compare returns the cells that differ, by entity, with the room's randomness last. One in 256 goes unnoticed.
func Compare(a, b *Digest) (changes []Change) {
	marks := map[Change]byte{}
	for i, c := range a.Cells {
		marks[Change{Entity: c.Entity, Field: a.Fields[c.Field]}] ^= a.Marks[i] // two components may have one name
	}
	others := map[Change]byte{}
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
