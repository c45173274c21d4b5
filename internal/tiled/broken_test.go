package tiled

import (
	"fmt"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/umpire/umpire/collision"
)

// others are the files beside a broken or fuzzed map.
var others = []string{
	"maps/tiles.tsx", tiles,
	"maps/tiles.tsj", `{"type": "tileset", ` + jsonTiles + `}`,
	"maps/cut.tsx", "<tileset>\n<tile id=\"0\">",
	"maps/loop.tsx", `<tileset source="loop.tsx"/>`,
	"maps/loop.tx", `<template><object template="loop.tx"/></template>`,
	"maps/ring.tx", `<template><tileset firstgid="1" source="ring.tsx"/><object gid="1"/></template>`,
	"maps/ring.tsx", `<tileset><tile id="0"><objectgroup><object template="ring.tx"/></objectgroup></tile></tileset>`,
	"maps/line.tx", `<template><object><polyline points="` + strings.Repeat("0,0 1,1 ", 500) + `"/></object></template>`,
}

func loadBeside(text string) (*Map, error) {
	return Load(files(append([]string{"maps/a.tmx", text}, others...)...), "maps/a.tmx")
}

func base64Layer(compression, data string) string {
	return tmx(tiles + fmt.Sprintf(`<layer name="walls" width="3" height="2"><data encoding="base64" compression=%q>%s</data></layer>`, compression, data))
}

func objects(content string) string { return tmx("<objectgroup>\n" + content + "</objectgroup>") }

// broken gives the start of each map's error, after its name.
var broken = map[string]string{
	"":                                      `1:1: the file is empty`,
	"\n\x89PNG":                             `2:1: this is neither XML nor a JSON object`,
	tiles:                                   `1:1: tileset "tiles": this is not a Tiled map`,
	`{"name": "game"}`:                      `1:1: map "game": tilewidth is missing`,
	`<map orientation="isometric"/>`:        `1:1: map: the orientation "isometric" is not supported`,
	`{"orientation": "hexagonal"}`:          `1:1: map: the orientation "hexagonal" is not supported`,
	`<map tilewidth="0"/>`:                  `1:1: map: tilewidth is "0"`,
	tmx("<layer>"):                          `3:7: XML syntax error on line 3: element <layer> closed by </map>`,
	tmx("") + "<map/>":                      `3:7: map: a file has one root`,
	tmx("&ext;"):                            `2:6: XML syntax error on line 2: invalid character entity`,
	tmj(`"layers": [1 2]`):                  `2:14: invalid character '2'`,
	tmj(`"layers": [1]`):                    `1:1: map: layers must hold objects`,
	tmj(`"layers": 7`):                      `1:1: map: layers must be an array`,
	tmj(`"layers": [{"type": "hologram"}]`): `2:12: layer: type must be tilelayer`,
	tmj(`"layers": [{"type": "tilelayer", "name": "a", "width": 3, "height": 2, "data": [1, 2.5]}]`): `2:12: layer "a": cell 2 is "2.5"`,
	tmj(`"layers": [{"type": "objectgroup", "objects": [` + "\n" + `{"id": 4, "x": [1]}]}]`):         `3:1: object 4: x is "an array"`,
	tmx(csvLayer("0,0,0,0,0")):                                        `2:1: layer "walls": its data has 5 cells, and its width and height need 6`,
	tmx(csvLayer("0,0,0,0,0,0,0")):                                    `2:1: layer "walls": its data has more cells than the 6`,
	tmx(csvLayer("0,0,-1,0,0,0")):                                     `2:1: layer "walls": cell 3 is "-1"`,
	tmx(tiles + "\n" + csvLayer("0,0,0,0,5,0")):                       `3:1: layer "walls": column 1, row 1 has tile 5, which is in no tileset`,
	tmx(`<layer width="1" height="1"><data encoding="hex"/></layer>`): `2:1: layer: the encoding "hex" is not supported`,
	base64Layer("lzma", ""):                                           `2:\d+: layer "walls": the compression "lzma" is not supported`,
	base64Layer("", "!!"):                                             `2:\d+: layer "walls": illegal base64`,
	base64Layer("zlib", pack("gzip", 1)):                              `2:\d+: layer "walls": its zlib data is broken`,
	base64Layer("zstd", pack("zstd", 1)):                              `2:\d+: layer "walls": its data has 1 cells`,
	objects(`<object id="4" x="NaN"/>`):                               `3:1: object 4: x is "NaN"`,
	objects(`<object width="-1"/>`):                                   `3:1: object: width is -1`,
	objects(`<object gid="9"/>`):                                      `3:1: object: tile 9 is in no tileset`,
	objects(`<object><polygon points="0,0 1"/></object>`):             `3:9: polygon: a point's y is ""`,
	objects(`<object><properties><property name="collides" value="maybe"/></properties></object>`): `3:1: object: the property "collides" must be true or false`,
	tmx(`<properties><property name="hp" type="int" value="many"/></properties>`):                  `2:13: property "hp": "many" is not a number`,
	tmx(`<tileset firstgid="1" source="gone.tsx"/>`):                                               `2:1: tileset: .*maps/gone.tsx: file does not exist`,
	tmx(`<tileset firstgid="1" source="cut.tsx"/>`):                                                `2:1: tileset: maps/cut.tsx:2:14: .*unexpected EOF`,
	tmx(`<tileset firstgid="1" source="a.tmx"/>`):                                                  `2:1: tileset: "a.tmx" is not a tileset`,
	tmx(`<tileset firstgid="1" source="."/>`):                                                      `2:1: tileset: maps is not a regular file`,
	tmx(`<tileset firstgid="1" source="../../tiles.tsx"/>`):                                        `2:1: tileset: "../../tiles.tsx" is outside`,
	objects(`<object template="C:\maps\loop.tx"/>`):                                                `3:1: object: .* is outside`,
	tmx(`<tileset firstgid="1" source="loop.tsx"/>`):                                               `1:1: tileset: a tileset's file cannot refer to another`,
	objects(`<object template="loop.tx"/>`):                                                        `1:11: object: a template cannot have a template`,
	objects(`<object template="ring.tx"/>`):                                                        `1:\d+: object: .*cycle`,
}

func TestErrorsGiveThePlace(t *testing.T) {
	for text, want := range broken {
		if _, err := loadBeside(text); err == nil || !regexp.MustCompile(`^maps/\w+\.\w+:`+want).MatchString(err.Error()) {
			t.Errorf("%s\ngot  %v\nwant %s", text, err, want)
		}
	}
}

func TestLimitsRefuseBeforeTheCostIsPaid(t *testing.T) {
	zeros := make([]uint32, 4<<20)
	for name, c := range map[string][2]string{
		"huge map":   {`<map width="100000" height="100000" tilewidth="1" tileheight="1"/>`, "limit of 16777216 cells"},
		"huge layer": {tmx(`<layer width="100000" height="100000"><data encoding="base64" compression="zstd"/></layer>`), "limit of 16777216 cells"},
		"gzip bomb":  {base64Layer("gzip", pack("gzip", zeros...)), "more cells than the 6"},
		"zlib bomb":  {base64Layer("zlib", pack("zlib", zeros...)), "more cells than the 6"},
		"zstd bomb":  {base64Layer("zstd", pack("zstd", zeros...)), "more cells than the 6"},
		"deep XML":   {tmx(strings.Repeat("<group>", 100_000)), "limit of 64"},
		"deep JSON":  {tmj(`"x": ` + strings.Repeat("[", 5000) + strings.Repeat("]", 5000)), "limit of 64"},
		"inherited":  {tmx(`<tileset firstgid="1"><tile id="0"><objectgroup>` + strings.Repeat(`<object template="line.tx"/>`, 2100) + `</objectgroup></tile></tileset>`), "limit of 2000000 values"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := loadBeside(c[0])
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), c[1]) || used > 8<<20 {
			t.Errorf("%s: got %v after %d bytes, want %q", name, err, used, c[1])
		}
	}
}

func FuzzLoad(f *testing.F) {
	for text := range broken {
		f.Add(text)
	}
	f.Add(base64Layer("zstd", pack("zstd", 1, 2, 3, 3|flipDiagonal, 0, 1)))
	f.Add(solidObjects(`<object gid="3" width="5" height="9" rotation="10"/><object width="3" height="4"><ellipse/></object><object template="line.tx"/>`))
	f.Add(tmj(`"infinite": true, "tilesets": [{"firstgid": 1, "source": "tiles.tsj"}, {"firstgid": 9, "tiles": {"0": {}}, "tileproperties": {"0": {"collides": true}}}],
		"layers": [{"type": "tilelayer", "chunks": [{"x": -2, "y": 0, "width": 2, "height": 1, "data": [3, 9]}]},
		{"type": "objectgroup", "objects": [{"polygon": [{"x": 0, "y": 1}, {"x": 2, "y": 3}], "properties": [{"name": "oneWay", "value": true}]}]}]`))
	placed := regexp.MustCompile(`^maps/\w+\.\w+:\d+:\d+: `)
	f.Fuzz(func(t *testing.T, text string) {
		m, err := loadBeside(text)
		if err != nil {
			if !placed.MatchString(err.Error()) {
				t.Fatalf("no place in %v", err)
			}
			return
		}
		for _, c := range m.Colliders {
			if gap, _ := c.Gap(collision.Collider{Position: c.Position}); !(gap <= 0) {
				t.Fatalf("%+v does not hold its own centre", c)
			}
		}
		for _, layer := range m.Layers {
			layer.At(r2.Vec{X: 20, Y: 20})
		}
	})
}
