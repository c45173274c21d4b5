package admission

import (
	"testing"

	"github.com/umpire/umpire/internal/rooms"
)

func TestInvitesAsPeopleTypeThem(t *testing.T) {
	for _, typed := range []string{
		"01AB1XYZ", "oiab-lxyz", " O1AB\u00a01XYZ\r\n", "01AB1XYZ.", "“01AB–1XYZ”", "01AB—1XYZ!", "０１ａｂ\u3000１ＸＹＺ。", "\ufeff01AB\u200b1XYZ\u200e",
		"0 1 A B 1 X Y Z", "`01AB_1XYZ`", "0ıab1xyz", "https://game.example/play/?map=dunes&invite=01ab1xyz&from=chat#top", "game.example/#invite=01AB1XYZ",
		"Come and play (https://game.example/?invite=01AB1XYZ). See you!", "/?invite=01AB%201XYZ", "?INVITE=01AB+1XYZ",
	} {
		if got := cleanInvite(typed); got != "01AB1XYZ" {
			t.Errorf("%q became %q", typed, got)
		}
	}
	if cleanInvite(rooms.InviteAlphabet) != rooms.InviteAlphabet {
		t.Error("cleaning changes a code that the server can make")
	}
}
