package gltf

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/umpire/umpire/internal/assetfile"
)

type buffer struct {
	URI        string
	ByteLength whole

	data []byte // once it has been read
}

type bufferView struct{ Buffer, ByteOffset, ByteLength, ByteStride whole }

// A run is where elements of one size lie.
type run struct {
	data   []byte
	stride int64
}

// run finds count elements of a size in bytes, from an offset into a view.
func (d *document) run(view, offset, count whole, size int64) (run, error) {
	v, err := d.BufferViews.get("bufferViews", view)
	if err != nil {
		return run{}, err
	}
	data, err := d.buffer(v.Buffer)
	if err != nil {
		return run{}, err
	}
	if end := v.ByteOffset + v.ByteLength; end > whole(len(data)) {
		return run{}, fmt.Errorf("bufferViews[%d] ends at byte %d, and buffers[%d] has %d", view, end, v.Buffer, len(data))
	}
	const maxStride = 252
	stride := max(int64(v.ByteStride), size)
	if v.ByteStride != 0 && int64(v.ByteStride) < size || stride > maxStride {
		return run{}, fmt.Errorf("bufferViews[%d].byteStride is %d, and must be from an element's %d bytes to %d", view, v.ByteStride, size, maxStride)
	}
	if end := int64(offset) + int64(count-1)*stride + size; end > int64(v.ByteLength) || offset > v.ByteLength {
		return run{}, fmt.Errorf("its %d elements end at byte %d, and bufferViews[%d] has %d", count, end, view, v.ByteLength)
	}
	return run{data[v.ByteOffset+offset : v.ByteOffset+v.ByteLength], stride}, nil
}

func (d *document) buffer(i whole) ([]byte, error) {
	b, err := d.Buffers.get("buffers", i)
	if err != nil {
		return nil, err
	}
	if b.data == nil {
		data, err := d.fetch(b.URI)
		if err != nil {
			return nil, fmt.Errorf("buffers[%d]: %w", i, err)
		}
		if whole(len(data)) < b.ByteLength {
			return nil, fmt.Errorf("buffers[%d] has %d bytes, and its byteLength is %d", i, len(data), b.ByteLength)
		}
		b.data = data[:b.ByteLength]
	}
	return b.data, nil
}

func (d *document) fetch(uri string) ([]byte, error) {
	switch {
	case uri == "" && d.chunk == nil:
		return nil, errors.New("it has no uri, and the file has no binary chunk")
	case uri == "":
		return d.chunk, nil
	case strings.HasPrefix(uri, "data:"):
		_, encoded, ok := strings.Cut(uri, ";base64,")
		if !ok {
			return nil, errors.New("its data URI is not base64")
		}
		return base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
	}
	if unescaped, err := url.PathUnescape(uri); err == nil { // or else its tool did not escape a "%"
		uri = unescaped
	}
	name, err := assetfile.Resolve(d.files.FS, d.name, uri)
	if err != nil {
		return nil, err
	}
	return d.files.Read(name)
}
