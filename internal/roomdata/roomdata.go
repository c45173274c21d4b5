// Package roomdata is what the store keeps of a room: its snapshot, and what only its server knew of its seats.
// docs/formats.md describes it.
package roomdata

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

// MaxBytes bounds the data before it is compressed.
const MaxBytes = 256 << 20

// magic ends with the format's number.
const magic = "umpire room 1\n"

// Data is a stored room.
type Data struct {
	Seats    []byte // one line of JSON, or nothing for a world that has no players
	Snapshot []byte
}

// Check fails for data that would be too large to read back.
func (d Data) Check() error {
	if size := len(d.Seats) + 1 + len(d.Snapshot); size > MaxBytes {
		return fmt.Errorf("the room's snapshot has %d bytes, and the limit is %d", size, MaxBytes)
	}
	return nil
}

// Encode returns the bytes for the store.
func (d Data) Encode() []byte {
	out := bytes.NewBufferString(magic)
	packer, _ := gzip.NewWriterLevel(out, gzip.BestSpeed) // none of this fails, with that level and a buffer
	for _, part := range [][]byte{d.Seats, []byte("\n"), d.Snapshot} {
		_, _ = packer.Write(part)
	}
	_ = packer.Close()
	return out.Bytes()
}

// Decode undoes Encode.
func Decode(stored []byte) (Data, error) {
	packed, known := bytes.CutPrefix(stored, []byte(magic))
	if !known {
		return Data{}, errors.New("the stored room is damaged, or from a later release of Umpire")
	}
	plain, err := unpack(packed)
	if err != nil {
		return Data{}, fmt.Errorf("the stored room is damaged: %w", err)
	}
	seats, snapshot, _ := bytes.Cut(plain, []byte("\n"))
	return Data{Seats: seats, Snapshot: snapshot}, nil
}

func unpack(packed []byte) ([]byte, error) {
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	plain, err := io.ReadAll(io.LimitReader(unpacker, MaxBytes+1))
	if len(plain) > MaxBytes {
		return nil, fmt.Errorf("it has over %d bytes", MaxBytes)
	}
	return plain, err
}
