package gen

import (
	"os"
	"path/filepath"
	"slices"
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
		if changed, err := (client{Game: gameOf(name)}).write(t.Context(), out); err != nil || changed != wantChange {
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
	if _, err := (client{Game: gameOf("mine")}).write(t.Context(), out); err == nil || !strings.Contains(err.Error(), "If it is your own, move it") {
		t.Errorf("writing over the author's file: %v", err)
	}
	if read("mine.js") != "mine" || read("dale.js") == "" {
		t.Error("a refused run changed files")
	}

	for _, damaged := range []string{"", "<<<<<<< HEAD\n" + read("dale.js")} {
		put("dale.js", damaged)
		_, err := (client{Game: gameOf("dale")}).write(t.Context(), out)
		if err == nil || !strings.Contains(err.Error(), "dale.js") || !strings.Contains(err.Error(), "delete it") {
			t.Errorf("writing over %.12q: %v", damaged, err)
		}
		if err := os.Remove(filepath.Join(out, "dale.js")); err != nil {
			t.Fatal(err)
		}
		write("dale", true)
	}
}

func TestCheckNamesWhatDiffersAndWritesNothing(t *testing.T) {
	out := filepath.Join(t.TempDir(), "gen")
	check := func(game *describe.Game, faults ...string) {
		t.Helper()
		var listed []string
		if err := (client{Game: game}).check(out); err != nil {
			listed = strings.Split(err.Error(), "\n  "+out+string(filepath.Separator))
		}
		for _, fault := range faults {
			if !slices.Contains(listed, fault) {
				t.Errorf("%q is not among %q", fault, listed)
			}
		}
		if faults == nil && listed != nil {
			t.Errorf("current files were refused: %q", listed)
		}
	}
	check(gameOf("hill"), "hill.js is missing", "hill.d.ts is missing")
	if _, err := os.Stat(out); err == nil {
		t.Fatal("a check made the directory")
	}
	if _, err := (client{Game: gameOf("hill")}).write(t.Context(), out); err != nil {
		t.Fatal(err)
	}
	newer := gameOf("hill")
	newer.Types[0].Version = "2"
	check(newer, "hill.js is stale")
	check(gameOf("dale"), "hill.js is no longer generated", "dale.js is missing")
	check(gameOf("hill"))

	module := filepath.Join(out, "hill.js")
	clean, err := os.ReadFile(module)
	if err != nil {
		t.Fatal(err)
	}
	windows := "\uFEFF" + strings.ReplaceAll(string(clean), "\n", "\r\n")
	for _, saved := range []string{windows, windows + "\r\n", strings.TrimSpace(string(clean))} {
		if err := os.WriteFile(module, []byte(saved), 0o666); err != nil {
			t.Fatal(err)
		}
		check(gameOf("hill"))
		check(newer, "hill.js is stale")
	}
}

func TestAConstantCannotTakeANameThatTheModuleNeeds(t *testing.T) {
	for _, name := range []string{"Weapon", "Room", "URL"} {
		game := gameOf("hill")
		game.SDK["types/index.d.ts"] = `export { type Shot, Weapon } from "./weapon.js";`
		game.Types[0].Constants.Values = []wire.Constant{{Name: name, Type: &wire.Type{Kind: wire.Int}, Literal: "1"}}
		if changed, err := (client{Game: game}).write(t.Context(), t.TempDir()); changed || err == nil || !strings.Contains(err.Error(), "needs the name "+name) {
			t.Errorf("%s: changed %v, error %v", name, changed, err)
		}
	}
}
