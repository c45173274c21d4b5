package site

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"strings"
)

// A game that serves its own folder must not give away its database, or a backup of it.

// DatabaseMark is the application id in the header of a SQLite file that package store made: "UMPR".
const DatabaseMark = 0x554d5052

var errDatabase = errors.New("the file is a game's database")

// isOpenDatabase knows a SQLite database that is in use, and the files beside it, by their names. They
// must not even be opened: on Unix, to close any descriptor of a file drops the process's locks on it.
func isOpenDatabase(files fs.FS, name string) bool {
	for _, suffix := range []string{"-wal", "-shm", "-journal"} {
		if stem := len(name) - len(suffix); stem > 0 && strings.EqualFold(name[stem:], suffix) {
			name = name[:stem]
			break
		}
	}
	_, err := fs.Stat(files, name+"-wal")
	return err == nil
}

// isDatabase knows a game's database by its first bytes.
func isDatabase(head []byte) bool {
	return len(head) >= 72 && bytes.HasPrefix(head, []byte("SQLite format 3\x00")) && binary.BigEndian.Uint32(head[68:]) == DatabaseMark
}
