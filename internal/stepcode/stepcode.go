// Package stepcode names the code of a game's steps: which functions a page runs, and what they were built from.
package stepcode

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

const (
	// Framework is Umpire's module path.
	Framework = "github.com/umpire/umpire"
	// SourceFile is what `umpire gen` calls the file that embeds a package's sources.
	SourceFile = "umpire_sources.go"
)

// A Func is a function as the linker names it.
type Func struct {
	Package string `json:"package"` // the import path, or "main"
	Name    string `json:"name"`    // more than an identifier for a method, a closure or a generic function
}

// FuncOf names a function that is not nil.
func FuncOf(fn any) Func {
	full := runtime.FuncForPC(reflect.ValueOf(fn).Pointer()).Name()
	last := strings.LastIndex(full, "/") + 1
	base, name, _ := strings.Cut(full[last:], ".")
	// The linker escapes the dots in a path's last element.
	if plain, err := url.PathUnescape(base); err == nil {
		base = plain
	}
	return Func{full[:last] + base, name}
}

// A Registry holds the sources of packages. Add must not be called once Hash is in use.
type Registry struct {
	packages map[string]source
}

type source struct {
	hash  func() string
	links []string
}

// Sources are those that this program embeds.
var Sources Registry

// Add notes a package's files, and the packages and modules that it links.
func (r *Registry) Add(importPath string, files fs.FS, links []string) {
	if r.packages == nil {
		r.packages = map[string]source{}
	}
	r.packages[importPath] = source{sync.OnceValue(func() string { return hashFiles(files) }), links}
}

// Hash names the code that some functions link: the sources of the game's own, and the versions of other modules.
// It tells builds apart, and is no defence against forgery.
func (r *Registry) Hash(functions []Func, modules []*debug.Module) string {
	found := map[string]string{}
	var visit func(path string)
	visit = func(path string) {
		if _, seen := found[path]; seen {
			return
		}
		own, ok := r.packages[path]
		if !ok {
			found[path] = versionOf(path, modules)
			return
		}
		found[path] = own.hash()
		for _, link := range own.links {
			visit(link)
		}
	}
	visit(Framework)
	sum := fnv.New64a()
	for _, f := range functions {
		visit(f.Package)
		fmt.Fprintln(sum, f.Package, f.Name)
	}
	for _, path := range slices.Sorted(maps.Keys(found)) {
		fmt.Fprintln(sum, path, found[path])
	}
	return fmt.Sprintf("%016x", sum.Sum64())
}

// Modules returns those that this program was built with, but for its own.
func Modules() []*debug.Module {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Deps
	}
	return nil
}

// versionOf returns the version of the module that has a package, which is the same in a vendored build.
func versionOf(path string, modules []*debug.Module) (version string) {
	longest := 0
	for _, m := range modules {
		if len(m.Path) <= longest || !strings.HasPrefix(path+"/", m.Path+"/") {
			continue
		}
		longest, version = len(m.Path), m.Version
		if m.Replace != nil && strings.HasPrefix(m.Replace.Version, "v") { // and is no directory
			version = m.Replace.Path + "@" + m.Replace.Version
		}
	}
	return version
}

func hashFiles(files fs.FS) string {
	sum := fnv.New64a()
	// Embedded files can always be read.
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() && !strings.HasSuffix(name, "_test.go") {
			contents, _ := fs.ReadFile(files, name)
			WriteFile(sum, name, contents)
		}
		return nil
	})
	return fmt.Sprint(sum.Sum64())
}

// WriteFile adds a file to a hash, less what a checkout may change unasked: a byte order mark and CRLF.
func WriteFile(hash io.Writer, name string, contents []byte) {
	contents = bytes.ReplaceAll(bytes.TrimPrefix(contents, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
	fmt.Fprintf(hash, "%q %d %s", name, len(contents), contents)
}

// Fingerprint joins a schema's fingerprint and the hash of its steps' code.
func Fingerprint(schema, code string) string { return schema + "-" + code }

// OnlyCodeDiffers reports whether two fingerprints are of one schema, and of other steps.
func OnlyCodeDiffers(a, b string) bool {
	schemaA, codeA, _ := strings.Cut(a, "-")
	schemaB, codeB, _ := strings.Cut(b, "-")
	return schemaA == schemaB && codeA != codeB
}
