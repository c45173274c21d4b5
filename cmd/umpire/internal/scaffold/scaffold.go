// Package scaffold makes a new game from a template.
package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/umpire/umpire/cmd/umpire/internal/gen"
	"github.com/umpire/umpire/cmd/umpire/templates"
)

// Options say what to make.
type Options struct {
	Dir       string
	Template  string
	Module    string // by default, example/ and the directory's name
	Framework Framework
}

// Write writes a template's files and a go.mod. If any of them but .gitignore exists, it writes nothing.
func Write(o Options) error {
	files, err := o.files()
	if err != nil {
		return err
	}
	if _, err := os.Lstat(filepath.Join(o.Dir, ".gitignore")); err == nil { // a new repository often has its own
		delete(files, ".gitignore")
	}
	names := slices.Sorted(maps.Keys(files))
	var taken []string
	for _, name := range append(slices.Clip(names), "go.sum", gen.DefaultOut) {
		if _, err := os.Lstat(filepath.Join(o.Dir, name)); err == nil {
			taken = append(taken, name)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("nothing was written: %w", err)
		}
	}
	if taken != nil {
		return fmt.Errorf("%s already has %s, so nothing was written: choose another directory", o.Dir, strings.Join(taken, ", "))
	}
	for _, name := range names {
		if err := create(filepath.Join(o.Dir, name), files[name]); err != nil {
			return err
		}
	}
	return nil
}

func (o Options) files() (map[string]string, error) {
	template := strings.ToLower(strings.TrimSpace(o.Template))
	if !slices.Contains(templates.Names(), template) {
		return nil, fmt.Errorf("there is no template %q; there is: %s", o.Template, strings.Join(templates.Names(), ", "))
	}
	dir, err := filepath.Abs(o.Dir)
	if err != nil {
		return nil, err
	}
	name := slug(filepath.Base(dir))
	if _, err := fs.Stat(templates.Files, template+"/"+name); err == nil {
		name += "-game" // the binary has this name, so it would clash with that directory, and git would ignore both
	}
	path := cmp.Or(strings.TrimSpace(o.Module), "example/"+name)
	if err := module.CheckImportPath(path); err != nil {
		return nil, fmt.Errorf("%w: give --module a path like example.com/you/game", err)
	}
	goMod, err := o.Framework.goMod(path)
	if err != nil {
		return nil, err
	}
	files := map[string]string{"go.mod": goMod}
	head := strings.NewReplacer("__NAME__", name, "\n", "\n    ").Replace(strings.TrimSpace(templates.Head))
	fill := strings.NewReplacer(templates.ImportPath+"/"+template, path, "__NAME__", name, "<!-- __HEAD__ -->", head)
	for _, root := range templates.Dirs(template) {
		err := fs.WalkDir(templates.Files, root, func(file string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			contents, err := templates.Files.ReadFile(file)
			files[strings.TrimSuffix(strings.TrimPrefix(file, root+"/"), ".tmpl")] = fill.Replace(string(contents))
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

var unfit = regexp.MustCompile(`[^a-z0-9]+`)

// slug makes a name that suits Go, npm and HTML alike.
func slug(name string) string {
	return cmp.Or(strings.Trim(unfit.ReplaceAllString(strings.ToLower(name), "-"), "-"), "game")
}

func create(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
