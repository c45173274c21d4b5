package admission

import "testing"

// Every stored guest is lost if this changes.
func TestAGuestsIDIsFixedForGood(t *testing.T) {
	if got, want := idOf("ABCDEFGHIJKLMNOPQRSTUVWXYZ", 0), "guest-ln5rfme3nn47rshlirjf"; got != want {
		t.Errorf("the id is %s, want %s", got, want)
	}
}
