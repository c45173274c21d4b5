// Package assetfile reads a level's file and those that it refers to, without leaving their file system and
// within a number of bytes.
package assetfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
)

// ErrOutside is the cause when a reference leads out of the file system.
var ErrOutside = errors.New("is outside the files that the level was given")

// maxLinks is how many symbolic links one reference may pass, which ends a cycle of them.
const maxLinks = 16

// Resolve returns the name in fsys of what the file named from refers to as ref. A reference is relative to its
// file's folder, with either kind of slash. It may not be absolute or a URL, or lead out of fsys by ".." or by a
// symbolic link, which os.DirFS would follow.
func Resolve(fsys fs.FS, from, ref string) (string, error) {
	name, err := join(path.Dir(from), ref)
	if err == nil {
		err = checkLinks(fsys, name)
	}
	if err != nil {
		return "", fmt.Errorf("%.200q %w", ref, err)
	}
	return name, nil
}

func join(dir, ref string) (string, error) {
	ref = strings.ReplaceAll(ref, `\`, "/")
	first, _, _ := strings.Cut(ref, "/")
	name := path.Join(dir, ref)
	switch {
	case ref == "":
		return "", errors.New("names no file")
	case first == "" || strings.Contains(first, ":") || name == ".." || strings.HasPrefix(name, "../"):
		return "", ErrOutside
	case !fs.ValidPath(name) || len(name) > 4096:
		return "", errors.New("is not a file's name")
	}
	return name, nil
}

// checkLinks follows the symbolic links in a name as the system would, and fails if one leads out of fsys.
func checkLinks(fsys fs.FS, name string) error {
	linked, ok := fsys.(fs.ReadLinkFS)
	if !ok {
		return nil
	}
	at, rest := ".", strings.Split(name, "/") // at holds no link, so ".." from it means what it says
	for links := 0; len(rest) > 0; {
		next := path.Join(at, rest[0])
		rest = rest[1:]
		if next == ".." {
			return ErrOutside
		}
		target, err := linked.ReadLink(next)
		if err != nil { // no link; if it is missing too, reading it will say so
			at = next
			continue
		}
		links++
		if links > maxLinks {
			return fmt.Errorf("passes more than %d symbolic links", maxLinks)
		}
		target = filepath.ToSlash(target) // except on Windows, a backslash in a link is part of a name
		if path.IsAbs(target) || strings.Contains(target, ":/") {
			return ErrOutside
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return nil
}

// Reader reads the files of one level.
type Reader struct {
	FS    fs.FS
	Limit int64 // bytes, of all files together
	used  int64
}

// Read returns a file's bytes. One that would pass the limit is refused by its size, unread.
func (r *Reader) Read(name string) ([]byte, error) {
	info, err := fs.Stat(r.FS, name) // before opening, because opening a pipe waits
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	if info.Size() < 0 || info.Size() > r.Limit-r.used {
		return nil, fmt.Errorf("%s is too large: it has %d bytes, and the limit for a level's files together is %d MiB", name, info.Size(), r.Limit>>20)
	}
	r.used += info.Size()
	file, err := r.FS.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	return data, nil
}
