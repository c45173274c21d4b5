package body

import (
	"bytes"
	"slices"

	"github.com/umpire/umpire/internal/wire"
)

// AppendChanges appends a mask of the fields in which two encoded states
// differ, and then those fields of the second. With no first, all differ. For a flat room it leaves out the body's unused axes.
func AppendChanges(dst []byte, t *wire.Type, from, to []byte, flat bool) []byte {
	mask := len(dst)
	dst = append(dst, make([]byte, (len(t.Fields)+7)/8)...)
	before, after := wire.NewReader(from), wire.NewReader(to)
	for i, f := range t.Fields {
		if value := f.Type.Skip(&after); len(from) == 0 || !bytes.Equal(f.Type.Skip(&before), value) {
			dst[mask+i/8] |= 1 << (i % 8)
			head, tail := unused(f, flat)
			dst = append(dst, value[head:len(value)-tail]...)
		}
	}
	return dst
}

// Apply returns an encoded state with the changes from AppendChanges.
func Apply(t *wire.Type, from, changes []byte, flat bool) (to []byte, err error) {
	before, changed := wire.NewReader(from), wire.NewReader(changes)
	mask := changed.Take((len(t.Fields) + 7) / 8)
	for i := 0; i < len(t.Fields) && changed.Err() == nil; i++ {
		value := t.Fields[i].Type.Skip(&before)
		switch head, tail := unused(t.Fields[i], flat); {
		case mask[i/8]&(1<<(i%8)) == 0:
		case head+tail > 0:
			value = slices.Concat(make([]byte, head), changed.Take(2*axisBytes), make([]byte, tail))
		default:
			value = t.Fields[i].Type.Skip(&changed)
		}
		to = append(to, value...)
	}
	return to, changed.Err()
}

const axisBytes = 8

// unused returns how many bytes at the start and at the end of a field's encoding are zeros that a flat room does not send.
func unused(f wire.Field, flat bool) (head, tail int) {
	switch {
	case flat && f.Type.Kind == wire.Vector && (f.Name == "position" || f.Name == "velocity"):
		return 0, axisBytes
	case flat && f.Type.Kind == wire.Rotation && f.Name == "rotation":
		return 2 * axisBytes, 0
	}
	return 0, 0
}
