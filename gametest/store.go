package gametest

import (
	"time"

	"github.com/umpire/umpire/internal/saves"
	"github.com/umpire/umpire/internal/storage"
)

// A Store is a database in memory. Give one to two servers in turn, as
// umpire.Config.Store, to test what outlasts a restart.
type Store struct {
	shared
	memory *storage.Memory
	keeper *saves.Keeper // of the stepped rooms that use it
}

type shared = storage.Handle

// NewStore returns an empty database.
func NewStore() *Store {
	memory := storage.NewMemory()
	return &Store{shared: storage.Share(memory), memory: memory}
}

func storeOf(source storage.Source) *Store {
	if s, ok := source.(*Store); ok || source == nil {
		return s
	}
	memory := storage.MemoryOf(source)
	return &Store{shared: storage.Share(memory), memory: memory}
}

// SetDown takes the database down, or brings it back with all that it had.
func (s *Store) SetDown(down bool) { s.memory.SetDown(down) }

// SetDelay makes each of a server's calls to the database take that long. It is for [Serve], and would slow a room of [Open] in real time.
func (s *Store) SetDelay(d time.Duration) { s.memory.SetDelay(d) }
