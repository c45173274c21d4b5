// Package api holds the tests of what Umpire offers to a program. Its listings
// are a snapshot of the API, so that a diff shows what a change did to it:
//
//	go test ./internal/api -update
//
// rewrites them.
package api

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const root = "../.."

var update = flag.Bool("update", false, "rewrite the listings")

// difference returns a "-" line for each line that is only in before, then a "+" line for each that is only in after.
func difference(before, after []string) (changes []string) {
	for _, line := range before {
		if !slices.Contains(after, line) {
			changes = append(changes, "- "+line)
		}
	}
	for _, line := range after {
		if !slices.Contains(before, line) {
			changes = append(changes, "+ "+line)
		}
	}
	return changes
}

// snapshot checks that a listing holds exactly these lines, or with -update makes it so.
func snapshot(t *testing.T, listing string, lines []string) {
	t.Helper()
	lines = slices.Compact(slices.Sorted(slices.Values(lines)))
	if *update {
		if err := os.WriteFile(listing, []byte(strings.Join(lines, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	listed := strings.FieldsFunc(read(t, listing), func(r rune) bool { return r == '\n' || r == '\r' })
	if changes := difference(listed, lines); len(changes) > 0 {
		t.Errorf("%s is out of date. If you meant this change, run go test ./internal/api -update:\n%s", listing, strings.Join(changes, "\n"))
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func goCommand(t *testing.T, args ...string) string {
	t.Helper()
	var complaints strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = root, &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, &complaints)
	}
	return string(out)
}

func TestAChangedLineShowsAsRemovedAndAdded(t *testing.T) {
	got := difference([]string{"func A(int)", "func B()"}, []string{"func A(int64)", "func B()", "func C()"})
	if want := []string{"- func A(int)", "+ func A(int64)", "+ func C()"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGo(t *testing.T) {
	var lines []string
	for _, pkg := range newLibrary(t).public {
		lines = append(lines, features(pkg)...)
	}
	snapshot(t, "go.txt", lines)
}

// The vectors' own tests hold both languages to them, and can rewrite them. Their digests show here when that happens.
func TestProtocol(t *testing.T) {
	onTheWire := regexp.MustCompile(`^wire: const (Version|Subprotocol|Kind[A-Z]|Close|Op|Tag|Has|Wide|Slot|Field|MotionBase|ProgressUnit)|json:"`)
	lines := slices.DeleteFunc(features(newLibrary(t).load(module+"/internal/wire")), func(line string) bool { return !onTheWire.MatchString(line) })
	for _, vectors := range []string{"client/testdata/session.jsonl", "client/testdata/updates.hex", "client/testdata/packed.jsonl", "client/testdata/motion.json", "client/testdata/movement.json"} {
		lines = append(lines, fmt.Sprintf("vectors: %s %x", vectors, sha256.Sum256([]byte(read(t, "../../"+vectors)))))
	}
	snapshot(t, "protocol.txt", lines)
}

func TestCommand(t *testing.T) {
	var lines []string
	program := t.TempDir() + "/umpire.exe"
	goCommand(t, "build", "-o", program, "./cmd/umpire")
	for _, command := range []string{"", "new", "gen", "dev", "load"} {
		help, err := exec.Command(program, strings.Fields(command+" --help")...).Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, option := range regexp.MustCompile(`(?m)^ +((?:-\w, )?--[\w-]+(?: \w+)?)  `).FindAllSubmatch(help, -1) {
			lines = append(lines, fmt.Sprintf("%s: %s", strings.TrimSpace("umpire "+command), option[1]))
		}
	}
	snapshot(t, "command.txt", lines)
}
