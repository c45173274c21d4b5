package replay_test

import (
	"errors"
	"flag"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/internal/track"
)

var remake = flag.String("remake", "", "write a recording of the test game to this `file`, for a new format")

// Every later release must pass this with the file as it is. A new format adds a file, and changes none.
const format1 = "testdata/format1" + recording.Extension

func TestARecordingOfFormat1OpensAndShows(t *testing.T) {
	if *remake != "" {
		path, _ := record(t, yard(nil))
		data, _ := os.ReadFile(path)
		if err := os.WriteFile(*remake, data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	file := open(t, format1)
	shown, err := track.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	marks, err := shown.Marks(0, file.Last)
	if err != nil || !slices.ContainsFunc(marks, func(m track.Mark) bool { return m.User == "bob" && m.Rule == "speed" && m.Claimed > m.Allowed }) {
		t.Errorf("its marks are %+v, %v", marks, err)
	}
	cursor, err := shown.Seek(track.At(0))
	syncs := 0
	for ; err == nil; syncs++ {
		err = cursor.Next()
	}
	if !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	type body struct {
		z            float64
		score, story string
	}
	var bodies []body
	for _, e := range cursor.Entities {
		text := func(name string) string {
			slot := shown.Outline.SlotNamed(name)
			data, _ := e.Value(slot)
			value, _ := shown.Outline.Slots[slot].Type.Decode(data)
			return shown.Outline.Slots[slot].Type.Text(value)
		}
		if e.Placed() {
			bodies = append(bodies, body{e.Position().Z, text("score"), text("story")})
		}
	}
	want := []body{{11.82, "280", `"hello"`}, {31.52, "286", `"hello"`}}
	if file.Type != "yard" || file.Last != 250 || syncs != 125 || !slices.Equal(bodies, want) {
		t.Errorf("%d syncs up to tick %d end with %#v", syncs, file.Last, bodies)
	}
}
