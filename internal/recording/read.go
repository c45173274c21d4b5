package recording

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"sort"
	"sync"

	"github.com/klauspost/compress/zstd"
)

const (
	maxTick     = 1 << 40 // centuries of play
	maxTickRate = 1000
)

var decoder = sync.OnceValue(func() *zstd.Decoder {
	d, _ := zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxMemory(MaxBlock)) // which fails only for a wrong option
	return d
})

// An Entry is where a block is in its file.
type Entry struct {
	Kind        Kind
	First, Last uint64 // ticks, inclusive
	Size        int    // of its data

	flags  byte
	offset int64 // of its stored bytes
	stored int
	sum    uint32
}

// Stored returns how many of the file's bytes the block takes.
func (e Entry) Stored() int { return frameSize + e.stored }

// A File is an open recording. Any number of goroutines may read it.
type File struct {
	Header
	// First and Last are the ticks that can be shown: from the first key frame to the last whole second.
	First, Last uint64
	// Complete is false if the room is still being recorded, or if the file was cut short.
	Complete bool
	// Ending is zero unless the file is complete.
	Ending Ending

	source  io.ReaderAt
	entries map[Kind][]Entry
}

// OpenFile opens the recording at a path. The caller closes it.
func OpenFile(path string) (*File, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var f *File
	info, err := source.Stat()
	if err == nil {
		f, err = Open(source, info.Size())
	}
	if err != nil {
		source.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// OpenBytes opens a recording that is in memory.
func OpenBytes(data []byte) (*File, error) { return Open(bytes.NewReader(data), int64(len(data))) }

// Open reads a file's header and finds its blocks, without reading those.
func Open(source io.ReaderAt, size int64) (*File, error) {
	var prefix [prefixSize]byte
	if _, err := source.ReadAt(prefix[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	format := order.Uint16(prefix[len(Magic):])
	if size < int64(prefixSize) || string(prefix[:len(Magic)]) != Magic || format == 0 {
		return nil, ErrNotRecording
	}
	if format > Format {
		return nil, fmt.Errorf("%w: it is of format %d, and this release reads up to %d", ErrNewer, format, Format)
	}
	f := &File{source: source, entries: map[Kind][]Entry{}}
	entries, err := f.scan(size)
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 || entries[0].Kind != header {
		return nil, fmt.Errorf("%w: it ends before its header does", ErrDamaged)
	}
	if err := f.readJSON(entries[0], &f.Header); err != nil {
		return nil, err
	}
	if f.TickRate < 1 || f.TickRate > maxTickRate || f.FramesPerSync < 1 {
		return nil, fmt.Errorf("%w: its header has %d ticks a second, and %d to a sync", ErrDamaged, f.TickRate, f.FramesPerSync)
	}
	return f, f.index(entries)
}

// scan returns the entries of the whole seconds.
func (f *File) scan(size int64) ([]Entry, error) {
	var entries []Entry
	whole, before := 0, 0 // how many entries are in whole seconds, and in all but the last of those
	var frame [frameSize]byte
	for at := int64(prefixSize); at+frameSize <= size; {
		if _, err := f.source.ReadAt(frame[:], at); err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		e, ok := parseFrame(frame[:])
		if !ok {
			if f.blank(at+frameSize-1, size) {
				break
			}
			return nil, fmt.Errorf("%w: byte %d does not begin a block", ErrDamaged, at)
		}
		e.offset = at + frameSize
		at = e.offset + int64(e.stored)
		if at > size {
			break
		}
		entries = append(entries, e)
		if e.flags&endsSecond != 0 {
			whole, before = len(entries), whole
		}
	}
	// A machine that loses power may keep a file's length and not its last bytes, which then read as zeros.
	if whole > 1 {
		last := entries[whole-1]
		if _, err := f.stored(last); err != nil && f.blank(last.offset+int64(last.stored)-1, size) {
			whole = before
		}
	}
	return entries[:whole], nil
}

// blank reports whether the file has only zeros from an offset on.
func (f *File) blank(from, size int64) bool {
	buf := make([]byte, 4096)
	for from < size {
		n, _ := f.source.ReadAt(buf[:min(int64(len(buf)), size-from)], from)
		if n == 0 || len(bytes.Trim(buf[:n], "\x00")) > 0 {
			return false
		}
		from += int64(n)
	}
	return true
}

func parseFrame(frame []byte) (e Entry, ok bool) {
	size, stored := uint64(order.Uint32(frame[14:])), uint64(order.Uint32(frame[18:]))
	e = Entry{Kind: Kind(frame[0]), flags: frame[1], First: order.Uint64(frame[2:]), Size: int(size), stored: int(stored), sum: order.Uint32(frame[22:])}
	e.Last = e.First + uint64(order.Uint32(frame[10:]))
	fits := size == stored
	if e.flags&compressed != 0 {
		fits = stored < size && size <= stored*maxRatio
	}
	return e, fits && size <= MaxBlock && e.First < maxTick && crc32.Checksum(frame[:26], castagnoli) == order.Uint32(frame[26:])
}

func (f *File) index(entries []Entry) error {
	for _, e := range entries {
		same := f.entries[e.Kind]
		if len(same) > 0 && e.First < same[len(same)-1].First {
			return fmt.Errorf("%w: the block at byte %d goes back in time", ErrDamaged, e.offset)
		}
		f.entries[e.Kind] = append(same, e)
		f.Last = max(f.Last, e.Last)
	}
	if keys := f.entries[KeyFrame]; len(keys) > 0 {
		f.First = keys[0].First
	}
	if ends := f.entries[End]; len(ends) > 0 {
		f.Complete = true
		return f.readJSON(ends[0], &f.Ending)
	}
	return nil
}

// Entries returns the blocks of a kind, in order of time. The slice is the file's own.
func (f *File) Entries(kind Kind) []Entry { return f.entries[kind] }

// Find returns the index in Entries of the last block that begins at or before a tick, or -1.
func (f *File) Find(kind Kind, tick uint64) int {
	entries := f.entries[kind]
	return sort.Search(len(entries), func(i int) bool { return entries[i].First > tick }) - 1
}

// Read returns a block's data, which is the caller's.
func (f *File) Read(e Entry) ([]byte, error) {
	stored, err := f.stored(e)
	if err != nil || e.flags&compressed == 0 {
		return stored, err
	}
	data, err := decoder().DecodeAll(stored, make([]byte, 0, e.Size))
	if err != nil || len(data) != e.Size {
		return nil, fmt.Errorf("%w: the block at byte %d does not unpack to its size", ErrDamaged, e.offset)
	}
	return data, nil
}

func (f *File) stored(e Entry) ([]byte, error) {
	stored := make([]byte, e.stored)
	if n, err := f.source.ReadAt(stored, e.offset); n < len(stored) {
		return nil, fmt.Errorf("reading the block at byte %d: %w", e.offset, err)
	}
	if crc32.Checksum(stored, castagnoli) != e.sum {
		return nil, fmt.Errorf("%w: the block of ticks %d to %d, at byte %d, fails its checksum", ErrDamaged, e.First, e.Last, e.offset)
	}
	return stored, nil
}

func (f *File) readJSON(e Entry, into any) error {
	data, err := f.Read(e)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%w: the block at byte %d: %w", ErrDamaged, e.offset, err)
	}
	return nil
}

// Close closes the file's source, if that can be closed.
func (f *File) Close() error {
	if c, ok := f.source.(io.Closer); ok {
		return c.Close()
	}
	return nil
}
