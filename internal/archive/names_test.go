package archive

import (
	"slices"
	"testing"
)

func TestAskingForAnUnknownRecordingCopiesNothing(t *testing.T) {
	a := &Archive{shelf: &shelf{files: []*File{{ID: "a", Name: "first", Number: 1}, {ID: "b", Name: "other", Number: 1}, {ID: "a", Name: "second", Number: 2}}}}
	if names, _ := a.Names("a"); !slices.Equal(names, []string{"second", "first"}) {
		t.Errorf("the names are %q", names)
	}
	for range 1000 {
		a.shelf.files = append(a.shelf.files, &File{ID: "b"})
	}
	if n := testing.AllocsPerRun(10, func() { a.Names("c") }); n != 0 {
		t.Errorf("it allocates %v times", n)
	}
}
