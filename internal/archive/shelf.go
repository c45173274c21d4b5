package archive

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/umpire/umpire/internal/recording"
)

// fileName is TYPE-DATE-TIME-ID, and from a room's second file on its number.
var fileName = regexp.MustCompile(`^(.+)-\d{8}-\d{6}-([a-z2-7]{26})(?:-(\d{1,9}))?` + regexp.QuoteMeta(recording.Extension) + `$`)

var errFull = errors.New("open recordings fill the whole of Recording.MaxBytes")

// A File is a recording on disk.
type File struct {
	Name     string // in the directory
	ID, Type string
	Number   int // among its room's files, from 1
	Bytes    int64
	Modified time.Time
	Open     bool // it may yet grow
	Held     bool // see Archive.Hold; only a list has it
}

// A shelf is the directory, within its retention. Only the writer's goroutine changes it.
type shelf struct {
	config Config

	mu    sync.Mutex // for readers on other goroutines
	files []*File    // oldest first, but for the open ones
	bytes int64
	held  map[string]bool // by name; any goroutine may add to it
}

func openShelf(config Config) (*shelf, error) {
	err := os.MkdirAll(config.Dir, 0o700)
	if err == nil {
		var probe *os.File
		probe, err = os.CreateTemp(config.Dir, ".probe")
		if err == nil {
			err = errors.Join(probe.Close(), os.Remove(probe.Name()))
		}
	}
	if err != nil && !errors.Is(err, syscall.ENOSPC) && !errors.Is(err, syscall.EDQUOT) { // a full disk must not keep a game from starting
		return nil, err
	}
	s := &shelf{config: config, held: map[string]bool{}}
	s.sweep()
	return s, nil
}

func (s *shelf) path(f *File) string { return filepath.Join(s.config.Dir, f.Name) }

// sweep learns what earlier runs and the operator have added or removed, and removes what is past the retention.
func (s *shelf) sweep() {
	entries, _ := os.ReadDir(s.config.Dir) // what cannot be listed cannot be removed, and a write will say why
	known := map[string]*File{}
	var files []*File
	for _, f := range s.files {
		known[f.Name] = f
		if f.Open {
			files = append(files, f)
		}
	}
	for _, entry := range entries {
		old := known[entry.Name()]
		if old != nil && old.Open {
			continue
		}
		if f := describe(entry); f != nil && (old != nil || s.isRecording(f)) {
			files = append(files, f)
		}
	}
	slices.SortStableFunc(files, func(a, b *File) int { return cmp.Or(a.Modified.Compare(b.Modified), a.Number-b.Number) })
	s.mu.Lock()
	s.files, s.bytes = files, 0
	for _, f := range files {
		s.bytes += f.Bytes
	}
	s.mu.Unlock()
	s.readHolds(entries)
	s.removeWhile(func(f *File) bool { return time.Since(f.Modified) > s.config.MaxAge }, nil)
	s.shrink(s.config.MaxBytes)
}

// describe returns nil unless an entry is a plain file that is named as we name them.
func describe(entry fs.DirEntry) *File {
	parts := fileName.FindStringSubmatch(entry.Name())
	if parts == nil || !entry.Type().IsRegular() {
		return nil
	}
	info, err := entry.Info()
	if err != nil {
		return nil
	}
	number, _ := strconv.Atoi(cmp.Or(parts[3], "1")) // the pattern has only digits
	return &File{Name: entry.Name(), Type: parts[1], ID: parts[2], Number: number, Bytes: info.Size(), Modified: info.ModTime()}
}

// isRecording reports whether a file begins as a recording does, as far as it goes.
func (s *shelf) isRecording(f *File) bool {
	source, err := os.Open(s.path(f))
	if err != nil {
		return false
	}
	defer source.Close()
	start, err := io.ReadAll(io.LimitReader(source, int64(len(recording.Magic))))
	return err == nil && strings.HasPrefix(recording.Magic, string(start))
}

// removeWhile removes closed files that are not spared, oldest first, until one is not due.
func (s *shelf) removeWhile(due func(*File) bool, spared map[*File]bool) {
	for i := 0; i < len(s.files); {
		f := s.files[i]
		if !f.Open && !due(f) {
			return
		}
		if f.Open || spared[f] || !s.remove(f) {
			i++
		}
	}
}

func (s *shelf) remove(f *File) bool {
	if err := os.Remove(s.path(f)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false // so it still counts
	}
	s.release(f.Name)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files = slices.DeleteFunc(s.files, func(other *File) bool { return other == f })
	s.bytes -= f.Bytes
	return true
}

// makeRoom removes old files until n more bytes fit. It removes none if that would not do.
func (s *shelf) makeRoom(n int64) error {
	short := s.bytes + n - s.config.MaxBytes
	for i := 0; short > 0 && i < len(s.files); i++ {
		if !s.files[i].Open {
			short -= s.files[i].Bytes
		}
	}
	if short <= 0 {
		s.shrink(s.config.MaxBytes - n)
	}
	if s.bytes+n > s.config.MaxBytes {
		return errFull
	}
	return nil
}

// An output is a file that is being written.
type output struct {
	shelf  *shelf
	entry  *File
	path   string
	file   *os.File
	to     io.Writer
	opened time.Time
	grown  int64 // since its first write
}

// create begins a room's file with some bytes. If that fails it leaves no file.
func (s *shelf) create(h recording.Header, number int, start []byte) (*output, error) {
	name := fmt.Sprintf("%s-%s-%s", h.Type, h.Started.UTC().Format("20060102-150405"), h.ID)
	if number > 1 {
		name += fmt.Sprintf("-%d", number)
	}
	f := &File{Name: name + recording.Extension, ID: h.ID, Type: h.Type, Number: number, Open: true}
	o := &output{shelf: s, entry: f, path: s.path(f), opened: time.Now()}
	err := cmp.Or(s.makeRoom(int64(len(start))), os.MkdirAll(s.config.Dir, 0o700))
	if err == nil {
		o.file, err = os.OpenFile(o.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	}
	if err != nil {
		return nil, err
	}
	o.to = o.file
	if s.config.Wrap != nil {
		o.to = s.config.Wrap(o.file)
	}
	if err := o.write(start); err != nil {
		_, _ = o.file.Close(), s.remove(f)
		return nil, err
	}
	o.grown = 0
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files = append(s.files, f)
	return o, nil
}

func (o *output) write(data []byte) error {
	s := o.shelf
	if err := s.makeRoom(int64(len(data))); err != nil {
		return err
	}
	n, err := o.to.Write(data)
	o.grown += int64(n)
	s.mu.Lock()
	defer s.mu.Unlock()
	o.entry.Bytes, o.entry.Modified = o.entry.Bytes+int64(n), time.Now()
	s.bytes += int64(n)
	return err
}

func (o *output) close() error {
	s, err := o.shelf, o.file.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	o.entry.Open = false
	s.files = append(slices.DeleteFunc(s.files, func(f *File) bool { return f == o.entry }), o.entry)
	return err
}

// open looks only among the files that it has listed, so no name leads out of the directory.
func (s *shelf) open(idOrName string) (*recording.File, error) {
	var newest *File
	s.mu.Lock()
	for _, f := range s.files {
		if f.Name == idOrName || f.ID == idOrName && (newest == nil || f.Number > newest.Number) {
			newest = f
		}
	}
	s.mu.Unlock()
	if newest == nil {
		return nil, ErrNotFound
	}
	opened, err := recording.OpenFile(s.path(newest))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNotFound
	}
	return opened, err
}

// names returns a recording's files, newest first. Any client may cause a call, so it copies nothing of the others.
func (s *shelf) names(id string) (names []string) {
	var files []*File
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.files {
		if f.ID == id {
			files = append(files, f)
		}
	}
	slices.SortFunc(files, func(a, b *File) int { return b.Number - a.Number })
	for _, f := range files {
		names = append(names, f.Name)
	}
	return names
}

func (s *shelf) list() []File {
	s.mu.Lock()
	defer s.mu.Unlock()
	files := make([]File, len(s.files))
	for i, f := range s.files {
		files[i] = *f
		files[i].Held = s.held[f.Name]
	}
	return files
}

func (s *shelf) usage() (bytes int64, files int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.bytes, len(s.files)
}
