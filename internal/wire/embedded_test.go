package wire_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/wire"
)

type (
	pulse  struct{ Rate uint8 }
	vitals struct {
		pulse
		Health int32
	}
	secrets struct{ Code int }
	private struct{ _ int }
)

func TestAnEmbeddedLowerCaseStructSendsItsFields(t *testing.T) {
	type knight struct {
		vitals
		secrets `umpire:"-"`
		private
		Name string
	}
	described, sent := wire.MustTypeFor[knight]("knight"), knight{vitals: vitals{pulse{60}, 70}, private: private{}, Name: "Ann"}
	var names []string
	for _, f := range described.Fields {
		names = append(names, f.Name)
	}
	var got knight
	err := described.Decode(wire.Encode(nil, described, &sent), &got, nil)
	if err != nil || got != sent || strings.Join(names, " ") != "rate health name" {
		t.Errorf("the fields %v arrived as %+v, with %v", names, got, err)
	}
	if only := wire.MustTypeFor[struct{ vitals }]("only"); len(only.Fields) != 2 {
		t.Errorf("a struct that only embeds is %v", only)
	}
}

func TestAnEmbeddedStructThatCannotBeSentIsRefusedByName(t *testing.T) {
	type shadowing struct {
		vitals
		Health int32
	}
	for mention, kind := range map[string]reflect.Type{
		"vitals": reflect.TypeFor[struct{ *vitals }](), `"health"`: reflect.TypeFor[shadowing](), "no exported field": reflect.TypeFor[struct{ private }](),
	} {
		if _, err := wire.TypeOf(kind); err == nil || !strings.Contains(err.Error(), mention) {
			t.Errorf("%v gave %v, want an error that mentions %s", kind, err, mention)
		}
	}
}
