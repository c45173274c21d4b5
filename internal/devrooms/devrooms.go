// Package devrooms carries rooms from one run of a game under `umpire dev` to the next, when the game has no store.
package devrooms

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"github.com/umpire/umpire/internal/storage"
)

// Variable is the environment variable in which `umpire dev` names the file.
const Variable = "UMPIRE_DEV_ROOMS"

// A Store is a database in memory, whose rooms go to a file when it is closed.
type Store struct {
	Memory *storage.Memory
	path   string
	closed sync.Once
}

// IfAsked returns the rooms of the last run, or nil outside `umpire dev`. It removes
// the file, so that a run which crashes does not send the next one back in time.
func IfAsked() (*Store, error) {
	path := os.Getenv(Variable)
	if path == "" {
		return nil, nil
	}
	s := &Store{Memory: storage.NewMemory(), path: path}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	var rooms []storage.StoredRoom
	if err := errors.Join(err, os.Remove(path), json.Unmarshal(text, &rooms)); err != nil {
		return nil, fmt.Errorf("umpire: the rooms that `umpire dev` kept cannot be read: %w", err)
	}
	for _, r := range rooms {
		s.Memory.PutRoom(r)
	}
	return s, nil
}

// Close writes the file. It does nothing the second time, or for a nil store.
func (s *Store) Close() (err error) {
	if s != nil {
		s.closed.Do(func() {
			text, _ := json.Marshal(s.Memory.AllRooms()) // plain data, which cannot fail
			err = os.WriteFile(s.path, text, 0o600)
		})
	}
	return err
}
