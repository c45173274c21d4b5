package umpire

import (
	"context"
	"fmt"
	"time"

	"github.com/umpire/umpire/internal/rooms"
	"github.com/umpire/umpire/internal/storage"
)

// storeTimeout bounds opening the store, which may wait for another server's migration.
const storeTimeout = 2 * time.Minute

// openStore opens the game's store, if it has one.
func openStore(config Config, types rooms.Types) (storage.Opened, error) {
	if config.Store == nil {
		for _, name := range types.Names() {
			if types[name].NeedsStore {
				return storage.Opened{}, fmt.Errorf(`umpire: room type %q has saves or leaderboards, and the server has no database: add Store: store.At("data/game.db") to its Config`, name)
			}
		}
		return storage.Opened{}, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	opened, err := storage.Open(ctx, config.Store, storage.Options{Location: config.storeAt, Clustered: config.Directory != nil, Log: config.Log})
	if err != nil {
		return storage.Opened{}, fmt.Errorf("umpire: %w", err)
	}
	return opened, nil
}

func (s *Server) closeStore() error {
	if s.store.Store == nil {
		return nil
	}
	return s.store.Close()
}
