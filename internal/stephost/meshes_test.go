package stephost

import (
	"encoding/binary"
	"math"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
)

func TestThePageSendsEverySettingOfTheControllerInOrder(t *testing.T) {
	source, err := os.ReadFile("../../client/src/steps/meshes.ts")
	if err != nil {
		t.Fatal(err)
	}
	var request []byte
	sent := map[string]float64{}
	for i, match := range regexp.MustCompile(`(?m)^  \w+: c\.(\w+),`).FindAllSubmatch(source, -1) {
		sent[strings.ToLower(string(match[1]))] = float64(100 + i)
		request = appendFloats(request, float64(100+i))
	}
	r := reader{request}
	for field, value := range reflect.ValueOf(r.config()).Fields() {
		settled := field.Name == "Filled" || strings.HasPrefix(field.Name, "Crouch") // before the page asks
		if want := sent[strings.ToLower(field.Name)]; !settled && (want == 0 || value.Float() != want) {
			t.Errorf("%s is read as %v, and the page sends %v", field.Name, value, want)
		}
	}
	if len(r.rest) > 0 {
		t.Errorf("%d bytes are not read", len(r.rest))
	}
}

func TestASettingThatIsMissingHasItsDefault(t *testing.T) {
	want := character.Config{}.WithDefaults()
	want.Speed = 0
	request := appendFloats(nil, math.NaN(), math.NaN(), 0)
	for range reflect.TypeOf(want).NumField() {
		request = appendFloats(request, math.NaN())
	}
	if got := (&reader{request}).config(); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAPagesQueryMeetsOnlyItsLayers(t *testing.T) {
	l := New("").level(1)
	var placing []byte
	for i, blocks := range []collision.Layers{collision.Sight, collision.Walkers} {
		placing = binary.AppendUvarint(append(placing, byte(i+1)), 1+256*uint64(blocks))
		placing = append(appendFloats(placing, 0, 0, 0, 0.25, float64(i+1), 0, 0, 0, 0, 0, 1), 0, 0)
	}
	l.place(&reader{placing})
	for layers, want := range map[collision.Layers]uint64{collision.Sight: 1, collision.Walkers: 2, collision.Shots: 0} {
		hit := query(nil, l, &reader{appendFloats([]byte{queryRay, byte(layers)}, 0, 0, 0, 9, 0, 0)})
		if got, _ := binary.Uvarint(hit); got != want {
			t.Errorf("a ray of %v struck %d, want %d", layers, got, want)
		}
	}
}
