package storage_test

import (
	"testing"

	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/internal/storage/storagetest"
)

func TestContract(t *testing.T) {
	storagetest.Run(t, func(*testing.T) (a, b storage.Store) {
		m := storage.NewMemory()
		return m, m
	})
}
