package tiled

import (
	"fmt"
	"strings"
	"testing"
)

func blocks(names string) string {
	return fmt.Sprintf(`<properties><property name="Blocks" value=%q/></properties>`, names)
}

func TestPiecesMergeOnlyWithThoseThatBlockTheSame(t *testing.T) {
	set := `<tileset firstgid="1" name="tiles" tilewidth="16" tileheight="16" tilecount="4">` +
		`<tile id="0">` + flag("collides", true) + `</tile><tile id="1">` + blocks("walkers") + `</tile><tile id="2">` + blocks("all") + `</tile></tileset>`
	smoke := `<layer name="smoke" width="3" height="2">` + blocks("sight") + `<data encoding="csv">4,4,4,0,0,3</data></layer>`
	glass := `<objectgroup>` + blocks("Walkers,Shots") + `<object x="100" y="0" width="4" height="8"/>` +
		`<object x="104" y="0" width="4" height="8">` + blocks("own5") + `</object></objectgroup>`
	m := load(t, "map.tmx", tmx(set+csvLayer("1,2,2,3,2,2")+smoke+glass))
	expectColliders(t, m, "0,0 16,32; 16,0 48,32 walkers; 0,0 48,16 sight; 32,16 48,32; 100,0 104,8 walkers, shots; 104,0 108,8 own5")
}

func TestALayerThatIsMisspeltIsNamed(t *testing.T) {
	for property, want := range map[string]string{blocks("bullets"): `"bullets" is no layer`, flag("blocks", true): "must be a string"} {
		_, err := Load(files("map.tmx", tmx(`<objectgroup>`+property+`</objectgroup>`)), "map.tmx")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", property, err)
		}
	}
}
