package tiled

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/klauspost/compress/zstd"

	"github.com/umpire/umpire/collision"
)

// files makes a file system of names and contents.
func files(pairs ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for pair := range slices.Chunk(pairs, 2) {
		fsys[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return fsys
}

// load reads the first of some files.
func load(t *testing.T, pairs ...string) *Map {
	t.Helper()
	m, err := Load(files(pairs...), pairs[0])
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// tmx is a map of 3 by 2 cells of 16 pixels, with its content from line 2.
func tmx(content string) string {
	return `<map orientation="orthogonal" width="3" height="2" tilewidth="16" tileheight="16">` + "\n" + content + "\n</map>"
}

func tmj(content string) string {
	return `{"type": "map", "orientation": "orthogonal", "width": 3, "height": 2, "tilewidth": 16, "tileheight": 16,` + "\n" + content + "\n}"
}

func csvLayer(cells string) string {
	return `<layer name="walls" width="3" height="2"><data encoding="csv">` + cells + `</data></layer>`
}

func flag(name string, value bool) string {
	return fmt.Sprintf(`<properties><property name=%q type="bool" value="%t"/></properties>`, name, value)
}

// In tiles, 1 is a wall, 2 is floor, and 3 has a post near its top left corner.
var tiles = `<tileset firstgid="1" name="tiles" tilewidth="16" tileheight="16" tilecount="4">` +
	`<tile id="0" type="wall">` + flag("collides", true) + `</tile>` +
	`<tile id="2"><objectgroup><object x="1" y="2" width="4" height="8"/></objectgroup></tile></tileset>`

const jsonTiles = `"name": "tiles", "tilewidth": 16, "tileheight": 16, "tilecount": 4, "tiles": [
	{"id": 0, "type": "wall", "properties": [{"name": "collides", "type": "bool", "value": true}]},
	{"id": 2, "objectgroup": {"type": "objectgroup", "objects": [{"x": 1, "y": 2, "width": 4, "height": 8}]}}]`

func pack(compression string, cells ...uint32) string {
	var packed bytes.Buffer
	var w io.WriteCloser
	switch compression {
	case "gzip":
		w = gzip.NewWriter(&packed)
	case "zlib":
		w = zlib.NewWriter(&packed)
	case "zstd":
		w, _ = zstd.NewWriter(&packed)
	}
	raw, _ := binary.Append(nil, binary.LittleEndian, cells)
	if w != nil {
		_, _ = w.Write(raw)
		_ = w.Close()
		raw = packed.Bytes()
	}
	return base64.StdEncoding.EncodeToString(raw)
}

// describe words a collider by its corners before it is turned, as in "0,0 16,8 r4 45°".
func describe(c collision.Collider) string {
	round := func(v float64) float64 { return math.Round(v*100)/100 + 0 }
	x, y := c.Shape.Half.X+c.Shape.Radius, c.Shape.Half.Y+c.Shape.Radius
	text := fmt.Sprintf("%v,%v %v,%v", round(c.Position.X-x), round(c.Position.Y-y), round(c.Position.X+x), round(c.Position.Y+y))
	if c.Shape.Radius > 0 {
		text += fmt.Sprintf(" r%v", round(c.Shape.Radius))
	}
	if c.Rotation.Kmag != 0 {
		text += fmt.Sprintf(" %v°", round(2*math.Atan2(c.Rotation.Kmag, c.Rotation.Real)*180/math.Pi))
	}
	if c.Blocks != 0 {
		text += " " + c.Blocks.String()
	}
	return text + []string{"", " drop", " hold"}[c.OneWay]
}

// expectColliders takes their descriptions in any order, with semicolons between them.
func expectColliders(t *testing.T, m *Map, want string) {
	t.Helper()
	var got []string
	for _, c := range m.Colliders {
		got = append(got, describe(c))
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(strings.Split(want, "; ")))) && (want != "" || got != nil) {
		t.Errorf("got  %s\nwant %s", strings.Join(got, "; "), want)
	}
}
