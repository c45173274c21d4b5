package main

import "testing"

// bench teeth takes minutes, so this keeps its table true to the code between runs.
func TestEachFaultStillHasItsPlace(t *testing.T) {
	if _, err := faultySources(".."); err != nil {
		t.Error(err)
	}
}
