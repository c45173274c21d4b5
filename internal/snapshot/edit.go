package snapshot

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
)

// Swap returns a snapshot that has one value wherever another was. Neither may hold a struct, whose fields go by the snapshot's own names.
// The result needs Seal.
func Swap[T any](data []byte, old, with T) []byte {
	from, to := newWriter(), newWriter()
	if from.value(&old) != nil || to.value(&with) != nil || bytes.Equal(from.data, to.data) {
		return data
	}
	return bytes.ReplaceAll(data, from.data, to.data)
}

// Seal gives a snapshot whose bytes were edited its new checksum.
func Seal(data []byte) []byte {
	end := len(data) - crc32.Size
	return binary.LittleEndian.AppendUint32(data[:end], crc32.Checksum(data[:end], castagnoli))
}
