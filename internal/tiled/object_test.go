package tiled

import (
	"fmt"
	"math"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

func solidObjects(objects string) string {
	return tmx(tiles + `<objectgroup offsetx="100">` + flag("collides", true) + objects + `</objectgroup>`)
}

func TestObjectsAsColliders(t *testing.T) {
	for object, want := range map[string]string{
		`<object x="10" y="20" width="30" height="4"/>`:                                   "110,20 140,24",
		`<object x="10" y="20" width="30" height="4" rotation="90"/>`:                     "106,20 110,50",
		`<object width="8" height="6" rotation="36.8698976"/>`:                            "97.4,1.8 105.4,7.8 36.87°",
		`<object width="8" height="8"><ellipse/></object>`:                                "100,0 108,8 r4",
		`<object width="8" height="20"><capsule/></object>`:                               "100,0 108,20 r4",
		`<object x="1"><polygon points="0,0 0,5 4,5 4,0"/></object>`:                      "101,0 105,5",
		`<object><polygon points="0,3 4,3 4,0"/></object>`:                                "100,3 104,3; 104,0 104,3; 99.5,1.5 104.5,1.5 -36.87°",
		`<object><polyline points="0,0 4,0 4,0 9,0 9,2"/></object>`:                       "100,0 109,0; 109,0 109,2",
		`<object x="5" y="5"><point/></object>`:                                           "",
		`<object x="5" y="5"/>`:                                                           "",
		`<object width="8" height="8">` + flag("collides", false) + `</object>`:           "",
		`<object width="8" height="1">` + flag("oneWay", true) + `</object>`:              "100,0 108,1 drop",
		`<object gid="2" y="50"/>`:                                                        "100,34 116,50",
		`<object gid="3" y="50" width="32" height="16"/>`:                                 "102,36 110,44",
		`<object gid="3" y="50" width="16" height="16" rotation="90"/>`:                   "106,51 114,55",
		fmt.Sprintf(`<object gid="%d" y="50" width="32" height="16"/>`, 3|flipX):          "122,36 130,44",
		`<object gid="3" width="16" height="16">` + flag("collides", false) + `</object>`: "",
	} {
		t.Run(object, func(t *testing.T) { expectColliders(t, load(t, "a", solidObjects(object)), want) })
	}
}

func TestTileObjectsAreAligned(t *testing.T) {
	for alignment, want := range map[string]string{"topleft": "2,0 22,10", "center": "-8,-5 12,5", "bottom": "-8,-10 12,0", "right": "-18,-5 2,5"} {
		set := `<tileset firstgid="1" tilewidth="10" tileheight="10" objectalignment="` + alignment + `"><tileoffset x="1"/>` + flag("collides", true) + `</tileset>`
		expectColliders(t, load(t, "a", tmx(set+`<objectgroup><object gid="1" width="20" height="10"/></objectgroup>`)), want)
	}
}

func TestAnEllipseStopsRaysAtItsOutline(t *testing.T) {
	var solids collision.Level
	for _, c := range load(t, "a", solidObjects(`<object x="-160" y="-20" width="120" height="40"><ellipse/></object>`)).Colliders {
		solids.Add(c)
	}
	for degrees := range 360 {
		sin, cos := math.Sincos(float64(degrees) * math.Pi / 180)
		hit, _ := solids.Ray(r3.Vec{X: 120 * cos, Y: 40 * sin}, r3.Vec{})
		if size := math.Hypot(hit.Point.X/60, hit.Point.Y/20); math.Abs(size-0.995) > 0.0051 {
			t.Fatalf("from %d° the ray stops at %v, which is %v of the way out", degrees, hit.Point, size)
		}
	}
}

func TestObjectsAsMarkers(t *testing.T) {
	want := []string{
		`1 "spawn" "" {15 20} none [] map[]`,
		`2 "north" "door" {25 30} 10,20 40,40 [] map[to:1]`,
		`3 "" "pond" {25 25} 10,20 40,30 r5 [] map[]`,
		`4 "route" "" {12 23} none [{10 20} {14 26}] map[]`,
		`5 "" "" {12 23} 10,20 14,26 [{10 20} {14 26} {10 26}] map[]`,
		`6 "" "" {14 21} 10,20 18,22 [] map[text:Hello]`,
		`7 "" "wall" {18 12} 10,4 26,20 [] map[collides:true]`,
	}
	for _, text := range []string{
		tmx(tiles + `<group offsety="20"><objectgroup name="things" offsetx="10">
			<object id="1" name="spawn" x="5"><point/></object>
			<object id="2" name="north" type="door" width="30" height="20"><properties><property name="to" type="object" value="1"/></properties></object>
			<object id="3" class="pond" width="30" height="10"><ellipse/></object>
			<object id="4" name="route"><polyline points="0,0 4,6"/></object>
			<object id="5"><polygon points="0,0 4,6 0,6"/></object>
			<object id="6" width="8" height="2"><text wrap="1">Hello</text></object>
			<object id="7" gid="1"/>
			<object id="8" gid="3"/></objectgroup></group><imagelayer><image source="../../sky.png"/></imagelayer>`),
		tmj(`"tilesets": [{"firstgid": 1, ` + jsonTiles + `}], "layers": [{"type": "group", "offsety": 20, "layers": [{"type": "objectgroup", "name": "things", "offsetx": 10, "objects": [
			{"id": 1, "name": "spawn", "x": 5, "point": true, "type": ""},
			{"id": 2, "name": "north", "type": "door", "width": 30, "height": 20, "ellipse": false, "properties": [{"name": "to", "type": "object", "value": 1}]},
			{"id": 3, "class": "pond", "width": 30, "height": 10, "ellipse": true},
			{"id": 4, "name": "route", "polyline": [{"x": 0, "y": 0}, {"x": 4, "y": 6}]},
			{"id": 5, "polygon": [{"x": 0, "y": 0}, {"x": 4, "y": 6}, {"x": 0, "y": 6}]},
			{"id": 6, "width": 8, "height": 2, "text": {"text": "Hello", "wrap": true}},
			{"id": 7, "gid": 1},
			{"id": 8, "gid": 3}]}]}, {"type": "imagelayer", "image": "../../sky.png"}]`),
	} {
		var got []string
		for _, o := range load(t, "a", text).Objects {
			volume := "none"
			if o.Volume.Shape != (collision.Shape{}) {
				volume = describe(o.Volume)
			}
			got = append(got, fmt.Sprintf("%d %q %q %v %s %v %v", o.ID, o.Name, o.Class, o.Centre, volume, o.Points, o.Properties))
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestProperties(t *testing.T) {
	want := map[string]any{
		"text": "a & b", "lines": "one\ntwo", "int": -3.0, "float": 0.5, "bool": true, "color": "#ff102030", "file": "../x.lua",
		"class": map[string]any{"inner": map[string]any{"n": 1.0}}, "empty": map[string]any{}, "list": []any{"a", []any{2.0}},
	}
	for _, text := range []string{
		tmx(`<properties><property name="text" value="a &amp; b"/><property name="lines">one` + "\r\n" + `two</property>
			<property name="int" type="int" value="-3"/><property name="float" type="float" value="0.5"/><property name="bool" type="bool" value="true"/>
			<property name="color" type="color" value="#ff102030"/><property name="file" type="file" value="../x.lua"/>
			<property name="class" type="class" propertytype="Outer"><properties>
				<property name="inner" type="class"><properties><property name="n" type="int" value="1"/></properties></property>
			</properties></property><property name="empty" type="class"/>
			<property name="list" type="list"><item value="a"/><item type="list"><item type="int" value="2"/></item></property></properties>`),
		tmj(`"properties": [{"name": "text", "value": "a & b"}, {"name": "lines", "type": "string", "value": "one\ntwo"},
			{"name": "int", "type": "int", "value": -3}, {"name": "float", "type": "float", "value": 0.5}, {"name": "bool", "type": "bool", "value": true},
			{"name": "color", "type": "color", "value": "#ff102030"}, {"name": "file", "type": "file", "value": "..\/x.lua"},
			{"name": "class", "type": "class", "value": {"inner": {"n": 1}}}, {"name": "empty", "type": "class", "value": {}},
			{"name": "list", "type": "list", "value": [{"type": "string", "value": "a"}, {"type": "list", "value": [{"type": "int", "value": 2}]}]}]`),
	} {
		if got := load(t, "a", text).Properties; !reflect.DeepEqual(got, want) {
			t.Errorf("got  %v\nwant %v", got, want)
		}
	}
}

func TestTemplatesAndTilesetsInEitherSyntax(t *testing.T) {
	stats := func(members string) string {
		return `<property name="stats" type="class"><properties>` + members + `</properties></property>`
	}
	m := load(t, "maps/a.tmx", tmx(`<tileset firstgid="1" source=":/automap-tiles.tsx"/><tileset firstgid="20" source="..\sets\tiles.tsj"/><objectgroup>
			<object template="../things/post.tx" x="100" y="100"/>
			<object template="../things/post.tx" name="mine" gid="20" width="16" x="200" y="100"><properties>`+stats(`<property name="hp" type="int" value="9"/>`)+`</properties></object>
			<object template="./../things/ring.tj" x="300" y="100"/></objectgroup>`),
		"sets/tiles.tsj", `{"type": "tileset", `+jsonTiles+`}`,
		"sets/tiles.tsx", tiles,
		"things/post.tx", `<template><tileset firstgid="1" source="../sets/tiles.tsj"/><object name="post" gid="3" width="32" height="16"><properties>`+
			stats(`<property name="hp" type="int" value="1"/><property name="armour" type="int" value="2"/>`)+`</properties></object></template>`,
		"things/ring.tj", `{"type": "template", "tileset": {"firstgid": 5, "source": "../sets/tiles.tsx"}, "object": {"gid": 5, "rotation": 90}}`)
	expectColliders(t, m, "102,86 110,94; 200,84 216,100; 300,100 316,116")
	var got []string
	for _, o := range m.Objects {
		got = append(got, fmt.Sprintf("%s/%s %v %v", o.Name, o.Class, o.Angle == math.Pi/2, o.Properties))
	}
	want := []string{"post/ false map[stats:map[armour:2 hp:1]]", "mine/wall false map[collides:true stats:map[armour:2 hp:9]]", "/wall true map[collides:true]"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	if want := r2.NewBox(0, 0, 316, 116); m.Bounds != want {
		t.Errorf("bounds are %v, want %v", m.Bounds, want)
	}
}
