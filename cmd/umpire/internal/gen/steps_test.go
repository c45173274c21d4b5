package gen

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/describe"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/stepcode"
)

func gameWithSteps(functions ...stepcode.Func) *describe.Game {
	game := gameOf("hill")
	for _, f := range functions {
		game.Types[0].Steps = append(game.Types[0].Steps, host.Step{Name: "run", Func: f})
	}
	return game
}

func TestAStepThatCannotBeCompiledIsToldHowToMendIt(t *testing.T) {
	const scripts = stepcode.Framework + "/scripts"
	for f, want := range map[stepcode.Func]string{
		{Package: "main", Name: "Run"}:               "Move it and its types to a package",
		{Package: "a/rules", Name: "run"}:            "Give it a capital letter",
		{Package: "a/rules", Name: "init.func1"}:     "a method or a function literal",
		{Package: "a/rules", Name: "Config.Step-fm"}: "a method or a function literal",
		{Package: "a/rules", Name: "Run[...]"}:       "it is generic",
		{Package: scripts, Name: "Run"}:              scripts + " imports " + stepcode.Framework + "/game.\nMove the step",
	} {
		_, err := programOf(t.Context(), ".", gameWithSteps(f))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), `the step of "run"`) {
			t.Errorf("%v: got %v, want %q", f, err, want)
		}
	}
}

func TestAModuleThatIsLargeNamesWhatMayHaveMadeIt(t *testing.T) {
	rules := &goPackage{ImportPath: "a/rules", Imports: []string{"math", "encoding/json", "x.org/big"}, EmbedFiles: []string{"map.png"}}
	rules.Module = &goModule{Path: "a", Main: true}
	p := &program{packages: map[string]*goPackage{"a/rules": rules, "x.org/big": {ImportPath: "x.org/big"}, runtimePackage: {}}}
	noise := make([]byte, largeModule+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	var large, small strings.Builder
	p.warnOfSize(&large, noise)
	p.warnOfSize(&small, make([]byte, 3*largeModule))
	if !strings.HasSuffix(large.String(), "a/rules has encoding/json, x.org/big, map.png\n") {
		t.Errorf("got %q", &large)
	}
	if small.Len() > 0 {
		t.Errorf("what compresses well draws %q", &small)
	}
}

func TestAModuleIsKeptOnlyIfItIsWholeAndTheGames(t *testing.T) {
	const hash, other = "0123456789abcdef", "fedcba9876543210"
	c, out := client{program: &program{hash: hash}}, t.TempDir()
	put := func(name, contents string) {
		t.Helper()
		if err := apply([]difference{{path: filepath.Join(out, "sdk", name), want: contents}}); err != nil {
			t.Fatal(err)
		}
	}
	const start = "\x00asm\x01\x00\x00\x00\x0b"
	for contents, kept := range map[string]bool{
		start + "\x10" + hash: true, start + "\x11" + hash: false, start + "\x10" + other: false, "a pointer of Git LFS " + hash: false,
	} {
		put(c.program.fileName(), contents)
		if got := c.compareModules(out); (len(got) == 0) != kept {
			t.Errorf("%q: got %v", contents, got)
		}
	}
	put("mine.wasm", start)
	if err := apply(client{}.compareModules(out)); err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(filepath.Join(out, "sdk")); len(left) != 1 || left[0].Name() != "mine.wasm" {
		t.Errorf("a game that no longer has steps is left with %v", left)
	}
}
