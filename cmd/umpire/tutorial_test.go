//go:build services

package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A listing's fence names its language and its file. A diff edits that file, and any other is the whole of it.
var listing = regexp.MustCompile("(?ms)^```(\\w*) ?(\\S*)\n(.*?)^```$")

func TestTutorial(t *testing.T) {
	game := newGame(t)
	game.tsc()
	for section := range strings.SplitSeq(read(t, filepath.Join(checkout, "docs/tutorial.md")), "\n## ") {
		edited := false
		for _, match := range listing.FindAllStringSubmatch(section, -1) {
			language, path, text := match[1], filepath.Join(game.dir, match[2]), match[3]
			switch {
			case language == "sh":
				continue
			case match[2] == "":
				t.Fatalf("this listing names no file, so nothing checks it:\n%s", text)
			case language == "diff":
				text = patch(t, read(t, path), text)
			}
			write(t, path, text)
			edited = true
		}
		if edited { // a reader's game compiles at the end of each section
			game.run("go", "vet", ".")
		}
	}
	game.gen()
	game.tsc()
	if unformatted := game.run("gofmt", "-l", "."); unformatted != "" {
		t.Errorf("gofmt would change %s", unformatted)
	}
	if output := game.run("go", "test", "-v", "./..."); strings.Count(output, "--- PASS") != 4 {
		t.Errorf("want the starter's two tests and the tutorial's two:\n%s", output)
	}
}

func patch(t *testing.T, text, diff string) string {
	var before, after string
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	if n := strings.Count(text, before); n != 1 {
		t.Fatalf("this diff fits in %d places:\n%s", n, diff)
	}
	return strings.Replace(text, before, after, 1)
}
