package gen

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/umpire/umpire/cmd/umpire/internal/child"
	"github.com/umpire/umpire/internal/describe"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/stepcode"
)

const runtimePackage = stepcode.Framework + "/step/module"

// A program is all of a game's steps, as one main package for WebAssembly.
type program struct {
	dir   string      // the game's, absolute
	steps []host.Step // one for each function, in the order in which the SDK names them
	// levels says that a type has one. The function that reads them comes last, since the SDK does not name it.
	levels bool
	// meshes says that a type's levels have some. The function that answers for them comes after the steps.
	meshes bool
	// packages are those that it links, by import path, but for the standard library's.
	packages map[string]*goPackage
	// hash is of all their sources. Unlike the module's bytes, it is the same with each version of Go.
	hash string
}

// A goPackage is what `go list` says of one.
type goPackage struct {
	ImportPath, Name, Dir              string
	Standard                           bool
	GoFiles, EmbedFiles, EmbedPatterns []string
	Imports, Deps                      []string
	Module                             *goModule
	Error                              *struct{ Err string }
}

type goModule struct {
	Path string
	Main bool
}

// programOf finds a game's steps and what they link. It returns nil if the page needs no module.
func programOf(ctx context.Context, dir string, game *describe.Game) (*program, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	p := &program{dir: dir, packages: map[string]*goPackage{}}
	for _, t := range game.Types {
		p.levels = p.levels || slices.Contains(t.Plugins, "level")
		p.meshes = p.meshes || t.Meshes
		for _, s := range t.Steps {
			err = errors.Join(err, checkFunc(s))
			if p.index(s) < 0 {
				p.steps = append(p.steps, s)
			}
		}
	}
	if err != nil || p.steps == nil && !p.meshes {
		return nil, err
	}
	if err := p.list(ctx); err != nil {
		return nil, err
	}
	if err := p.checkImports(); err != nil {
		return nil, err
	}
	p.hash, err = p.hashSources()
	return p, err
}

func (p *program) index(s host.Step) int {
	return slices.IndexFunc(p.steps, func(other host.Step) bool { return other.Func == s.Func })
}

// checkFunc refuses a step that another main package could not name.
func checkFunc(s host.Step) error {
	var fault string
	switch f := s.Func; {
	case strings.Contains(f.Name, "["):
		fault = "it is generic. Call it from an exported function that is not, and pass that"
	case !token.IsIdentifier(f.Name):
		fault = "it is a method or a function literal. Make it an exported function of a package that does not import game, such as rules.Step"
	case f.Package == "main":
		fault = "it is in package main. Move it and its types to a package that does not import game, and export it, as in rules.Step"
	case !token.IsExported(f.Name):
		fault = "it is not exported. Give it a capital letter"
	default:
		return nil
	}
	return fmt.Errorf("the step of %q, %s.%s, cannot be compiled for the page: %s", s.Name, s.Func.Package, s.Func.Name, fault)
}

// goForPage runs the go command with WebAssembly as its target, and returns what it prints.
func (p *program) goForPage(ctx context.Context, args ...string) ([]byte, error) {
	cmd := child.Command(ctx, p.dir, "go", slices.Insert(args, 1, "-race=false", "-buildvcs=false")...)
	var complaints bytes.Buffer
	cmd.Env, cmd.Stderr = append(cmd.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0"), &complaints
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("the steps cannot be compiled for the page (GOOS=wasip1):\n%s\n(%w)", bytes.TrimSpace(complaints.Bytes()), err)
	}
	return output, nil
}

func (p *program) list(ctx context.Context) error {
	args := []string{"list", "-e", "-deps", "-json=ImportPath,Name,Dir,Standard,GoFiles,EmbedFiles,EmbedPatterns,Imports,Deps,Module,Error", runtimePackage}
	for _, s := range p.steps {
		args = append(args, s.Func.Package)
	}
	output, err := p.goForPage(ctx, args...)
	for decoder := json.NewDecoder(bytes.NewReader(output)); err == nil && decoder.More(); {
		pkg := &goPackage{}
		err = decoder.Decode(pkg)
		if !pkg.Standard {
			p.packages[pkg.ImportPath] = pkg
		}
	}
	return err
}

func (p *program) sorted() []*goPackage {
	return slices.SortedFunc(maps.Values(p.packages), func(a, b *goPackage) int { return cmp.Compare(a.ImportPath, b.ImportPath) })
}

func (p *program) checkImports() error {
	for _, s := range p.steps {
		if chain := p.chain(s.Func.Package, stepcode.Framework+"/game"); chain != nil {
			return fmt.Errorf("the step of %q cannot be compiled for the page, since it links the server: %s.\n"+
				"Move the step and its types to a package of their own, which may import step, physics, character and collision",
				s.Name, strings.Join(chain, " imports "))
		}
	}
	for _, pkg := range p.sorted() {
		if pkg.Error != nil {
			return fmt.Errorf("the steps link %s, which cannot be compiled for the page (GOOS=wasip1):\n%s", pkg.ImportPath, pkg.Error.Err)
		}
	}
	return nil
}

// chain returns the imports that lead from one package to another, or nil.
func (p *program) chain(from, to string) []string {
	pkg := p.packages[from]
	switch {
	case pkg == nil || !slices.Contains(pkg.Deps, to):
		return nil
	case slices.Contains(pkg.Imports, to):
		return []string{from, to}
	}
	for _, next := range pkg.Imports {
		if rest := p.chain(next, to); rest != nil {
			return append([]string{from}, rest...)
		}
	}
	return nil
}

func (p *program) hashSources() (string, error) {
	sum := sha256.New()
	stepcode.WriteFile(sum, "main.go", []byte(p.main()))
	for _, pkg := range p.sorted() {
		for _, name := range slices.Concat(pkg.GoFiles, pkg.EmbedFiles) {
			contents, err := os.ReadFile(filepath.Join(pkg.Dir, name))
			if err != nil {
				return "", err
			}
			stepcode.WriteFile(sum, pkg.ImportPath+"/"+name, contents)
		}
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil)), nil
}

const mainFile = `package main

import (
	%q
%s)

func init() {
	module.Serve(%q,
%s	)
}

func main() {}
`

func (p *program) main() string {
	var imports, functions strings.Builder
	for i, s := range p.steps {
		kind := "Step"
		if s.Set {
			kind = "Set"
		}
		fmt.Fprintf(&imports, "\tp%d %q\n", i, s.Func.Package)
		fmt.Fprintf(&functions, "\t\tmodule.%s(p%d.%s),\n", kind, i, s.Func.Name)
	}
	if p.meshes {
		functions.WriteString("\t\tmodule.Meshes(),\n")
	}
	if p.levels {
		functions.WriteString("\t\tmodule.Levels(),\n")
	}
	return fmt.Sprintf(mainFile, runtimePackage, &imports, p.hash, &functions)
}

// isOwn reports whether a package is the game's. One that is a part of Umpire's own module has only those below it.
func (p *program) isOwn(pkg *goPackage) bool {
	if pkg == nil || pkg.Module == nil || !pkg.Module.Main {
		return false
	}
	below, err := filepath.Rel(p.dir, pkg.Dir)
	return pkg.Module.Path != stepcode.Framework || err == nil && filepath.IsLocal(below)
}

const sourceFile = `
//go:build !wasip1

package %s

import (
	umpireEmbed "embed"

	umpireModule %q
)

// The server hashes these, to refuse a page whose steps were compiled from others.
//
//go:embed [^._]*.go%s
var umpireSources umpireEmbed.FS

func init() {
	umpireModule.Source(%q, umpireSources%s)
}
`

// sourceFiles returns, by path, the file that embeds the sources of each of the game's own packages.
func (p *program) sourceFiles() map[string]string {
	files := map[string]string{}
	for _, pkg := range p.packages {
		if !p.isOwn(pkg) {
			continue
		}
		var patterns, links strings.Builder
		for _, pattern := range pkg.EmbedPatterns {
			fmt.Fprintf(&patterns, " %q", pattern)
		}
		for _, link := range p.linksOf(pkg) {
			fmt.Fprintf(&links, ", %q", link)
		}
		files[filepath.Join(pkg.Dir, stepcode.SourceFile)] = fmt.Sprintf(sourceFile, pkg.Name, runtimePackage, &patterns, pkg.ImportPath, &links)
	}
	return files
}

// linksOf returns the game's packages and the other modules that a package depends on.
func (p *program) linksOf(pkg *goPackage) (links []string) {
	for _, path := range pkg.Deps {
		dep := p.packages[path]
		if p.isOwn(dep) {
			links = append(links, path)
		} else if dep != nil && dep.Module != nil {
			links = append(links, dep.Module.Path)
		}
	}
	slices.Sort(links)
	return slices.Compact(links)
}
