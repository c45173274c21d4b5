package dev

import (
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const crashing = `package main
import ("os"; "runtime/debug"; "sync"; "time")
func deep(n int) int { return deep(n+1) + 1 }
func unlock() { new(sync.Mutex).Unlock() }
func index() { _ = os.Args[9] }
func main() {
	println("panic: only a line of its own")
	debug.SetMaxStack(1 << 20)
	for range 500 { go time.Sleep(time.Hour) }
	go map[string]func(){"deep": func() { deep(0) }, "unlock": unlock, "index": index, "exit": func() { os.Exit(1) }}[os.Args[1]]()
	time.Sleep(time.Hour)
}
`

func TestACrashIsShownByItsCauseAndTheAuthorsLine(t *testing.T) {
	s := gameWith(t, map[string]string{"go.mod": "module example/gems\ngo 1.26\n", "game.go": crashing})
	binary := filepath.Join(s.root, "game.exe")
	build := exec.Command("go", "build", "-o", binary, ".")
	build.Dir = s.root
	if text, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	for how, want := range map[string]struct{ place, cause string }{
		"deep":   {"game.go:3", "fatal error: stack overflow"},
		"unlock": {"game.go:4", "fatal error: sync: unlock of unlocked mutex"},
		"index":  {"game.go:5", "panic: runtime error: index out of range"},
		"exit":   {"", "panic: only a line of its own\n(exit status 1)"},
	} {
		game := exec.Command(binary, how)
		text, _ := game.CombinedOutput()
		p := &process{cmd: game, output: &output{terminal: io.Discard}}
		for i := range text { // as a pipe may part it anywhere
			_, _ = p.output.Write(text[i : i+1])
		}
		got := s.ofFailure("The game stopped", p.failure())
		if got.Place != want.place || !strings.HasPrefix(got.Message, want.cause) {
			t.Errorf("%s: got %.200q at %q", how, got.Message, got.Place)
		}
	}
}
