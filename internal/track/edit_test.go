package track

import (
	"bytes"
	"slices"
	"testing"
)

func FuzzEdit(f *testing.F) {
	f.Add([]byte("a value that stays"), []byte("a VALUE that stayS"))
	f.Add([]byte("\x03onetwosix and more"), []byte("\x04onetwotensix and more"))
	f.Add([]byte("aaaaaaaaaaaa"), []byte("aaaa"))
	f.Add([]byte{}, []byte("new"))
	f.Fuzz(func(t *testing.T, from, to []byte) {
		if got, fits := applyEdit(nil, from, appendEdit(nil, from, to)); !fits || !bytes.Equal(got, to) {
			t.Errorf("%q became %q, want %q", from, got, to)
		}
		applyEdit(nil, from, to) // anything, as an edit
	})
}

func TestAnEditOfALongListIsShort(t *testing.T) {
	from := make([]byte, 4000)
	for i := range from {
		from[i] = byte(i * 7)
	}
	changed, grown := slices.Clone(from), slices.Insert(slices.Clone(from), 2000, 1, 2, 3)
	changed[10]++
	changed[3900]++
	grown[0]++ // the count
	for _, to := range [][]byte{changed, grown} {
		if edit := appendEdit(nil, from, to); len(edit) > 12 {
			t.Errorf("the edit takes %d bytes", len(edit))
		}
	}
}
