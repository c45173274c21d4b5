package scaffold

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"

	"github.com/umpire/umpire/cmd/umpire/templates"
)

func TestDirectoryNamesGiveValidModules(t *testing.T) {
	checkout := filepath.Join(t.TempDir(), "my checkout")
	for name, want := range map[string]string{
		"mygame": "mygame", "My Game (2)": "my-game-2", "Ann's_game!": "ann-s-game", ".hidden": "hidden",
		"-x": "x", "time": "time", "2048": "2048", "game.v2": "game-v2", "ゲーム": "game", "<b>": "b", "web": "web-game",
	} {
		files, err := Options{Dir: name, Template: " Starter", Framework: Framework{Dir: checkout}}.files()
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		mod, err := modfile.Parse("go.mod", []byte(files["go.mod"]), nil)
		if err != nil || mod.Module.Mod.Path != "example/"+want || mod.Replace[0].New.Path != checkout {
			t.Errorf("%s: %v, with:\n%s", name, err, files["go.mod"])
		}
		if !strings.Contains(files["web/index.html"], "<title>"+want+"</title>") {
			t.Errorf("%s: the page is not named %s", name, want)
		}
	}
}

func TestEveryTemplateIsWholeAndFilledIn(t *testing.T) {
	for _, template := range templates.Names() {
		files, err := Options{Dir: "game", Template: template, Framework: Framework{Version: "v1.2.3"}}.files()
		if err != nil {
			t.Fatal(err)
		}
		if files["main.go"] == "" || files["README.md"] == "" || files["Dockerfile"] == "" || !strings.HasSuffix(files["go.mod"], frameworkPath+" v1.2.3\n") {
			t.Errorf("%s lacks main.go, README.md, a Dockerfile or the framework's version", template)
		}
		if title, _, _ := strings.Cut(files["README.md"], "\n"); title != "# `game`" {
			t.Errorf("%s's README is titled %q", template, title)
		}
		for name, text := range files {
			if strings.Contains(text, "__NAME__") || strings.Contains(text, "__HEAD__") || strings.Contains(text, templates.ImportPath) {
				t.Errorf("%s/%s still refers to the template", template, name)
			}
			if strings.Contains(name, "node_modules") || strings.HasPrefix(name, "web/gen/") {
				t.Errorf("%s/%s is left over from a build", template, name)
			}
		}
	}
}

func TestNothingIsWrittenIfAnyFileExists(t *testing.T) {
	for name, refused := range map[string]bool{"README.md": true, "go.sum": true, "web": true, "notes.txt": false, ".gitignore": false} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o666); err != nil {
			t.Fatal(err)
		}
		err := Write(Options{Dir: dir, Template: templates.Default})
		entries, _ := os.ReadDir(dir)
		if (err != nil) != refused || (len(entries) == 1) != refused || refused && !strings.Contains(err.Error(), name) {
			t.Errorf("beside %s: %v, leaving %v", name, err, entries)
		}
		if text, _ := os.ReadFile(filepath.Join(dir, name)); string(text) != "mine" {
			t.Errorf("%s was overwritten", name)
		}
	}
}

func TestKartsServerIsUnder400LinesOfGo(t *testing.T) {
	files, err := Options{Dir: "game", Template: "kart"}.files()
	if err != nil {
		t.Fatal(err)
	}
	lines := map[string]int{} // by directory, with comments and blank lines
	for name, text := range files {
		if strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			lines[filepath.Dir(name)] += strings.Count(text, "\n")
		}
	}
	t.Log(lines)
	if len(lines) != 3 || lines["."]+lines["arena"] >= 400 {
		t.Errorf("the server and its rules have %v lines, and the docs promise under 400 for the server", lines)
	}
}
