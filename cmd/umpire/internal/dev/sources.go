package dev

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/umpire/umpire/internal/fault"
)

const (
	framework = "github.com/umpire/umpire"
	// excerptLines is how many lines are shown on each side of a fault, and excerptWidth how many characters of each.
	excerptLines, excerptWidth = 2, 200
)

// A problem is what the overlay shows. The zero problem is none.
type problem struct {
	Title   string `json:"title"`
	Message string `json:"message"`
	Place   string `json:"place"` // the author's file and line, if the stack has one
	Excerpt string `json:"excerpt"`
	Stack   string `json:"stack"`
}

// sources finds the author's files among those that a stack names. It is safe for concurrent use.
type sources struct {
	root      string // absolute, and above all of the author's files
	module    string // root's import path, which stands for it in a build with -trimpath
	generated string // the typed client's absolute path, or ""
}

// newSources takes the whole module for the author's, unless the game is a part of Umpire's own, as the example is.
func newSources(root string, o Options) sources {
	goMod, _ := os.ReadFile(filepath.Join(root, "go.mod")) // the build will complain of it
	s := sources{root: root, module: modfile.ModulePath(goMod)}
	if o.Out != "" {
		s.generated, _ = filepath.Abs(o.Out)
	}
	dir, _ := filepath.Abs(o.Dir)
	if below, err := filepath.Rel(root, dir); err == nil && s.module == framework {
		s.root, s.module = dir, path.Join(framework, filepath.ToSlash(below))
	}
	return s
}

// A frame is a call on the game's stack or a page's.
type frame struct {
	function string
	name     string // of the file, to show
	line     int
	own      bool // the author wrote the file, and its name is a path from root
}

// explain points at the innermost of the author's frames: the framework's only say how the fault was noticed.
func (s sources) explain(title, message string, stack []frame) problem {
	p := problem{Title: title, Message: message}
	for _, f := range stack {
		place := fmt.Sprintf("%s:%d", f.name, f.line)
		p.Stack += strings.TrimSpace(place+"  "+f.function) + "\n"
		if f.own && p.Place == "" {
			p.Place, p.Excerpt = place, s.excerpt(f)
		}
	}
	return p
}

func (s sources) excerpt(f frame) (excerpt string) {
	text, _ := os.ReadFile(filepath.Join(s.root, f.name)) // a file that has gone has no lines
	lines := slices.Collect(strings.Lines(string(text)))
	for n := max(f.line, excerptLines+1) - excerptLines; n <= len(lines) && n <= f.line+excerptLines; n++ {
		mark := " "
		if n == f.line {
			mark = ">"
		}
		excerpt += fmt.Sprintf("%s %4d | %.*s\n", mark, n, excerptWidth, strings.TrimRight(lines[n-1], "\r\n"))
	}
	return excerpt
}

// frameAt returns the frame at a line of a file, whose path is absolute if it is on this machine.
func (s sources) frameAt(file string, line int, function string) frame {
	name, err := filepath.Rel(s.root, file)
	if err != nil || !filepath.IsLocal(name) {
		return frame{function, file, line, false}
	}
	name = filepath.ToSlash(name)
	borrowed := strings.Contains("/"+name, "/node_modules/") || strings.HasPrefix(name, "vendor/") ||
		s.generated != "" && strings.HasPrefix(file, s.generated+string(filepath.Separator))
	return frame{function, name, line, !borrowed}
}

// ofFailure explains why there is no game, or no new one.
func (s sources) ofFailure(title string, err error) problem {
	stopped, ok := errors.AsType[*exit](err)
	if !ok || stopped.crash.Stack == nil {
		return problem{Title: title, Message: err.Error()}
	}
	crash := stopped.crash
	crash.What = title
	return s.ofFault(crash)
}

// ofFault explains a panic, a crash or a stuck room.
func (s sources) ofFault(report fault.Report) problem {
	return s.explain(report.What, report.Cause, s.framesOf(report.Stack))
}

func (s sources) framesOf(calls []fault.Frame) (stack []frame) {
	for _, call := range calls {
		file := call.File
		if name, trimmed := strings.CutPrefix(file, s.module+"/"); trimmed {
			file = filepath.Join(s.root, name)
		}
		f := s.frameAt(filepath.FromSlash(file), call.Line, path.Base(call.Function))
		// A checkout of Umpire may be kept inside the game.
		f.own = f.own && (!strings.HasPrefix(call.Function, framework) || strings.HasPrefix(call.Function, s.module))
		stack = append(stack, f)
	}
	return stack
}
