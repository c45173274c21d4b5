package dev

import (
	"crypto/sha256"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/stepcode"
)

var (
	skippedDirectory = regexp.MustCompile(`^(\..*|dist|vendor|testdata)$`)
	// Editors' scratch files, binaries, tests, notes, and what a running game tends to write.
	skippedFile = regexp.MustCompile(`^[.#]|^[^.]*$|(~|_test\.go|-wal|-shm|-journal)$|\.(md|log|db|sqlite3?|tmp|bak|exe|test|out|prof)$`)
)

// A watcher polls a tree, which works alike on every system and on mounted disks. It compares
// contents, so a build that rewrites its output in place does not start another for ever.
type watcher struct {
	root, skip string
	files      map[string]stamp
}

type stamp struct {
	modified time.Time
	size     int64
	sum      [sha256.Size]byte
}

// newWatcher watches root, except for the directory skip.
func newWatcher(root, skip string) *watcher {
	w := &watcher{root: root}
	if skip != "" {
		w.skip, _ = filepath.Abs(skip)
	}
	w.changes()
	return w
}

// changes returns the files that were added, changed or removed since it was last called.
func (w *watcher) changes() (changed []string) {
	found := map[string]stamp{}
	visit := func(name string) {
		path := filepath.Join(w.root, name)
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			return
		}
		old := w.files[name]
		now := stamp{info.ModTime(), info.Size(), old.sum}
		if now != old {
			now.sum = checksum(path)
		}
		if found[name] = now; now.sum != old.sum {
			changed = append(changed, name)
		}
	}
	// What cannot be read counts as gone.
	_ = fs.WalkDir(os.DirFS(w.root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case entry.IsDir() && entry.Name() == "node_modules":
			visit(name + "/.package-lock.json") // which each `npm install` writes
			return fs.SkipDir
		case entry.IsDir() && (skippedDirectory.MatchString(entry.Name()) || filepath.Join(w.root, name) == w.skip):
			return fs.SkipDir
		case !entry.IsDir() && !skippedFile.MatchString(entry.Name()) && entry.Name() != stepcode.SourceFile:
			visit(name)
		}
		return nil
	})
	for name := range w.files {
		if _, ok := found[name]; !ok {
			changed = append(changed, name)
		}
	}
	w.files = found
	slices.Sort(changed)
	return changed
}

func checksum(path string) [sha256.Size]byte {
	hash := sha256.New()
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		_, _ = io.Copy(hash, file) // a short read gives another sum, which is a change
	}
	return [sha256.Size]byte(hash.Sum(nil))
}
