// Package asset names a level's colliders by their hash, and finds and serves them by that name.
package asset

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/levelcode"
	"github.com/umpire/umpire/internal/site"
	"github.com/umpire/umpire/internal/wire"
)

// An Asset is what clients get of a level. It never changes.
type Asset struct {
	http.Handler // serves the bytes, whatever the path
	Info         wire.Level
	Data         []byte // which the handler holds too
	Solids       *collision.Level
	Meshes       bool // it has some, which a page needs the steps' module for
}

// Built has the assets of the levels that this process has built, and that are still in use.
var Built Shelf

// Publish returns the asset of a level that will not change. Built has it for as long as the caller keeps it.
func Publish(solids *collision.Level) *Asset {
	var colliders []collision.Collider
	for _, c := range solids.All() {
		colliders = append(colliders, c)
	}
	return Built.Add(describe(levelcode.Encode(colliders), colliders, solids))
}

// Open checks and indexes the bytes that were fetched for a level.
func Open(info wire.Level, data []byte) (*Asset, error) {
	if nameOf(data) != info.ID {
		return nil, errors.New("the answer is not the level")
	}
	colliders, err := levelcode.Decode(data)
	if err != nil {
		return nil, err
	}
	return describe(data, colliders, levelcode.Index(colliders)), nil
}

// Reopen returns the asset of a level's bytes that this release or an earlier one encoded. Built has it for as long as the caller keeps it.
func Reopen(data []byte) (*Asset, error) {
	if held := Built.Find(nameOf(data)); held != nil {
		return held, nil
	}
	colliders, err := levelcode.Decode(data)
	if err != nil {
		return nil, err
	}
	return Publish(levelcode.Index(colliders)), nil
}

func describe(data []byte, colliders []collision.Collider, solids *collision.Level) *Asset {
	return &Asset{
		Handler: site.Immutable(data), Data: data, Solids: solids,
		Meshes: slices.ContainsFunc(colliders, func(c collision.Collider) bool { return c.Mesh != nil }),
		Info:   wire.Level{ID: nameOf(data), Size: len(data), CRC: crc32.ChecksumIEEE(data)},
	}
}

func nameOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// A Shelf finds assets by name. It keeps none alive, so a level that was made for one room goes with that room.
type Shelf struct {
	mu   sync.Mutex
	byID map[string]weak.Pointer[Asset]
}

// Find returns the asset of a name, or nil.
func (s *Shelf) Find(id string) *Asset {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byID[id].Value()
}

// Add returns the shelf's asset with the same bytes as a, which is a if it had none.
func (s *Shelf) Add(a *Asset) *Asset {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := a.Info.ID
	if held := s.byID[id].Value(); held != nil {
		return held
	}
	if s.byID == nil {
		s.byID = map[string]weak.Pointer[Asset]{}
	}
	s.byID[id] = weak.Make(a)
	runtime.AddCleanup(a, s.forget, id)
	return a
}

func (s *Shelf) forget(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byID[id].Value() == nil { // or else it has been added again
		delete(s.byID, id)
	}
}
