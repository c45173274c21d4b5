package ticket

import (
	"reflect"
	"testing"
	"time"
)

var (
	key    = []byte("this server's key")
	issued = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	sample = Ticket{ID: "id", Expires: issued.Add(Life), Room: "room", Type: "duel", Plan: &Plan{Invite: "CODE", Metadata: map[string]string{"map": "dunes"}}}
)

func TestATicketIsGoodOnOneServerForItsLife(t *testing.T) {
	signed := sample.Sign(key)
	if got, err := Verify(key, signed, issued.Add(Life-1)); err != nil || !reflect.DeepEqual(got, sample) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := Verify(key, signed, issued.Add(Life)); err == nil {
		t.Error("an expired ticket passed")
	}
	if _, err := Verify([]byte("another key"), signed, issued); err == nil {
		t.Error("another server's ticket passed")
	}
}

func FuzzVerify(f *testing.F) {
	signed := sample.Sign(key)
	for i := range signed {
		f.Add(signed[:i] + string(signed[i]^1) + signed[i+1:])
	}
	f.Add(signed)
	f.Add("")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Verify(key, text, issued); (err == nil) != (text == signed) {
			t.Errorf("Verify(%q): %v", text, err)
		}
	})
}
