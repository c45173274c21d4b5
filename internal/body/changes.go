package body

import (
	"bytes"

	"github.com/umpire/umpire/internal/wire"
)

// AppendChanges appends a mask of the fields in which two encoded states
// differ, and then those fields of the second. With no first, all differ.
func AppendChanges(dst []byte, t *wire.Type, from, to []byte) []byte {
	mask := len(dst)
	dst = append(dst, make([]byte, (len(t.Fields)+7)/8)...)
	before, after := wire.NewReader(from), wire.NewReader(to)
	for i, f := range t.Fields {
		if value := f.Type.Skip(&after); len(from) == 0 || !bytes.Equal(f.Type.Skip(&before), value) {
			dst[mask+i/8] |= 1 << (i % 8)
			dst = append(dst, value...)
		}
	}
	return dst
}

// Apply returns an encoded state with the changes from AppendChanges.
func Apply(t *wire.Type, from, changes []byte) (to []byte, err error) {
	before, changed := wire.NewReader(from), wire.NewReader(changes)
	mask := changed.Take((len(t.Fields) + 7) / 8)
	for i := 0; i < len(t.Fields) && changed.Err() == nil; i++ {
		value := t.Fields[i].Type.Skip(&before)
		if mask[i/8]&(1<<(i%8)) != 0 {
			value = t.Fields[i].Type.Skip(&changed)
		}
		to = append(to, value...)
	}
	return to, changed.Err()
}
