package dev

import (
	"bytes"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-sourcemap/sourcemap"

	"github.com/umpire/umpire/internal/stepcode"
)

// maxPageFrames bounds the work that one message causes.
const maxPageFrames = 30

// A pageError is what a page threw and did not catch.
type pageError struct {
	Message string
	Stack   []pageCall
}

type pageCall struct {
	Function, URL string
	Line, Column  int // from 1
}

// An origin is where something that the game serves came from. Either part may be missing.
type origin struct {
	file    string // that has the same bytes
	mapping *sourcemap.Consumer
	mapDir  string
}

// ofPage explains a page's error. Served returns what the game serves at a path, or nil.
// Anybody who can play can send an error, so only the sources of what is served are ever shown.
func (s sources) ofPage(e pageError, served func(path string) []byte) problem {
	if p, ok := s.ofStep(e.Message); ok {
		return p
	}
	origins := map[string]origin{}
	var stack []frame
	for _, call := range e.Stack[:min(len(e.Stack), maxPageFrames)] {
		from, known := origins[call.URL]
		if address, err := url.Parse(call.URL); !known && err == nil {
			from = s.originOf(address.Path, served(address.Path))
			origins[call.URL] = from
		}
		stack = append(stack, s.pageFrame(call, from))
	}
	return s.explain("the page has an error", e.Message, stack)
}

// ofStep explains a panic in the steps' module, if the message is one.
func (s sources) ofStep(message string) (problem, bool) {
	var panicked crash
	panicked.read([]byte(message + "\n"))
	report := panicked.report()
	if report.Stack == nil {
		return problem{}, false
	}
	stack := s.framesOf(report.Stack[:min(len(report.Stack), maxPageFrames)])
	for i, f := range stack {
		stack[i].own = f.own && s.isInModule(f.name)
	}
	return s.explain("a step has panicked in the page", report.Cause, stack), true
}

// isInModule reports whether one of the author's files is compiled for the page.
func (s sources) isInModule(name string) bool {
	_, err := os.Stat(filepath.Join(s.root, path.Dir(name), stepcode.SourceFile))
	return err == nil && strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go")
}

func (s sources) pageFrame(call pageCall, from origin) frame {
	if from.mapping != nil {
		if source, _, line, _, ok := from.mapping.Source(call.Line, call.Column-1); ok {
			return s.frameAt(filepath.Join(from.mapDir, source), line, "") // the function's name is minified
		}
	}
	if from.file != "" {
		return s.frameAt(from.file, call.Line, call.Function)
	}
	return frame{function: call.Function, name: call.URL, line: call.Line}
}

// originOf looks for a served file by its name and its bytes, since only the game knows which directory it serves.
func (s sources) originOf(urlPath string, content []byte) (from origin) {
	if content == nil {
		return from
	}
	name := path.Base(urlPath)
	if strings.HasSuffix(urlPath, "/") {
		name = "index.html"
	}
	// What cannot be read or parsed is passed over, and the frame keeps its URL.
	_ = filepath.WalkDir(s.root, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", "vendor"}, entry.Name()):
			return fs.SkipDir
		case entry.Name() == name && from.file == "":
			if text, err := os.ReadFile(file); err == nil && bytes.Equal(text, content) {
				from.file = file
			}
		case entry.Name() == name+".map" && from.mapping == nil:
			text, _ := os.ReadFile(file)
			from.mapping, _ = sourcemap.Parse("", text)
			from.mapDir = filepath.Dir(file)
		}
		return nil
	})
	return from
}
