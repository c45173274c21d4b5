package level_test

import (
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/level"
)

const yard = `<map width="2" height="1" tilewidth="16" tileheight="8">
 <properties><property name="music" value="calm"/></properties>
 <tileset firstgid="1" name="land"><tile id="1" type="water"><properties><property name="collides" type="bool" value="true"/></properties></tile></tileset>
 <layer name="ground" width="2" height="1"><data encoding="csv">1,1</data></layer>
 <layer name="pond" width="2" height="1"><data encoding="csv">0,2</data></layer>
 <objectgroup name="things"><object id="7" name="gate" x="2" y="2" width="4" height="2"/></objectgroup>
</map>`

func TestATiledMapAsALevel(t *testing.T) {
	l := level.MustLoad(fstest.MapFS{"maps/Yard.TMX": {Data: []byte(yard)}}, "./maps/Yard.TMX")
	if hit, _ := l.Solids().Ray(r3.Vec{Y: 4}, r3.Vec{X: 32, Y: 4}); hit.Point.X != 16 {
		t.Errorf("a ray stops at %v, want the pond's edge", hit.Point)
	}
	if want := (r3.Box{Max: r3.Vec{X: 32, Y: 8}}); l.Bounds() != want || l.Properties().Text("music", "") != "calm" {
		t.Errorf("got the bounds %v and the properties %v", l.Bounds(), l.Properties())
	}
	gate := l.Marker("gate")
	if gate.ID != 7 || gate.Layer != "things" || gate.Position != (r3.Vec{X: 4, Y: 3}) || !gate.Volume.Overlaps(collision.Collider{Position: r3.Vec{X: 5.9, Y: 2.1}}) {
		t.Errorf("got %+v", gate)
	}
	want := []level.Tile{{Layer: "pond", Tileset: "land", ID: 1, Class: "water", Properties: level.Properties{"collides": true}}, {Layer: "ground", Tileset: "land"}}
	if got := l.TilesAt(r3.Vec{X: 20, Y: 1}); !reflect.DeepEqual(got, want) || l.TilesAt(r3.Vec{X: -1}) != nil {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestLoadSaysWhatIsWrongWithAName(t *testing.T) {
	for name, want := range map[string]string{"a.png": "must end in", "../a.tmx": "inside its file system", "a.tmx": "does not exist"} {
		if _, err := level.Load(fstest.MapFS{}, name); err == nil || !strings.Contains(err.Error(), name) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}
