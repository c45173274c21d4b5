package api

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"strings"
	"testing"
)

// usualImports are the packages that a snippet need not import, beside Umpire's own.
var usualImports = []string{
	"context", "errors", "fmt", "log", "log/slog", "maps", "math", "math/rand/v2", "net/http", "os", "slices", "strings",
	"testing", "testing/synctest", "time", "gonum.org/v1/gonum/num/quat", "gonum.org/v1/gonum/spatial/r3",
}

// usualGo is what every page starts with. docs/contributing.md lists it.
const usualGo = `var (
	r   *game.Room
	p   *game.Player
	s   *game.Scope
	e   ecs.Entity
	ctx context.Context
	t   *testing.T
)
`

// A goPage type-checks the Go snippets of one page, in order. Each sees what those before it declared, and may declare it again.
type goPage struct {
	library  *library
	path     string
	names    map[string]types.Object
	problems []string
}

func newGoPage(l *library, path string) *goPage {
	g := &goPage{library: l, path: path, names: map[string]types.Object{}}
	for _, path := range usualImports {
		g.declare(l.load(path))
	}
	for _, pkg := range l.public {
		g.declare(pkg)
	}
	g.check(snippet{code: usualGo, line: 1})
	return g
}

func (g *goPage) declare(pkg *types.Package) {
	g.names[pkg.Name()] = types.NewPkgName(token.NoPos, nil, pkg.Name(), pkg)
}

// A fragment may end before it uses what it declares.
var unused = regexp.MustCompile(`declared and not used|imported (as \w+ )?and not used`)

// check returns what the snippet's identifiers refer to.
func (g *goPage) check(s snippet) *types.Info {
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}, Scopes: map[ast.Node]*types.Scope{}}
	file, err := parser.ParseFile(g.library.files, "", goFile(g.path, s), parser.SkipObjectResolution)
	if err != nil {
		g.problems = append(g.problems, err.Error())
		return info
	}
	pkg := g.newPackage()
	config := types.Config{Importer: g, Error: func(err error) {
		if !unused.MatchString(err.Error()) {
			g.problems = append(g.problems, err.Error())
		}
	}}
	_ = types.NewChecker(&config, g.library.files, pkg, info).Files([]*ast.File{file}) // config.Error has seen them all
	statements := file.Decls[len(file.Decls)-1].(*ast.FuncDecl)
	for _, scope := range []*types.Scope{info.Scopes[file], pkg.Scope(), info.Scopes[statements.Type]} {
		for _, name := range scope.Names() {
			g.names[name] = scope.Lookup(name)
		}
	}
	return info
}

// Import gives a snippet what a game could import.
func (g *goPage) Import(path string) (*types.Package, error) {
	if strings.Contains(path+"/", "/internal/") {
		return nil, fmt.Errorf("a game cannot import %s", path)
	}
	return g.library.Import(path)
}

// newPackage returns an empty package, with the page's names in a scope between its own and the universe.
// All have one path, so that a snippet can use the unexported fields of an earlier one's types.
func (g *goPage) newPackage() *types.Package {
	pkg := types.NewPackage("main", "main")
	outer := types.NewScope(types.Universe, token.NoPos, token.NoPos, "page")
	for object := range maps.Values(g.names) {
		if imported, ok := object.(*types.PkgName); ok { // an import belongs to one package
			object = types.NewPkgName(token.NoPos, pkg, imported.Name(), imported.Imported())
		}
		outer.Insert(object)
	}
	*pkg.Scope() = *types.NewScope(outer, token.NoPos, token.NoPos, "snippet")
	return pkg
}

var (
	alwaysTopLevel = regexp.MustCompile(`^(import\b|type\b|func \w|func \([^()]*\) \w+\()`)
	variable       = regexp.MustCompile(`^(var|const)\b`)
)

// goFile makes a file of a snippet: its declarations, then a function that holds its statements and may return an error.
// Line directives keep the page's positions.
func goFile(path string, s snippet) string {
	var declarations, statements string
	for _, part := range topLevel(s.code) {
		line := s.line + strings.Count(s.code[:part.start], "\n")
		code := s.code[part.start:part.end]
		placed := fmt.Sprintf("//line %s:%d\n%s\n", path, line, code)
		switch {
		case strings.HasPrefix(code, "package "):
		case alwaysTopLevel.MatchString(code), variable.MatchString(code) && statements == "":
			declarations += placed
		default:
			statements += placed
		}
	}
	return "package main\n" + declarations + "func _() (_ error) {\n" + statements + "return\n}\n"
}

type span struct{ start, end int }

// topLevel splits code at the ends of lines where Go would put a semicolon, outside any bracket.
func topLevel(code string) (parts []span) {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(code))
	s.Init(file, []byte(code), nil, 0) // the parser reports errors later
	start, depth := -1, 0
	for {
		position, kind, text := s.Scan()
		offset := file.Offset(position)
		if kind == token.EOF {
			break
		}
		if start < 0 {
			start = offset
		}
		switch {
		case kind == token.LPAREN, kind == token.LBRACE, kind == token.LBRACK:
			depth++
		case kind == token.RPAREN, kind == token.RBRACE, kind == token.RBRACK:
			depth--
		case kind == token.SEMICOLON && text == "\n" && depth == 0:
			parts, start = append(parts, span{start, offset}), -1
		}
	}
	if start >= 0 {
		parts = append(parts, span{start, len(code)})
	}
	return parts
}

func goProblems(l *library, p page) []string {
	g := newGoPage(l, p.path)
	for _, s := range p.fragments("go") {
		g.check(s)
	}
	return g.problems
}

const snippetHelp = `Fix the snippet, or declare what it assumes in a comment above it, such as
	<!-- go var gold *game.Prop[int32] -->
	<!-- ts declare const stick: { x: number }; -->
See "Snippets" in docs/contributing.md.`

func TestGoSnippets(t *testing.T) {
	l := newLibrary(t)
	var problems []string
	for _, p := range manual(t) {
		problems = append(problems, goProblems(l, p)...)
	}
	if len(problems) > 0 {
		t.Errorf("\n%s\n%s", strings.Join(problems, "\n"), snippetHelp)
	}

	t.Run("mistakes are reported at their lines", func(t *testing.T) {
		p := mustParse(t, "a.md", strings.ReplaceAll(`<!-- go var gold = game.NewProp[int32]("gold") -->
~go
type purse struct{ coins int32 }

mine := purse{gold.Get(p)}
r.NoSuchMethod()
func (purse) Attach(s *game.Scope) { gold.Set(s, "ten") }
~
~go
r.Attach(e, mine)
gold.Set(p, mine.coins)
gold.Set(p, silver)
return nil
~
~go
r.OnJoin(func(p *game.Player) { ... })
~
~go
import "`+module+`/internal/wire"
~`, "~", "```"))
		expectProblems(t, goProblems(l, p),
			`a.md:7: cannot use "ten"`, "a.md:6: r.NoSuchMethod undefined", "a.md:12: undefined: silver", "a.md:16: expected", "a.md:19: could not import")
	})
}
