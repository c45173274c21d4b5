// Package review shows recordings to an operator, through the inspector: who is in each file, its
// refusals, and the room at any tick. It reads only the state layer, so it needs none of the game's code.
package review

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/archive"
	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/internal/track"
)

const (
	// maxOpen is how many files stay open between requests, and idleFor for how long.
	// An open file keeps its space on the disk after retention has removed it.
	maxOpen = 4
	idleFor = time.Minute
)

// A Shelf has recordings, as an archive does.
type Shelf interface {
	// List returns the files, oldest first.
	List() []archive.File
	// Open opens a file by the name that List gave.
	Open(name string) (*recording.File, error)
}

// A Path is the shelf of one file, or of the recordings in a directory. Nothing in it is ever changed.
type Path string

// List implements Shelf.
func (p Path) List() (files []archive.File) {
	for name, path := range p.paths() {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files = append(files, archive.File{Name: name, Bytes: info.Size(), Modified: info.ModTime()})
		}
	}
	slices.SortFunc(files, func(a, b archive.File) int { return a.Modified.Compare(b.Modified) })
	return files
}

// Open implements Shelf.
func (p Path) Open(name string) (*recording.File, error) {
	path, listed := p.paths()[name]
	if !listed {
		return nil, archive.ErrNotFound
	}
	return recording.OpenFile(path)
}

func (p Path) paths() map[string]string {
	if info, err := os.Stat(string(p)); err != nil || !info.IsDir() {
		return map[string]string{filepath.Base(string(p)): string(p)}
	}
	entries, _ := os.ReadDir(string(p)) // which then lists nothing
	paths := map[string]string{}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == recording.Extension {
			paths[entry.Name()] = filepath.Join(string(p), entry.Name())
		}
	}
	return paths
}

// A Library reads a shelf, and remembers what it has read. It is safe for concurrent use.
type Library struct {
	shelf Shelf

	// Each lock is held over the disk, so that however many ask, two files are being read at most.
	listing   sync.Mutex
	summaries map[string]*summary // by the file's name
	viewing   sync.Mutex
	open      []*opened // the last used comes last
	idle      *time.Timer
}

// New returns a library, which the caller closes.
func New(shelf Shelf) *Library { return &Library{shelf: shelf, summaries: map[string]*summary{}} }

// Close closes the files that are open. A later request opens its own again.
func (l *Library) Close() {
	l.viewing.Lock()
	defer l.viewing.Unlock()
	if l.idle != nil {
		l.idle.Stop()
	}
	for _, o := range l.open {
		_ = o.Close() // it was only read
	}
	l.open = nil
}

func (l *Library) openState(name string) (*track.Recording, error) {
	file, err := l.shelf.Open(name)
	if err != nil {
		return nil, err
	}
	r, err := track.Open(file)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return r, nil
}

// A summary is what a list says of a file. It never changes.
type summary struct {
	bytes   int64 // that the file had
	header  recording.Header
	seconds float64
	index   *index // without its entries
	problem string // why the file, or the rest of it, cannot be read
}

// summarise reads what is new in a file. Unless it may read, it returns what it has, which may be old or nil.
func (l *Library) summarise(f archive.File, mayRead bool) *summary {
	l.listing.Lock()
	defer l.listing.Unlock()
	old := l.summaries[f.Name]
	if !mayRead || old != nil && old.bytes == f.Bytes {
		return old
	}
	s := &summary{bytes: f.Bytes, index: newIndex(false)}
	l.summaries[f.Name] = s
	r, err := l.openState(f.Name)
	if err != nil {
		s.problem = err.Error()
		return s
	}
	defer r.Close()
	if old != nil && old.header.ID == r.ID && old.bytes < f.Bytes {
		s.index = old.index.clone()
	}
	s.header, s.seconds = r.Header, r.Time(r.Last-r.First).Seconds()
	s.index.extend(r)
	s.problem = s.index.problem
	return s
}

// files returns the shelf's, newest first, and forgets those that have gone.
func (l *Library) files() []archive.File {
	files := l.shelf.List()
	slices.SortStableFunc(files, func(a, b archive.File) int { return a.Modified.Compare(b.Modified) })
	slices.Reverse(files)
	l.listing.Lock()
	defer l.listing.Unlock()
	kept := make(map[string]*summary, len(l.summaries))
	for _, f := range files {
		if s := l.summaries[f.Name]; s != nil {
			kept[f.Name] = s
		}
	}
	l.summaries = kept
	return files
}

// An opened is a file that an operator is looking at.
type opened struct {
	*track.Recording
	name  string
	index *index
}

// view runs f on a file. With afresh, it first takes in what has been written since the file was opened.
func (l *Library) view(name string, afresh bool, f func(*opened) (any, error)) (any, error) {
	l.viewing.Lock()
	defer l.viewing.Unlock()
	if l.idle == nil {
		l.idle = time.AfterFunc(idleFor, l.Close)
	}
	l.idle.Reset(idleFor)

	o := &opened{name: name, index: newIndex(true)}
	if i := slices.IndexFunc(l.open, func(o *opened) bool { return o.name == name }); i >= 0 {
		o = l.open[i]
		l.open = slices.Delete(l.open, i, i+1)
	}
	if o.Recording == nil || afresh && !o.Complete {
		if err := l.reopen(o); err != nil {
			return nil, fmt.Errorf("cannot open the recording: %w", err)
		}
	}
	if len(l.open) == maxOpen {
		_ = l.open[0].Close() // it was only read
		l.open = slices.Delete(l.open, 0, 1)
	}
	l.open = append(l.open, o)
	return f(o)
}

// reopen leaves the file closed if it fails.
func (l *Library) reopen(o *opened) error {
	r, err := l.openState(o.name)
	if old := o.Recording; old != nil {
		_ = old.Close() // it was only read
		if err == nil && (r.ID != old.ID || r.First != old.First || len(r.Entries(recording.Marks)) < o.index.blocks) {
			o.index = newIndex(true) // another file has taken its name
		}
	}
	if err != nil {
		return err
	}
	o.Recording = r
	o.index.extend(r)
	return nil
}
