// Package templates holds the games that `umpire new` makes, one in each directory.
//
// A template is ordinary code in this module, so it is built, linted and tested
// with the rest. It has no go.mod, which a module archive would drop with the
// whole directory. On the way out:
//
//   - imports of the template's own packages get the new module's path;
//   - __NAME__ becomes the game's name, of lower-case letters, digits and hyphens;
//   - a file's .tmpl suffix is dropped, for files that must not take effect here;
//   - a template with a package.json also gets the files in _vite: what builds its page and its image, and
//     the modules that pages share. Its index.html gets [Head] in place of <!-- __HEAD__ -->;
//   - go.mod and go.sum are added, and `umpire gen` writes web/gen.
//
// So a template must compile before its front end is built. If its package.json
// has a build script, `umpire dev` runs that after each change.
package templates

import (
	"embed"
	"io/fs"
)

// ImportPath is this package's, and the start of each template's.
const ImportPath = "github.com/umpire/umpire/cmd/umpire/templates"

// Default names the template that needs only Go.
const Default = "starter"

// Files holds each template under its name.
//
//go:embed all:*
var Files embed.FS

// Head holds the lines of the <head> of each page that Vite builds.
//
//go:embed head.html.tmpl
var Head string

// Names lists the templates, which are the directories with a main.go.
func Names() (names []string) {
	entries, _ := fs.ReadDir(Files, ".") // embedded, so it cannot fail
	for _, entry := range entries {
		if _, err := fs.Stat(Files, entry.Name()+"/main.go"); err == nil {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Dirs returns the directories of Files that make up a template. The first has its Dockerfile.
func Dirs(name string) []string {
	if _, err := fs.Stat(Files, name+"/package.json"); err != nil {
		return []string{name}
	}
	return []string{"_vite", name}
}
