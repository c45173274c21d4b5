package recording

import (
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"sync"

	"github.com/klauspost/compress/zstd"
)

const (
	prefixSize = len(Magic) + 2 // and the format
	frameSize  = 30             // before each block's bytes

	endsSecond = 1 // a frame's flags
	compressed = 2

	// maxRatio bounds how much larger a block is than its stored bytes, so
	// that reading a file costs no more than a multiple of its size.
	maxRatio = 128
	// minCompressed is the size below which a block is not worth the time.
	minCompressed = 128
	// paddingMagic begins a Zstandard frame that decoders skip.
	paddingMagic = 0x184D2A50
)

var (
	order      = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)

	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, // which fails only for a wrong option
			zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<20), zstd.WithLowerEncoderMem(true))
		return e
	})
)

// AppendHeader appends the start of a file.
func AppendHeader(dst []byte, h Header) []byte {
	data, _ := json.Marshal(h) // strings, integers and a time from the clock
	dst = order.AppendUint16(append(dst, Magic...), Format)
	return AppendSecond(dst, Block{Kind: header, Data: data})
}

// AppendSecond appends blocks that a reader sees all or none of. None may be over MaxBlock.
func AppendSecond(dst []byte, blocks ...Block) []byte {
	for i, b := range blocks {
		start := len(dst)
		dst = AppendBlock(dst, b)
		if i == len(blocks)-1 {
			EndSecond(dst[start:])
		}
	}
	return dst
}

// EndSecond marks what AppendBlock appended as the last block of its second.
func EndSecond(block []byte) {
	block[1] |= endsSecond
	order.PutUint32(block[frameSize-4:], crc32.Checksum(block[:frameSize-4], castagnoli))
}

// AppendBlock appends one block. Readers see it once it, or a later one, ends a second.
func AppendBlock(dst []byte, b Block) []byte {
	start := len(dst)
	dst = append(dst, make([]byte, frameSize)...)
	body := len(dst)
	flags := byte(compressed)
	if len(b.Data) < minCompressed {
		dst = append(dst, b.Data...)
	} else {
		dst = encoder().EncodeAll(b.Data, dst)
	}
	if short := (len(b.Data)+maxRatio-1)/maxRatio - (len(dst) - body); short > 0 {
		dst = order.AppendUint32(order.AppendUint32(dst, paddingMagic), uint32(short))
		dst = append(dst, make([]byte, short)...)
	}
	if len(dst)-body >= len(b.Data) {
		flags, dst = 0, append(dst[:body], b.Data...)
	}

	frame := append(dst[start:start], byte(b.Kind), flags)
	frame = order.AppendUint64(frame, b.First)
	frame = order.AppendUint32(frame, uint32(b.Last-b.First))
	frame = order.AppendUint32(frame, uint32(len(b.Data)))
	frame = order.AppendUint32(frame, uint32(len(dst)-body))
	frame = order.AppendUint32(frame, crc32.Checksum(dst[body:], castagnoli))
	order.PutUint32(dst[body-4:], crc32.Checksum(frame, castagnoli))
	return dst
}

// EndBlock returns the block that completes a file.
func EndBlock(tick uint64, e Ending) Block {
	data, _ := json.Marshal(e) // a string
	return Block{Kind: End, First: tick, Last: tick, Data: data}
}
