package gen

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/stepcode"
)

// largeModule is the size, once it is gzipped, over which a module draws a warning.
const largeModule = 1_000_000

// moduleName matches the path of a module, from the client's directory.
var moduleName = regexp.MustCompile(`^sdk/steps-[0-9a-f]{16}\.wasm$`)

// heavy are packages that each add much to a module.
var heavy = regexp.MustCompile(`^(encoding/(json|xml|gob)|(crypto|net|log|text|html|database|image|compress)(/.*)?|regexp|math/big|.*/umpire/components)$`)

func (p *program) fileName() string { return "steps-" + p.hash + ".wasm" }

// isIn reports whether a module is this program's, and whole. Its sections' sizes must add up to its own.
func (p *program) isIn(module []byte) bool {
	rest, ok := bytes.CutPrefix(module, []byte("\x00asm\x01\x00\x00\x00"))
	for ok && len(rest) > 0 {
		size, n := binary.Uvarint(rest[1:])
		ok = n > 0 && size <= uint64(len(rest)-1-n)
		if ok {
			rest = rest[1+n+int(size):]
		}
	}
	return ok && bytes.Contains(module, []byte(p.hash))
}

// compile returns the module. Its main package is in no file of the game's, but in an overlay.
func (p *program) compile(ctx context.Context) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "umpire-steps-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	home := filepath.Join(p.home(), "umpire-steps")
	source, overlay, output := filepath.Join(scratch, "main.go"), filepath.Join(scratch, "overlay.json"), filepath.Join(scratch, "steps.wasm")
	replaced, _ := json.Marshal(map[string]any{"Replace": map[string]string{filepath.Join(home, "main.go"): source}}) // plain data
	if err := errors.Join(os.WriteFile(source, []byte(p.main()), 0o600), os.WriteFile(overlay, replaced, 0o600)); err != nil {
		return nil, err
	}
	// A step spends little of its time in the runtime or in fmt, and they are much smaller with no inlining.
	_, err = p.goForPage(ctx, "build", "-buildmode=c-shared", "-trimpath", "-ldflags=-s -w", "-gcflags=runtime=-l", "-gcflags=fmt=-l",
		"-overlay", overlay, "-o", output, home)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(output)
}

// home returns a directory from which the steps' packages may be imported, though they are internal.
func (p *program) home() string {
	home, deepest := p.dir, -1
	for _, s := range p.steps {
		pkg := p.packages[s.Func.Package]
		if depth := strings.LastIndex(pkg.ImportPath+"/", "/internal/"); depth > deepest && p.isOwn(pkg) {
			home, deepest = pkg.Dir, depth
		}
	}
	return home
}

// warnOfSize says so if a module is large, and names what may have made it so.
func (p *program) warnOfSize(warnings io.Writer, module []byte) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	if _, err := w.Write(module); errors.Join(err, w.Close()) != nil || zipped.Len() <= largeModule {
		return
	}
	var suspects strings.Builder
	for _, pkg := range p.sorted() {
		found := slices.DeleteFunc(slices.Concat(pkg.Imports, pkg.EmbedFiles), func(name string) bool {
			return !heavy.MatchString(name) && !slices.Contains(pkg.EmbedFiles, name) && !p.isForeign(name)
		})
		if p.isOwn(pkg) && len(found) > 0 {
			fmt.Fprintf(&suspects, "\n  %s has %s", pkg.ImportPath, strings.Join(found, ", "))
		}
	}
	fmt.Fprintf(warnings, "Warning: the steps' module is %d bytes gzipped, which each new player downloads. To bring it under %d, "+
		"move what only the server needs out of the packages that the steps link%s\n", zipped.Len(), largeModule, &suspects)
}

// isForeign reports whether a package is one that neither the game nor every module has.
func (p *program) isForeign(path string) bool {
	pkg := p.packages[path]
	return pkg != nil && !p.isOwn(pkg) && !strings.HasPrefix(path, stepcode.Framework) && !slices.Contains(p.packages[runtimePackage].Deps, path)
}
