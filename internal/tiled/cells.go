package tiled

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/klauspost/compress/zstd"
)

// cellDecoder reads the cells of layers. It keeps its decompressors, because an infinite map has thousands of
// small chunks.
type cellDecoder struct {
	gzip gzip.Reader
	zlib io.ReadCloser
	zstd *zstd.Decoder
}

// decode returns exactly count global tile ids, and never inflates more than they need.
func (d *cellDecoder) decode(text []byte, encoding, compression string, count int) ([]uint32, error) {
	switch encoding {
	case "", "csv":
		return decodeCSV(text, count)
	case "base64":
	default:
		return nil, fmt.Errorf("the encoding %.40q is not supported: use csv or base64", encoding)
	}
	packed, err := base64.RawStdEncoding.AppendDecode(nil, bytes.Map(base64Digit, text))
	if err != nil {
		return nil, err
	}
	raw, err := d.inflate(packed, compression, 4*count)
	switch {
	case err != nil:
		return nil, err
	case len(raw) > 4*count:
		return nil, tooMany(count)
	case len(raw) < 4*count:
		return nil, tooFew(len(raw)/4, count)
	}
	cells := make([]uint32, count)
	for i := range cells {
		cells[i] = binary.LittleEndian.Uint32(raw[4*i:])
	}
	return cells, nil
}

// base64Digit drops white space and padding.
func base64Digit(r rune) rune {
	if r <= ' ' || r == '=' {
		return -1
	}
	return r
}

// inflate stops soon after size bytes.
func (d *cellDecoder) inflate(packed []byte, compression string, size int) (raw []byte, err error) {
	switch compression {
	case "":
		return packed, nil
	case "gzip":
		if err = d.gzip.Reset(bytes.NewReader(packed)); err == nil {
			raw, err = io.ReadAll(io.LimitReader(&d.gzip, int64(size)+1))
		}
	case "zlib":
		if d.zlib == nil {
			d.zlib, err = zlib.NewReader(bytes.NewReader(packed))
		} else {
			err = d.zlib.(zlib.Resetter).Reset(bytes.NewReader(packed), nil)
		}
		if err == nil {
			raw, err = io.ReadAll(io.LimitReader(d.zlib, int64(size)+1))
		}
	case "zstd":
		if d.zstd == nil { // used only through DecodeAll, it starts no goroutine and needs no Close
			d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
		}
		if err == nil {
			raw, err = d.zstd.DecodeAll(packed, make([]byte, 0, size+1))
		}
		if errors.Is(err, zstd.ErrDecoderSizeExceeded) {
			return nil, tooMany(size / 4)
		}
	default:
		return nil, fmt.Errorf("the compression %.40q is not supported: use gzip, zlib or zstd", compression)
	}
	if err != nil {
		return nil, fmt.Errorf("its %s data is broken: %w", compression, err)
	}
	return raw, nil
}

func decodeCSV(text []byte, count int) ([]uint32, error) {
	cells := make([]uint32, 0, min(count, len(text)/2+1))
	for text = bytes.TrimSpace(text); len(text) > 0; {
		var field []byte
		field, text, _ = bytes.Cut(text, []byte{','})
		field = bytes.TrimSpace(field)
		if len(cells) == count {
			return nil, tooMany(count)
		}
		gid, err := strconv.ParseUint(string(field), 10, 32)
		if err != nil {
			return nil, fmt.Errorf("cell %d is %.20q, which is not a tile's number", len(cells)+1, field)
		}
		cells = append(cells, uint32(gid))
	}
	if len(cells) < count {
		return nil, tooFew(len(cells), count)
	}
	return cells, nil
}

func tooMany(count int) error {
	return fmt.Errorf("its data has more cells than the %d of its width and height", count)
}

func tooFew(got, count int) error {
	return fmt.Errorf("its data has %d cells, and its width and height need %d", got, count)
}
