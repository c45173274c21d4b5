// Package patch finds what changed between two encodings of a value, and applies that. docs/protocol.md has the format.
//
// The patch of a struct is a mask and the patches of the fields that it marks.
// That of a list, a map or bytes is a run of edits. That of anything else is the new value.
package patch

import (
	"bytes"

	"github.com/umpire/umpire/internal/wire"
)

// An edit starts with a header: the count of elements to keep before it, then the flag of the last edit, then its op.
const (
	opChange  = iota // the next element, by a patch
	opReplace        // the next element
	opInsert         // one element
	opSplice         // remove any number, and insert any number

	opMask    = 3
	lastEdit  = 4
	keepShift = 3
)

// byteType is the element of bytes.
var byteType = &wire.Type{Kind: wire.Uint8}

// Applies reports whether a type has parts that can change separately.
func Applies(t *wire.Type) bool { return t.Kind == wire.Struct || elemOf(t) != nil }

// elemOf returns the type of a sequence's elements, or nil if t is not one.
func elemOf(t *wire.Type) *wire.Type {
	switch t.Kind {
	case wire.Bytes:
		return byteType
	case wire.List, wire.Map:
		return t.Elem
	}
	return nil
}

// Apply reads a patch from r, and appends what it makes of an encoded value. It fails r if the patch does not fit that.
func Apply(dst []byte, t *wire.Type, from []byte, r *wire.Reader) []byte {
	if elem := elemOf(t); elem != nil {
		return applyEdits(dst, elem, from, r)
	}
	if t.Kind != wire.Struct {
		return append(dst, t.Skip(r)...)
	}
	old, mask := wire.NewReader(from), r.Take((len(t.Fields)+7)/8)
	for i := 0; i < len(t.Fields) && r.Err() == nil; i++ {
		field := t.Fields[i].Type
		if held := field.Skip(&old); mask[i/8]&(1<<(i%8)) == 0 {
			dst = append(dst, held...)
		} else {
			dst = Apply(dst, field, held, r)
		}
	}
	return dst
}

func applyEdits(dst []byte, elem *wire.Type, from []byte, r *wire.Reader) []byte {
	old := wire.NewReader(from)
	left := old.Count()
	start, count := len(dst), left
	// take returns the next n of the old elements.
	take := func(n uint64) []byte {
		if n > uint64(left) {
			r.Failf("a patch reaches beyond its list")
			return nil
		}
		left -= int(n)
		return skip(elem, &old, int(n))
	}
	for header := uint64(0); header&lastEdit == 0 && r.Err() == nil; {
		header = r.Uint()
		dst = append(dst, take(header>>keepShift)...)
		removed, inserted := uint64(1), 1
		switch header & opMask {
		case opChange:
			dst = Apply(dst, elem, take(1), r)
			continue
		case opInsert:
			removed = 0
		case opSplice:
			removed, inserted = r.Uint(), r.Count()
		}
		take(removed)
		dst = append(dst, skip(elem, r, inserted)...)
		count += inserted - int(removed)
	}
	dst = append(dst, old.Rest()...)
	end := len(dst)
	return moveTail(wire.AppendUint(dst, max(count, 0)), start, end)
}

// skip passes over n elements and returns their bytes.
func skip(elem *wire.Type, r *wire.Reader, n int) []byte {
	if elem == byteType {
		return r.Take(n)
	}
	start := r.Rest()
	for ; n > 0 && r.Err() == nil; n-- {
		elem.Skip(r)
	}
	return start[:len(start)-len(r.Rest())]
}

// moveTail moves b[from:] to start at b[to], ahead of what was there.
func moveTail(b []byte, to, from int) []byte {
	b = append(b, b[to:from]...)
	return append(b[:to], b[from:]...)
}

// A Differ makes patches, in time linear in the values' size for each level of their type.
// It keeps its working memory between calls. The zero value is ready.
type Differ struct {
	// These two are stacks, since a list's elements may hold lists.
	starts []int32
	cuts   []cut

	sides [2]side
}

// Append appends the patch from one encoded value to another, which must differ from it.
func (d *Differ) Append(dst []byte, t *wire.Type, from, to []byte) []byte {
	if elemOf(t) != nil {
		return d.appendEdits(dst, t, from, to)
	}
	if t.Kind != wire.Struct {
		return append(dst, to...)
	}
	mask := len(dst)
	for range (len(t.Fields) + 7) / 8 {
		dst = append(dst, 0)
	}
	before, after := wire.NewReader(from), wire.NewReader(to)
	for i := range t.Fields {
		field := t.Fields[i].Type
		if held, value := field.Skip(&before), field.Skip(&after); !bytes.Equal(held, value) {
			dst[mask+i/8] |= 1 << (i % 8)
			dst = d.Append(dst, field, held, value)
		}
	}
	return dst
}
