package tiled

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

func TestEveryEncodingGivesTheSameLevel(t *testing.T) {
	cells := []uint32{1, 1, 2, 0, 0, 3 | flipX}
	list := fmt.Sprintf("1,1,2,\n0,0,%d", cells[5])
	layer := func(data string) string { return tmx(tiles + `<layer>` + data + `</layer>`) }
	jsonLayer := func(data string) string {
		return tmj(`"layers": [{"width": 3, "height": 2, ` + data + `, "type": "tilelayer"}], "tilesets": [{"firstgid": 1, ` + jsonTiles + `}]`)
	}
	forms := map[string]string{
		"csv":      tmx(tiles + csvLayer("\n"+list+"\n")),
		"elements": layer(fmt.Sprintf("<data>\n <tile gid=\"1\"/><tile gid=\"1\"/>\n<tile gid=\"2\"/><tile/><tile gid=\"0\"/><tile gid=\"%d\"/>\n</data>", cells[5])),
		"array":    jsonLayer(`"data": [` + list + `]`),
	}
	for _, compression := range []string{"", "gzip", "zlib", "zstd"} {
		packed := pack(compression, cells...)
		forms["xml "+compression] = layer(fmt.Sprintf("<data encoding=\"base64\" compression=%q>\n  %s\n </data>", compression, packed))
		forms["json "+compression] = jsonLayer(fmt.Sprintf(`"data": "%s", "encoding": "base64", "compression": %q`, strings.ReplaceAll(packed, "/", `\/`), compression))
	}
	for name, text := range forms {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), wide} {
			t.Run(name, func(t *testing.T) { expectColliders(t, load(t, "a", saved), "0,0 32,16; 43,18 47,26") })
		}
	}
}

func TestFlipsMoveATilesShapes(t *testing.T) {
	for flips, want := range map[uint32]string{
		0: "1,2 5,10", flipX: "11,2 15,10", flipY: "1,6 5,14", flipX | flipY: "11,6 15,14",
		flipDiagonal: "2,1 10,5", flipDiagonal | flipX: "6,1 14,5", flipDiagonal | flipY: "2,11 10,15", flipDiagonal | flipX | flipY: "6,11 14,15",
		1 << 28: "1,2 5,10",
	} {
		expectColliders(t, load(t, "a", tmx(tiles+csvLayer(fmt.Sprint(3|flips, ",0,0,0,0,0")))), want)
	}
}

func TestWhereTilesStand(t *testing.T) {
	wall := flag("collides", true)
	tall := func(attributes, content string) string {
		return `<tileset firstgid="1" tilewidth="16" tileheight="32" ` + attributes + `>` + wall + content + `</tileset>`
	}
	one, turned := csvLayer("0,0,0,0,1,0"), csvLayer(fmt.Sprint("0,0,0,0,", 1|flipDiagonal, ",0"))
	for name, c := range map[string][2]string{
		"tall":           {tall("", "") + one, "16,0 32,32"},
		"tall, turned":   {tall("", "") + turned, "16,16 48,32"},
		"tile offset":    {tall("", `<tileoffset x="-8" y="4"/>`) + one, "8,4 24,36"},
		"stretched":      {tall(`tilerendersize="grid"`, "") + one, "16,16 32,32"},
		"fitted":         {tall(`tilerendersize="grid" fillmode="preserve-aspect-fit"`, "") + one, "20,16 28,32"},
		"collection":     {tall("", `<tile id="0"><image source="/missing.png" width="40" height="8"/></tile>`) + one, "16,24 56,32"},
		"part of image":  {tall("", `<tile id="0" x="5" width="6" height="7"><image width="40" height="8"/></tile>`) + one, "16,25 22,32"},
		"groups":         {tiles + `<group offsetx="100"><group offsety="-0.5" offsetx="1" visible="0">` + one + `</group></group>`, "117,15.5 133,31.5"},
		"second tileset": {`<tileset firstgid="9" tilewidth="4" tileheight="4">` + wall + `</tileset>` + tiles + csvLayer("9,2,0,0,0,0"), "0,12 4,16"},
	} {
		t.Run(name, func(t *testing.T) { expectColliders(t, load(t, "a", tmx(c[0])), c[1]) })
	}
}

func TestWhatCollides(t *testing.T) {
	layer := func(properties string) string {
		return `<layer width="3" height="2">` + properties + `<data encoding="csv">1,0,3,2,0,0</data></layer>`
	}
	for name, c := range map[string][2]string{
		"tiles alone":      {layer(""), "0,0 16,16; 33,2 37,10"},
		"layer":            {layer(flag("collides", true)), "0,0 16,32; 33,2 37,10"},
		"untyped":          {layer(`<properties><property name="Collides" value="True"/></properties>`), "0,0 16,32; 33,2 37,10"},
		"layer off":        {layer(flag("collides", false)), ""},
		"group off":        {"<group>" + flag("collides", false) + layer("") + "</group>", ""},
		"layer over group": {"<group>" + flag("collides", false) + layer(flag("collides", true)) + "</group>", "0,0 16,32; 33,2 37,10"},
		"one way":          {layer(flag("oneWay", true)), "0,0 16,16 drop; 0,16 16,32 drop; 33,2 37,10 drop"},
		"no drop":          {"<group>" + flag("noDrop", true) + layer(flag("oneway", true)) + "</group>", "0,0 16,16 hold; 0,16 16,32 hold; 33,2 37,10 hold"},
		"two layers":       {csvLayer("1,1,0,0,0,0") + csvLayer("0,1,1,1,1,1"), "0,0 48,32"},
	} {
		t.Run(name, func(t *testing.T) { expectColliders(t, load(t, "a", tmx(tiles+c[0])), c[1]) })
	}
}

func TestAPointOnATileIsNoShape(t *testing.T) {
	m := load(t, "a", tmx(`<tileset firstgid="1"><tile id="0">`+flag("collides", true)+
		`<objectgroup><object x="8" y="2"><point/></object><object x="3" y="3"/></objectgroup></tile></tileset>`+csvLayer("1,0,0,0,0,0")))
	expectColliders(t, m, "0,0 16,16")
}

func TestTilesAreFoundInChunksOfAnyOrderAndHeight(t *testing.T) {
	m := load(t, "a", `<map infinite="1" tilewidth="1" tileheight="1"><tileset firstgid="1"/><layer><data encoding="csv">
		<chunk x="0" y="2" width="1" height="1">6</chunk><chunk x="1" y="-1" width="1" height="3">2,3,4</chunk>
		<chunk x="0" y="-2" width="1" height="1">1</chunk><chunk x="0" y="0" width="1" height="1">5</chunk></data></layer></map>`)
	var got []int
	for i := range 14 {
		if tile, ok := m.Layers[0].At(r2.Vec{X: float64(i % 2), Y: float64(i/2 - 3)}); ok {
			got = append(got, i, tile.ID)
		}
	}
	if want := []int{2, 0, 5, 1, 6, 4, 7, 2, 9, 3, 10, 5}; !slices.Equal(got, want) {
		t.Errorf("the cells and their tiles are %v, want %v", got, want)
	}
}

func TestInfiniteMaps(t *testing.T) {
	left, right := pack("zlib", 0, 1, 0, 1), pack("zlib", 1, 2, 1, 0)
	for _, text := range []string{
		`<map infinite="1" width="30" height="20" tilewidth="16" tileheight="16">` + tiles + `<layer offsetx="1"><data encoding="base64" compression="zlib">
			<chunk x="-2" y="-4" width="2" height="2">` + left + `</chunk><chunk x="0" y="-4" width="2" height="2">` + right + `</chunk>
		</data></layer><layer width="30" height="20"><data encoding="csv"/></layer></map>`,
		tmj(`"infinite": true, "tilesets": [{"firstgid": 1, ` + jsonTiles + `}], "layers": [{"type": "tilelayer", "startx": -2, "starty": -4, "offsetx": 1, "chunks": [
			{"x": -2, "y": -4, "width": 2, "height": 2, "data": [0, 1, 0, 1]}, {"x": 0, "y": -4, "width": 2, "height": 2, "data": [1, 2, 1, 0]}]},
			{"type": "tilelayer", "width": 30, "height": 20, "chunks": []}]`),
	} {
		m := load(t, "a", text)
		expectColliders(t, m, "-15,-64 17,-32")
		if want := r2.NewBox(-15, -64, 33, -32); m.Bounds != want {
			t.Errorf("bounds are %v, want %v", m.Bounds, want)
		}
		if tile, _ := m.Layers[0].At(r2.Vec{X: -0.5, Y: -33}); tile.Class != "wall" {
			t.Errorf("got %+v, want a wall", tile)
		}
		if tile, ok := m.Layers[0].At(r2.Vec{X: -16, Y: -33}); ok {
			t.Errorf("got %+v in an empty cell", tile)
		}
	}
}

func TestMergedBoxesCoverTheWallsAndNothingElse(t *testing.T) {
	const side = 40
	random := rand.New(rand.NewPCG(1, 2))
	cells, walls := make([]uint32, side*side), 0
	for i := range cells {
		cells[i] = 2
		if random.IntN(4) > 0 {
			cells[i], walls = 1|random.Uint32()&^idBits, walls+1
		}
	}
	m := load(t, "a", tmx(tiles+fmt.Sprintf(`<layer width="%d" height="%[1]d" offsetx="0.1"><data encoding="base64">%s</data></layer>`, side, pack("", cells...))))
	var solids collision.Level
	for _, c := range m.Colliders {
		solids.Add(c)
	}
	for i, gid := range cells {
		probe := collision.Collider{Shape: collision.Sphere(7.9), Position: r3.Vec{X: float64(i%side*16) + 8.1, Y: float64(i/side*16) + 8}}
		if out, hit := solids.Penetration(probe); hit != (gid != 2) || out.Z != 0 {
			t.Fatalf("cell %d has tile %d; it collides: %t, with the way out %v", i, gid&idBits, hit, out)
		}
	}
	if len(m.Colliders) > walls/3 {
		t.Errorf("%d boxes for %d walls", len(m.Colliders), walls)
	}
}

func TestJSONFromBeforeVersion12(t *testing.T) {
	m := load(t, "a.json", `{"version": 1, "width": 3, "height": 2, "tilewidth": 16, "tileheight": 16,
		"properties": {"music": "calm"}, "propertytypes": {"music": "string"},
		"layers": [{"type": "tilelayer", "width": 3, "height": 2, "data": [1, 2, 3, 0, 0, 0]}],
		"tilesets": [{"firstgid": 1, "source": "old.json"}]}`,
		"old.json", `{"tilewidth": 16, "tileheight": 16, "tileproperties": {"0": {"collides": "true"}}, "tilepropertytypes": {"0": {"collides": "string"}},
		"tiles": {"0": {"type": "wall", "terrain": [0, 0, 0, 0]}, "2": {"objectgroup": {"objects": [{"x": 1, "y": 2, "width": 4, "height": 8}]}}}}`)
	expectColliders(t, m, "0,0 16,16; 33,2 37,10")
	if tile, _ := m.Layers[0].At(r2.Vec{}); tile.Class != "wall" || m.Properties["music"] != "calm" {
		t.Errorf("got the tile %+v and the properties %v", tile, m.Properties)
	}
}
