package admission_test

import (
	"reflect"
	"testing"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/wire"
)

func TestAPageWithOtherConstantsIsRefused(t *testing.T) {
	type suit uint8
	type renamed uint8
	serve := func(schema ...game.Entry) *servertest.Server {
		return servertest.Serve(t, umpire.Config{}, game.Type{Name: "cards", Schema: schema})
	}
	sizes, suits := game.Constants{"HAND": 5, "DECK": 52, "JOKERS": 2}, game.Enum[suit]{"Hearts": 0, "Clubs": 1}
	page := serve(sizes, suits).Join(wire.Hello{})
	hello := wire.Hello{Schema: page.Fingerprint}

	serve(sizes, game.Enum[renamed]{"Hearts": 0, "Clubs": 1}).Join(hello)
	serve(game.Constants{"HAND": 7, "DECK": 52, "JOKERS": 2}, suits).Try(hello).WantClosed(wire.CloseIncompatible, "reload")
	serve(sizes, game.Enum[suit]{"Hearts": 1, "Clubs": 0}).Try(hello).WantClosed(wire.CloseIncompatible, "reload")

	plain := serve().Join(wire.Hello{})
	if plain.Fingerprint != plain.Schema.Fingerprint() {
		t.Error("a type without constants has a fingerprint other than its schema's")
	}
	if !reflect.DeepEqual(page.Schema, plain.Schema) {
		t.Errorf("the constants changed what is sent: %+v", page.Schema)
	}
}
