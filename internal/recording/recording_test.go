package recording

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"testing"
)

var sample = Header{ID: "abc", Room: "r", Type: "arena", TickRate: 60, FramesPerSync: 2}

func dataOf(kind Kind, second uint64) []byte {
	return bytes.Repeat(fmt.Appendf(nil, "kind %d of second %d;", kind, second), 1+int(second)*8)
}

// file returns three seconds, and the file's length after its header and after each.
func file() (data []byte, ends []int) {
	data = AppendHeader(nil, sample)
	ends = []int{len(data)}
	for s := range uint64(3) {
		data = AppendSecond(data, Block{Inputs, s*60 + 1, s*60 + 60, dataOf(Inputs, s)}, Block{State, s*60 + 1, s*60 + 60, dataOf(State, s)})
		ends = append(ends, len(data))
	}
	return data, ends
}

func readAll(data []byte) (*File, error) {
	f, err := OpenBytes(data)
	if err != nil {
		return nil, err
	}
	for _, entries := range f.entries {
		for _, e := range entries {
			if _, err := f.Read(e); err != nil {
				return nil, err
			}
		}
	}
	return f, nil
}

func TestBlocksAreFoundByTime(t *testing.T) {
	data, _ := file()
	f, err := OpenBytes(AppendSecond(data, EndBlock(180, Ending{"over"})))
	if err != nil || f.Header != sample || !f.Complete || f.Ending.Reason != "over" || f.Last != 180 {
		t.Fatalf("%+v, %v", f, err)
	}
	for tick, want := range map[uint64]int{0: -1, 1: 0, 60: 0, 61: 1, 180: 2, 999: 2} {
		if got := f.Find(State, tick); got != want {
			t.Errorf("tick %d is in block %d, want %d", tick, got, want)
		}
	}
	for s, e := range f.Entries(State) {
		if got, err := f.Read(e); err != nil || !bytes.Equal(got, dataOf(State, uint64(s))) {
			t.Errorf("second %d: %q, %v", s, got, err)
		}
	}
}

func TestACutFileOpensUpToItsLastWholeSecond(t *testing.T) {
	data, ends := file()
	for size := ends[0]; size <= len(data); size++ {
		seconds, _ := slices.BinarySearch(ends, size+1)
		seconds--
		zeroed := append(slices.Clone(data[:size]), make([]byte, len(data)-size)...)
		for _, cut := range [][]byte{data[:size], zeroed} {
			want := seconds
			if seconds < 3 && len(cut) >= ends[seconds+1] && bytes.Equal(cut[:ends[seconds+1]], data[:ends[seconds+1]]) {
				want++ // the bytes that were lost were zeros
			}
			f, err := readAll(cut)
			if err != nil || f.Complete || f.Last != uint64(want)*60 || len(f.Entries(Inputs)) != want || len(f.Entries(State)) != want {
				t.Fatalf("%d of %d bytes, want %d seconds: %+v, %v", size, len(cut), want, f, err)
			}
		}
	}
}

func TestEveryChangedByteIsNoticed(t *testing.T) {
	data, _ := file()
	data = AppendSecond(data, EndBlock(180, Ending{"over"}))
	for i := range data {
		bad := slices.Clone(data)
		bad[i] ^= 0x10
		want := ErrDamaged
		if i < len(Magic) {
			want = ErrNotRecording
		} else if i < prefixSize {
			want = ErrNewer
		}
		if _, err := readAll(bad); !errors.Is(err, want) {
			t.Fatalf("byte %d: %v, want %v", i, err, want)
		}
	}
}

// mend gives the frame at an offset its right checksums, as a forger would.
func mend(data []byte, at int) (next int) {
	next = at + frameSize + int(order.Uint32(data[at+18:]))
	if next <= len(data) {
		order.PutUint32(data[at+22:], crc32.Checksum(data[at+frameSize:next], castagnoli))
	}
	order.PutUint32(data[at+26:], crc32.Checksum(data[at:at+26], castagnoli))
	return next
}

func TestAFileCannotUnpackToFarMoreThanItsSize(t *testing.T) {
	head := AppendHeader(nil, sample)
	zeros := make([]byte, 1<<20)
	honest := AppendSecond(slices.Clone(head), Block{Kind: State, Data: zeros})
	if _, err := readAll(honest); err != nil || len(honest) > len(zeros)/100 {
		t.Fatalf("%d bytes, %v", len(honest), err)
	}
	for _, claimed := range []uint32{1 << 14, 1 << 27, 1 << 31} {
		bomb := slices.Clone(honest)
		order.PutUint32(bomb[len(head)+14:], claimed)
		mend(bomb, len(head))
		if _, err := readAll(append(bomb, 1)); !errors.Is(err, ErrDamaged) {
			t.Errorf("a block that claims %d bytes: %v", claimed, err)
		}
	}
}

func FuzzOpen(f *testing.F) {
	data, _ := file()
	f.Add(data, false)
	f.Add(AppendSecond(data, EndBlock(180, Ending{"over"})), true)
	f.Fuzz(func(t *testing.T, data []byte, forged bool) {
		data = slices.Clone(data)
		for at := prefixSize; forged && at+frameSize <= len(data); {
			at = mend(data, at)
		}
		_, err := readAll(data)
		if err != nil && !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrNewer) && !errors.Is(err, ErrNotRecording) {
			t.Fatalf("an error of no kind: %v", err)
		}
	})
}
