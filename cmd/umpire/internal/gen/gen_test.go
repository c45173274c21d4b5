package gen

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/describe"
	"github.com/umpire/umpire/internal/wire"
)

func gameOf(name string) *describe.Game {
	return &describe.Game{Types: []describe.Type{{Name: name, Schema: wire.NewSchema()}}, SDK: map[string]string{"types/" + name + ".d.ts": ""}}
}

func TestWriteTouchesOnlyItsOwnFiles(t *testing.T) {
	out := filepath.Join(t.TempDir(), "web/gen")
	write := func(name string, wantChange bool) {
		t.Helper()
		if changed, err := Write(out, gameOf(name)); err != nil || changed != wantChange {
			t.Fatalf("writing %s: changed %v, error %v", name, changed, err)
		}
	}
	put := func(name, text string) {
		if err := os.WriteFile(filepath.Join(out, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	read := func(name string) string {
		text, _ := os.ReadFile(filepath.Join(out, name))
		return string(text)
	}

	write("hill", true)
	put("mine.js", "mine")
	put("hill.js", strings.ReplaceAll(read("hill.js"), "\n", "\r\n"))
	write("hill", false)

	write("dale", true)
	if read("hill.js")+read("sdk/types/hill.d.ts") != "" || read("dale.js") == "" {
		t.Error("the renamed type's files were not replaced")
	}
	if _, err := Write(out, gameOf("mine")); err == nil || !strings.Contains(err.Error(), "mine.js is not a generated file") {
		t.Errorf("writing over the author's file: %v", err)
	}
	if read("mine.js") != "mine" || read("dale.js") == "" {
		t.Error("a refused run changed files")
	}
}
