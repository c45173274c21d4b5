package archive

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// heldSuffix follows a recording's name in that of the empty file which says that it is held.
const heldSuffix = ".held"

// Hold has a file outlast the others when space runs out, in later runs too. MaxAge still ends it.
// After an error it is held for this run only.
func (a *Archive) Hold(name string) error {
	s := a.shelf
	s.mu.Lock()
	listed := slices.ContainsFunc(s.files, func(f *File) bool { return f.Name == name })
	if listed {
		s.held[name] = true
	}
	s.mu.Unlock()
	if !listed {
		return nil // it has just been removed
	}
	note, err := os.OpenFile(filepath.Join(s.config.Dir, name+heldSuffix), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return note.Close()
}

// readHolds learns which files are held, and removes the notes of those that have gone.
func (s *shelf) readHolds(entries []fs.DirEntry) {
	present := map[string]bool{}
	for _, entry := range entries {
		present[entry.Name()] = true
	}
	for _, entry := range entries {
		name, isNote := strings.CutSuffix(entry.Name(), heldSuffix)
		if !isNote || !fileName.MatchString(name) {
			continue
		}
		if present[name] {
			s.mu.Lock()
			s.held[name] = true
			s.mu.Unlock()
		} else {
			s.release(name)
		}
	}
}

// release forgets the hold on a file that has gone. A note that someone has written in is theirs.
func (s *shelf) release(name string) {
	s.mu.Lock()
	delete(s.held, name)
	s.mu.Unlock()
	path := filepath.Join(s.config.Dir, name+heldSuffix)
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		_ = os.Remove(path) // the next sweep tries again
	}
}

// spared returns the held files that go last: the newest, up to half of the retention, so that bans cannot crowd out all else.
func (s *shelf) spared() map[*File]bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	spared, left := map[*File]bool{}, s.config.MaxBytes/2
	for _, f := range slices.Backward(s.files) {
		if s.held[f.Name] && f.Bytes <= left {
			spared[f] = true
			left -= f.Bytes
		}
	}
	return spared
}

// shrink removes closed files until the rest have at most some bytes: the oldest first, and the spared last.
func (s *shelf) shrink(bytes int64) {
	if s.bytes <= bytes {
		return
	}
	over := func(*File) bool { return s.bytes > bytes }
	s.removeWhile(over, s.spared())
	s.removeWhile(over, nil)
}
