package wire_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/wire"
)

func TestAFarewellIsBoundedAndCutBetweenCharacters(t *testing.T) {
	for _, c := range []struct{ given, want wire.FarewellBody }{
		{wire.FarewellBody{Code: "too-low", Message: "reach level 5"}, wire.FarewellBody{Code: "too-low", Message: "reach level 5"}},
		{wire.FarewellBody{Code: "lost", Message: "you lost"}, wire.FarewellBody{Message: "you lost"}},
		{wire.FarewellBody{Message: "!" + strings.Repeat("🇩🇪", 600)}, wire.FarewellBody{Message: "!" + strings.Repeat("🇩🇪", 511)}},
		{
			wire.FarewellBody{Code: strings.Repeat("界", 50), Message: strings.Repeat("界", 5000)},
			wire.FarewellBody{Code: strings.Repeat("界", 42), Message: strings.Repeat("界", 1365)},
		},
	} {
		msg := wire.Farewell(c.given)
		var got wire.FarewellBody
		if err := json.Unmarshal(msg[1:], &got); err != nil || msg[0] != wire.KindFarewell || got != c.want {
			t.Errorf("got kind %d, %+v, %v; want %+v", msg[0], got, err, c.want)
		}
	}
}

func TestOnlyALostLinkIsResumable(t *testing.T) {
	lost := map[int]bool{1001: true, 1002: true, 1005: true, 1006: true, 1011: true, 1012: true, 1013: true, 1014: true}
	for code := 1000; code < 5000; code++ {
		if wire.Resumable(code) != lost[code] {
			t.Errorf("Resumable(%d) is %v", code, !lost[code])
		}
	}
}
