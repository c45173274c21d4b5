package gltf

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/umpire/umpire/internal/assetfile"
)

// A document is a model's JSON. The items of its lists are decoded when they are first used, so
// an error can name the item, and what a level has no use for costs nothing.
type document struct {
	Asset              asset
	ExtensionsRequired []string
	Scene              *whole
	Scenes             list[scene]
	Nodes              list[node]
	Meshes             list[mesh]
	Skins              list[skin]
	Accessors          list[accessor]
	BufferViews        list[bufferView]
	Buffers            list[buffer]

	files  *assetfile.Reader
	name   string
	chunk  []byte // a .glb's binary chunk
	sparse whole  // elements of sparse accessors so far
}

type asset struct{ Version, MinVersion any }

func (a asset) check() error {
	if a.Version == nil {
		return errors.New("it has no asset.version, so it is not a glTF model")
	}
	if version := fmt.Sprint(a.Version); version != "2" && !strings.HasPrefix(version, "2.") {
		return fmt.Errorf("asset.version is %.20q, and only glTF 2 can be read", version)
	}
	if a.MinVersion != nil && a.MinVersion != "2.0" {
		return fmt.Errorf("asset.minVersion is %.20q, and only glTF 2.0 can be read", fmt.Sprint(a.MinVersion))
	}
	return nil
}

// A whole is an index, a count or an offset. The format lets one be written as 2.0 or 2e0.
type whole int64

func (w *whole) UnmarshalJSON(text []byte) error {
	var number float64
	if json.Unmarshal(text, &number) != nil || number < 0 || number > math.MaxUint32 || number != math.Trunc(number) {
		return &json.UnmarshalTypeError{Value: fmt.Sprintf("%.40s", text), Type: reflect.TypeFor[whole]()}
	}
	*w = whole(number)
	return nil
}

type list[T any] struct {
	texts []json.RawMessage
	items map[whole]*T
}

func (l *list[T]) UnmarshalJSON(text []byte) error {
	l.items = map[whole]*T{}
	return json.Unmarshal(text, &l.texts)
}

// get returns an item, and the same one each time. The list's name is for errors.
func (l *list[T]) get(name string, i whole) (*T, error) {
	if i >= whole(len(l.texts)) {
		return nil, fmt.Errorf("there is no %s[%d]: the file has %d", name, i, len(l.texts))
	}
	if l.items[i] == nil {
		item := new(T)
		if err := json.Unmarshal(l.texts[i], item); err != nil {
			return nil, fmt.Errorf("%s[%d]: %w", name, i, explain(err, nil))
		}
		l.items[i], l.texts[i] = item, nil
	}
	return l.items[i], nil
}

func (d *document) parse(data []byte) (err error) {
	switch {
	case bytes.HasPrefix(data, []byte("glTF")):
		data, d.chunk, err = splitGLB(data)
	case bytes.HasPrefix(data, []byte("version https://git-lfs")):
		err = errors.New("it is a Git LFS pointer, and not the model: run `git lfs pull`")
	default:
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return err
	}
	if values := bytes.Count(data, []byte(",")); values > maxValues {
		return fmt.Errorf("it is too large: its JSON has about %d values, and the limit is %d", values, maxValues)
	}
	if err := json.Unmarshal(data, d); err != nil {
		var other struct{ Asset asset } // glTF 1 has objects where 2 has lists, and its version is the cause
		if json.Unmarshal(data, &other) == nil && other.Asset.Version != nil {
			return cmp.Or(other.Asset.check(), explain(err, data))
		}
		return explain(err, data)
	}
	if err := d.Asset.check(); err != nil {
		return err
	}
	if len(d.Nodes.texts) > maxNodes {
		return fmt.Errorf("it is too large: it has %d nodes, and the limit is %d", len(d.Nodes.texts), maxNodes)
	}
	return nil
}

// splitGLB returns a .glb's JSON and its binary chunk, which may be nil.
func splitGLB(data []byte) (text, chunk []byte, err error) {
	const headerSize, chunkHeaderSize = 12, 8
	if len(data) < headerSize {
		return nil, nil, errors.New("it ends within its header")
	}
	version, length := binary.LittleEndian.Uint32(data[4:]), int64(binary.LittleEndian.Uint32(data[8:]))
	if version != 2 {
		return nil, nil, fmt.Errorf("it is a .glb of version %d, and only 2 can be read", version)
	}
	if length > int64(len(data)) {
		return nil, nil, fmt.Errorf("it is cut short: its header says %d bytes, and it has %d", length, len(data))
	}
	for at := int64(headerSize); at+chunkHeaderSize <= length; {
		kind, start := string(data[at+4:at+8]), at+chunkHeaderSize
		end := start + int64(binary.LittleEndian.Uint32(data[at:]))
		switch {
		case end > length:
			return nil, nil, fmt.Errorf("byte %d: the chunk that starts here ends at %d, past the file's %d bytes", at, end, length)
		case kind == "JSON" && at == headerSize:
			text = bytes.TrimRight(data[start:end], "\x00") // some tools pad it so
		case kind == "BIN\x00" && chunk == nil:
			chunk = data[start:end]
		}
		at = end
	}
	if text == nil {
		return nil, nil, fmt.Errorf("byte %d: the first chunk must be JSON", headerSize)
	}
	return text, chunk, nil
}

// explain words an error from decoding some JSON in the file's terms.
func explain(err error, text []byte) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && text != nil {
		before := text[:min(syntax.Offset, int64(len(text)))]
		line, column := 1+bytes.Count(before, []byte("\n")), len(before)-1-bytes.LastIndexByte(before, '\n')
		return fmt.Errorf("line %d, column %d of its JSON: %w", line, column, err)
	}
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	field := "it"
	if name := mismatch.Field; name != "" {
		field = strings.ToLower(name[:1]) + name[1:]
	}
	wanted, known := map[reflect.Kind]string{
		reflect.Int64: "a whole number from 0", reflect.Float64: "a finite number", reflect.String: "text", reflect.Bool: "true or false", reflect.Slice: "a list",
	}[mismatch.Type.Kind()]
	if !known {
		wanted = "an object"
	}
	kinds := map[string]string{"object": "an object", "array": "a list", "string": "text", "number": "a number", "bool": "true or false"}
	return fmt.Errorf("%.80s must be %s, not %.40s", field, wanted, cmp.Or(kinds[mismatch.Value], strings.Join(strings.Fields(mismatch.Value), " ")))
}
